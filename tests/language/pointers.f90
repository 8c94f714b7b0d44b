! Data and procedure pointers, new bounds, remapping, and functions that return pointers.
! VALGRIND
module lists
  implicit none
  type :: node
    integer :: value
    type(node), pointer :: next => null()
  end type
  integer, target :: store(6) = [1, 2, 3, 4, 5, 6]
  abstract interface
    integer function unary(i)
      integer, intent(in) :: i
    end function
  end interface
contains
  function slot(i)
    integer, intent(in) :: i
    integer, pointer :: slot
    slot => store(i)
  end function
  integer function square(i)
    integer, intent(in) :: i
    square = i * i
  end function
  function chosen()
    procedure(unary), pointer :: chosen
    chosen => square
  end function
  subroutine push(head, value)
    type(node), pointer, intent(inout) :: head
    integer, intent(in) :: value
    type(node), pointer :: new
    allocate (new, source=node(value, head))
    head => new
  end subroutine
  integer function last(p)
    integer, pointer, intent(in) :: p(:)
    last = p(ubound(p, 1))
    p(lbound(p, 1)) = 0
  end function
end module

program pointers
  use lists
  implicit none
  integer, pointer :: p(:), m(:, :)
  type(node), pointer :: head => null(), old
  type(node), target :: nodes(3)
  procedure(unary), pointer :: f => null()
  integer :: total

  p => store(2::2)
  if (lbound(p, 1) /= 1 .or. p(3) /= 6 .or. .not. associated(p, store(2:6:2))) error stop 1
  p(0:) => store
  m(1:2, 0:2) => store
  if (p(0) /= 1 .or. m(2, 1) /= 4) error stop 2
  p => m(1, :)
  p = -p
  slot(2) = 20
  if (any(store /= [-1, 20, -3, 4, -5, 6])) error stop 3
  if (last(store) /= 6 .or. slot(1) /= 0) error stop 4
  p => nodes%value
  p = [7, 8, 9]
  nullify (p, m)
  if (nodes(2)%value /= 8 .or. associated(p)) error stop 5
  call push(head, 1)
  call push(head, 2)
  total = 0
  do while (associated(head))
    total = 10 * total + head%value
    old => head
    head => head%next
    deallocate (old)
  end do
  if (total /= 21 .or. associated(old) .or. associated(f)) error stop 6
  f => chosen()
  if (f(3) /= 9 .or. .not. associated(f, square)) error stop 7
  f => plus_total
  if (f(1) /= 22) error stop 8
contains
  integer function plus_total(i)
    integer, intent(in) :: i
    plus_total = i + total
  end function
end program
