! The tasks of an `inoutset` do not wait for each other, but are ordered with those that read.
! BUILD: -fopenmp={libgomp,libomp}
program dependence_sets
  use omp_lib
  implicit none
  integer(omp_event_handle_kind) :: event
  integer :: x = 0, reads = 0, round, i
  !$omp parallel
  !$omp single
  !$omp task depend(inoutset: x) detach(event)
  !$omp end task
  !$omp task depend(inoutset: x)
  call omp_fulfill_event(event)
  !$omp end task
  do round = 1, 300
    do i = 1, 3
      !$omp task depend(inoutset: x) firstprivate(round)
      if (reads /= 3*(round - 1)) error stop 1
      !$omp atomic
      x = x + 1
      !$omp end task
    end do
    do i = 1, 3
      !$omp task depend(in: x) firstprivate(round)
      if (x /= 3*round) error stop 2
      !$omp atomic
      reads = reads + 1
      !$omp end task
    end do
  end do
  !$omp end single
  !$omp end parallel
  if (x /= 900 .or. reads /= 900) error stop 3
end program
! NEEDS-ROUTINE: omp_fulfill_event
