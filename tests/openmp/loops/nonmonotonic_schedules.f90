! The values that leave a loop come from its last iteration, even where threads may steal chunks.
! BUILD: -fopenmp={libgomp,libomp}
! ENV: OMP_SCHEDULE={nonmonotonic:dynamic,nonmonotonic:guided,static,auto}
! ENV: OMP_SCHEDULE=nonmonotonic:dynamic,3 OMP_NUM_THREADS=3
program nonmonotonic_schedules
  use omp_lib
  implicit none
  integer :: i, last, latest, stepped
  !$omp parallel do schedule(runtime) lastprivate(last)
  do i = 1, 40
    call slow_at_first(i)
    last = i
  end do
  if (last /= 40) error stop 1
  !$omp parallel do schedule(runtime) lastprivate(conditional: latest)
  do i = 1, 40
    call slow_at_first(i)
    if (mod(i, 7) == 0) latest = i
  end do
  if (latest /= 35) error stop 2
  stepped = 0
  !$omp parallel do schedule(runtime) linear(stepped:2)
  do i = 1, 40
    call slow_at_first(i)
    stepped = stepped + 2
  end do
  if (stepped /= 80) error stop 3
  !$omp parallel do schedule(nonmonotonic: dynamic) lastprivate(last, i)
  do i = 1, 40
    call slow_at_first(i)
    last = -i
  end do
  if (last /= -40 .or. i /= 41) error stop 4
contains
  subroutine slow_at_first(i)
    integer, intent(in) :: i
    real(8) :: start
    start = omp_get_wtime()
    do while (i <= 10 .and. omp_get_wtime() - start < 1d-3)
    end do
  end subroutine
end program
