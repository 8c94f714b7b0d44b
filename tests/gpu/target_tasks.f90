! Everything that completes a target task must also complete its work on the device's queues.
! BUILD: -fopenmp={libgomp,libomp}
! ENV: PYFLANG_DEVICE=sim:2 OMP_NUM_THREADS=3
program target_tasks
  use omp_lib
  implicit none
  integer, parameter :: n = 100
  integer :: a(n), b(n), c(n), seen

  call every_way_to_wait
  !$omp parallel
  !$omp single
  call every_way_to_wait
  !$omp end single
  !$omp end parallel

  a = 0
  !$omp parallel
  !$omp masked
  call increment(a, 0)
  !$omp end masked
  !$omp barrier
  if (any(a /= 1)) error stop 'barrier'
  !$omp barrier
  !$omp masked
  call increment(a, 0)
  !$omp end masked
  !$omp end parallel
  if (any(a /= 2)) error stop 'end of the region'
  call increment(a, 0)
  !$omp barrier
  if (any(a /= 3)) error stop 'barrier outside any region'

  ! Tasks with no dependence between them share what they map.
  a = 1
  !$omp parallel do
  do seen = 1, 12
    !$omp target map(to: a) map(from: b(seen:seen)) firstprivate(seen) nowait
    b(seen) = sum(a) + seen
    !$omp end target
  end do
  if (sum(b(:12)) /= 12*n + 78) error stop 'shared mapping'
contains
  subroutine increment(x, device)
    integer :: x(n), device, i
    !$omp target teams distribute parallel do map(x) device(device) depend(inout: x) nowait
    do i = 1, n
      x(i) = x(i) + 1
    end do
  end subroutine

  subroutine every_way_to_wait
    a = 0; b = 10
    call increment(a, 0)
    call increment(a, 1)
    call increment(a, omp_get_initial_device())
    call increment(a, 0)
    !$omp task depend(in: a)
    seen = sum(a)
    !$omp end task
    !$omp taskwait
    if (seen /= 4*n) error stop 'devices and a task'
    call increment(a, 0)
    !$omp taskwait depend(in: a)
    if (any(a /= 5)) error stop 'taskwait depend'
    !$omp taskgroup
    call increment(a, 1)
    !$omp end taskgroup
    if (any(a /= 6)) error stop 'taskgroup'
    !$omp task final(.true.)
    call increment(a, 0)
    if (any(a /= 7)) error stop 'final'
    !$omp end task
    !$omp taskwait
    call increment(a, 0)
    !$omp task depend(inout: omp_all_memory)
    if (any(a /= 8)) error stop 'all memory'
    !$omp end task

    ! A diamond, whose sides are on two queues.
    !$omp target enter data map(to: a) depend(out: a) nowait
    !$omp target enter data map(to: b) depend(out: b) nowait
    call increment(a, 0)
    call increment(b, 0)
    !$omp target map(from: c) depend(in: a, b) depend(out: c) nowait
    c = a + b
    !$omp end target
    call increment(a, 0)
    !$omp target update from(a) depend(inout: a) nowait
    !$omp target exit data map(release: a) map(from: b) depend(inout: a, b) nowait
    !$omp target depend(in: b) map(to: b) map(from: seen)
    seen = b(1)
    !$omp end target
    if (seen /= 11) error stop 'a synchronous region'
    !$omp taskwait
    if (any(a /= 10) .or. any(b /= 11) .or. any(c /= 20)) error stop 'diamond'
  end subroutine
end program
