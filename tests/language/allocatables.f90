! Reallocation on assignment, deep copies, MOVE_ALLOC and automatic freeing.
! BUILD: -O{0,3}
! VALGRIND
module trees
  implicit none
  type :: leaf
    character(:), allocatable :: name
    real, allocatable :: values(:)
  end type
  type :: branch
    type(leaf), allocatable :: leaves(:)
    type(leaf) :: own
  end type
contains
  function grown(n) result(b)
    integer, intent(in) :: n
    type(branch) :: b
    integer :: i
    allocate (b%leaves(n))
    do i = 1, n
      b%leaves(i) = leaf(repeat('x', i), spread(real(i), 1, i))
    end do
  end function

  subroutine fresh(a, b)
    integer, allocatable, intent(out) :: a(:)
    type(branch), intent(out) :: b
    if (allocated(a) .or. allocated(b%leaves)) error stop 1
    allocate (a(-1:1), source=4)
  end subroutine

  subroutine exercise
    integer, allocatable :: a(:), b(:), m(:, :), scalar
    type(branch) :: one, two(2)
    integer :: status, i
    character(60) :: message

    a = [1, 2]
    a = [a, 3]
    a = a(2:)
    if (any(a /= [2, 3]) .or. lbound(a, 1) /= 1) error stop 2
    allocate (b(0:1), m(2, 0:2))
    b = a
    m = 1
    if (lbound(b, 1) /= 0) error stop 3
    m = transpose(m)
    if (any(shape(m) /= [3, 2])) error stop 4
    call move_alloc(b, a)
    if (allocated(b) .or. lbound(a, 1) /= 0) error stop 5
    allocate (b, mold=a)
    message = ''
    allocate (b(3), stat=status, errmsg=message)
    if (status == 0 .or. message == '' .or. lbound(b, 1) /= 0) error stop 6
    scalar = 3
    one = grown(scalar)
    two = one
    one%leaves(2)%values = 0
    if (any(two(2)%leaves(2)%values /= 2) .or. two(1)%leaves(3)%name /= 'xxx') error stop 7
    one%leaves = [one%leaves(3:), one%leaves(:1)]
    one%own = one%leaves(1)
    one = one
    if (size(one%leaves) /= 2 .or. one%own%name /= 'xxx') error stop 8
    two(1) = grown(1)
    two = two(2:1:-1)
    if (size(two(2)%leaves) /= 1) error stop 9
    call fresh(a, one)
    if (a(-1) /= 4) error stop 10
    do i = 1, 3
      block
        real, allocatable :: scratch(:)
        if (allocated(scratch)) error stop 11
        allocate (scratch(i))
        if (i == 1) cycle
        if (i == 3) return
      end block
    end do
    error stop 12
  end subroutine
end module

program allocatables
  use trees
  call exercise
end program
