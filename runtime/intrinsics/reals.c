/* Functions of reals that the C library lacks, named and called as its own are. */
#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <math.h>

#include "ieee.h"

#define REAL float
#define NAME(name) name##f
#define DIGITS 24
#define MIN_EXPONENT (-125)
#define SIGNALING_NAN_VALUE __builtin_nansf("")
#include "reals.inc"

#define REAL double
#define NAME(name) name
#define DIGITS 53
#define MIN_EXPONENT (-1021)
#define SIGNALING_NAN_VALUE __builtin_nans("")
#include "reals.inc"

#if LDBL_MANT_DIG == 64
#define REAL long double
#define NAME(name) name##l
#define DIGITS 64
#define MIN_EXPONENT (-16381)
#define SIGNALING_NAN_VALUE __builtin_nansl("")
#include "reals.inc"
#endif

#define REAL _Float128
#define NAME(name) name##f128
#define DIGITS 113
#define MIN_EXPONENT (-16381)
#define SIGNALING_NAN_VALUE __builtin_nansf128("")
#include "reals.inc"
