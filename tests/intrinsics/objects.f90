! Intrinsics on allocatables, pointers, structures that own memory, and dynamic types.
! VALGRIND
program objects
  use iso_c_binding
  implicit none
  type :: node
    integer, allocatable :: values(:)
    type(node), allocatable :: next
  end type
  type :: base
    integer :: n = 0
  end type
  type, extends(base) :: child
    real(8) :: x = 0
  end type

  call moves
  call rearranges
  call addresses
  call any_rank(reshape([1, 2, 3, 4, 5, 6], [2, 3]))
contains
  subroutine moves
    type(node), allocatable :: list
    type(child), allocatable :: plain(:)
    class(base), allocatable :: dynamic(:)
    character(:), allocatable :: from, to

    allocate (list)
    allocate (list%next)
    list%next%values = [1, 2]
    call move_alloc(list%next, list)
    if (allocated(list%next) .or. sum(list%values) /= 3) error stop 1
    allocate (plain(-1:1), source=child(4, 2))
    call move_alloc(plain, dynamic)
    if (allocated(plain) .or. lbound(dynamic, 1) /= -1 .or. storage_size(dynamic) /= 128) error stop 2
    if (.not. same_type_as(dynamic, child()) .or. extends_type_of(base(), dynamic)) error stop 3
    dynamic = cshift(dynamic, 1)
    if (.not. same_type_as(dynamic, child())) error stop 4
    from = 'moved'
    to = 'gone'
    call move_alloc(from, to)
    if (to /= 'moved' .or. allocated(from)) error stop 5
  end subroutine

  subroutine rearranges
    type(node) :: nodes(3)
    type(node), allocatable :: kept(:), table(:, :)
    integer :: i

    do i = 1, 3
      nodes(i)%values = spread(i, 1, i)
    end do
    kept = pack(nodes, [.true., .false., .true.])
    table = transpose(reshape(kept, [2, 2], nodes))
    nodes = unpack(kept, [.false., .true., .true.], nodes(2))
    nodes = eoshift(merge(nodes, kept(1), [.true., .false., .true.]), 1, table(2, 2))
    if (any([(size(nodes(i)%values), i = 1, 3)] /= [1, 3, 2])) error stop 6
  end subroutine

  subroutine addresses
    integer, target :: flat(6)
    integer, pointer :: matrix(:, :), view(:)
    procedure(real), pointer :: root
    intrinsic :: sqrt

    flat = [1, 2, 3, 4, 5, 6]
    call c_f_pointer(c_loc(flat), matrix, [2, 3])
    if (matrix(2, 2) /= 4 .or. .not. c_associated(c_loc(matrix), c_loc(flat(1)))) error stop 7
    if (c_associated(c_null_ptr) .or. c_sizeof(flat) /= 24) error stop 8
    view => flat(::2)
    if (associated(view, flat(:3)) .or. .not. associated(view, matrix(1, :))) error stop 9
    if (is_contiguous(view) .or. .not. is_contiguous(matrix)) error stop 10
    call c_f_procpointer(c_funloc(sqrt), root)
    if (root(9.0) /= 3) error stop 11
  end subroutine

  subroutine any_rank(a)
    integer, intent(in) :: a(..)
    if (rank(a) /= 2 .or. size(a) /= 6 .or. size(a, 2) /= 3 .or. sizeof(a) /= 24) error stop 12
    if (any(shape(a) /= [2, 3]) .or. any(lbound(a) /= 1) .or. ubound(a, 1) /= 2) error stop 13
  end subroutine
end program
