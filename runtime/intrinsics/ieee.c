/* The floating-point flags and modes. */
#include "ieee.h"

#include <fenv.h>
#include <string.h>

#include "arguments.h"
#include "core.h"
#include "machine.h"

/* By the numbers of ieee_exceptions.f90, and of ieee.h. */
static const int exceptions[] = {FE_INVALID, FE_OVERFLOW, FE_DIVBYZERO, FE_UNDERFLOW, FE_INEXACT};
static const int roundings[] = {[ROUND_NEAREST] = FE_TONEAREST,
                                [ROUND_DOWN] = FE_DOWNWARD,
                                [ROUND_UP] = FE_UPWARD,
                                [ROUND_TO_ZERO] = FE_TOWARDZERO};

enum { ROOM = 32 }; /* in the Fortran types */
_Static_assert(sizeof(fenv_t) + POLLS_TRAPS <= ROOM && sizeof(femode_t) < ROOM, "there is room");

static void report(int active, pyf_argument *flags, pyf_argument *values) {
  for (int64_t i = 0; i < pyf_element_count(values); i++)
    pyf_set_integer_at(values, i, (active & exceptions[pyf_get_integer_at(flags, i)]) != 0);
}

/* The flags for which the value is as `wanted`. */
static int chosen(pyf_argument *flags, pyf_argument *values, bool wanted) {
  int set = 0;
  for (int64_t i = 0; i < pyf_element_count(flags); i++)
    if ((pyf_get_integer_at(values, i) != 0) == wanted)
      set |= exceptions[pyf_get_integer_at(flags, i)];
  return set;
}

void pyf_ieee_get_flag(pyf_argument *flags, pyf_argument *values) {
  report(fetestexcept(FE_ALL_EXCEPT), flags, values);
}

void pyf_ieee_set_flag(pyf_argument *flags, pyf_argument *values) {
  feclearexcept(chosen(flags, values, false));
  signal_quietly(chosen(flags, values, true));
}

void pyf_ieee_get_halting_mode(pyf_argument *flags, pyf_argument *values) {
  report(pyf_halting(), flags, values);
}

void pyf_ieee_set_halting_mode(pyf_argument *flags, pyf_argument *values) {
  pyf_halt_on((pyf_halting() & ~chosen(flags, values, false)) | chosen(flags, values, true));
}

/* Polled traps are kept at the end of the room, which the C library's types leave free there. */
static void save_polled_traps(pyf_argument *to) {
  if (POLLS_TRAPS) to->base[ROOM - 1] = pyf_polled_traps;
}

static void restore_polled_traps(pyf_argument *from) {
  if (POLLS_TRAPS) pyf_halt_on(from->base[ROOM - 1]);
}

void pyf_ieee_get_status(pyf_argument *status) {
  fegetenv((fenv_t *)status->base);
  save_polled_traps(status);
}

void pyf_ieee_set_status(pyf_argument *status) {
  fesetenv((const fenv_t *)status->base);
  restore_polled_traps(status);
}

void pyf_ieee_get_modes(pyf_argument *modes) {
  fegetmode((femode_t *)modes->base);
  save_polled_traps(modes);
}

void pyf_ieee_set_modes(pyf_argument *modes) {
  fesetmode((const femode_t *)modes->base);
  restore_polled_traps(modes);
}

void pyf_ieee_get_rounding_mode(pyf_argument *mode, pyf_argument *radix) {
  int number = ROUND_TO_ZERO;
  while (number && roundings[number] != fegetround()) number--;
  set_integer(mode, get_integer_or(radix, 2) == 2 ? number : 0);
}

void pyf_ieee_set_rounding_mode(pyf_argument *mode, pyf_argument *radix) {
  int64_t number = get_integer(mode);
  if (get_integer_or(radix, 2) != 2) return;
  if (number < ROUND_NEAREST || number > ROUND_TO_ZERO)
    pyf_fatal(NULL, "ieee_set_rounding_mode: the processor does not have this mode");
  fesetround(roundings[number]);
}

void pyf_ieee_get_underflow_mode(pyf_argument *gradual) {
  set_integer(gradual, !flushes_to_zero());
}

void pyf_ieee_set_underflow_mode(pyf_argument *gradual) {
  set_flush_to_zero(!get_integer(gradual));
}

typedef struct {
  femode_t modes;
  int flags, polled_traps;
} caller_state;

void pyf_ieee_enter(void *saved) {
  caller_state *state = saved;
  fegetmode(&state->modes);
  state->flags = fetestexcept(FE_ALL_EXCEPT);
  if (state->flags) feclearexcept(state->flags);
  if (POLLS_TRAPS) state->polled_traps = pyf_polled_traps, pyf_excuse_flags();
}

void pyf_ieee_leave(const void *saved) {
  const caller_state *state = saved;
  fesetmode(&state->modes);
  if (POLLS_TRAPS) pyf_polled_traps = state->polled_traps;
  signal_quietly(state->flags);
}

/* The operators == and /= of ieee_arithmetic. */
int32_t pyf_ieee_same_class(const int32_t *x, const int32_t *y) { return *x == *y; }
int32_t pyf_ieee_other_class(const int32_t *x, const int32_t *y) { return *x != *y; }
int32_t pyf_ieee_same_rounding(const int32_t *x, const int32_t *y) { return *x == *y; }
int32_t pyf_ieee_other_rounding(const int32_t *x, const int32_t *y) { return *x != *y; }
