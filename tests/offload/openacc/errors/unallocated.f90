! FLAGS: -fopenacc
! EXIT: 2
! STDERR: unallocated.f90:7:3: error: 'a' must be allocated before
program unallocated
  real, allocatable :: a(:)
  !$acc kernels
  a = [1, 2]
  !$acc end kernels
end program
