module omp_lib
  use omp_lib_kinds
  implicit none
  include 'omp_lib_routines.h'
end module
