/* Whether this program's threads have the cores to themselves. A thread that waits by spinning is
 * quick while they do. Otherwise it keeps the core from the very thread that it waits for. */
#ifndef PYFLANG_CROWDING_H
#define PYFLANG_CROWDING_H

#include <stdbool.h>

/* Whether waiting threads should sleep now. The threads of a team call this wherever they are
 * about to wait, which is also when they take their measurements. It costs one reading of a clock.
 * It is always false if the user has chosen how threads wait. `idle_threads` are those of the team
 * that are not at work. */
bool pyf_is_crowded(int idle_threads);

/* Until when that holds, in nanoseconds of CLOCK_MONOTONIC. */
long long pyf_crowded_until(void);

#endif
