/* The numbers that runtime/modules/ieee_arithmetic.f90 gives to classes and rounding modes. */
#ifndef PYFLANG_IEEE_H
#define PYFLANG_IEEE_H

enum {
  SIGNALING_NAN = 1,
  QUIET_NAN,
  NEGATIVE_INFINITY,
  NEGATIVE_NORMAL,
  NEGATIVE_SUBNORMAL,
  NEGATIVE_ZERO,
  POSITIVE_ZERO,
  POSITIVE_SUBNORMAL,
  POSITIVE_NORMAL,
  POSITIVE_INFINITY,
};

enum { ROUND_NEAREST = 1, ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO, ROUND_AWAY };

#endif
