/* Halting on floating-point exceptions. Where the processor may be unable to, compiled code calls
 * the last two around each operation. Exceptions are sums of FE_ flags, and each thread has its own. */
#ifndef PYFLANG_TRAPS_H
#define PYFLANG_TRAPS_H

#include "entry.h"

extern _Thread_local int pyf_polled_traps;

int pyf_halting(void);
void pyf_halt_on(int exceptions);
/* The flags that are signaling now are no reason to halt. */
void pyf_excuse_flags(void);
ENTRY void pyf_poll_traps_before(void);
ENTRY void pyf_poll_traps_after(void);

#endif
