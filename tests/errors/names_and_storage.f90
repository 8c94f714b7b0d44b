module renamed
  integer :: listed
  interface operator(+)
    module procedure both
  end interface
  integer, private :: hidden
  namelist /group/ hidden  ! which Fortran 2023 allows
  integer, protected :: guarded
  equivalence (guarded, listed)  ! ERROR: must be PROTECTED, or none
contains
  logical function both(a, b)
    logical, intent(in) :: a, b
    both = a .and. b
  end
end module

subroutine listed()
  use renamed, only: listed  ! WARNING: already the name of this subprogram
end

subroutine operators()
  use renamed, operator(-) => operator(+)  ! ERROR: only a defined operator
end

subroutine own_name()
contains
  subroutine own_name()  ! ERROR: already the name of this subprogram
  end
end

function entered() result(other)
  entry other()  ! ERROR: already the name of a result
end

subroutine constructs(x)
  twice: do i = 1, 2
  end do twice
  twice: do i = 1, 2  ! ERROR: 'twice' cannot name this construct
  end do twice
  x: if (i > 0) then  ! ERROR: 'x' cannot name this construct
  end if x
end

subroutine storage()
  type started
    sequence
    integer :: i = 1
  end type
  type(started) :: shared, own
  common /c/ shared  ! ERROR: has default initialization
  data own /started(2)/  ! ERROR: its type does
  real, target :: pointed  ! ERROR: cannot be both in an EQUIVALENCE and TARGET
  equivalence (pointed, plain)
  equivalence (alone)  ! ERROR: at least two objects
  integer :: one = 1, two = 2  ! ERROR: 'two' shares storage with 'one'
  equivalence (one, two)
  common /solver/ z  ! ERROR: both a common block and an external procedure
  external solver
end

block data
  integer :: outside  ! WARNING: is in no common block
  data outside /1/
end

subroutine statement_function()
  f(x, x) = x  ! ERROR: 'x' stands twice
  g(n) = n(2)  ! ERROR: 'n' is a variable
end

subroutine senseless(text)
  character(4/0) :: text  ! ERROR: this bound or length divides by zero
  ! WARNING@-1: divides an integer by zero
  character :: word*4
  equivalence (word, number)
  data word/'abcd'/, number/0/  ! ERROR: 'number' shares storage with 'word'
end subroutine
