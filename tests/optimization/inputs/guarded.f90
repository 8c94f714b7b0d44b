module guarded
  implicit none
contains
  subroutine divide_pair(a, b)
    real :: a(2), b(2)
    a = a/b
  end subroutine

  subroutine invert_counts(n, counts, y)
    integer :: n, counts(n)
    real(8) :: y(n)
    where (counts > 0) y = 1d0/counts
  end subroutine

  subroutine invert_nonzero(n, x, y)
    integer :: n
    real(8) :: x(n), y(n)
    y = 1/merge(x, 1d0, x /= 0)
  end subroutine

  subroutine divide_two(counts, y)
    integer :: counts(2), i
    real(8) :: y(2), divisor
    do i = 1, 2
      divisor = 1
      if (counts(i) /= 0) divisor = counts(i)
      y(i) = y(i)/divisor
    end do
  end subroutine

  subroutine average(n, m, y)
    integer :: n, m, j
    real(8) :: y(n, m)
    do j = 1, m
      y(:, j) = y(:, j)*2
      call scale_column(y(:, j))
    end do
  contains
    subroutine scale_column(column)
      real(8) :: column(n)
      integer :: i
      do i = 1, n
        column(i) = column(i)*(1d0/n)
      end do
    end subroutine
  end subroutine

  real(8) function remainder(a, p)
    real(8) :: a, p
    remainder = mod(a, p)
  end function

  real(8) function length(v)
    real(8) :: v(:)
    length = norm2(v)
  end function
end module
