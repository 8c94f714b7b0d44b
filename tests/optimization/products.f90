! Products, filters and sums that are interchanged and jammed give exactly their serial results.
! BUILD: -O{2,3} -ffp-contract=off
! EMIT: -O3 -emit-ir=optimize-loops
module kernels
  implicit none
contains
  ! CHECK-LABEL: func.func @{{.*}}by_columns
  ! CHECK-COUNT-5: arith.addf
  subroutine by_columns(c, a, b, m, n, l)
    integer, intent(in) :: m, n, l
    real, intent(in) :: a(m, l), b(l, n)
    real, intent(inout) :: c(m, n)
    real :: factor
    integer :: i, j, k
    do j = 1, n
      do k = 1, l
        factor = b(k, j)
        do i = 1, m
          c(i, j) = c(i, j) + a(i, k)*factor
        end do
      end do
      if (k /= l + 1) error stop 1
    end do
  end subroutine

  ! CHECK-LABEL: func.func @{{.*}}by_rows
  ! CHECK: fir.alloca {size = 2048
  subroutine by_rows(c, a, b, s)
    real, intent(in) :: a(:, :), b(:, :)
    real, intent(inout) :: c(:, :), s
    integer :: i, j, k
    do i = 1, size(c, 1)
      do j = 1, size(c, 2)
        s = 0
        do k = 1, size(a, 2)
          s = s + a(i, k)*b(k, j)
        end do
        c(i, j) = s
      end do
    end do
  end subroutine

  subroutine filter(y, x, h)
    real, intent(in) :: x(:), h(:)
    real, intent(out) :: y(:)
    integer :: i, k
    do i = 1, size(y)
      y(i) = 0
      do k = 1, size(h)
        y(i) = y(i) + h(k)*x(i + k)
      end do
    end do
  end subroutine

  ! A sweep reads what the one before it wrote further on.
  subroutine smooth(y, sweeps)
    real, intent(inout) :: y(:)
    integer, intent(in) :: sweeps
    integer :: i, k
    do k = 1, sweeps
      do i = 1, size(y) - 1
        y(i) = (y(i) + y(i + 1))/2
      end do
    end do
  end subroutine
end module

program products
  use kernels
  implicit none
  integer :: l
  do l = 0, 9
    call check(5 + 130*l, mod(l, 3), l)
  end do
contains
  subroutine check(m, n, l)
    integer, intent(in) :: m, n, l
    real :: a(m, l), b(l, n), c(m, n), d(m, n), x(m + l), y(m), s
    real, volatile :: t, z(m)
    integer :: i, j, k
    a = reshape([(sin(real(i)), i = 1, m*l)], [m, l])
    b = reshape([(1/real(i), i = 1, l*n)], [l, n])
    x = [(cos(real(i)), i = 1, m + l)]
    c = 0
    s = -1
    t = -1
    call by_columns(c, a, b, m, n, l)
    call by_rows(d, a, b, s)
    do j = 1, n
      do i = 1, m
        t = 0
        do k = 1, l
          t = t + a(i, k)*b(k, j)
        end do
        if (c(i, j) /= t .or. d(i, j) /= t) error stop 2
      end do
    end do
    if (s /= t) error stop 3

    call filter(y, x, x(:l))
    call smooth(y, l)
    z = 0
    do k = 1, l
      z = z + x(k)*x(1 + k:m + k)
    end do
    do k = 1, l
      z(:m - 1) = (z(:m - 1) + z(2:))/2
    end do
    if (any(y /= z)) error stop 4
  end subroutine
end program
