! A page of Fortran that both f2py and pyflang.load can wrap, for python_calls.py.
module page
  implicit none
  real(8) :: offset = 0
contains
  subroutine nothing()
  end subroutine

  real(8) function hypotenuse(a, b)
    real(8), intent(in) :: a, b
    hypotenuse = sqrt(a*a + b*b) + offset
  end function

  subroutine divide(a, b, quotient, remainder)
    integer, intent(in) :: a, b
    integer, intent(out) :: quotient, remainder
    quotient = a/b
    remainder = mod(a, b)
  end subroutine

  subroutine axpy(a, x, y)
    real(8), intent(in) :: a, x(:)
    real(8), intent(inout) :: y(:)
    y = y + a*x
  end subroutine

  real(8) function trace(a, n)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n, n)
    integer :: i
    trace = 0
    do i = 1, n
      trace = trace + a(i, i)
    end do
  end function

  subroutine ramp(n, x)
    integer, intent(in) :: n
    real(8), intent(out) :: x(n)
    integer :: i
    do i = 1, n
      x(i) = i
    end do
  end subroutine

  integer function blanks(text)
    character(*), intent(in) :: text
    blanks = len(text) - len_trim(text)
  end function

  subroutine smooth(u, sweeps)
    real(8), intent(inout) :: u(:, :)
    integer, intent(in) :: sweeps
    integer :: i, j, k
    do k = 1, sweeps
      do j = 2, size(u, 2) - 1
        do i = 2, size(u, 1) - 1
          u(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))/4
        end do
      end do
    end do
  end subroutine
end module

real(8) function apply(f, x)
  real(8), external :: f
  real(8), intent(in) :: x
  apply = f(x)
end function
