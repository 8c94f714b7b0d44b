! Locks exclude, also with more threads than cores and with a holder that takes its time.
! BUILD: -fopenmp={libgomp,libomp}
! ENV: OMP_NUM_THREADS={2,9}
program contended_locks
  use omp_lib
  implicit none
  integer, parameter :: rounds = 20000
  integer(omp_lock_kind) :: locks(3)
  integer :: counts(3), threads, i, k, seen
  real(8) :: started

  do k = 1, 3
    call omp_init_lock(locks(k))
  end do
  counts = 0
  !$omp parallel private(i, k, seen, started)
  !$omp single
  threads = omp_get_num_threads()
  !$omp end single
  do i = 1, rounds*3
    k = mod(i, 3) + 1
    call omp_set_lock(locks(k))
    seen = counts(k)
    if (i == 1) then
      started = omp_get_wtime()
      do while (omp_get_wtime() - started < 0.005)
      end do
    end if
    counts(k) = seen + 1
    call omp_unset_lock(locks(k))
  end do
  !$omp barrier
  if (omp_get_thread_num() == 0) call omp_set_lock(locks(1))
  !$omp barrier
  if (omp_get_thread_num() /= 0) then
    if (omp_test_lock(locks(1))) error stop 'took a lock that is held'
  end if
  !$omp barrier
  if (omp_get_thread_num() == 0) call omp_unset_lock(locks(1))
  !$omp end parallel
  if (threads < 2 .or. any(counts /= rounds*threads)) error stop 'lost an update'
  if (.not. omp_test_lock(locks(1))) error stop 'did not take a free lock'
end program
