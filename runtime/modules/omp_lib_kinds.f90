module omp_lib_kinds
  implicit none
  include 'omp_lib_constants.h'
end module
