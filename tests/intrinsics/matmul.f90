! Every path of MATMUL against plain loops. Small integers make all the sums exact.
program products
  implicit none
  integer, parameter :: sizes(*) = [0, 1, 3, 7, 17, 101, 263]
  integer :: i, j, k

  do i = 1, size(sizes)
    do j = 1, size(sizes)
      do k = 1, size(sizes), 2
        call check(sizes(i), sizes(j), sizes(k))
      end do
    end do
  end do
  call check(9, 1100, 5)
contains
  subroutine check(rows, columns, depth)
    integer, intent(in) :: rows, columns, depth
    complex(8) :: a(rows, depth), b(depth, columns), c(rows, columns)
    real(8) :: x(rows, depth), y(depth, columns), z(rows, columns), flipped(depth, rows)
    integer :: i, j

    a = reshape([(cmplx(mod(i, 7), mod(i, 3)), i = 1, size(a))], shape(a))
    b = reshape([(cmplx(mod(i, 5), -mod(i, 4)), i = 1, size(b))], shape(b))
    x = a%re
    y = b%re
    do concurrent (i = 1:rows, j = 1:columns)
      c(i, j) = sum(a(i, :)*b(:, j))
      z(i, j) = sum(x(i, :)*y(:, j))
    end do
    flipped = transpose(x)
    if (any(matmul(x, y) /= z) .or. any(matmul(transpose(flipped), y) /= z)) error stop 1
    if (any(matmul(real(x), real(y)) /= z) .or. any(matmul(nint(x), y) /= z)) error stop 2
    if (any(matmul(a, b) /= c) .or. any(matmul(cmplx(a), cmplx(b)) /= c)) error stop 3
    if (any(matmul(x(rows:1:-2, :), y(:, ::3)) /= z(rows:1:-2, ::3))) error stop 4
    if (rows == 0 .or. columns == 0) return
    if (any(matmul(x, y(:, 1)) /= z(:, 1)) .or. any(matmul(x(1, :), y) /= z(1, :))) error stop 5
  end subroutine
end program
