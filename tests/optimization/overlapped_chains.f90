! Sums that keep their order advance side by side, each with its own accumulator.
! BUILD: -O3 -ffp-contract=off
! EMIT: -O3 -emit-ir=optimize-loops
module chains
  implicit none
contains
  ! CHECK-LABEL: func.func @__chains_MOD_row_sums
  ! CHECK: fir.do_loop {{.*}}scalar
  ! CHECK-COUNT-2: arith.addf
  ! CHECK-COUNT-2: fir.do_loop {{.*}}fallback
  subroutine row_sums(low, high, first, x, y, total, k)
    integer, intent(in) :: low, high, first(*)
    real, intent(in) :: x(*)
    real, intent(inout) :: y(*), total
    integer, intent(inout) :: k
    integer :: row
    do row = low, high
      total = 0
      do k = first(row), first(row + 1) - 1
        total = total + x(k)
      end do
      y(row) = total
    end do
  end subroutine
end module

program overlapped_chains
  use chains
  implicit none
  integer :: first(14), rows, row, k, expected_k
  real :: x(1000), y(13), expected(13), total, expected_total

  x = [(1.0/k, k = 1, size(x))]
  first = [1, 60, 60, 150, 200, 290, 350, 420, 421, 500, 590, 700, 700, 800]
  do rows = 1, 13
    call row_sums(1, rows, first, x, y, total, k)
    do row = 1, rows
      call row_sums(row, row, first, x, expected, expected_total, expected_k)
    end do
    if (any(y(:rows) /= expected(:rows))) error stop 'a sum changed'
    if (total /= expected_total .or. k /= expected_k) error stop 'a scalar ends differently'
  end do
end program
