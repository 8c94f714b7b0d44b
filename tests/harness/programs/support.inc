module support
  use fixtures
  implicit none
  integer :: shared(12)
  integer, parameter :: order(12) = [5, 12, 1, 8, 3, 10, 7, 2, 11, 4, 9, 6]
  type :: pair
    integer :: x, y
  end type
  interface operator(+)
    module procedure crossed
  end interface
contains
  elemental integer function blend(x, y)
    !$acc routine seq
    !$omp declare target
    integer, intent(in) :: x, y
    blend = modulo(3*x + y, 89)
  end function
  pure integer function weighed(x)
    !$acc routine seq
    !$omp declare target
    integer, intent(in) :: x(:)
    integer :: i
    weighed = size(x)
    do i = 1, size(x)
      weighed = modulo(7*weighed + x(i), 97)
    end do
  end function
  pure function reversed(x)
    !$acc routine seq
    !$omp declare target
    integer, intent(in) :: x(:)
    integer :: reversed(size(x))
    reversed = x(size(x):1:-1)
  end function
  elemental type(pair) function crossed(p, q)
    type(pair), intent(in) :: p, q
    crossed%x = blend(p%y, q%x)
    crossed%y = blend(q%y, p%x)
  end function
  type(crate) function swapped(old)
    type(crate), intent(in) :: old
    swapped%inline = old%grown
    swapped%grown = old%inline
    swapped%label = old%label
  end function
  function shouted(text)
    character(*), intent(in) :: text
    character(len(text) + 1) :: shouted
    shouted = text//'!'
  end function
  subroutine stir_explicit(x, n, amount)
    integer, intent(in) :: n, amount
    integer, intent(inout) :: x(n)
    x = modulo(cshift(x, 1) + amount, 97)
  end subroutine
  subroutine stir(x, amount)
    integer, intent(inout) :: x(0:)
    integer, intent(in), optional :: amount
    x(1:) = x(:size(x) - 2)
    if (present(amount)) call stir_explicit(x, size(x), amount)
  end subroutine
  elemental subroutine nudge(x, amount)
    integer, intent(inout) :: x
    integer, intent(in) :: amount
    x = blend(x, amount)
  end subroutine
end module
