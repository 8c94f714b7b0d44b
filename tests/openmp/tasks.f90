! BUILD: -O{0,2} -fopenmp=libgomp -cpp -DFEWEST_TO_DETACH=1
! BUILD: -O{0,2} -fopenmp=libomp -cpp -DFEWEST_TO_DETACH=2
! ENV: OMP_NUM_THREADS={1,3}
program tasks
  use omp_lib
  implicit none
  integer :: x, y, i, total, chain(0:20), sizes(100), calls, histogram(3)
  integer(omp_event_handle_kind) :: event
  integer(omp_depend_kind) :: on_x

  !$omp parallel
  !$omp single
  if (fibonacci(16) /= 987) error stop 1

  chain = 0
  do i = 1, 20
    !$omp task depend(in: chain(i - 1)) depend(out: chain(i)) priority(i)
    chain(i) = chain(i - 1) + i
    !$omp end task
  end do
  !$omp task depend(iterator(k = 1:20), in: chain(k)) depend(out: x)
  x = chain(20)
  !$omp end task
  !$omp depobj(on_x) depend(inout: x)
  !$omp task depend(depobj: on_x)
  x = x*2
  !$omp end task
  !$omp depobj(on_x) destroy
  do i = 1, 4
    !$omp task depend(mutexinoutset: x)
    x = x + 1
    !$omp end task
  end do
  !$omp taskwait depend(in: x)
  if (x /= 424) error stop 2

  !$omp task if(.false.) final(.true.)
  !$omp task
  y = merge(1, 0, omp_in_final() .and. omp_in_explicit_task())
  !$omp end task
  !$omp end task
  if (y /= 1 .or. omp_in_final() .or. omp_in_explicit_task()) error stop 3

  ! libomp 14 fails an assertion of its own after a detached task in a team of one.
  if (omp_get_num_threads() >= FEWEST_TO_DETACH) then
    !$omp task detach(event) depend(out: y)
    y = 5
    call omp_fulfill_event(event)
    !$omp end task
  else
    y = 5
  end if
  !$omp task depend(inout: omp_all_memory)
  y = y + 1
  !$omp end task
  !$omp taskyield
  !$omp taskwait
  if (y /= 6) error stop 4

  total = 1
  histogram = 0
  !$omp taskgroup task_reduction(+: total, histogram)
  total = total + 1000
  do i = 1, 30
    !$omp task in_reduction(+: total, histogram)
    histogram(mod(i, 3) + 1) = histogram(mod(i, 3) + 1) + 1
    call add_later(total, i)
    !$omp end task
  end do
  !$omp end taskgroup
  if (total /= 1466 .or. any(histogram /= 10)) error stop 5

  calls = 0
  !$omp taskloop grainsize(strict: 30) firstprivate(calls) lastprivate(i)
  do i = 1, 100
    calls = calls + 1
    sizes(i) = calls
  end do
  if (any(sizes([30, 31, 90, 100]) /= [30, 1, 30, 10]) .or. i /= 101) error stop 6
  total = 0
  !$omp taskloop simd num_tasks(7) collapse(2) reduction(+: total) firstprivate(calls)
  do x = 1, 10
    do y = 1, 10
      if (calls == 0) total = total + 1000
      calls = 1
      total = total + 1
    end do
  end do
  if (total /= 7100) error stop 7
  !$omp end single
  !$omp end parallel

  total = 0
  !$omp parallel do reduction(task, +: total)
  do i = 1, 10
    total = total + 100
    call add_later(total, i)
  end do
  if (total /= 1055) error stop 8
  !$omp parallel masked taskloop reduction(max: total)
  do i = 1, 2000
    total = max(total, i)
  end do
  if (total /= 2000) error stop 9
contains
  recursive integer function fibonacci(n) result(f)
    integer, intent(in) :: n
    integer :: a, b
    f = n
    if (n < 2) return
    !$omp task shared(a) final(n < 8) untied mergeable
    a = fibonacci(n - 1)
    !$omp end task
    b = fibonacci(n - 2)
    !$omp taskwait
    f = a + b
  end function

  subroutine add_later(sum, amount)
    integer :: sum, amount
    !$omp task in_reduction(+: sum)
    sum = sum + amount
    !$omp end task
  end subroutine
end program
! NEEDS-ROUTINE: omp_fulfill_event
