! BUILD: -fdefault-real-8 -DKINDS=8,16,4
! BUILD: -fdefault-double-8 -fdefault-real-8 -fdefault-integer-8 -DKINDS=8,8,8
program default_kinds
  use iso_fortran_env
  implicit none
  real :: x = 0.1
  real(4) :: single = 0.1_4
  double precision :: d
  complex :: z
  logical :: found
  integer :: n, status
  character(60) :: text
  if (any([kind(x), kind(d), kind(n)] /= [KINDS])) error stop 1
  if (any([kind(1.0), kind(1d0), kind(1)] /= [KINDS])) error stop 2
  if (any([kind(real(n)), kind(dble(n)), kind(len(text))] /= [KINDS])) error stop 3
  if (kind(z) /= 8 .or. kind(cmplx(n)) /= 8 .or. kind(single) /= 4) error stop 4
  if (kind(found) /= kind(n) .or. kind(x > 0) /= kind(n)) error stop 5
  d = dsqrt(2d0)
  if (x /= 0.1_8 .or. abs(d * d - 2) > 4 * epsilon(d)) error stop 6
  if (abs(alog(x) - log(0.1_8)) > 1e-15 .or. amax1(x, 0.) /= x) error stop 7
  write (text, *) x, -7
  read (text, *, iostat=status) x, n
  inquire (unit=output_unit, opened=found)
  if (status /= 0 .or. x /= 0.1_8 .or. n /= -7 .or. .not. found) error stop 8
end program
