/* What the translations of single instructions use. */
#include <fenv.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "machine.h"

static inline uint64_t global_timer(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

typedef __int128 wide;
typedef unsigned __int128 uwide;

#define UNDEFINED 0x7ffdead57ffdead5ull
#define HOLD(x) __asm__ volatile("" : "+r"(x) : : "memory")
#ifdef COUNTING
#define BLOCK(line, length) count_block(__COUNTER__, line, length);
#define ACCESS(address, size, how) count_access(__COUNTER__, address, size, how)
#else
#define BLOCK(line, length)
#define ACCESS(address, size, how) (void)0
#endif
/* An address in shared memory may have been cut to 32 bits. */
#define WHOLE(address, space) \
  (space == SHARED && (address) <= UINT32_MAX ? DEVICE_BASE + (address) : (address))
#define REACH(address, size, space, how, new)                  \
  (space == PARAM ? (void *)(address)                          \
                  : (ACCESS(WHOLE(address, space), size, how), \
                     reach(WHOLE(address, space), size, space, how, new)))
#define FMA(x, y, z) _Generic(x, float: fmaf, double: fma)(x, y, z)

#define BITS(name, real, integer)                                  \
  static inline real as_##name(uint64_t bits) {                    \
    return (union { integer i; real x; }){.i = bits}.x;            \
  }                                                                \
  static inline uint64_t of_##name(real value) {                   \
    return (union { integer i; real x; }){.x = value}.i;           \
  }
BITS(f32, float, uint32_t)
BITS(f64, double, uint64_t)

static inline uint32_t at_most(uint32_t x, uint32_t limit) { return x < limit ? x : limit; }

static inline wide saturated(double x, int bits, bool is_signed) {
  wide end = (wide)1 << (bits - is_signed), least = is_signed ? -end : 0;
  return x != x ? 0 : x >= (double)end ? end - 1 : x <= (double)least ? least : (wide)x;
}

static inline uint64_t reversed(uint64_t x, int bits) {
  uint64_t result = 0;
  while (bits--) result = result << 1 | (x & 1), x >>= 1;
  return result;
}

static inline uint64_t bit_field(uint64_t x, uint8_t start, uint8_t length, int bits, bool sign) {
  uint64_t result = 0, fill = sign && length && x >> at_most(start + length - 1, bits - 1) & 1;
  for (int i = 0; i < bits; i++)
    result |= (i < length && start + i < bits ? x >> (start + i) & 1 : fill) << i;
  return result;
}

static inline uint64_t with_bit_field(uint64_t field, uint64_t x, uint8_t start, uint8_t length,
                                      int bits) {
  for (int i = 0; i < length && start + i < bits; i++)
    x = (x & ~(1ull << (start + i))) | (field >> i & 1) << (start + i);
  return x;
}

static inline uint32_t permuted(uint32_t low, uint32_t high, uint32_t choices, int bits) {
  uint32_t result = 0;
  for (int i = 0; i < bits / 8; i++, choices >>= 4) {
    uint8_t byte = ((uint64_t)high << 32 | low) >> 8 * (choices & 7);
    result |= (uint32_t)(choices & 8 ? (byte & 0x80 ? 0xff : 0) : byte) << 8 * i;
  }
  return result;
}
