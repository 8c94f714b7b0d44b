! Nests written in row order give exactly the results of their source order.
! BUILD: -O{0,2} -ffp-contract=off
! EMIT: -O2 -emit-ir=optimize-loops
module nests
  implicit none
contains
  ! CHECK-LABEL: func.func @{{.*}}row_sums
  ! CHECK: fir.do_loop {{.*}}, i64 512
  ! CHECK: fir.alloca {size = 4096
  subroutine row_sums(y, a, x, s, total)
    real(8), intent(out) :: y(:), s, total
    real(8), intent(in) :: a(:, :), x(:)
    real(8) :: weight
    integer :: i, j
    total = 0
    do i = 1, size(a, 1)
      s = 0
      weight = 1/real(i, 8)
      do j = 1, size(a, 2)
        s = s + weight*a(i, j)*x(j)
      end do
      y(i) = s
      total = total + s
    end do
    if (i /= size(a, 1) + 1 .or. j /= size(a, 2) + 1) error stop 1
  end subroutine

  ! CHECK-LABEL: func.func @{{.*}}sweeps
  ! CHECK: predicate = "sge"
  subroutine sweeps(a, m, n)
    integer, intent(in) :: m, n
    real(8), intent(inout) :: a(m, n)
    integer :: i, k
    do i = 1, m
      do k = 2, n
        a(i, k) = a(i, k) - a(i, k - 1)/3
      end do
      a(i, n) = 2*a(i, n)
      do k = n - 1, 1, -1
        if (a(i, k) > 0) a(i, k) = a(i, k) + a(i, k + 1)/5
      end do
    end do
  end subroutine

  ! Each row needs the one before it to be finished, and the sum has an order.
  ! CHECK-LABEL: func.func @{{.*}}dependent
  ! CHECK-NOT: predicate = "sge"
  ! CHECK: func.func
  subroutine dependent(a, m, n, total)
    integer, intent(in) :: m, n
    real(8), intent(inout) :: a(m, n), total
    integer :: i, k
    do i = 2, m
      do k = 1, n - 1
        a(i, k) = a(i, k) + a(i - 1, k + 1)/7
      end do
    end do
    do i = 1, m
      do k = 1, n
        total = total + a(i, k)
      end do
    end do
  end subroutine
end module

program interchange
  use nests
  implicit none
  integer, parameter :: n = 19
  integer :: m
  do m = 3, 1203, 600
    call check(m)
  end do
contains
  subroutine check(m)
    integer, intent(in) :: m
    real(8) :: a(m, n), x(n), y(m), s, total
    real(8), volatile :: b(m, n), t, sum_of_all
    integer :: i, k
    a = reshape([(sin(real(i, 8)), i = 1, m*n)], [m, n])
    x = a(1, :)
    b = a
    call row_sums(y, a, x, s, total)
    sum_of_all = 0
    do i = 1, m
      t = 0
      do k = 1, n
        t = t + 1/real(i, 8)*b(i, k)*x(k)
      end do
      if (y(i) /= t) error stop 2
      sum_of_all = sum_of_all + t
    end do
    if (s /= t .or. total /= sum_of_all) error stop 3

    call sweeps(a, m, n)
    call dependent(a, m, n, total)
    do i = 1, m
      do k = 2, n
        b(i, k) = b(i, k) - b(i, k - 1)/3
      end do
      b(i, n) = 2*b(i, n)
      do k = n - 1, 1, -1
        if (b(i, k) > 0) b(i, k) = b(i, k) + b(i, k + 1)/5
      end do
    end do
    do i = 1, m
      if (i > 1) b(i, :n - 1) = b(i, :n - 1) + b(i - 1, 2:)/7
      do k = 1, n
        sum_of_all = sum_of_all + b(i, k)
      end do
    end do
    if (any(a /= b) .or. total /= sum_of_all) error stop 4
  end subroutine
end program
