module shapes
  implicit none
  integer :: finalized = 0

  type, abstract :: shape
    character(8) :: name = 'shape'
  contains
    procedure(measure), deferred :: area
  end type

  abstract interface
    real(8) function measure(self)
      import
      class(shape), intent(in) :: self
    end function
  end interface

  !> Round.
  type, extends(shape) :: circle
    real(8) :: radius = 1
  contains
    procedure :: area => circle_area
    procedure, pass(self) :: resize
    procedure, nopass :: sides
    final :: count_final
  end type

  type :: vector
    real(8) :: x = 0, y = 0
  contains
    procedure, private :: plus
    generic :: operator(+) => plus
  end type

  interface operator(*); module procedure times; end interface
  interface operator(<); module procedure shorter; end interface
  interface operator(.dot.); module procedure dot; end interface
  interface vector; module procedure diagonal; end interface

  type :: scene
    class(shape), allocatable :: main
    type(vector) :: origin
    type(vector), allocatable :: points(:)
    type(scene), allocatable :: layers(:)
    real(8), allocatable :: u(:, :)
    real(8), pointer :: watched(:) => null()
    character(:), allocatable :: title
    class(*), allocatable :: extra
    type(scene), pointer :: next => null()
    integer, private :: secret = 3
  end type

  type :: counted
    integer, pointer :: references => null()
  contains
    procedure, private :: share
    generic :: assignment(=) => share
  end type

  type(scene), target :: current
  type(vector), parameter :: north = vector(0, 1)
contains
  real(8) function circle_area(self)
    class(circle), intent(in) :: self
    circle_area = 3*self%radius**2
  end function

  subroutine resize(factor, self)
    real(8), intent(in) :: factor
    class(circle), intent(inout) :: self
    self%radius = self%radius*factor
  end subroutine

  integer function sides()
    sides = 0
  end function

  subroutine count_final(self)
    type(circle), intent(inout) :: self
    finalized = finalized + 1
  end subroutine

  function any_shape(radius) result(made)
    real(8), intent(in) :: radius
    class(shape), allocatable :: made
    allocate (circle :: made)
    select type (made)
    type is (circle); made%radius = radius
    end select
  end function

  elemental type(vector) function plus(a, b)
    class(vector), intent(in) :: a
    type(vector), intent(in) :: b
    plus%x = a%x + b%x
    plus%y = a%y + b%y
  end function

  type(vector) function times(factor, a)
    real(8), intent(in) :: factor
    type(vector), intent(in) :: a
    times = vector(factor*a%x, factor*a%y)
  end function

  logical function shorter(a, b)
    type(vector), intent(in) :: a, b
    shorter = (a.dot.a) < (b.dot.b)
  end function

  real(8) function dot(a, b)
    type(vector), intent(in) :: a, b
    dot = a%x*b%x + a%y*b%y
  end function

  type(vector) function diagonal(length)
    integer, intent(in) :: length
    diagonal%x = length
    diagonal%y = length
  end function

  function make_scene(n) result(made)
    integer, intent(in) :: n
    type(scene) :: made
    allocate (made%u(n, n), source=1d0)
    allocate (made%points(n), made%layers(1))
    made%layers(1)%u = made%u
    made%title = 'scene'
  end function

  subroutine clear(what)
    type(scene), intent(inout) :: what
    deallocate (what%u, what%points, what%layers)
    allocate (what%u(2, 2), source=9d0)
  end subroutine

  subroutine shift(n, points)
    integer, intent(in) :: n
    type(vector), intent(inout) :: points(n)
    points%x = points%x + 1
  end subroutine

  subroutine watch(what, x)
    type(scene), intent(inout) :: what
    real(8), target :: x(:)
    call point_to(x, what)
  end subroutine

  subroutine point_to(x, what)
    real(8), target :: x(:)
    type(scene), intent(inout) :: what
    what%watched => x
  end subroutine

  real(8) function watched_sum(what)
    type(scene), intent(in) :: what
    watched_sum = sum(what%watched)
  end function

  subroutine unwatch(what)
    type(scene), intent(inout) :: what
    deallocate (what%watched)
  end subroutine

  subroutine replace(what, again)
    type(vector), allocatable, intent(inout) :: what
    logical, intent(in) :: again
    if (again .and. allocated(what)) deallocate (what)
    if (.not. allocated(what)) allocate (what)
    what%x = what%x + 1
  end subroutine

  subroutine share(to, from)
    class(counted), intent(inout) :: to
    type(counted), intent(in) :: from
    to%references => from%references
    to%references = to%references + 1
  end subroutine

  subroutine start(what)
    type(counted), intent(out) :: what
    allocate (what%references, source=1)
  end subroutine
end module
