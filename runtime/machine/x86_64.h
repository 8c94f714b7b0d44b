/* machine.h for x86-64. Kinds 4 and 8 follow the MXCSR register, and kind 10 the x87 unit's own. */
#include <emmintrin.h>

static inline void relax(void) { _mm_pause(); }

#define POLLS_TRAPS false

static inline uint32_t get_real_modes(void) {
  uint16_t x87;
  __asm__ volatile("fnstcw %0" : "=m"(x87));
  return (uint32_t)x87 << 16 | (_mm_getcsr() & ~_MM_EXCEPT_MASK);
}

/* An x87 flag would trap as soon as it was unmasked, so those move to the other register. */
static inline void set_real_modes(uint32_t modes) {
  uint16_t x87 = modes >> 16, status;
  __asm__ volatile("fnstsw %0; fnclex; fldcw %1" : "=m"(status) : "m"(x87));
  _mm_setcsr((modes & 0xffff) | ((_mm_getcsr() | status) & _MM_EXCEPT_MASK));
}

#define DENORMAL_FLAG _MM_EXCEPT_DENORM

static inline int signaling_flags(void) {
  uint16_t x87;
  __asm__ volatile("fnstsw %0" : "=m"(x87));
  return (_mm_getcsr() | x87) & _MM_EXCEPT_MASK;
}

static inline void signal_quietly(int flags) { _mm_setcsr(_mm_getcsr() | flags); }

static inline void trap_denormals(void) { _mm_setcsr(_mm_getcsr() & ~_MM_MASK_DENORM); }

static inline bool flushes_to_zero(void) { return _MM_GET_FLUSH_ZERO_MODE() == _MM_FLUSH_ZERO_ON; }

static inline void set_flush_to_zero(bool flushes) {
  _MM_SET_FLUSH_ZERO_MODE(flushes ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
}

#define VECTOR_BYTES 32
#define WIDE __attribute__((target("avx2,fma")))

static inline bool has_wide_vectors(void) {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

#define EACH_VECTOR_ABI(apply, ...)                                          \
  apply(b, "sse2", 2, 4, __VA_ARGS__) apply(c, "avx", 4, 8, __VA_ARGS__)     \
  apply(d, "avx2", 4, 8, __VA_ARGS__) apply(e, "avx512f", 8, 16, __VA_ARGS__)

static inline unsigned true_bits(text_vector truths) { return _mm_movemask_epi8((__m128i)truths); }

/* A saved coroutine is its stack pointer, below which lie the frame pointer and where it goes on.
 * The compiler keeps the other registers, and may have data in the 128 bytes under the stack. */
static inline void switch_stacks(void **from, void *to) {
  __asm__ volatile("lea -128(%%rsp), %%rsp; push %%rbp; lea 1f(%%rip), %%rax; push %%rax\n"
                   "mov %%rsp, (%0); mov %1, %%rsp; pop %%rax; pop %%rbp; notrack jmp *%%rax\n"
                   "1: lea 128(%%rsp), %%rsp"
                   : "+D"(from), "+S"(to)
                   :
                   : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
                     "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                     "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "memory", "cc");
}

static inline void *prepare_stack(char *top, void (*entry)(void)) {
  void **words = (void **)top - 3;
  words[0] = (void *)entry, words[1] = words[2] = 0;
  return words;
}

#define CLOSURE_DISTANCE 4096
#define CLOSURE_STUB                                                         \
  {0x4c, 0x8b, 0x15, 0xf9, 0x0f, 0x00, 0x00, /* mov r10, [rip + 4096 - 7] */ \
   0xff, 0x25, 0xfb, 0x0f, 0x00, 0x00,       /* jmp [rip + 4096 + 8 - 13] */ \
   0xcc, 0xcc, 0xcc}
