module kernels
  implicit none
contains
  subroutine axpy(a, x, y)
    real(8), intent(in) :: a, x(:, :)
    real(8), intent(inout) :: y(:, :)
    integer :: i, j
    !$acc parallel loop collapse(2) present(x, y) async(3)
    do j = 1, size(y, 2)
      do i = 1, size(y, 1)
        y(i, j) = y(i, j) + a*x(i, j) + i
      end do
    end do
  end subroutine

  real(8) function total(n, x)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n)
    integer :: i
    total = 0
    !$omp target teams distribute parallel do map(to: x) reduction(+: total)
    do i = 1, n
      total = total + x(i)
    end do
  end function

  real(8) function first(x, fetch)
    real(8), intent(in) :: x(:)
    logical, intent(in) :: fetch
    !$acc update self(x) if(fetch)
    first = x(1)
  end function

  subroutine double(x, fails)
    real(8), intent(inout) :: x(:)
    logical, intent(in) :: fails
    !$acc data copy(x)
    !$acc kernels
    x = 2*x
    !$acc end kernels
    if (fails) error stop
    !$acc end data
  end subroutine
end module
