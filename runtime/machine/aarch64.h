/* machine.h for AArch64. FPCR holds the modes of every kind, and FPSR the flags. */
#include <arm_neon.h>

/* `yield` does nothing on most cores, while this takes about as long as x86's `pause`. */
static inline void relax(void) { __asm__ volatile("isb" ::: "memory"); }

#define POLLS_TRAPS true

/* FPCR has a trap's bit 8 places above its flag's, and leaves the top bit unused. */
enum { FPCR_TRAP_SHIFT = 8, FPCR_TRAPS = 31 << FPCR_TRAP_SHIFT, FPCR_FLUSHES = 1 << 24 };
#define FPCR_UNUSED 0x80000000u

static inline uint32_t get_real_modes(void) {
  return __builtin_aarch64_get_fpcr() | pyf_polled_traps << FPCR_TRAP_SHIFT | FPCR_UNUSED;
}

static inline void set_real_modes(uint32_t modes) {
  __builtin_aarch64_set_fpcr(modes & ~FPCR_UNUSED);
  pyf_halt_on((modes & FPCR_TRAPS) >> FPCR_TRAP_SHIFT);
}

#define DENORMAL_FLAG 0

static inline int signaling_flags(void) { return __builtin_aarch64_get_fpsr(); }

static inline void signal_quietly(int flags) {
  __builtin_aarch64_set_fpsr(__builtin_aarch64_get_fpsr() | flags);
  pyf_excuse_flags();
}

/* No flag tells of a subnormal operand, so the driver refuses to ask for this. */
static inline void trap_denormals(void) {}

static inline bool flushes_to_zero(void) { return __builtin_aarch64_get_fpcr() & FPCR_FLUSHES; }

static inline void set_flush_to_zero(bool flushes) {
  uint32_t others = __builtin_aarch64_get_fpcr() & ~FPCR_FLUSHES;
  __builtin_aarch64_set_fpcr(flushes ? others | FPCR_FLUSHES : others);
}

/* Two of NEON's registers, of which there are twice as many as AVX2 has. */
#define VECTOR_BYTES 32
#define WIDE

static inline bool has_wide_vectors(void) { return true; }

#define EACH_VECTOR_ABI(apply, ...)

static inline unsigned true_bits(text_vector truths) {
  const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  uint8x16_t bits = vandq_u8((uint8x16_t)truths, weights);
  return vaddv_u8(vget_low_u8(bits)) | vaddv_u8(vget_high_u8(bits)) << 8;
}

/* The largest page that Linux uses here. LLVM expects the static chain in x15. */
#define CLOSURE_DISTANCE 65536
#define CLOSURE_STUB                                     \
  {0x0f, 0x00, 0x08, 0x58, /* ldr x15, . + 65536 */      \
   0x31, 0x00, 0x08, 0x58, /* ldr x17, . + 65536 + 4 */  \
   0x20, 0x02, 0x1f, 0xd6, /* br x17 */                  \
   0x00, 0x00, 0x20, 0xd4} /* brk 0 */
