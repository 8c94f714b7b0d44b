/* The vector functions that libmvec gained in glibc 2.35, for an older one. They go lane by lane.
 * So an object is the same wherever it was compiled, and links with any C library. */
#include <math.h>

#include "machine.h"

#if !__GLIBC_PREREQ(2, 35)

#define LANE_BY_LANE(symbol, isa, real, lanes, parameters, value)                                \
  typedef real symbol##_vector __attribute__((vector_size(lanes * sizeof(real))));               \
  __attribute__((weak, visibility("hidden"), target(isa))) symbol##_vector symbol parameters {   \
    for (int i = 0; i < lanes; i++) x[i] = value;                                                \
    return x;                                                                                    \
  }
#define OF_ONE(symbol, isa, real, lanes, name) \
  LANE_BY_LANE(symbol, isa, real, lanes, (symbol##_vector x), name(x[i]))
#define OF_TWO(symbol, isa, real, lanes, name) \
  LANE_BY_LANE(symbol, isa, real, lanes, (symbol##_vector x, symbol##_vector y), name(x[i], y[i]))

#define BOTH_KINDS(letter, isa, doubles, floats, define, arguments, name)         \
  define(_ZGV##letter##N##doubles##arguments##_##name, isa, double, doubles, name) \
  define(_ZGV##letter##N##floats##arguments##_##name##f, isa, float, floats, name##f)
#define UNARY(name) EACH_VECTOR_ABI(BOTH_KINDS, OF_ONE, v, name)
#define BINARY(name) EACH_VECTOR_ABI(BOTH_KINDS, OF_TWO, vv, name)

UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(cosh)
UNARY(erf) UNARY(erfc) UNARY(exp10) UNARY(exp2) UNARY(expm1) UNARY(log10) UNARY(log1p) UNARY(log2)
UNARY(sinh) UNARY(tan) UNARY(tanh) BINARY(atan2) BINARY(hypot)

#endif
