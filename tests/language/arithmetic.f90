! Mixed-mode arithmetic, precedence and kinds, at run time and in constants.
! BUILD: -O{0,3}
program arithmetic
  implicit none
  integer(1) :: tiny_one = 100
  integer(8) :: big = 3000000000_8
  integer :: two = 2, seven = 7
  real :: half = 0.5
  double precision :: third = 1d0 / 3
  complex :: z = (1, 2)
  logical(1) :: yes = .true.

  if (seven / two /= 3 .or. -seven / two /= -3 .or. seven / two * half /= 1.5) error stop 1
  if (-two**2 /= -4 .or. two**3**two /= 512 .or. two**(-1) /= 0) error stop 2
  if ((-1)**(-seven) /= -1 .or. half**(-two) /= 4 .or. 4**half /= 2) error stop 3
  if (tiny_one * two /= 200 .or. big * two /= 6000000000_8) error stop 4
  if (kind(tiny_one + two) /= 4 .or. kind(big * half) /= 4 .or. kind(two**big) /= 8) error stop 5
  if (kind(z * third) /= 8 .or. kind(yes .and. .true.) /= 4) error stop 6
  if (z * z /= (-3, 4) .or. z / z /= 1 .or. z**2 /= (-3.0, 4.0) .or. z + 1 /= (2, 2)) error stop 7
  if (z%re /= 1 .or. z%im /= 2 .or. z%kind /= 4) error stop 8
  z%im = 5
  seven = z
  if (z /= (1, 5) .or. seven /= 1) error stop 9
  if (0.1 == 0.1d0 .or. third == 1.0 / 3) error stop 10
  if (.not. yes .or. yes .and. .false. .eqv. yes) error stop 11
  if (-2147483647 - 1 >= 0 .or. int(-half * 3) /= -1) error stop 12
end program
