module openacc
  use pyf_cuda_types, only: c_devptr, c_devloc, c_null_devptr, assignment(=)
  implicit none
  include 'openacc_lib.h'
end module
