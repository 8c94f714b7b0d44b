module errors
  implicit none
  type :: t(k, n)
    integer, kind :: k
    integer, len :: n
    real(k) :: x(n)  ! ERROR: real has no kind 3
  end type
  type :: plain
  end type
  type :: undeclared(a)  ! ERROR: needs a declaration with KIND or LEN
  end type
  type :: unlisted(a)
    integer, len :: a, b  ! ERROR: must be listed after the name
  end type
  type :: fractional(a)
    real, len :: a  ! ERROR: must be a scalar integer
  end type
  type :: kind_from_length(n)
    integer, len :: n
    real(n) :: x  ! ERROR: a constant is needed here
  end type
  type :: itself(n)
    integer, len :: n
    type(itself(n)) :: again  ! ERROR: would hold itself
  end type
  type :: bound(n)
    integer, len :: n
  contains
    procedure :: fixed  ! ERROR: must have '*' for each length parameter
  end type
  integer, kind :: loose  ! ERROR: only a type's parameter can have KIND
contains
  subroutine fixed(x)
    class(bound(3)) :: x
  end subroutine

  subroutine uses(n)
    integer :: n
    type(t(3, 1)) :: a
    type(t(4)) :: b  ! ERROR: needs a value for 'n'
    type(t(4, 1, 2)) :: c  ! ERROR: has only 2 parameters
    type(t(n, 1)) :: d  ! ERROR: a constant is needed here
    type(t(*, 1)) :: e  ! ERROR: the kind parameter 'k' cannot be '*'
    type(t(4, :)) :: f  ! ERROR: must be allocatable or a pointer
    type(t(4, *)) :: g  ! ERROR: must be a dummy argument
    type(t(4, m=1)) :: h  ! ERROR: has no parameter 'm'
    type(plain(1)) :: i  ! ERROR: has no parameters
    type(t(4, n)), save :: j  ! ERROR: must have constant bounds and length here
    type(t(4, 2)) :: two
    type(t(4, 3)) :: three
    type(t(8, 3)) :: wide
    type(t(4, :)), allocatable :: any
    two = three  ! ERROR: the length parameter 'n' is 3, not 2
    wide = three  ! ERROR: cannot convert type(t(k=4, n=3)) to type(t(k=8, n=3))
    any%n = 1  ! ERROR: cannot change this
    allocate (any)  ! ERROR: needs its length parameters from a type, SOURCE or MOLD
    allocate (t(4, *) :: any)  ! ERROR: each length parameter needs a value
  end subroutine
end module
