module objects
  type node
    integer :: count = 0
    type(node), allocatable :: next
  end type
  interface pick
    module procedure owned, pointed  ! ERROR: is ambiguous
  end interface
contains
  subroutine owned(a)
    real, allocatable :: a(:)
  end
  subroutine pointed(p)
    real, pointer, intent(in) :: p(:)
  end
  subroutine unsized(nodes)
    type(node), intent(out) :: nodes(*)  ! ERROR: assumed-size and INTENT(OUT)
  end
  subroutine sized(text)
    character(*), optional :: text
    character(len(text)) :: copy  ! WARNING: 'text' is OPTIONAL
  end
  elemental real function double(x)
    real, intent(in) :: x
    double = 2*x
  end
  pure subroutine aliases(x)
    real, intent(in), target :: x
    real, pointer :: p
    p => x  ! WARNING: 'x' has INTENT(IN), and 'aliases' is pure
  end
  subroutine watched(a)
    real, volatile :: a(3)
  end
  subroutine any_rank(p)
    real, pointer, intent(in) :: p(..)
  end
  subroutine calls(text)
    character(*), allocatable :: text
    character(4), allocatable :: word
    procedure(double), pointer :: f  ! ERROR: cannot be elemental
    real, volatile :: a(9)
    integer, allocatable :: codes(:)
    type(node), allocatable :: list
    call watched(a(1:5:2))  ! ERROR: cannot take a copy of a section
    call any_rank(null())  ! ERROR: NULL() needs a MOLD
    call unknown(double)  ! ERROR: an elemental procedure cannot be an actual argument
    allocate(codes(2), stat=codes(1))  ! ERROR: STAT cannot be part of an object
    allocate(word, source="ab")  ! WARNING: SOURCE should have the length
    allocate(character(3) :: text)  ! ERROR: needs character(*)
    call move_alloc(list%next, list%next%next)  ! ERROR: cannot be part of 'from'
    call random_seed(i, codes)  ! ERROR: cannot go with 'size'
    print *, nearest(1.0, 0.0)  ! ERROR: cannot be zero
    print *, same_type_as(i, list)  ! ERROR: must be of an extensible type
    print *, unpack([1], [.true., .true.], 0)  ! ERROR: at least 2 elements
    print *, transfer(1, [""])  ! ERROR: has no storage
    write(1, asynchronous=word) i  ! ERROR: must be a constant
    write(1, id=j) i  ! ERROR: ID= needs ASYNCHRONOUS
  end
end module
