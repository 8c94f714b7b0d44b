! Procedures in a file that knows nothing of the IEEE modules raise only the flags of their source.
! WITH: inputs/guarded.f90
! BUILD: -O{1,2}
! BUILD: -O2 -march=native
! BUILD: -O3 -march=native -ftrapping-math
! BUILD: -O3 -march=native -ffpe-trap=invalid,zero,overflow
program spurious_flags
  use guarded
  use ieee_exceptions
  implicit none
  real :: pair(2) = [6, 6]
  real(8) :: x(67), y(67) = 0
  integer :: counts(67), i
  logical :: raised(3)
  counts = [(mod(i, 3), i=1, 67)]
  x = counts
  call ieee_set_flag(ieee_all, .false.)
  call divide_pair(pair, [2.0, 3.0])
  call invert_counts(67, counts, y)
  if (sum(y) /= 34) error stop 1
  call invert_nonzero(67, x, y)
  if (sum(y) /= 56) error stop 2
  call divide_two(counts(2:3), y)
  call average(0, 67, y)
  if (remainder(huge(x), 0.25d0) /= 0 .or. length([huge(x)/2, 0d0]) /= huge(x)/2) error stop 3
  call ieee_get_flag(ieee_usual, raised)
  if (any(raised) .or. any(pair /= [3, 2])) error stop 4
end program
