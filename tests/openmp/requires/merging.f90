! The flags merge over program units and modules; the default order goes onto each atomic.
! FLAGS: -fopenmp
! WITH: inputs/requiring.f90
! EMIT: -emit-ir=lower
! CHECK: omp.requires = 14
! CHECK-NOT: atomic_default_mem_order
! CHECK: omp.atomic.read {{.*}}memory_order = "acquire"
! CHECK: omp.atomic.write {{.*}}memory_order = "release"
! CHECK: omp.atomic.update {{.*}}memory_order = "acq_rel"
! CHECK: omp.atomic.update {{.*}}memory_order = "seq_cst"
subroutine first()
  !$omp requires unified_shared_memory
end subroutine

subroutine second(x, v)
  use requiring, only:
  !$omp requires dynamic_allocators
  integer :: x, v
  !$omp atomic read
  v = x
  !$omp atomic write
  x = v
  !$omp atomic capture
  v = x
  x = x + 1
  !$omp end atomic
  !$omp atomic seq_cst
  x = x + 1
end subroutine
