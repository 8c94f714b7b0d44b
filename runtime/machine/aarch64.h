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
/* A saved coroutine is its stack pointer, below which lie the frame pointer and where it goes on.
 * The compiler keeps the other registers. */
static inline void switch_stacks(void **from, void *to) {
  register void **saved __asm__("x0") = from;
  register void *next __asm__("x1") = to;
  __asm__ volatile("adr x16, 1f; stp x16, x29, [sp, -16]!; mov x2, sp; str x2, [x0]\n"
                   "mov sp, x1; ldp x16, x29, [sp], 16; mov x30, 0; br x16\n"
                   "1: hint 36" /* a target for that branch, if those are checked */
                   : "+r"(saved), "+r"(next)
                   :
                   : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
                     "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24",
                     "x25", "x26", "x27", "x28", "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6",
                     "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18",
                     "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29",
                     "v30", "v31", "memory", "cc");
}

static inline void *prepare_stack(char *top, void (*entry)(void)) {
  void **words = (void **)top - 2;
  words[0] = (void *)entry, words[1] = 0;
  return words;
}

#define CLOSURE_DISTANCE 65536
#define CLOSURE_STUB                                     \
  {0x0f, 0x00, 0x08, 0x58, /* ldr x15, . + 65536 */      \
   0x31, 0x00, 0x08, 0x58, /* ldr x17, . + 65536 + 4 */  \
   0x20, 0x02, 0x1f, 0xd6, /* br x17 */                  \
   0x00, 0x00, 0x20, 0xd4} /* brk 0 */
