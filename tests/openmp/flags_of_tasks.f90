! A task that another thread runs in the barrier that ends a region leaves its IEEE flags too.
! BUILD: -fopenmp={libgomp,libomp}
program flags_of_tasks
  use ieee_exceptions
  use omp_lib
  implicit none
  real :: zero, quotient
  logical :: is_done, is_seen, is_raised
  zero = command_argument_count()
  is_done = .false.
  !$omp parallel num_threads(2) private(is_seen)
  !$omp master
  !$omp task
  !$omp task
  quotient = 1/zero
  !$omp atomic write seq_cst
  is_done = .true.
  !$omp end task
  !$omp end task
  do
    !$omp atomic read seq_cst
    is_seen = is_done
    if (is_seen) exit
  end do
  !$omp end master
  !$omp end parallel
  call ieee_get_flag(ieee_divide_by_zero, is_raised)
  if (.not. is_raised .or. quotient < huge(zero)) error stop
end program
