/* Starting a team of threads, and cancelling what it does. */
#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "backtrace.h"
#include "core.h"
#include "machine.h"
#include "openmp_api.h"
#include "recovery.h"
#include "storage.h"

/* A thread's view of its innermost team. */
typedef struct {
  pyf_region *team;
  uint32_t barriers_passed; /* of those that are counted */
  int32_t level;            /* of the team, if it could be cancelled */
} membership;

static _Thread_local membership current;

void pyf_require_one_runtime(const pyf_runtime *runtime) {
  static const pyf_runtime *first;
  const pyf_runtime *seen = __atomic_load_n(&first, __ATOMIC_RELAXED);
  if (!seen) __atomic_store_n(&first, runtime, __ATOMIC_RELAXED);
  if (seen && seen != runtime)
    pyf_fatal(NULL, "this program mixes objects for %s and %s; compile all with one -fopenmp=",
              seen->name, runtime->name);
}

/* Whether this thread has led a team, and whether that was before the process forked. */
static _Thread_local enum { NO_POOL, POOL, LOST_POOL } pool;

static void lose_pool(void) { pool = pool ? LOST_POOL : NO_POOL; }

__attribute__((constructor)) static void watch_for_forks(void) {
  pthread_atfork(NULL, NULL, lose_pool);
}

int32_t pyf_prepare_fork(const pyf_runtime *runtime, pyf_region *record, pyf_function *function,
                         int32_t threads, int32_t limit) {
  pyf_require_one_runtime(runtime);
  const pyf_place *place = pyf_current_place;
  *record = (pyf_region){.function = function, .place = place, .real_modes = get_real_modes()};
  record->flags_known = fetestexcept(FE_ALL_EXCEPT);
  if (place) limit = tighter(limit, place->thread_limit);
  if (threads < 0) threads = pyf_threads_for_gangs(0);
  if (pool != POOL) pyf_default_threads();
  if (limit > 0 || pool != POOL) threads = tighter(limit, threads ?: omp_get_max_threads());
  if (pool == POOL || threads == 1) return threads;
  if (pool == LOST_POOL && runtime->forget_threads) {
    if (omp_get_level()) return threads; /* a nested team is not from the pool */
    if (pyf_task_kind != PYF_IMPLICIT_TASK) return 1;
    runtime->forget_threads();
  }
  pool = POOL;
  return threads;
}

static bool is_in_our_teams(void) { return pyf_current_place && pyf_current_place->teams; }

int32_t pyf_team_number(void) {
  return is_in_our_teams() ? pyf_current_place->team : omp_get_team_num();
}

int32_t pyf_team_count(void) {
  return is_in_our_teams() ? pyf_current_place->teams : omp_get_num_teams();
}

static void rejoin(void *outer) { current = *(membership *)outer; }

/* Usually none, so the threads seldom write to the team's record. */
static int other_flags(const pyf_region *team) {
  return team->real_modes ? fetestexcept(FE_ALL_EXCEPT & ~team->flags_known) : 0;
}

void pyf_gather_flags(const pyf_region *record) {
  if (record->flags_raised) signal_quietly(record->flags_raised);
}

static void report_flags(pyf_region *team) {
  int flags = other_flags(team);
  if (flags) __atomic_fetch_or(&team->flags_raised, flags, __ATOMIC_RELAXED);
}

typedef struct pyf_thread_counts {
  const int32_t *counts;
  int32_t length, first_level;
  const pyf_place *outside;
  pyf_place inside;
} thread_counts;

void *pyf_begin_thread_counts(const int32_t *counts, int32_t length) {
  thread_counts *list = pyf_allocate(sizeof *list, NULL);
  *list = (thread_counts){counts, length, omp_get_level() + 1, pyf_current_place};
  if (list->outside) list->inside = *list->outside;
  list->inside.counts = list;
  pyf_current_place = &list->inside;
  return list;
}

void pyf_end_thread_counts(void *begun) {
  pyf_current_place = ((thread_counts *)begun)->outside;
  free(begun);
}

/* Deeper levels inherit the last count, unless the runtime would take one from a list of its own. */
static void take_thread_count(const thread_counts *list) {
  int32_t depth = omp_get_level() - list->first_level;
  if (depth >= list->length && strchr(getenv("OMP_NUM_THREADS") ?: "", ',')) depth = list->length - 1;
  if (depth >= 0 && depth < list->length) omp_set_num_threads(list->counts[depth]);
}

