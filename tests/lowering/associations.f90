! What travels through calls, constructors and conversions besides the values themselves.
! VALGRIND
! BUILD: -O{0,3}
module carried
  implicit none
  type :: bag
    integer, allocatable :: items(:)
  end type
contains
  function doubled(old) result(new)
    type(bag), intent(in) :: old
    type(bag) :: new
    new = bag([old%items, old%items])
  end function
  function square(n) result(rows)
    integer, intent(in) :: n
    character(n) :: rows(len(rows))
    rows = repeat('#', n)
  end function
  integer function lowest(x) bind(c)
    integer, intent(in) :: x(..)
    lowest = lbound(x, 1)
  end function
  subroutine bump(x, y)
    integer, intent(inout), optional :: x(3)
    integer, value, optional :: y
    if (present(y)) y = y + 1
    if (present(x) .and. present(y)) x = x + y
  end subroutine
  subroutine relay(x, y)
    integer, intent(inout), optional :: x(:)
    integer, optional :: y
    call bump(x, y)
  end subroutine
end module

subroutine second_way(*, *)
  return 2
end subroutine

subroutine through(way, taken)
  external :: way
  integer :: taken
  taken = 1
  call way(*10, *20)
10 return
20 taken = 2
end subroutine

program associations
  use carried
  implicit none
  external :: second_way
  integer :: zero = 0, taken, a(6)
  block
    integer(8), allocatable :: wide(:), none(:)
    integer, allocatable :: narrow(:), missing
    type(bag) :: b
    allocate (wide(-1:1), source=7_8)
    narrow = wide
    b = bag(wide)
    if (lbound(narrow, 1) /= -1 .or. lbound(b%items, 1) /= -1 .or. lowest(narrow) /= 1) error stop 1
    b = doubled(doubled(b))
    if (size(b%items) /= 12) error stop 2
    b = bag(none)
    if (allocated(b%items)) error stop 3
    a = 0
    taken = 4
    call relay(a(::2), taken)
    call relay(a(::2), missing)
    call relay()
    if (any(a /= [5, 0, 5, 0, 5, 0]) .or. taken /= 4) error stop 4
  end block
  if (any(square(3) /= ['###', '###', '###'])) error stop 5
  where (a < 0) a = 1/zero
  call through(second_way, taken)
  if (taken /= 2) error stop 6
  if (.false.) call never_linked()
end program
