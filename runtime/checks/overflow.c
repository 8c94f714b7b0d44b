/* -fcheck=overflow. */
#include <inttypes.h>

#include "checks.h"
#include "core.h"

void pyf_fail_overflow(const char *where, const char *expression, int32_t kind, int64_t left,
                       const char *operation, int64_t right) {
  if (!operation)
    pyf_fatal(where, "integer overflow in '%s': the value does not fit in integer(%d)", expression,
              kind);
  if (*operation == '/' && !right) pyf_fatal(where, "integer division by zero in '%s'", expression);
  pyf_fatal(where, "integer overflow in '%s': %" PRId64 " %s %" PRId64 " does not fit in integer(%d)",
            expression, left, operation, right, kind);
}

bool pyf_power_overflows(int64_t base, int64_t exponent, int32_t kind) {
  int128_t power = 1, limit = (int128_t)1 << (8 * kind - 1);
  for (; exponent > 0 && (base < -1 || base > 1); exponent--)
    if ((power *= base) >= limit || power < -limit) return true;
  return false;
}
