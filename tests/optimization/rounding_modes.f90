! Arithmetic follows the current rounding mode: on constants, in a callee, and on other threads.
! BUILD: -O{0,2,3} -fopenmp
module quotients
contains
  real(8) function quotient(a, b)
    real(8), intent(in) :: a, b
    quotient = a/b
  end function
end module

program rounding_modes
  use quotients
  use ieee_arithmetic
  implicit none
  real(8) :: low(8), high(8), half
  integer :: i
  call ieee_set_rounding_mode(ieee_down)
  half = 0.5d0
  if (nint(half) /= 1 .or. nint(-half) /= -1) error stop 1
  !$omp parallel do
  do i = 1, 8
    low(i) = quotient(1d0, 3d0)
  end do
  call ieee_set_rounding_mode(ieee_up)
  !$omp parallel do
  do i = 1, 8
    high(i) = quotient(1d0, 3d0)
  end do
  if (any(high <= low)) error stop 2
end program
