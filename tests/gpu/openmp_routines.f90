! Nestable locks, allocators and the error directive in a kernel.
! FLAGS: -fopenmp
! ENV: PYFLANG_DEVICE=sim
! STDERR: warning: halfway
! STDERR: error: the end
! EXIT: 2
program openmp_routines
  use omp_lib
  integer(omp_nest_lock_kind) :: lock
  integer, allocatable :: work(:)
  integer :: total, i
  total = 0
  !$omp target map(total, lock)
  call omp_set_dynamic(.false.)
  call omp_init_nest_lock(lock)
  !$omp parallel do private(work)
  do i = 1, 40
    !$omp allocators allocate(allocator(omp_default_mem_alloc), align(64): work)
    allocate (work(i), source=1)
    if (mod(loc(work), 64) /= 0) error stop 3
    call omp_set_nest_lock(lock)
    if (omp_test_nest_lock(lock) == 2) total = total + sum(work)
    call omp_unset_nest_lock(lock)
    call omp_unset_nest_lock(lock)
    deallocate (work)
  end do
  call omp_destroy_nest_lock(lock)
  !$omp error at(execution) severity(warning) message('halfway')
  !$omp end target
  if (total /= 820) error stop 1
  !$omp target
  !$omp error at(execution) message('the end')
  !$omp end target
end program
