/* Showing the calls that led to a failure. */
#ifndef PYFLANG_BACKTRACE_H
#define PYFLANG_BACKTRACE_H

#include "entry.h"

/* Defined by each object that was built with -g, unless with -fno-backtrace too. */
extern char pyf_has_lines __attribute__((weak));

/* To standard error, and safe in a signal handler. `interrupted` is whether it is called from one.
 * Without lines to show it prints addresses if `always`, and otherwise nothing. */
void pyf_print_backtrace(bool interrupted, bool always);

/* Lets this thread report an overflow of its stack. */
void pyf_add_signal_stack(void);

#endif
