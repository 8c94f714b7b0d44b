! MATMUL of every small shape, where tiles overlap at the edges.
! BUILD: -O2 -DKIND={4,8}
program small_products
  implicit none
  real(KIND), allocatable :: a(:, :), b(:, :), c(:, :), turned(:, :), spaced(:, :)
  integer :: m, k, n, i, j

  do m = 1, 51
    do k = 1, 19, 1 + m/10
      do n = 1, 9
        a = reshape([(mod(i*i + n, 13) - 6, i = 1, m*k)], [m, k])
        b = reshape([(mod(i*7 + m, 11) - 5, i = 1, k*n)], [k, n])
        c = reshape([((sum(a(i, :)*b(:, j)), i = 1, m), j = 1, n)], [m, n])
        turned = transpose(a)
        spaced = reshape(spread(b, 1, 2), [2*k, n])
        if (any(matmul(a, b) /= c)) error stop 1
        if (any(matmul(transpose(turned), spaced(::2, :)) /= c)) error stop 2
        if (any(matmul(a(m:1:-1, :), b) /= c(m:1:-1, :))) error stop 3
        if (any(matmul(transpose(turned), b(:, n)) /= c(:, n))) error stop 4
        if (any(matmul(b(:, n), turned) /= c(:, n))) error stop 5
        if (any(matmul(spaced(::2, n), transpose(a)) /= c(:, n))) error stop 6
        if (any(matmul(spaced(::2, n), turned) /= c(:, n))) error stop 7
      end do
    end do
  end do
end program
