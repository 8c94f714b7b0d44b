! A function with an ordinary result does not trap on the way to it.
! BUILD: -O3 -ffpe-trap=invalid,zero,overflow
program elementary_traps
  implicit none
  real, volatile :: large = 1e24, x
  complex, volatile :: z
  x = large**(-2.0)
  z = sqrt(cmplx(large, large))
  if (x /= 0 .or. abs(z%re/1.098684e12 - 1) > 1e-5) error stop
end program
