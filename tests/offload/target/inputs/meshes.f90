module meshes
  implicit none
  type :: span
    integer :: length
    real, pointer :: points(:)
  end type
  !$omp declare mapper(span :: s) map(s, s%points(1:s%length))
  !$omp declare mapper(header: span :: s) map(s%length)
  type :: node
    integer :: value
    type(node), allocatable :: next
  end type
  integer :: offset = 10, linked(2)
  !$omp declare target(offset)
  !$omp declare target link(linked)
contains
  integer function shifted(i)
    !$omp declare target
    integer, intent(in) :: i
    shifted = i + offset + linked(1)
  end function
end module
