module library
  implicit none
  type pair
    integer :: i = 3
    character(2) :: c = 'a\'
  end type
  type, extends(pair) :: link
    type(link), pointer :: next => null()
  end type
  type(link), parameter :: first = link(i=5)
  real(16), parameter :: third = -1 / 3.0_16
  integer :: before
  real(8) :: padded
  common /block/ before, padded
  interface operator(.lt.)
    module procedure less
  end interface
  interface pair
    module procedure doubled
  end interface
  real, pointer, private :: kept(:, :)
  integer :: whole(2), half
  equivalence (whole(2), half)
contains
  integer function arguments()
    arguments = command_argument_count()
  end function
  subroutine remember(a)
    real, target :: a(:, :)
    kept => a
  end subroutine
  subroutine bump_remembered
    kept = kept + 1
  end subroutine
  subroutine double(a)
    complex :: a(:)
    a = 2*a
  end subroutine
  logical function less(a, b)
    type(pair), value, intent(in) :: a, b
    less = a%i < b%i
    padded = 2.5
  end function
  type(pair) function doubled(x)
    real, intent(in) :: x
    doubled%i = int(2 * x)
  end function
  integer function measure(words, grid, anything)
    character(*), intent(in) :: words(:)
    integer, intent(in) :: grid(0:, :)
    real, intent(in), optional :: anything(..)
    measure = 100 * len(words) + grid(1, 2)
    if (present(anything)) measure = -rank(anything)
  end function
  subroutine grow(a)
    integer, allocatable, intent(inout) :: a(:)
    a = [a, lbound(a)]
  end subroutine
  function every_other(p)
    integer, pointer :: every_other(:), p(:)
    every_other => p(::2)
  end function
end module
