! Constant expressions with very large arguments or orders agree with what the program computes.
program large_constant_arguments
  implicit none
  real(8), parameter :: x(*) = [1d-5, 3d0, 199d0, 201d0, 1990d0, 1d5, 1d31, 1d300]
  real(8), parameter :: j1(*) = bessel_j1(-x), y0(*) = bessel_y0(x), y7(*) = bessel_yn(7, x)
  real(8), parameter :: j250(*) = bessel_jn(250, x), j2000(*) = bessel_jn(2000, x)
  real(8), parameter :: scaled(*) = erfc_scaled(x), tangent(*) = tand(x), sine = sind(-1d-300)
  real(8), parameter :: vanishing = bessel_jn(1000000000, 5d0)
  real(16), parameter :: wide = 1e4000_16, j0 = bessel_j0(wide), tail = erfc(wide)
  real(8), volatile :: v(size(x)) = x
  real(16), volatile :: w = wide
  call compare(1, j1, bessel_j1(-v))
  call compare(2, y0, bessel_y0(v))
  call compare(3, y7, bessel_yn(7, v))
  call compare(4, j250, bessel_jn(250, v))
  call compare(5, j2000, bessel_jn(2000, v))
  call compare(6, scaled, erfc_scaled(v))
  call compare(7, tangent, tand(v))
  if (sine >= 0 .or. vanishing /= 0 .or. tail /= 0) error stop 8
  if (abs(j0/bessel_j0(w) - 1) > 1e-30_16) error stop 9
contains
  subroutine compare(code, folded, computed)
    integer, intent(in) :: code
    real(8), intent(in) :: folded(:), computed(:)
    if (any(abs(folded - computed) > 1d-11*abs(computed))) error stop code
  end subroutine
end program
