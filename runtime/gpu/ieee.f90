! The procedures of ieee_arithmetic. A GPU rounds to nearest, underflows gradually, and has neither
! flags nor traps, so a signaling comparison is a quiet one.
module pyf_gpu_ieee
  implicit none
  private
  integer, parameter :: signaling_nan = 1, quiet_nan = 2, negative_zero = 6, positive_zero = 7
  integer, parameter :: down = 2, up = 3, to_zero = 4, away = 5

  interface
    real(8) function rint(x) bind(c, name="rint")
      real(8), value :: x
    end function
  end interface

contains

  ! These two work on the bits of a real of either kind, less its sign.
  integer function class_of(bits, is_negative, fraction_bits, infinity)
    integer(8), value :: bits, infinity
    logical, value :: is_negative
    integer, value :: fraction_bits
    integer :: size
    size = count([bits > 0, shiftr(bits, fraction_bits) > 0, bits == infinity])
    class_of = merge(negative_zero - size, positive_zero + size, is_negative)
    if (bits > infinity) class_of = merge(quiet_nan, signaling_nan, btest(bits, fraction_bits - 1))
  end function

  integer(8) function bits_of(class, fraction_bits, one, infinity) result(bits)
    integer, value :: class, fraction_bits
    integer(8), value :: one, infinity
    select case (class)
    case (signaling_nan)
      bits = ibset(infinity, fraction_bits - 2)
    case (negative_zero - 3, positive_zero + 3)
      bits = infinity
    case (negative_zero - 2, positive_zero + 2)
      bits = one
    case (negative_zero - 1, positive_zero + 1)
      bits = ibset(0_8, fraction_bits - 1)
    case (negative_zero, positive_zero)
      bits = 0
    case default
      bits = ibset(infinity, fraction_bits - 1)
    end select
  end function

  logical function is_negative_class(class)
    integer, value :: class
    is_negative_class = class > quiet_nan .and. class <= negative_zero
  end function

  integer function classify(x) bind(c, name="pyf_class_of")
    !$omp declare target
    real(8), value :: x
    integer(8) :: bits
    bits = transfer(x, bits)
    classify = class_of(int(iand(bits, huge(bits)), 8), bits < 0, 52, int(z'7ff0000000000000', 8))
  end function

  real(8) function example(mold, class) bind(c, name="pyf_value_of_class")
    !$omp declare target
    real(8), value :: mold
    integer, value :: class
    integer(8) :: bits
    bits = int(bits_of(class, 52, int(z'3ff0000000000000', 8), int(z'7ff0000000000000', 8)), 8)
    if (is_negative_class(class)) bits = ibset(bits, 63)
    example = transfer(bits, mold)
  end function

  real(8) function next_up(x) bind(c, name="nextup")
    !$omp declare target
    real(8), value :: x
    next_up = x
    if (x <= huge(x)) next_up = nearest(x, 1.0)
  end function

  real(8) function next_down(x) bind(c, name="nextdown")
    !$omp declare target
    real(8), value :: x
    next_down = x
    if (-x <= huge(x)) next_down = nearest(x, -1.0)
  end function

  integer function classifyf(x) bind(c, name="pyf_class_off")
    !$omp declare target
    real(4), value :: x
    integer(4) :: bits
    bits = transfer(x, bits)
    classifyf = class_of(int(iand(bits, huge(bits)), 8), bits < 0, 23, int(z'7f800000', 8))
  end function

  real(4) function examplef(mold, class) bind(c, name="pyf_value_of_classf")
    !$omp declare target
    real(4), value :: mold
    integer, value :: class
    integer(4) :: bits
    bits = int(bits_of(class, 23, int(z'3f800000', 8), int(z'7f800000', 8)), 4)
    if (is_negative_class(class)) bits = ibset(bits, 31)
    examplef = transfer(bits, mold)
  end function

  real(4) function next_upf(x) bind(c, name="nextupf")
    !$omp declare target
    real(4), value :: x
    next_upf = x
    if (x <= huge(x)) next_upf = nearest(x, 1.0)
  end function

  real(4) function next_downf(x) bind(c, name="nextdownf")
    !$omp declare target
    real(4), value :: x
    next_downf = x
    if (-x <= huge(x)) next_downf = nearest(x, -1.0)
  end function

  real(8) function rounded(x, mode) bind(c, name="pyf_round_by_mode")
    !$omp declare target
    real(8), value :: x
    integer, value :: mode
    rounded = rint(x)
    if (mode == down .and. rounded > x) rounded = rounded - 1
    if (mode == up .and. rounded < x) rounded = sign(rounded + 1, x)
    if (mode == to_zero) rounded = aint(x)
    if (mode == away) rounded = anint(x)
  end function

  real(8) function max_magnitude(x, y) bind(c, name="fmaxmag")
    !$omp declare target
    real(8), value :: x, y
    max_magnitude = y
    if (abs(x) > abs(y) .or. y /= y .or. (abs(x) == abs(y) .and. x > y)) max_magnitude = x
  end function

  real(8) function min_magnitude(x, y) bind(c, name="fminmag")
    !$omp declare target
    real(8), value :: x, y
    min_magnitude = y
    if (abs(x) < abs(y) .or. y /= y .or. (abs(x) == abs(y) .and. x < y)) min_magnitude = x
  end function

  integer function quiet_eq(a, b) bind(c, name="pyf_quiet_eq")
    !$omp declare target
    real(8), value :: a, b
    quiet_eq = merge(1, 0, a == b)
  end function

  integer function quiet_ne(a, b) bind(c, name="pyf_quiet_ne")
    !$omp declare target
    real(8), value :: a, b
    quiet_ne = merge(1, 0, a /= b)
  end function

  integer function quiet_lt(a, b) bind(c, name="pyf_quiet_lt")
    !$omp declare target
    real(8), value :: a, b
    quiet_lt = merge(1, 0, a < b)
  end function

  integer function quiet_le(a, b) bind(c, name="pyf_quiet_le")
    !$omp declare target
    real(8), value :: a, b
    quiet_le = merge(1, 0, a <= b)
  end function

  integer function quiet_gt(a, b) bind(c, name="pyf_quiet_gt")
    !$omp declare target
    real(8), value :: a, b
    quiet_gt = merge(1, 0, a > b)
  end function

  integer function quiet_ge(a, b) bind(c, name="pyf_quiet_ge")
    !$omp declare target
    real(8), value :: a, b
    quiet_ge = merge(1, 0, a >= b)
  end function

  integer function signaling_eq(a, b) bind(c, name="pyf_signaling_eq")
    !$omp declare target
    real(8), value :: a, b
    signaling_eq = merge(1, 0, a == b)
  end function

  integer function signaling_ne(a, b) bind(c, name="pyf_signaling_ne")
    !$omp declare target
    real(8), value :: a, b
    signaling_ne = merge(1, 0, a /= b)
  end function

  integer function signaling_lt(a, b) bind(c, name="pyf_signaling_lt")
    !$omp declare target
    real(8), value :: a, b
    signaling_lt = merge(1, 0, a < b)
  end function

  integer function signaling_le(a, b) bind(c, name="pyf_signaling_le")
    !$omp declare target
    real(8), value :: a, b
    signaling_le = merge(1, 0, a <= b)
  end function

  integer function signaling_gt(a, b) bind(c, name="pyf_signaling_gt")
    !$omp declare target
    real(8), value :: a, b
    signaling_gt = merge(1, 0, a > b)
  end function

  integer function signaling_ge(a, b) bind(c, name="pyf_signaling_ge")
    !$omp declare target
    real(8), value :: a, b
    signaling_ge = merge(1, 0, a >= b)
  end function
end module