void pyf_run_thread(void *record) {
  pyf_region *team = record;
  membership outer = current;
  if (&pyf_has_lines) pyf_add_signal_stack();
  pyf_undo_on_failure(rejoin, &outer);
  current = (membership){record, 0, omp_get_cancellation() ? omp_get_level() : 0};
  if (team->place && team->place->counts) take_thread_count(team->place->counts);
  uint32_t modes = team->real_modes;
  if (modes && modes != get_real_modes()) set_real_modes(modes);
  int flags = other_flags(team); /* left by an earlier team */
  if (flags && omp_get_thread_num()) feclearexcept(flags);
  pyf_run_task(record);
  report_flags(team);
  pyf_cancel_undo(&outer);
  rejoin(&outer);
}

pyf_region *pyf_current_team(void) { return current.team; }

/* A thread that waits in the barrier that closes a team has left it, but still runs its tasks. */
void pyf_run_in_team(pyf_region *task, pyf_function *run) {
  if (!task->team || task->team == current.team) {
    run(task);
    return;
  }
  membership outer = current;
  pyf_undo_on_failure(rejoin, &outer);
  current = (membership){task->team, 0, omp_get_cancellation() ? omp_get_level() : 0};
  run(task);
  report_flags(current.team);
  pyf_cancel_undo(&outer);
  rejoin(&outer);
}

/* The innermost taskgroup of this thread's team. */
static pyf_taskgroup *group_at(const pyf_place *place) {
  return place && place->group && place->group->level == omp_get_level() ? place->group : NULL;
}

/* A flag holds the number of the barrier that ends what it cancels. So a thread that is slow to
 * leave one barrier is not misled by a cancellation that follows it. */
bool pyf_cancel(const pyf_runtime *runtime, bool request, int32_t kind) {
  if (!omp_get_cancellation()) return false;
  if (kind == PYF_CANCEL_TASKGROUP) {
    pyf_taskgroup *group = group_at(pyf_current_place);
    if (group && request) __atomic_store_n(&group->is_cancelled, true, __ATOMIC_RELAXED);
    return runtime->cancel_taskgroup(request && !group) || pyf_tasks_are_cancelled(pyf_current_place);
  }
  pyf_region *team = current.team;
  if (!team) return request;
  uint32_t next_barrier = current.barriers_passed + 1;
  if (kind == PYF_CANCEL_LOOP) {
    if (request) __atomic_store_n(&team->loop_cancelled_at, next_barrier, __ATOMIC_RELAXED);
    return __atomic_load_n(&team->loop_cancelled_at, __ATOMIC_RELAXED) == next_barrier;
  }
  if (request && !pyf_team_is_cancelled())
    __atomic_store_n(&team->parallel_cancelled_at, next_barrier, __ATOMIC_RELAXED);
  return pyf_team_is_cancelled();
}

bool pyf_team_is_cancelled(void) {
  return current.team && __atomic_load_n(&current.team->parallel_cancelled_at, __ATOMIC_RELAXED);
}

/* In a team that another compiler's code has started, `current` is the one around it. */
bool pyf_tasks_are_cancelled(const pyf_place *place) {
  for (pyf_taskgroup *group = group_at(place); group; group = group_at(group->outside))
    if (__atomic_load_n(&group->is_cancelled, __ATOMIC_RELAXED)) return true;
  return pyf_team_is_cancelled() && current.level == omp_get_level();
}

void pyf_count_barrier(void) {
  current.barriers_passed++;
  pyf_await_target_tasks(0);
}

bool pyf_cancellable_barrier(const pyf_runtime *runtime) {
  runtime->barrier();
  pyf_count_barrier();
  return pyf_team_is_cancelled() && current.team->parallel_cancelled_at <= current.barriers_passed;
}

/* Threads inside a called procedure cannot leave, so those that have left keep them company at
 * every barrier until the last one arrives. */
void pyf_leave_cancellable(const pyf_runtime *runtime) {
  if (!omp_get_cancellation()) return;
  pyf_region *team = current.team;
  if (__atomic_add_fetch(&team->leavers, 1, __ATOMIC_RELAXED) == (uint32_t)omp_get_num_threads())
    __atomic_store_n(&team->last_barrier, current.barriers_passed + 1, __ATOMIC_RELAXED);
  do runtime->barrier();
  while (__atomic_load_n(&team->last_barrier, __ATOMIC_RELAXED) != ++current.barriers_passed);
}
