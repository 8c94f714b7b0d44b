! A comparison that fails is ordered as strongly as `fail` says.
! EMIT: -fopenmp -emit-llvm -O0
subroutine claim(x)
  integer :: x
  ! CHECK: cmpxchg {{.*}} seq_cst seq_cst
  !$omp atomic compare fail(seq_cst)
  if (x == 0) x = 1
  ! CHECK: cmpxchg {{.*}} acq_rel acquire
  !$omp atomic compare release fail(acquire)
  if (x == 1) x = 2
end subroutine
