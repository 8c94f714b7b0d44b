module shapes
  implicit none
  type, abstract :: shape
    integer :: id
  contains
    procedure(measure), deferred :: area
    procedure, non_overridable :: describe
  end type
  abstract interface
    real function measure(self)
      import :: shape
      class(shape), intent(in) :: self
    end function
    subroutine forgetful(self)
      class(shape) :: self ! ERROR: add 'import :: shape'
    end subroutine
  end interface
  type, extends(shape) :: lazy ! ERROR: must override the deferred binding 'area'
  end type
  type, extends(shape) :: square
  contains
    procedure :: area => square_area ! ERROR: its result is integer(4), not real(4)
    procedure :: plain ! ERROR: must be class(square), not type(square)
    final :: polymorphic ! ERROR: must be type(square)
  end type
  type, extends(square) :: tile
    real :: id ! ERROR: 'id' is already declared
  end type
  type, extends(square) :: rebel
  contains
    procedure :: describe ! ERROR: is NON_OVERRIDABLE
    procedure :: absent ! ERROR: there is no procedure or interface 'absent'
  end type
  type chain
    type(chain) :: next ! ERROR: the type would hold itself
  end type
  type(shape) :: concrete ! ERROR: cannot have the abstract type 'shape'
  type(chain) :: no_further_message
contains
  subroutine describe(self)
    class(shape) :: self
  end subroutine
  integer function square_area(self)
    class(square), intent(in) :: self
    square_area = 1
  end function
  subroutine plain(self)
    type(square) :: self
  end subroutine
  subroutine polymorphic(self)
    class(square) :: self
  end subroutine
end module
