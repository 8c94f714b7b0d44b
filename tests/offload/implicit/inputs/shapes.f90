module shapes
  implicit none
  type, abstract :: shape
  contains
    procedure(measure), deferred :: area
  end type
  abstract interface
    real function measure(self)
      import
      class(shape), intent(in) :: self
    end function
  end interface
  type, extends(shape) :: square
    real :: side
  contains
    procedure :: area => square_area
  end type
  type, extends(shape) :: circle
    real :: radius
  contains
    procedure :: area => circle_area
  end type
  ! No kernel meets one of these, so it does no harm that no GPU can measure it.
  type, extends(shape) :: asked
  contains
    procedure :: area => asked_area
  end type
  type slot
    class(shape), allocatable :: s
  end type
  type counted
    integer :: number
    integer, allocatable :: data(:)
  contains
    final :: finish
  end type
  real :: unit
  integer :: finalized(3)
contains
  real function square_area(self)
    class(square), intent(in) :: self
    square_area = unit*self%side**2
  end function

  real function circle_area(self)
    class(circle), intent(in) :: self
    circle_area = 3*self%radius**2
  end function

  real function asked_area(self)
    class(asked), intent(in) :: self
    read *, asked_area
  end function

  subroutine finish(self)
    type(counted), intent(inout) :: self
    finalized(self%number) = self%data(1)
  end subroutine

  real function twice(x)
    real, intent(in) :: x
    twice = 2*x
  end function

  real function in_units(x)
    real, intent(in) :: x
    in_units = unit*x
  end function

  real function applied(f, x)
    procedure(twice) :: f
    real, intent(in) :: x
    applied = f(x)
  end function

  subroutine tabulate(f, r)
    procedure(twice) :: f
    real :: r(:)
    integer :: i
    !$acc parallel loop
    do i = 1, size(r)
      r(i) = f(real(i))
    end do
  end subroutine
end module
