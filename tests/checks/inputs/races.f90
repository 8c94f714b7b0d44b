module work
  integer :: counter = 0, scratch(4)
  !$omp threadprivate(scratch)
contains
  subroutine count()
    counter = counter + 1 ! 2: data race: 'counter'
  end subroutine
  subroutine fill(x, i)
    integer :: x(4)
    x = i
  end subroutine
  recursive integer function fib(n, waits) result(f)
    logical :: waits
    f = n
    if (n < 2) return
    !$omp task shared(i)
    i = fib(n - 1, waits) ! 7: data race: 'i'
    !$omp end task
    j = fib(n - 2, waits)
    if (waits) then
      !$omp taskwait
    end if
    f = i + j
    !$omp taskwait
  end function
end module

use omp_lib
use work
integer, parameter :: n = 100
integer :: which, a(n), b(n), map(n), s, t, i, mine(4), sums(0:63)
integer, allocatable :: heap(:)
integer(omp_lock_kind) :: lock
read (*, *) which
a = 0; b = 0; s = 0; sums = 0
map = [(i, i = 1, n)]
if (which > 0) map(2) = 1 ! both iterations fall to one thread
select case (which)
case (1)
  !$omp parallel do
  do i = 1, n
    a(map(i)) = i ! 1: another iteration of the loop
  end do
case (2)
  !$omp parallel
  call count()
  !$omp end parallel
case (3)
  !$omp parallel
  !$omp do
  do i = 1, n
    a(i) = i ! 3: data race: 'a'
  end do
  !$omp end do nowait
  !$omp single
  s = a(1)
  !$omp end single
  !$omp end parallel
case (4)
  !$acc parallel loop
  do i = 1, n
    a(map(i)) = a(map(i)) + 1 ! 4: data race: 'a'
  end do
case (5)
  do concurrent(i = 1:n)
    a(map(i)) = i ! 5: data race: 'a'
  end do
case (6)
  !$omp simd
  do i = 1, n
    a(map(i)) = a(map(i)) + 1 ! 6: data race: 'a'
  end do
case (7)
  !$omp parallel
  !$omp single
  s = fib(5, .false.)
  !$omp end single
  !$omp end parallel
case (8)
  !$omp parallel sections
  !$omp critical (one)
  s = 1 ! 8: data race: 's'
  !$omp end critical (one)
  !$omp section
  !$omp critical (other)
  s = 2
  !$omp end critical (other)
  !$omp end parallel sections
case (9)
  !$omp target teams distribute map(s)
  do i = 1, n
    !$omp critical
    s = s + 1 ! 9: data race: 's'
    !$omp end critical
  end do
case (10)
  !$omp parallel
  !$omp master
  s = 0 ! 10: data race: 's'
  !$omp end master
  !$omp do reduction(+: s)
  do i = 1, n
    s = s + i
  end do
  !$omp end parallel
case (11)
  !$omp simd safelen(4)
  do i = 4, n
    a(i) = a(i - 3) ! 11: data race: 'a'
  end do
case (12)
  heap = mine
  !$omp parallel do
  do i = 1, n
    heap = map(1:4) ! 12: data race: 'heap'
  end do
case default
  !$omp simd safelen(4)
  do i = 5, n
    a(i) = a(i - 4)
  end do
  call omp_init_lock(lock)
  !$omp parallel private(t, mine, heap)
  !$omp do reduction(+: s)
  do i = 1, n
    call fill(mine, i)
    call fill(scratch, i)
    heap = mine
    a(map(i)) = heap(1) + scratch(2)
    deallocate (heap)
    s = s + i
  end do
  !$omp do schedule(dynamic) ordered
  do i = 2, n
    !$omp ordered
    a(i) = a(i) + a(i - 1)
    !$omp end ordered
  end do
  !$omp do
  do i = 1, n
    !$omp atomic
    b(1) = b(1) + 1
    !$omp critical
    call count()
    !$omp end critical
    call omp_set_lock(lock)
    b(2) = b(2) + 1
    call omp_unset_lock(lock)
  end do
  !$omp workshare
  b = a + s
  a = b(n:1:-1)
  !$omp end workshare
  !$omp single
  s = fib(10, .true.)
  !$omp task depend(out: s)
  s = s + 1
  !$omp end task
  !$omp task depend(in: s)
  b(1) = s
  !$omp end task
  !$omp end single
  t = omp_get_thread_num()
  !$omp do
  do i = 1, n
    sums(t) = sums(t) + b(1)
  end do
  !$omp end parallel
  do concurrent(i = 1:n)
    t = a(i)
    b(i) = t
  end do
  !$omp simd reduction(+: s)
  do i = 1, n
    s = s + 1
  end do
  !$acc parallel loop gang private(mine) reduction(+: s)
  do i = 1, n
    !$acc loop vector
    do t = 1, 4
      mine(t) = 1
    end do
    s = s + sum(mine)
  end do
  if (s /= 556 .or. sum(sums) /= 5600 .or. counter /= n) error stop
end select
end
