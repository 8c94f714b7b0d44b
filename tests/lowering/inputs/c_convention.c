/* Each function adds up its arguments through a Fortran function of the same form. The first seven
 * integers and reals leave one register of each class, or none. */
#include <complex.h>
#include <stdint.h>

#define FILLERS long i1, long i2, long i3, long i4, long i5, long i6, long i7, \
                double x1, double x2, double x3, double x4, double x5, double x6, double x7
#define FILL i1, i2, i3, i4, i5, i6, i7, x1, x2, x3, x4, x5, x6, x7

#define RELAY(name, type)                                                   \
  type fortran_##name(type first, FILLERS, type late, int8_t k, float x);   \
  type c_##name(type first, FILLERS, type late, int8_t k, float x) {        \
    return fortran_##name(late, FILL, first, k - 1, x + 1);                 \
  }
#define STRUCTURE(name, member) \
  typedef struct {              \
    member;                     \
  } name;                       \
  RELAY(name, name)

STRUCTURE(f2, float v[2])
STRUCTURE(f3, float v[3])
STRUCTURE(d4, double v[4])
STRUCTURE(d5, double v[5])
STRUCTURE(b3, int8_t v[3])
STRUCTURE(n3, int v[3])
STRUCTURE(q2, _Float128 v[2])
RELAY(z4, float complex)
RELAY(z8, double complex)
RELAY(zl, long double complex)
