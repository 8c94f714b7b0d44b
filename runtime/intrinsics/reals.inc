/* The part of reals.c that is written once for every type REAL. */
#define TINY NAME(scalbn)(1, MIN_EXPONENT - 1)
#define PI ((REAL)M_PIf128)
#define RADIANS_PER_DEGREE ((REAL)(M_PIf128 / 180))

int NAME(pyf_exponent)(REAL x) {
  int exponent;
  NAME(frexp)(x, &exponent);
  return isfinite(x) ? exponent : INT_MAX;
}

REAL NAME(pyf_fraction)(REAL x) {
  int exponent;
  return isfinite(x) ? NAME(frexp)(x, &exponent) : NAN;
}

REAL NAME(pyf_set_exponent)(REAL x, int exponent) {
  return NAME(scalbn)(NAME(pyf_fraction)(x), exponent);
}

REAL NAME(pyf_rrspacing)(REAL x) { return NAME(pyf_set_exponent)(NAME(fabs)(x), DIGITS); }

REAL NAME(pyf_spacing)(REAL x) {
  if (!isfinite(x)) return NAN;
  int exponent = NAME(pyf_exponent)(x) - DIGITS;
  return x == 0 || exponent < MIN_EXPONENT ? TINY : NAME(scalbn)(1, exponent);
}

/* Unlike lgamma, this leaves the global signgam alone. */
REAL NAME(pyf_log_gamma)(REAL x) {
  int sign;
#define REENTRANT(name) REENTRANT_PASTED(name)
#define REENTRANT_PASTED(name) name##_r
  return REENTRANT(NAME(lgamma))(x, &sign);
}

REAL NAME(pyf_erfc_scaled)(REAL x) {
  if (x < (DIGITS > 24 ? 12 : 6)) {
    REAL square = x * x, scaled = NAME(exp)(square) * NAME(erfc)(x);
    return isfinite(scaled) ? scaled + scaled * NAME(fma)(x, x, -square) : scaled;
  }
  /* The asymptotic series, whose terms fall below any precision before they grow again. */
  REAL sum = 1, term = 1, epsilon = NAME(scalbn)(1, -DIGITS);
  for (int n = 1; NAME(fabs)(term) > epsilon; n += 2) {
    term *= -n / x / x / 2;
    sum += term;
  }
  return sum / x / NAME(sqrt)(PI);
}

REAL NAME(pyf_cotan)(REAL x) { return 1 / NAME(tan)(x); }

/* The sine of x degrees and some right angles. Multiples of 30 degrees give exact results. */
static REAL NAME(turned_sine)(REAL x, int right_angles) {
  int quadrant = 0;
  REAL rest = NAME(remquo)(x, 90, &quadrant), result;
  quadrant += right_angles;
  if (quadrant & 1) result = NAME(cos)(rest * RADIANS_PER_DEGREE);
  else result = NAME(fabs)(rest) == 30 ? rest / 60 : NAME(sin)(rest * RADIANS_PER_DEGREE);
  return quadrant & 2 ? 0 - result : result;
}

REAL NAME(pyf_sind)(REAL x) { return NAME(turned_sine)(x, 0); }
REAL NAME(pyf_cosd)(REAL x) { return NAME(turned_sine)(x, 1); }

REAL NAME(pyf_tand)(REAL x) {
  REAL rest = NAME(remainder)(x, 180);
  return NAME(fabs)(rest) == 45 ? rest / 45 : NAME(pyf_sind)(x) / NAME(pyf_cosd)(x);
}

REAL NAME(pyf_cotand)(REAL x) { return 1 / NAME(pyf_tand)(x); }
REAL NAME(pyf_asind)(REAL x) { return NAME(asin)(x) / PI * 180; }
REAL NAME(pyf_acosd)(REAL x) { return NAME(acos)(x) / PI * 180; }
REAL NAME(pyf_atand)(REAL x) { return NAME(atan)(x) / PI * 180; }
REAL NAME(pyf_atan2d)(REAL y, REAL x) { return NAME(atan2)(y, x) / PI * 180; }

/* The same in half turns, whose multiples come off exactly. */
static REAL NAME(half_turned_sine)(REAL x, int right_angles) {
  int quadrant = 0;
  REAL rest = NAME(remquo)(x, 0.5, &quadrant);
  quadrant += right_angles;
  REAL result = quadrant & 1 ? NAME(cos)(rest * PI) : NAME(sin)(rest * PI);
  return quadrant & 2 ? 0 - result : result;
}

REAL NAME(pyf_sinpi)(REAL x) { return NAME(half_turned_sine)(x, 0); }
REAL NAME(pyf_cospi)(REAL x) { return NAME(half_turned_sine)(x, 1); }

REAL NAME(pyf_tanpi)(REAL x) {
  REAL rest = NAME(remainder)(x, 1);
  return NAME(fabs)(rest) == 0.25 ? 4 * rest : NAME(pyf_sinpi)(x) / NAME(pyf_cospi)(x);
}

REAL NAME(pyf_asinpi)(REAL x) { return NAME(asin)(x) / PI; }
REAL NAME(pyf_acospi)(REAL x) { return NAME(acos)(x) / PI; }
REAL NAME(pyf_atanpi)(REAL x) { return NAME(atan)(x) / PI; }
REAL NAME(pyf_atan2pi)(REAL y, REAL x) { return NAME(atan2)(y, x) / PI; }

int NAME(pyf_class_of)(REAL x) {
  if (issignaling(x)) return SIGNALING_NAN;
  if (isnan(x)) return QUIET_NAN;
  int size = isinf(x) ? 3 : isnormal(x) ? 2 : x != 0;
  return signbit(x) ? NEGATIVE_ZERO - size : POSITIVE_ZERO + size;
}

REAL NAME(pyf_value_of_class)(REAL mold, int class) {
  (void)mold;
  if (class == SIGNALING_NAN) return SIGNALING_NAN_VALUE;
  if (class < NEGATIVE_INFINITY || class > POSITIVE_INFINITY) return NAN;
  const REAL sizes[] = {0, TINY / 2, 1, INFINITY};
  return class < POSITIVE_ZERO ? -sizes[NEGATIVE_ZERO - class] : sizes[class - POSITIVE_ZERO];
}

REAL NAME(pyf_round_by_mode)(REAL x, int mode) {
  switch (mode) {
  case ROUND_NEAREST: return NAME(roundeven)(x);
  case ROUND_DOWN: return NAME(floor)(x);
  case ROUND_UP: return NAME(ceil)(x);
  case ROUND_TO_ZERO: return NAME(trunc)(x);
  case ROUND_AWAY: return NAME(round)(x);
  default: return NAME(rint)(x);
  }
}

#define COMPARISONS(suffix, quietly)                                 \
  int NAME(pyf_quiet_##suffix)(REAL a, REAL b) { return quietly; }   \
  int NAME(pyf_signaling_##suffix)(REAL a, REAL b) {                 \
    if (isunordered(a, b)) feraiseexcept(FE_INVALID);                \
    return quietly;                                                  \
  }
COMPARISONS(eq, a == b)
COMPARISONS(ne, a != b)
COMPARISONS(lt, isless(a, b))
COMPARISONS(le, islessequal(a, b))
COMPARISONS(gt, isgreater(a, b))
COMPARISONS(ge, isgreaterequal(a, b))

#undef REAL
#undef NAME
#undef DIGITS
#undef MIN_EXPONENT
#undef SIGNALING_NAN_VALUE
