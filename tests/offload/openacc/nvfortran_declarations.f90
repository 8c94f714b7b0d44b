! FLAGS: -acc=multicore
! Declarations that only nvfortran's dialect allows.
module shapes
  implicit none
  type parent
    integer :: id = 1
  contains
    procedure, nopass :: read => read_parent
  end type
  type, extends(parent) :: child
    integer :: more = 2
  contains
    procedure, nopass :: read => read_child  ! WARNING: does not match the binding it overrides
  end type
contains
  integer function read_parent(p)
    class(parent), pointer, intent(in) :: p
    read_parent = p%id
  end function
  integer function read_child(c)
    type(child), pointer, intent(in) :: c
    read_child = 0
    if (associated(c)) read_child = c%more
  end function
  integer function through_pointer(x)
    class(parent), intent(in) :: x
    type(child), pointer :: c
    select type (x)
    type is (child)
      c => x  ! WARNING: is neither a TARGET nor a POINTER
    end select
    through_pointer = c%more
  end function
end module

program declarations
  use shapes
  use iso_c_binding
  common /values/ a(6)
  integer :: a(6)  ! WARNING: 'a' already has these dimensions
  type(child), target :: c
  target :: c  ! WARNING: 'c' is already TARGET
  class(parent), pointer :: p, q
  interface
    subroutine unseen(x)
      real :: x(n)  ! WARNING: 'n' cannot give a bound or length of 'x'
    end subroutine
  end interface

  p => c
  q => null()
  if (size(a) /= 6 .or. p%read(p) /= 2 .or. p%read(q) /= 0) error stop 1
  if (through_pointer(c) /= 2) error stop 3
  !$acc data create(a)
  !$acc host_data use_device(a)
  if (.not. c_associated(c_loc(a))) error stop 2  ! WARNING: should be a pointer or a target
  !$acc end host_data
  !$acc end data
end program
