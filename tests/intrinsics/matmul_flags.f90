! The padding of a block is not multiplied by an infinity.
program matmul_flags
  use ieee_arithmetic
  real(8) :: a(131, 131) = 1, b(131, 131) = 1
  logical :: invalid
  a(131, 131) = ieee_value(1d0, ieee_positive_inf)
  b(131, 131) = a(131, 131)
  a = matmul(a, b)
  call ieee_get_flag(ieee_invalid, invalid)
  if (invalid .or. a(1, 1) /= 131) error stop
end program
