! Reductions and searches on arrays that are empty, masked, strided, long, or hold NaNs.
! BUILD: -O{0,3}
program reductions
  use ieee_arithmetic
  implicit none
  real(8), allocatable :: x(:), grid(:, :)
  real :: nan, inf, few(4)
  integer :: a(3, 4), i, dim, at
  logical :: none(3, 4)

  nan = ieee_value(nan, ieee_quiet_nan)
  inf = ieee_value(inf, ieee_positive_inf)
  few = [nan, 2.0, nan, -1.0]
  if (maxval(few) /= 2 .or. minval(few) /= -1 .or. maxloc(few, 1) /= 2) error stop 1
  if (.not. ieee_is_nan(maxval(few(::2))) .or. maxloc(few(::2), 1) /= 1) error stop 2
  if (maxval(few(3:2)) /= -huge(nan) .or. minval(few, few > 5) /= huge(nan)) error stop 3
  few = -inf
  if (maxval(few) /= -inf .or. maxloc(few, 1) /= 1 .or. maxloc(few, 1, back=.true.) /= 4) error stop 4

  ! Long arrays are searched block by block; the first of equal extremes still wins.
  x = [(sin(real(i, 8)), i = 1, 3000)]
  do at = 1, 2990, 73
    x([at, at + 9, 3000]) = 2
    if (maxloc(x, 1) /= at .or. minloc(-x, 1) /= at) error stop 5
    if (maxloc(x, 1, mask=[(i > at, i = 1, 3000)]) /= at + 9) error stop 6
    grid = reshape(x, [1000, 3])
    if (any(maxloc(grid) /= [mod(at - 1, 1000) + 1, (at - 1)/1000 + 1])) error stop 7
    x([at, at + 9]) = 0
  end do
  x = nan
  if (maxloc(x, 1) /= 1 .or. maxloc(x, 1, x > 0) /= 0) error stop 8

  a = reshape([(i, i = 1, 12)], shape(a))
  none = .false.
  do dim = 1, 2
    if (sum(sum(a, dim)) /= 78 .or. size(product(a, dim)) /= 5 - dim) error stop 9
    if (any(maxloc(a, dim) /= 2 + dim) .or. any(findloc(a, 99, dim) /= 0)) error stop 10
  end do
  if (total(a) /= 78 .or. total(a, none) /= 0 .or. total(a, a > 10) /= 23) error stop 11
  if (sum(60/(a - 6), a > 6) /= 147) error stop 12

  x = [3d200, 4d200]
  if (abs(norm2(x)/5d200 - 1) > 1d-15 .or. abs(norm2(x/1d200/1d200)/5d-200 - 1) > 1d-15) error stop 13
  if (reduce(a, minus) /= -76 .or. any(reduce(a, minus, 1) /= [-4, -7, -10, -13])) error stop 14
  if (reduce(a, minus, none, identity=42) /= 42) error stop 15

contains
  integer function total(values, mask)
    integer, intent(in) :: values(:, :)
    logical, intent(in), optional :: mask(:, :)
    total = sum(values, mask=mask)
  end function

  pure integer function minus(left, right)
    integer, intent(in) :: left, right
    minus = left - right
  end function
end program
