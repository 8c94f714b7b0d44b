! VALGRIND
! BUILD: -O{0,3}
module shapes
  implicit none
  type, abstract :: shape
  contains
    procedure(measure), deferred :: area
    procedure :: twice
    generic :: operator(.twice.) => twice
  end type
  abstract interface
    elemental real function measure(self)
      import :: shape
      class(shape), intent(in) :: self
    end function
  end interface
  type, extends(shape) :: square
    real :: side = 1
  contains
    procedure :: area => square_area
  end type
  type, extends(square) :: tile
    character(:), allocatable :: colour
  end type
  type :: node
    class(*), allocatable :: item
    type(node), allocatable :: next
  end type
contains
  elemental real function square_area(self)
    class(square), intent(in) :: self
    square_area = self%side**2
  end function
  real function twice(self)
    class(shape), intent(in) :: self
    twice = 2*self%area()
  end function
  subroutine grow(squares)
    type(square), intent(inout) :: squares(3)
    squares%side = squares%side + 1
  end subroutine
  subroutine push(list, item)
    type(node), allocatable, intent(inout) :: list
    class(*), intent(in) :: item
    type(node), allocatable :: head
    allocate (head)
    head%item = item
    call move_alloc(list, head%next)
    call move_alloc(head, list)
  end subroutine
  integer function describe(x)
    class(*), intent(in) :: x(..)
    select rank (x)
    rank (0)
      select type (x)
      type is (integer)
        describe = x
      type is (character(*))
        describe = len(x)
      class is (square)
        describe = -1
      class is (tile)
        describe = -len(x%colour)
      class default
        describe = 0
      end select
    rank default
      describe = 100*rank(x)
    end select
  end function
end module

program polymorphism
  use shapes
  implicit none
  block
    class(shape), allocatable :: one
    class(square), allocatable :: many(:), copy(:)
    type(node), allocatable :: list, other
    one = square(3.0)
    one = tile(2.0, 'red')
    if (.twice.one /= 8) error stop 1
    allocate (many(0:2), source=tile(2.0, 'blue'))
    copy = many
    call grow(many)
    if (any(many%area() /= 9) .or. any(copy%area() /= 4) .or. lbound(copy, 1) /= 0) error stop 2
    copy = copy(1:)
    if (size(copy) /= 2 .or. describe(copy(1)) /= -4) error stop 3
    call push(list, 7)
    call push(list, 'hello')
    call push(list, one)
    other = list
    list = list%next
    if (describe(list%item) /= 5 .or. describe(list%next%item) /= 7) error stop 4
    if (describe(other%item) /= -3 .or. describe(1.0) /= 0 .or. describe(many) /= 100) error stop 5
  end block
end program
