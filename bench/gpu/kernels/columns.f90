! Column physics: each column condenses vapour, then diffuses heat by a tridiagonal solve.
include 'benchmark.inc'

program columns
  use benchmark
  implicit none
  integer, parameter :: levels = 60
  real(dp), allocatable :: t(:, :), q(:, :), mixing(:, :)
  integer :: n
  n = sized(1000, 400000)
  allocate (t(n, levels), q(n, levels), mixing(n, levels))
  call fill(t, size(t), 1)
  call fill(q, size(q), 2)
  call fill(mixing, size(mixing), 3)
  !$acc data copy(t) copyin(q, mixing)
  do while (repeating())
    call physics(n, t, q, mixing)
  end do
  !$acc end data
  call report(checksum(t, size(t)))
contains
  subroutine physics(n, t, q, mixing)
    integer, intent(in) :: n
    real(dp), intent(inout) :: t(n, levels)
    real(dp), intent(in) :: q(n, levels), mixing(n, levels)
    real(dp) :: upper(levels), rhs(levels), saturated, heated, pivot
    integer :: i, k
    !$acc parallel loop gang vector private(upper, rhs, saturated, heated, pivot)
    do i = 1, n
      upper(1) = 0
      rhs(1) = t(i, 1)
      !$acc loop seq
      do k = 2, levels
        heated = t(i, k)
        saturated = 0.3_dp*exp(heated)
        if (q(i, k) > saturated) heated = heated + 0.1_dp*(q(i, k) - saturated)
        pivot = 1/(1 + mixing(i, k)*(2 - upper(k - 1)))
        upper(k) = mixing(i, k)*pivot
        rhs(k) = (heated + mixing(i, k)*rhs(k - 1))*pivot
      end do
      t(i, levels) = rhs(levels)
      !$acc loop seq
      do k = levels - 1, 1, -1
        t(i, k) = rhs(k) + upper(k)*t(i, k + 1)
      end do
    end do
  end subroutine
end program
