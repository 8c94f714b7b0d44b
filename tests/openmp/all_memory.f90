! A task on omp_all_memory is ordered against every sibling with dependences, and is deferred.
! BUILD: -fopenmp={libgomp,libomp}
! ENV: OMP_NUM_THREADS={2,3}
program all_memory
  use omp_lib
  implicit none
  integer(omp_event_handle_kind) :: first, second, apart
  integer(omp_depend_kind) :: everything
  integer :: x = 0, y = 0, seen = 0
  !$omp parallel
  !$omp single
  !$omp depobj(everything) depend(inout: omp_all_memory)
  !$omp task detach(apart)
  !$omp end task
  !$omp task detach(first) depend(out: x)
  x = 1
  !$omp end task
  !$omp task depend(inout: omp_all_memory) detach(second)
  y = x + 1
  !$omp end task
  !$omp task depend(in: y)
  seen = y
  !$omp end task
  !$omp task depend(depobj: everything)
  seen = 10*seen
  !$omp end task
  call omp_fulfill_event(first)
  call omp_fulfill_event(second)
  call omp_fulfill_event(apart)
  !$omp taskwait
  if (seen /= 20) error stop 1
  !$omp end single
  !$omp end parallel
end program
! NEEDS-ROUTINE: omp_fulfill_event
