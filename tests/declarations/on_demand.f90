! Declarations that rest on procedures and types defined further on.
module lists
  implicit none
  type list
    type(node), pointer :: head => null()
    integer :: n = 2
    procedure(measure), pointer, pass(self) :: scaled => twice
  contains
    procedure :: zeros, length
  end type
  type node
    type(list) :: owner
  end type
  interface len
    module procedure name_length, length
  end interface
  interface list
    module procedure list_of_text
  end interface
  abstract interface
    integer function measure(factor, self)
      import
      class(list), intent(in) :: self
      integer, intent(in) :: factor
    end function
  end interface
contains
  function zeros(self)
    class(list), intent(in) :: self
    real :: zeros(self%length() + len(1.0) + len("ab"))
    zeros = 0
  end function

  subroutine early()
    call run(greet)
  end subroutine

  subroutine run(action)
    call action()
  end subroutine

  subroutine greet()
    print "(a)", "hello"
  end subroutine

  pure integer function length(self)
    class(list), intent(in) :: self
    length = self%n
  end function

  pure integer function name_length(x)
    real, intent(in) :: x
    name_length = int(10 * x)
  end function

  integer function twice(factor, self)
    class(list), intent(in) :: self
    integer, intent(in) :: factor
    twice = 2 * factor * self%n
  end function

  type(list) function list_of_text(text)
    character(*), intent(in) :: text
    list_of_text%n = len(text)
  end function
end module

program on_demand
  use lists
  type(list) :: l
  type(node) :: held
  l = list("abc")
  if (size(l%zeros()) /= 15 .or. l%scaled(5) /= 30 .or. held%owner%n /= 2) error stop 1
  implied = 4
  call inner
  call early
  ! OUTPUT: hello
contains
  subroutine inner
    real :: work(implied)
    character(implied) :: square(len(square) + 1)
    if (size(work) /= 4 .or. size(square) /= 5) error stop 2
  end subroutine
end program
