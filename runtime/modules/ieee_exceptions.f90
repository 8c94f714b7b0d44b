! The compiler adds the procedures. runtime/intrinsics/ieee.c knows these numbers.
module ieee_exceptions
  implicit none

  type :: ieee_flag_type
    integer(4), private :: number
  end type

  type :: ieee_status_type
    integer(8), private :: environment(4)
  end type

  type :: ieee_modes_type
    integer(8), private :: modes(4)
  end type

  type(ieee_flag_type), parameter :: &
    ieee_invalid = ieee_flag_type(0), &
    ieee_overflow = ieee_flag_type(1), &
    ieee_divide_by_zero = ieee_flag_type(2), &
    ieee_underflow = ieee_flag_type(3), &
    ieee_inexact = ieee_flag_type(4)
  type(ieee_flag_type), parameter :: &
    ieee_usual(3) = [ieee_overflow, ieee_divide_by_zero, ieee_invalid], &
    ieee_all(5) = [ieee_usual, ieee_underflow, ieee_inexact]
end module
