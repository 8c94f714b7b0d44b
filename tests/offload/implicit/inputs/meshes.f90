module meshes
  implicit none
  type row
    integer, allocatable :: c(:), spare(:)
  end type
  type mesh
    type(row), allocatable :: rows(:)
  end type
  type link
    integer, pointer :: values(:) => null()
    type(link), pointer :: next => null()
  end type
contains
  pure integer function total(m, i)
    type(mesh), intent(in) :: m
    integer, intent(in) :: i
    total = sum(m%rows(i)%c)
  end function

  subroutine double(r)
    type(row), intent(inout) :: r
    r%c(:) = 2*r%c
  end subroutine

  integer function sum_of_list(head) result(s)
    type(link), target, intent(in) :: head
    type(link), pointer :: at
    s = 0
    at => head
    do while (associated(at))
      s = s + sum(at%values)
      at => at%next
    end do
  end function

  pure subroutine negate(v)
    integer, intent(inout) :: v(:)
    integer :: k
    do concurrent(k=1:size(v))
      v(k) = -v(k)
    end do
  end subroutine

  pure type(row) function make(n)
    integer, intent(in) :: n
    allocate (make%c(0:n), source=n)
  end function
end module
