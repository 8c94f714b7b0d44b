/* Waiting between attempts to take a lock. */
#include <sched.h>
#include <time.h>

#include "machine.h"
#include "threads.h"

enum { SPINS = 100, YIELDS = 200, LONGEST_PAUSE = 64, LONGEST_SLEEP_NS = 1000000 };

void pyf_back_off(int64_t attempts) {
  if (attempts < SPINS) {
    for (int64_t pauses = 0; pauses < 4 * (attempts + 1) && pauses < LONGEST_PAUSE; pauses++)
      relax();
  } else if (attempts < SPINS + YIELDS) {
    sched_yield();
  } else {
    int64_t nanoseconds = (attempts - SPINS - YIELDS + 1) * 1000;
    if (nanoseconds > LONGEST_SLEEP_NS) nanoseconds = LONGEST_SLEEP_NS;
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
  }
}
