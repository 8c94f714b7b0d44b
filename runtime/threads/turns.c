/* Short regions on a crowded machine. Waking a team there costs more than such a region's work, so
 * the thread that meets one runs every member's part itself, one after another. The parts are the
 * same as a team's, and so are the results. */
#include "crowding.h"
#include "helper_thread.h"
#include "openmp_api.h"
#include "recovery.h"

/* A region is short if all its parts together take less than this. */
enum { SHORT_NS = 100000, MORE_FOR_EACH_THREAD_NS = 4000, REGIONS_REMEMBERED = 127 };

static _Thread_local struct {
  int32_t number, count; /* zero outside a turn */
} turn;

int32_t pyf_turn_number(void) { return turn.count ? turn.number : omp_get_thread_num(); }
int32_t pyf_turn_count(void) { return turn.count ?: omp_get_num_threads(); }

typedef struct {
  pyf_region header;
  pyf_region *body;
  int32_t next, count;
  int64_t nanoseconds; /* that the parts have taken */
} turns;

static void end_turn(void *unused) { (void)unused, turn.count = 0; }

static bool take_turn(turns *all) {
  turn.number = __atomic_fetch_add(&all->next, 1, __ATOMIC_RELAXED);
  if (turn.number >= all->count) return false;
  turn.count = all->count;
  pyf_undo_on_failure(end_turn, all);
  int64_t start = nanoseconds_of(CLOCK_MONOTONIC);
  all->body->function(all->body);
  __atomic_add_fetch(&all->nanoseconds, nanoseconds_of(CLOCK_MONOTONIC) - start, __ATOMIC_RELAXED);
  pyf_cancel_undo(all);
  end_turn(all);
  return true;
}

static void take_turns(pyf_region *record) {
  while (take_turn((turns *)record)) continue;
}

bool pyf_run_in_turns(const pyf_runtime *runtime, pyf_region *record, int32_t threads) {
  /* How many of a region's last runs were long, by a hash of its address. A single one may only have
   * lost its core for a while. */
  static _Thread_local uint8_t long_runs[REGIONS_REMEMBERED];
  if (!threads) threads = omp_get_max_threads();
  if (threads == 1 || !pyf_is_crowded(threads - 1) || omp_get_level()) return false;
  turns all = {.body = record, .count = tighter(threads, omp_get_thread_limit())};
  int64_t limit = SHORT_NS + MORE_FOR_EACH_THREAD_NS * all.count;
  uint8_t *history = &long_runs[(uintptr_t)record->function % REGIONS_REMEMBERED];
  while (*history < 2 && all.nanoseconds < limit && take_turn(&all)) continue;
  if (all.count - all.next == 1) take_turn(&all);
  if (all.next < all.count)
    runtime->fork(&all.header, pyf_prepare_fork(runtime, &all.header, take_turns, all.count, 0));
  pyf_gather_flags(&all.header);
  *history = all.nanoseconds < limit ? 0 : *history ? 2 : 1;
  return true;
}
