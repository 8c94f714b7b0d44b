! Reductions by MAX and MIN of reals of either sign, from any first value.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
program extremes
  use ieee_arithmetic
  implicit none
  integer, parameter :: n = 1500
  real(8) :: a(n), high, starts(5)
  real :: low
  integer :: i, shift, k
  starts = [-1e9_8, -0.0_8, 0.0_8, 1e9_8, ieee_value(high, ieee_quiet_nan)]
  do shift = -2000, 2000, 1000
    a = [(mod(i*37, n) + shift, i=1, n)]
    do k = 1, size(starts)
      high = starts(k); low = real(starts(k))
      !$acc parallel loop reduction(max:high) reduction(min:low)
      do i = 1, n
        high = max(high, a(i))
        low = min(low, real(a(i)))
      end do
      if (high /= max(starts(k), maxval(a))) error stop 'max'
      if (low /= real(min(starts(k), minval(a)))) error stop 'min'
    end do
  end do
end program
