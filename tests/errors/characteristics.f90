! Mismatches that would make caller and callee disagree about storage.
module library
  implicit none
  type token
    integer :: id
  contains
    procedure, private :: add
    generic, private :: operator(+) => add
  end type
  abstract interface
    function naming(n)
      integer, intent(in) :: n
      character(5) :: naming
    end
    function sampling(n)
      integer, intent(in) :: n
      real :: sampling(3)
    end
    subroutine visiting(x)
      real :: x(:)
    end
  end interface
contains
  type(token) function add(x, y)
    class(token), intent(in) :: x, y
    add = token(x%id + y%id)
  end
  function blanks(n)
    integer, intent(in) :: n
    character(n) :: blanks
    blanks = ''
  end
  function zeros(n)
    integer, intent(in) :: n
    real :: zeros(n)
    zeros = 0
  end
  subroutine packed(x)
    real, contiguous :: x(:)
  end
  subroutine repoint(x)
    real, pointer, contiguous :: x(:)
  end
  subroutine rename(x)
    character(5), allocatable :: x
  end
end

program characteristics
  use library
  implicit none
  type list
    integer, allocatable :: items(:)
  end type
  procedure(naming), pointer :: name
  procedure(sampling), pointer :: sample
  procedure(visiting), pointer :: visit
  procedure(), pointer :: anything
  type(token) :: t
  type(list), allocatable :: lists(:)
  real, pointer :: row(:), square(:, :)
  real, target :: three(3)
  real, allocatable :: values(:)
  character(3), allocatable :: short
  character(5), external :: padding
  real :: typed
  integer :: i

  t = t + t  ! ERROR: operator + of type 'token' is private
  name => blanks  ! ERROR: its result has another length
  sample => zeros  ! ERROR: its result has another shape
  visit => packed  ! ERROR: its argument 'x' is CONTIGUOUS
  anything => packed  ! WARNING: needs an explicit interface
  call repoint(row)  ! ERROR: must be CONTIGUOUS
  call rename(short)  ! WARNING: must have length 5, not 3
  call typed(1)  ! ERROR: 'typed' has a type, so it is not a subroutine
  short = padding(3)  ! ERROR: the length of its result varies
  square(1:2, 1:2) => three  ! ERROR: need 4 elements, but the target has only 3
  allocate (values(2), source=three)  ! ERROR: extents 2 and 3
  allocate (values(2 * size(values)))  ! ERROR: 'values' is not allocated yet
  allocate (character(4) :: short)  ! ERROR: is declared with length 3
  deallocate (lists, lists(1)%items)  ! ERROR: which is deallocated first
  print *, ((square(i, i), i = 1, 2), i = 1, 2)  ! ERROR: already the variable of an enclosing loop
end

function padding(n)
  character(n) :: padding
  padding = ''
end
