#include "traps.h"

#include <fenv.h>
#include <signal.h>
#include <stdlib.h>

#include "core.h"
#include "machine.h"

_Thread_local int pyf_polled_traps;
static _Thread_local int excused;

int pyf_halting(void) { return POLLS_TRAPS ? pyf_polled_traps : fegetexcept(); }

void pyf_halt_on(int exceptions) {
  int signaling = fetestexcept(FE_ALL_EXCEPT);
  feclearexcept(signaling);
  fedisableexcept(FE_ALL_EXCEPT & ~exceptions);
  feenableexcept(exceptions);
  if (POLLS_TRAPS) pyf_polled_traps = exceptions;
  signal_quietly(signaling);
}

void pyf_excuse_flags(void) { excused = fetestexcept(FE_ALL_EXCEPT); }

static void poll(void) {
  if (fetestexcept(pyf_polled_traps & ~excused)) raise(SIGFPE);
}

/* A flag that was signaling already is cleared meanwhile, so that the operation can raise it anew. */
void pyf_poll_traps_before(void) {
  if (excused & pyf_polled_traps) feclearexcept(excused & pyf_polled_traps);
}

void pyf_poll_traps_after(void) {
  if (fetestexcept(pyf_polled_traps)) raise(SIGFPE);
  if (excused & pyf_polled_traps) signal_quietly(excused & pyf_polled_traps);
}

void pyf_enable_traps(int32_t exceptions) {
  static const int flags[] = {FE_INVALID, 0, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INEXACT};
  int halting = pyf_halting();
  for (int bit = 0; bit < 6; bit++)
    if (exceptions >> bit & 1) halting |= flags[bit];
  pyf_halt_on(halting);
  if (exceptions & 2) trap_denormals();
  if (POLLS_TRAPS) atexit(poll); /* for files that were compiled without the flag */
}
