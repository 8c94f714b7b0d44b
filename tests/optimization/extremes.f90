! A running extreme is vectorized, and keeps the very NaN or zero that the source would.
! BUILD: -O3
! EMIT: -O3 -march=x86-64-v3 -emit-llvm
module running
  implicit none
contains
  ! CHECK-LABEL: define {{.*}}follow
  ! CHECK: @llvm.vector.reduce.fmax
  subroutine follow(first, last, x, high, low, later, size)
    integer, intent(in) :: first, last
    real, intent(in) :: x(*)
    real, intent(inout) :: high, low, later, size
    integer :: i
    do i = first, last
      if (x(i) > high) high = x(i)
      if (low > x(i)) low = x(i)
      if (x(i) >= later) later = x(i)
      if (abs(x(i)) > size) size = abs(x(i))
    end do
  end subroutine

  ! CHECK-LABEL: define {{.*}}bound
  ! CHECK: nnan {{.*}}@llvm.vector.reduce.fmax
  subroutine bound(n, x, high, low)
    integer, intent(in) :: n
    real, intent(in) :: x(n)
    real, intent(inout) :: high, low
    integer :: i
    do i = 1, n
      high = max(high, x(i), -x(i))
      low = min(x(i), low)
    end do
  end subroutine
end module

program extremes
  use running
  implicit none
  real :: pool(5), x(40), found(4)
  real, volatile :: expected(4)
  integer :: trial, i

  pool = [0.0, -0.0, transfer(-1, 0.0), -1.0, 1.0]
  do trial = 1, 600
    x = [(pool(1 + mod((i*i + trial)/3*(trial/7), 2 + mod(trial, 4))), i = 1, 40)]
    found = pool(1 + mod(trial, 5))
    expected = found
    call follow(1, mod(trial, 41), x, found(1), found(2), found(3), found(4))
    do i = 1, mod(trial, 41)
      if (x(i) > expected(1)) expected(1) = x(i)
      if (expected(2) > x(i)) expected(2) = x(i)
      if (x(i) >= expected(3)) expected(3) = x(i)
      if (abs(x(i)) > expected(4)) expected(4) = abs(x(i))
    end do
    if (any(transfer(found, [0]) /= transfer(expected, [0]))) error stop
    if (mod(trial, 3) == 0) x = pool(3)
    found = pool(1 + mod(trial, 5))
    expected = found
    call bound(mod(trial, 41), x, found(1), found(2))
    do i = 1, mod(trial, 41)
      expected(1) = max(expected(1), x(i), -x(i))
      expected(2) = min(x(i), expected(2))
    end do
    if (any(found /= expected .and. (found == found .or. expected == expected))) error stop 2
  end do
end program
