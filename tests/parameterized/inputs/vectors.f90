module vectors
  implicit none
  private
  public :: vector, labelled, single, finalized, total
  integer, parameter :: spare = 1
  integer :: finalized = 0

  type :: vector(k, n)
    integer, kind :: k = kind(1.0)
    integer, len :: n
    real(k) :: x(0:n - spare)
    integer(1) :: tag = 7
  contains
    procedure, private :: sum4, sum8
    generic :: sum => sum4, sum8
    final :: end8
  end type

  type, extends(vector) :: labelled(m)
    integer(2), len :: m = 2
    character(m) :: label
    integer, allocatable :: more(:)
  end type

  type(vector(4, 2)) :: single = vector(4, 2)([1, 2])
contains
  real function sum4(v)
    class(vector(4, *)), intent(in) :: v
    sum4 = sum(v%x)
  end function

  real(8) function sum8(v)
    class(vector(8, *)), intent(in) :: v
    sum8 = 2 * sum(v%x)
  end function

  subroutine end8(v)
    type(vector(8, *)), intent(inout) :: v
    finalized = finalized + v%n
  end subroutine

  real function total(vs)
    type(vector(n=*)), intent(in) :: vs(:)
    integer :: i
    total = 100 * vs%n + sum([(sum(vs(i)%x), i = 1, size(vs))])
  end function
end module
