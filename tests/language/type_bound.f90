! Bindings by name, generic name and operator; passed objects; procedure components; SELECT TYPE.
! VALGRIND
module shapes
  implicit none
  type, abstract :: figure
    procedure(scaled), pointer, pass(self) :: hook => null()
  contains
    procedure(measure), deferred :: area
    procedure, pass(self) :: scaled
    procedure, nopass :: family
    procedure, private :: grow_by_integer, grow_by_real
    generic :: grow => grow_by_integer, grow_by_real
    generic :: operator(*) => scaled
  end type
  type, extends(figure) :: square
    real :: side = 1
  contains
    procedure :: area => square_area
  end type
  type, extends(square) :: cube
  contains
    procedure :: area => cube_area
  end type
  abstract interface
    pure real function measure(self)
      import
      class(figure), intent(in) :: self
    end function
  end interface
contains
  real function scaled(factor, self)
    integer, intent(in) :: factor
    class(figure), intent(in) :: self
    scaled = factor * self%area()
  end function
  integer function family()
    family = 7
  end function
  subroutine grow_by_integer(self, n)
    class(figure), intent(inout) :: self
    integer, intent(in) :: n
    call self%grow(amount=real(n))
  end subroutine
  subroutine grow_by_real(self, amount)
    class(figure), intent(inout) :: self
    real, intent(in) :: amount
    select type (self)
    class is (square)
      self%side = self%side + amount
    end select
  end subroutine
  pure real function square_area(self)
    class(square), intent(in) :: self
    square_area = self%side**2
  end function
  pure real function cube_area(self)
    class(cube), intent(in) :: self
    cube_area = 6 * self%square%area()
  end function
  subroutine exercise
    class(figure), allocatable :: f
    class(*), allocatable :: anything(:)
    f = square(side=2)
    if (f%area() /= 4 .or. f%scaled(2) /= 8 .or. f%family() /= 7) error stop 1
    f = cube()
    call f%grow(1)
    f%hook => scaled
    if (3 * f /= 72 .or. f%hook(factor=2) /= 48) error stop 2
    allocate (anything(0:1), source='ab')
    select type (item => anything)
    type is (integer)
      error stop 3
    type is (character(*))
      if (len(item) /= 2 .or. item(0) /= 'ab') error stop 4
    class default
      error stop 5
    end select
    if (ranked(1) /= 1 .or. ranked([1, 2]) /= 3 .or. ranked(reshape([1], [1, 1])) /= -2) error stop 6
  end subroutine
  integer function ranked(x)
    integer, intent(in) :: x(..)
    select rank (x)
    rank (0)
      ranked = x
    rank (1)
      ranked = sum(x)
    rank default
      ranked = -rank(x)
    end select
  end function
end module

program type_bound
  use shapes
  call exercise
end program
