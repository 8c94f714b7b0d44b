! BUILD: -O{0,2}
program ieee
  use, intrinsic :: ieee_arithmetic
  implicit none
  type(ieee_class_type), parameter :: classes(*) = [ieee_quiet_nan, ieee_negative_inf, &
    ieee_negative_normal, ieee_negative_subnormal, ieee_negative_zero, ieee_positive_zero, &
    ieee_positive_subnormal, ieee_positive_normal, ieee_positive_inf]
  logical, parameter :: t = .true., f = .false.
  type(ieee_round_type) :: mode
  type(ieee_status_type) :: status
  real(8) :: one, three, up, down
  real(16) :: quads(9)
  real :: singles(9)
  logical :: flags(3)

  singles = ieee_value(0.0, classes)
  quads = ieee_value(0.0_16, classes)
  if (any(ieee_class(singles) /= classes) .or. .not. all(ieee_class(quads) == classes)) error stop 1
  if (any(ieee_is_finite(singles) .neqv. [f, f, t, t, t, t, t, t, f])) error stop 2
  if (any(ieee_is_negative(quads) .neqv. [f, t, t, t, t, f, f, f, f])) error stop 3
  if (any(ieee_is_normal(singles) .neqv. [f, f, t, f, t, t, f, t, f])) error stop 4
  if (.not. ieee_unordered(singles(1), 1d0) .or. ieee_max_num(singles(1), 2.0) /= 2) error stop 5

  one = 1
  three = 3
  if (ieee_next_after(one, three) /= 1 + epsilon(one) .or. ieee_rem(5*one, three) /= -1) error stop 6
  if (ieee_rint(2.5*one) /= 2 .or. ieee_int(2.5*one, ieee_away) /= 3) error stop 7
  if (ieee_logb(three) /= 1 .or. ieee_scalb(three, 2) /= 12) error stop 8

  call ieee_get_status(status)
  call ieee_set_rounding_mode(ieee_up)
  up = one/three
  call ieee_set_rounding_mode(ieee_down)
  down = one/three
  call ieee_set_status(status)
  call ieee_get_rounding_mode(mode)
  if (up /= ieee_next_up(down) .or. mode /= ieee_nearest) error stop 9
  if (ieee_support_rounding(ieee_away) .or. .not. ieee_support_rounding(mode, one)) error stop 10

  call ieee_set_flag(ieee_all, .false.)
  down = 0
  up = one/down
  call ieee_get_flag(ieee_usual, flags)
  if (any(flags .neqv. [f, t, f])) error stop 11
end program
