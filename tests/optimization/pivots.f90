! Loops that read a pivot, or skip one index, are vectorized and give what they give as written.
! BUILD: -O3 -ffp-contract=off
! EMIT: -O3 -march=x86-64-v3 -emit-llvm
module pivoting
  implicit none
contains
  ! CHECK-LABEL: define {{.*}}eliminate
  ! CHECK: fsub {{.*}}<4 x double>
  subroutine eliminate(a, k, first, last)
    real(8), intent(inout) :: a(:, :)
    integer, intent(in) :: k, first, last
    integer :: i
    do i = first, last
      a(i, 2) = a(i, 2) - a(i, 1)*a(k, 2)
    end do
  end subroutine

  ! CHECK-LABEL: define {{.*}}others
  ! CHECK: fdiv {{.*}}<4 x double>
  subroutine others(x, k, first, last, total)
    real(8), intent(in) :: x(:)
    integer, intent(in) :: k, first, last
    real(8), intent(inout) :: total
    integer :: i
    do i = first, last
      if (i == k) cycle
      total = total + 1/(x(i) - x(k))
    end do
  end subroutine
end module

program pivots
  use pivoting
  implicit none
  real(8) :: a(30, 2), expected(30, 2), total, expected_total
  integer :: i, k

  do k = 1, 30
    a = reshape([(1d0/i, i = 1, 60)], shape(a))
    expected = a
    total = 0
    expected_total = 0
    call eliminate(a, k, 3, 28)
    call others(a(:, 1), k, 3, 28, total)
    do i = 3, 28
      call eliminate(expected, k, i, i)
      call others(a(:, 1), k, i, i, expected_total)
    end do
    if (any(a /= expected) .or. total /= expected_total) error stop
  end do
end program
