! Cancelling a parallel region cancels its tasks, but not those of a team inside it.
! BUILD: -fopenmp={libgomp,libomp}
! ENV: OMP_CANCELLATION=true OMP_MAX_ACTIVE_LEVELS=2
program cancelled_tasks
  use omp_lib
  implicit none
  logical, volatile :: has_started = .false.
  integer :: i, ran = 0
  !$omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) then
    !$omp taskgroup
    !$omp task
    has_started = .true.
    do
      !$omp cancellation point taskgroup
    end do
    !$omp end task
    !$omp end taskgroup
    call make_tasks(1000)
    !$omp parallel num_threads(2)
    call make_tasks(1)
    !$omp end parallel
  else
    do while (.not. has_started)
    end do
    !$omp cancel parallel
  end if
  !$omp end parallel
  if (ran /= 20) error stop 1
contains
  subroutine make_tasks(weight)
    integer, value :: weight
    integer :: i
    do i = 1, 10
      !$omp task
      !$omp atomic
      ran = ran + weight
      !$omp end task
    end do
  end subroutine
end program
