! Named constructs, SELECT CASE, ASSOCIATE, BLOCK and DO CONCURRENT.
! BUILD: -O{0,3}
program constructs
  implicit none
  integer :: i, j, n, a(0:4), grid(3, 3), t
  integer(1) :: small
  real :: x

  n = 0
  outer: do i = 1, 5
    do j = 1, 5
      if (j > i) cycle outer
      if (i == 4) exit outer
      n = n + 1
    end do
  end do outer
  if (n /= 6 .or. i /= 4 .or. j /= 1) error stop 1
  do i = 1, n
    n = 0
  end do
  if (i /= 7) error stop 2
  do small = 120, 126, 3
    n = n + 1
    if (n == 3) exit
  end do
  early: if (n == 3) then
    if (small == 126) exit early
    error stop 3
  end if early

  do i = 0, 4
    select case (3 * i - 2)
    case default
      a(i) = 4
    case (:0)
      a(i) = 1
    case (1, 5:7)
      a(i) = 2
    case (3:2)
      error stop 4
    case (10:)
      a(i) = 3
    end select
  end do
  if (any(a /= [1, 2, 4, 2, 3])) error stop 5
  select case (n > 0)
  case (.false.)
    error stop 6
  end select

  i = 1
  associate (whole => a, part => a(1::2), element => a(i), value => a(i) + 1, i => n)
    if (lbound(whole, 1) /= 0 .or. ubound(part, 1) /= 2 .or. i /= 3) error stop 7
    part = 9
    if (element /= 9 .or. value /= 3) error stop 8
  end associate
  x = 1
  named: block
    integer :: x(n)
    x = 2
    if (sum(x) == 6) exit named
    error stop 9
  end block named
  if (x /= 1) error stop 10

  grid = 0
  t = 5
  n = 0
  do concurrent (i = 1:3, j = 1:3, i /= j) local(t) shared(grid)
    t = i * j
    if (t == 6) cycle
    grid(i, j) = t
  end do
  do concurrent (integer(8) :: k = 1:3) local_init(t) reduce(+:n)
    t = t + k
    n = n + t
  end do
  if (sum(grid) /= 10 .or. i /= 1 .or. t /= 5 .or. n /= 21) error stop 11
end program
