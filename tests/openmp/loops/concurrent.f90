! BUILD: -O2
! BUILD: -O{0,2} -fdo-concurrent=host
program concurrent
  implicit none
  integer :: a(40, 30), b(40), i, j, k, t, found, start, total, top, work(3)
  character(2) :: digits = "12"

  t = -1
  do concurrent (i = 1:40, j = 30:1:-1, i /= j) local(t)
    t = i + j
    a(i, j) = t
  end do
  if (a(40, 1) /= 41 .or. a(1, 30) /= 31 .or. t /= -1) error stop 1

  start = 5
  total = 0
  top = 0
  do concurrent (i = 1:40) local_init(start) reduce(+: total) reduce(max: top)
    if (i == 7) cycle
    start = start + i
    total = total + start
    top = max(top, start)
  end do
  if (total /= 1008 .or. top /= 45 .or. start /= 5) error stop 2

  ! With no locality: scratch scalars, a value that one iteration leaves, and a scratch array.
  do concurrent (i = 1:40)
    t = 0
    do k = 1, i
      t = t + k
    end do
    b(i) = t
    if (t == 21) then
      found = i
      b(i) = -found
    end if
  end do
  if (found /= 6 .or. b(6) /= -6 .or. b(40) /= 820) error stop 3
  do concurrent (i = 1:40)
    work = i
    b(i) = sum(work)
  end do
  if (any(b /= [(3*i, i = 1, 40)])) error stop 4

  ! What a call or a READ only reads is not scratch.
  b = 0
  k = 2
  do concurrent (i = 1:40)
    call mvbits(start, 0, 4, b(i), 0)
    call twice(top, a(i, 1))
    read (digits, *) a(i, k)
  end do
  if (any(b /= 5) .or. any(a(:, 1) /= 90) .or. any(a(:, 2) /= 12)) error stop 5
contains
  pure subroutine twice(n, result)
    integer, value :: n
    integer, intent(out) :: result
    n = 2*n
    result = n
  end subroutine
end program
