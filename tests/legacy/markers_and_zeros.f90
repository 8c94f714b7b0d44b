! FLAGS: -frecord-marker=8 -fmax-subrecord-length=8 -fno-sign-zero
! BUILD: -O2 -fconvert={native,swap}
program markers_and_zeros
  use ieee_arithmetic
  real, volatile :: zero = -0.0, small = -0.001
  real, parameter :: folded(2) = sign(1.0, [-0.0, -2.0])
  character(80) :: text
  integer(8) :: markers(6)
  integer :: values(3)

  if (any(folded /= [1, -1]) .or. sign(-1.0, zero) /= 1 .or. sign(1.0, small) /= -1) error stop 1
  if (ieee_copy_sign(1.0, zero) /= -1) error stop 2
  write (text, '(2f6.2, f7.3, e11.3, sp, f6.2)') zero, small, small, zero, small
  if (text /= '  0.00  0.00 -0.001  0.000E+00 +0.00') error stop 3
  write (text, *) zero, cmplx(zero, zero)
  if (index(text, '-') /= 0) error stop 4

  open (1, file='records', form='unformatted')
  write (1) 1, 2, 3
  write (1)
  backspace (1)
  backspace (1)
  read (1) values
  if (any(values /= [1, 2, 3])) error stop 5
  close (1)
  open (1, file='records', access='stream')
  read (1) markers(1), values(:2), markers(2:3), values(3), markers(4:)
  if (any(markers /= [-8, 8, 4, -4, 0, 0])) error stop 6
end program
