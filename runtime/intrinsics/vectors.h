/* What is particular to the processor in the kernels that come in a wide and a baseline version. */
#ifndef PYFLANG_VECTORS_H
#define PYFLANG_VECTORS_H

#include <stdbool.h>

#define WIDE __attribute__((target("avx2,fma")))
#define INLINE static inline __attribute__((always_inline))
#define VECTOR_BYTES 32

static inline bool has_wide_vectors(void) {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

#endif
