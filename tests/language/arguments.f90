! Optional, keyword and VALUE arguments, copy-in and copy-out, and array-valued functions.
! BUILD: -O{0,3}
! VALGRIND
program arguments
  implicit none
  type :: pair
    integer :: a, b
  end type
  integer :: a(6), n, i
  integer, allocatable :: nothing
  integer, pointer :: nowhere => null()
  type(pair) :: pairs(3)

  if (total(1) /= 1 .or. total(1, c=3) /= 301 .or. total(c=1, b=2, a=3) /= 123) error stop 1
  if (total(1, nothing, nowhere) /= 1 .or. total(1, null()) /= 1 .or. relay() /= 5) error stop 2
  if (relay(2) /= 25 .or. any(total([1, 2], c=1) /= [101, 102])) error stop 3
  a = [(i, i = 1, 6)]
  call double(a(1:5:2), 3)
  if (any(a /= [2, 2, 6, 4, 10, 6])) error stop 4
  pairs = pair(1, 2)
  call double(pairs%b, 3)
  if (any(pairs%a /= 1) .or. any(pairs%b /= 4)) error stop 5
  call bounds(a(6:1:-2))
  if (a(6) /= -1) error stop 6
  n = 1
  call spoil(n, (n))
  if (n /= 1) error stop 7
  if (any(ramp(4) /= [1, 2, 3, 4]) .or. size(ramp(0)) /= 0) error stop 8
  if (any(evens(ramp(5) * 3) /= [6, 12])) error stop 9
  call swap(a(1:3), a(4:6))
  if (any(a /= [4, 10, -1, 2, 2, 6])) error stop 10
  if (factorial(5) /= 120) error stop 11
contains
  elemental integer function total(a, b, c)
    integer, intent(in) :: a
    integer, intent(in), optional :: b, c
    total = a
    if (present(b)) total = total + 10 * b
    if (present(c)) total = total + 100 * c
  end function

  integer function relay(b)
    integer, optional :: b
    relay = total(5, b)
  end function

  subroutine double(x, n)
    integer :: n, x(n)
    x = 2 * x
  end subroutine

  subroutine bounds(x)
    integer, intent(inout) :: x(0:)
    if (lbound(x, 1) /= 0 .or. ubound(x, 1) /= 2) error stop 12
    x(0) = -1
  end subroutine

  subroutine spoil(by_value, copy)
    integer, value :: by_value
    integer, intent(in) :: copy
    n = 2
    by_value = by_value + copy
    if (by_value /= 2) error stop 13
    n = 1
  end subroutine

  pure function ramp(n)
    integer, intent(in) :: n
    integer :: ramp(n), i
    ramp = [(i, i = 1, n)]
  end function

  function evens(x) result(kept)
    integer, intent(in) :: x(:)
    integer, allocatable :: kept(:)
    kept = pack(x, mod(x, 2) == 0)
  end function

  elemental subroutine swap(x, y)
    integer, intent(inout) :: x, y
    integer :: kept
    kept = x; x = y; y = kept
  end subroutine

  recursive integer function factorial(n) result(f)
    integer, intent(in) :: n
    f = 1
    if (n > 1) f = n * factorial(n - 1)
  end function
end program
