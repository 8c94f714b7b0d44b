! The compiler adds the procedures. runtime/intrinsics/ieee.c knows these numbers.
module ieee_arithmetic
  use, intrinsic :: ieee_exceptions
  implicit none
  private :: same_class, different_class, same_rounding, different_rounding

  type, bind(c) :: ieee_class_type
    integer(4), private :: number
  end type

  type, bind(c) :: ieee_round_type
    integer(4), private :: number
  end type

  type(ieee_class_type), parameter :: &
    ieee_other_value = ieee_class_type(0), &
    ieee_signaling_nan = ieee_class_type(1), &
    ieee_quiet_nan = ieee_class_type(2), &
    ieee_negative_inf = ieee_class_type(3), &
    ieee_negative_normal = ieee_class_type(4), &
    ieee_negative_denormal = ieee_class_type(5), &
    ieee_negative_subnormal = ieee_class_type(5), &
    ieee_negative_zero = ieee_class_type(6), &
    ieee_positive_zero = ieee_class_type(7), &
    ieee_positive_denormal = ieee_class_type(8), &
    ieee_positive_subnormal = ieee_class_type(8), &
    ieee_positive_normal = ieee_class_type(9), &
    ieee_positive_inf = ieee_class_type(10)

  type(ieee_round_type), parameter :: &
    ieee_other = ieee_round_type(0), &
    ieee_nearest = ieee_round_type(1), &
    ieee_down = ieee_round_type(2), &
    ieee_up = ieee_round_type(3), &
    ieee_to_zero = ieee_round_type(4), &
    ieee_away = ieee_round_type(5)

  interface operator(==)
    elemental logical(4) function same_class(x, y) bind(c, name='pyf_ieee_same_class')
      import
      type(ieee_class_type), intent(in) :: x, y
    end function
    elemental logical(4) function same_rounding(x, y) bind(c, name='pyf_ieee_same_rounding')
      import
      type(ieee_round_type), intent(in) :: x, y
    end function
  end interface

  interface operator(/=)
    elemental logical(4) function different_class(x, y) bind(c, name='pyf_ieee_other_class')
      import
      type(ieee_class_type), intent(in) :: x, y
    end function
    elemental logical(4) function different_rounding(x, y) bind(c, name='pyf_ieee_other_rounding')
      import
      type(ieee_round_type), intent(in) :: x, y
    end function
  end interface
end module
