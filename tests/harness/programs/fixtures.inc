! Compiled on its own, so that no time goes on inlining it.
module fixtures
  implicit none
  type :: crate
    integer :: inline(12)
    integer, allocatable :: grown(:)
    character(:), allocatable :: label
  end type
contains
  subroutine fill(x, seed)
    integer, intent(out) :: x(:)
    integer, intent(in) :: seed
    integer :: i
    x = [(modulo(seed*31 + i*i*(seed + 6), 83) - 20, i = 1, size(x))]
  end subroutine
  subroutine prepare(box, seed)
    type(crate), intent(out) :: box
    integer, intent(in) :: seed
    allocate (box%grown(12))
    call fill(box%inline, seed)
    call fill(box%grown, seed + 1)
    box%label = 'label'
  end subroutine
  subroutine show(x)
    integer, intent(in) :: x(:)
    write (*, '(*(i0, 1x))', advance='no') x
  end subroutine
end module
