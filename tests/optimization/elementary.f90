! Functions that are spelt out in arithmetic, against wider arithmetic.
! BUILD: -O3 -march={x86-64,native}
program elementary
  implicit none
  real(8), volatile :: x, y
  real(16) :: wide
  complex(8) :: z
  complex(16) :: exact
  integer, volatile :: n
  integer :: round

  do round = 1, 3000
    x = sin(real(round, 8))*10.0_8**(mod(round, 23) - 3)
    y = 0.1_8*(mod(round, 9) - 4.5_8)
    if (mod(round, 4) == 0) x = round*y
    if (mod(x, y) /= mod(real(x, 16), real(y, 16))) error stop 1
    if (mod(real(x), real(y)) /= mod(real(real(x), 16), real(real(y), 16))) error stop 2
    if (modulo(x, y)*y < 0 .or. abs(modulo(x, y)) > abs(y)) error stop 3
    wide = abs(x)
    if (.not. near(abs(x)**1.5_8, wide**1.5_16)) error stop 4
    if (.not. near(abs(x)**(-0.75_8), wide**(-0.75_16))) error stop 5
    if (.not. near(x**3.0_8, real(x, 16)**3)) error stop 6
    n = mod(round, 40) - 20
    if (.not. near(y**n, real(y, 16)**n, 20)) error stop 7
    if ((-1)**n /= 1 - 2*modulo(n, 2) .or. (-1.0)**n /= (-1)**n) error stop 8
    if (2**n /= merge(shiftl(1, max(n, 0)), 0, n >= 0)) error stop 9
    if (2_16**int(n, 1) /= 2**n) error stop 9
    z = cmplx(y, 0.3_8, 8)*10.0_8**(mod(round, 615) - 307)
    if (.not. near(abs(z), abs(cmplx(z, kind=16)))) error stop 10
    z = cmplx(y, mod(round, 3) - 1, 8)*10.0_8**(mod(round, 601) - 300)
    exact = sqrt(cmplx(z, kind=16))
    z = sqrt(z)
    if (.not. (near(z%re, exact%re) .and. near(z%im, exact%im))) error stop 15
    z = cmplx(mod(round, 1400) - 690 - 0.01_8, 0.8_8, 8)
    exact = exp(cmplx(z, kind=16))
    z = exp(z)
    if (.not. (near(z%re, exact%re) .and. near(z%im, exact%im))) error stop 11
  end do
  x = 710
  z = exp(cmplx(x, 0.8_8, 8))
  if (z%re > huge(x) .or. aimag(exp(cmplx(2*x, 0, 8))) /= 0) error stop 12
  y = huge(y)
  y = 2*y
  if (mod(x, y) /= x .or. sign(1.0_8, mod(-x, 2.0_8)) /= -1) error stop 13
  if (abs(cmplx(3*x, 4*x, 8)) /= 5*x .or. abs(cmplx(y, x, 8)) /= y) error stop 14
contains
  logical function near(value, exact, ulps)
    real(8), intent(in) :: value
    real(16), intent(in) :: exact
    integer, intent(in), optional :: ulps
    real(8) :: error
    error = real(abs(value - exact)/spacing(value), 8)
    near = error <= 4
    if (present(ulps)) near = error <= ulps
  end function
end program
