/* What is particular to the processor in the kernels that come in a wide and a baseline version. */
#ifndef PYFLANG_VECTORS_H
#define PYFLANG_VECTORS_H

#include <emmintrin.h>
#include <stdbool.h>

#define WIDE __attribute__((target("avx2,fma")))
#define INLINE static inline __attribute__((always_inline))
#define VECTOR_BYTES 32

static inline bool has_wide_vectors(void) {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

/* Sixteen characters, and one bit for each that a comparison of them found true. */
typedef char text_vector __attribute__((vector_size(16), aligned(1), may_alias));

static inline unsigned true_bits(text_vector truths) { return _mm_movemask_epi8((__m128i)truths); }

#endif
