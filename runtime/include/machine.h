/* All that the runtime needs to know of a processor. A port adds one header that defines:
 *
 *   relax()                       one turn of a loop that waits for another thread
 *   POLLS_TRAPS                   whether compiled code looks at the flags, since it may not trap
 *   get_real_modes()              how this thread rounds and traps, as a number that is never zero
 *   set_real_modes(modes)         the reverse; it leaves the flags as they are
 *   signaling_flags()             the FE_ flags, and DENORMAL_FLAG, without the maths library
 *   signal_quietly(flags)         sets FE_ flags without trapping
 *   trap_denormals()              from now on, an operand that is subnormal traps
 *   flushes_to_zero(), set_flush_to_zero(flushes)
 *   VECTOR_BYTES, WIDE            the vectors of the kernels, and the attribute that allows them
 *   has_wide_vectors()            whether a WIDE function may be called
 *   EACH_VECTOR_ABI(apply, ...)   for each form of libmvec's functions that compiled code calls: its
 *                                 letter, its instructions, and how many doubles and floats it takes
 *   true_bits(truths)             a bit for each byte of a text_vector that a comparison set
 *   switch_stacks(from, to)       saves this coroutine in `*from`, and resumes the one saved as `to`
 *   prepare_stack(top, entry)     a coroutine that will call `entry`, which must not return
 *   CLOSURE_DISTANCE              a multiple of the page size
 *   CLOSURE_STUB                  16 bytes of code that load the static chain from that far past
 *                                 their start, and jump to the address stored after the chain
 */
#ifndef PYFLANG_MACHINE_H
#define PYFLANG_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#include "traps.h"

#define INLINE static inline __attribute__((always_inline))

typedef char text_vector __attribute__((vector_size(16), aligned(1), may_alias));

#ifdef __x86_64__
#include "../machine/x86_64.h"
#elif defined __aarch64__
#include "../machine/aarch64.h"
#else
#error "the runtime has not been ported to this processor"
#endif

#endif
