! FLAGS: -fopenmp
! ENV: PYFLANG_DEVICE=sim
! NO-GPU: few of them can reach the memory of the host
program shared_memory
  use omp_lib
  !$omp requires unified_shared_memory
  integer :: a(2)
  a = 0
  !$omp target map(to: a)
  a = merge(1, 2, omp_is_initial_device())
  !$omp end target
  if (any(a /= 2)) error stop
end program
