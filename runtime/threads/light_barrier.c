/* libgomp's barrier makes a system call every time. This one does only if a thread has slept. */
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "crowding.h"
#include "helper_thread.h"
#include "openmp_api.h"

/* All threads watch the word that they count in, which suits only a few. */
enum { MOST_THREADS = 16, SPINS = 30000, SPINS_IF_CROWDED = 50, SPINS_TO_A_YIELD = 1000 };
enum { YIELDS_IF_CROWDED = 50, LONGEST_YIELD_NS = 500000 };

/* How many threads may wait by spinning: none if the user has asked them to sleep. */
static int32_t most_spinning(void) {
  static int32_t known = -1;
  int32_t most = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (most >= 0) return most;
  const char *policy = getenv("OMP_WAIT_POLICY");
  bool may_spin = !getenv("GOMP_SPINCOUNT") && (!policy || !strcasecmp(policy, "active"));
  most = may_spin ? omp_get_num_procs() : 0;
  if (most > MOST_THREADS) most = MOST_THREADS;
  /* Threads may be bound to different cores, but must all use one answer. */
  int32_t unknown = -1;
  return __atomic_compare_exchange_n(&known, &unknown, most, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED)
             ? most
             : unknown;
}

/* The futex is the low half of the count. */
static void futex(pyf_light_barrier *barrier, int operation, uint32_t value) {
  syscall(SYS_futex, &barrier->arrivals, operation, value, NULL, NULL, 0);
}

/* Yielding is cheaper than sleeping and being woken, as long as whoever gets the core soon waits too.
 * One that keeps it for a whole time slice ends this for the rest of the spell. */
static bool yield_until(pyf_light_barrier *barrier, uint64_t all) {
  static _Thread_local long long not_before;
  for (int32_t yields = 0; yields < YIELDS_IF_CROWDED; yields++) {
    if (__atomic_load_n(&barrier->arrivals, __ATOMIC_ACQUIRE) >= all) return true;
    int64_t start = nanoseconds_of(CLOCK_MONOTONIC);
    if (start < not_before) break;
    sched_yield();
    if (nanoseconds_of(CLOCK_MONOTONIC) - start > LONGEST_YIELD_NS) not_before = pyf_crowded_until();
  }
  return false;
}

bool pyf_pass_light_barrier(pyf_light_barrier *barrier) {
  int32_t threads = omp_get_num_threads();
  if (threads == 1) return true;
  if (threads > most_spinning() || omp_get_active_level() > 1) return false;
  uint64_t seen = __atomic_add_fetch(&barrier->arrivals, 1, __ATOMIC_SEQ_CST);
  uint64_t all = (seen + threads - 1) / threads * threads;
  if (seen == all) {
    if (__atomic_load_n(&barrier->sleepers, __ATOMIC_SEQ_CST))
      futex(barrier, FUTEX_WAKE_PRIVATE, INT_MAX);
    return true;
  }
  bool is_crowded = pyf_is_crowded(0);
  if (is_crowded && yield_until(barrier, all)) return true;
  int32_t most_spins = is_crowded ? SPINS_IF_CROWDED : SPINS;
  for (int32_t spins = 0; spins < most_spins; spins++) {
    if (__atomic_load_n(&barrier->arrivals, __ATOMIC_ACQUIRE) >= all) return true;
    /* On a busy machine, the thread that is awaited may need this core. */
    if (spins % SPINS_TO_A_YIELD == SPINS_TO_A_YIELD - 1) sched_yield();
    relax();
  }
  __atomic_add_fetch(&barrier->sleepers, 1, __ATOMIC_SEQ_CST);
  while ((seen = __atomic_load_n(&barrier->arrivals, __ATOMIC_SEQ_CST)) < all)
    futex(barrier, FUTEX_WAIT_PRIVATE, seen);
  __atomic_sub_fetch(&barrier->sleepers, 1, __ATOMIC_RELAXED);
  return true;
}
