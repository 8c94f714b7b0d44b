! The tasks of a cancelled taskgroup are discarded, and the copies made for them are freed.
! FLAGS: -fopenmp
! ENV: OMP_CANCELLATION=true OMP_WAIT_POLICY=passive
! VALGRIND
program cancelled_copies
  implicit none
  integer, allocatable :: work(:)
  integer :: i, ran = 0, gate
  work = [(i, i = 1, 100)]
  !$omp parallel
  !$omp single
  !$omp taskgroup
  !$omp task depend(out: gate)
  !$omp cancel taskgroup
  !$omp end task
  do i = 1, 10
    !$omp task depend(in: gate) firstprivate(work)
    !$omp cancellation point taskgroup
    ran = sum(work)
    !$omp end task
    !$omp task depend(in: gate)
    ran = -1
    !$omp end task
  end do
  !$omp end taskgroup
  !$omp task
  ran = ran + 7
  !$omp end task
  !$omp end single
  !$omp end parallel
  if (ran /= 7) error stop 1
end program
