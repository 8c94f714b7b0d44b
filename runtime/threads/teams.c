/* Starting threads and teams, and cancelling what a team does. */
#include "core.h"
#include "machine.h"
#include "openmp_api.h"
#include "recovery.h"

/* A thread's view of its innermost team. */
typedef struct {
  pyf_region *team;
  uint32_t barriers_passed; /* of those that are counted */
  int32_t level;            /* of the team, if it could be cancelled */
} membership;

static _Thread_local membership current;

static void require_one_runtime(const pyf_runtime *runtime) {
  static const pyf_runtime *first;
  const pyf_runtime *seen = __atomic_load_n(&first, __ATOMIC_RELAXED);
  if (!seen) __atomic_store_n(&first, runtime, __ATOMIC_RELAXED);
  if (seen && seen != runtime)
    pyf_fatal(NULL, "this program mixes objects for %s and %s; compile all with one -fopenmp=",
              seen->name, runtime->name);
}

static int32_t tighter(int32_t limit, int32_t other) {
  return limit > 0 && (other <= 0 || limit < other) ? limit : other;
}

int32_t pyf_prepare_fork(const pyf_runtime *runtime, pyf_region *record, pyf_function *function,
                         int32_t threads, int32_t limit) {
  require_one_runtime(runtime);
  const pyf_place *place = pyf_current_place;
  *record = (pyf_region){.function = function, .place = place, .real_modes = get_real_modes()};
  if (place) limit = tighter(limit, place->thread_limit);
  if (threads < 0) threads = 0;
  return limit > 0 ? tighter(limit, threads ? threads : omp_get_max_threads()) : threads;
}

static void rejoin(void *outer) { current = *(membership *)outer; }

void pyf_run_thread(void *record) {
  membership outer = current;
  pyf_undo_on_failure(rejoin, &outer);
  current = (membership){record, 0, omp_get_cancellation() ? omp_get_level() : 0};
  uint32_t modes = ((pyf_region *)record)->real_modes;
  if (modes && modes != get_real_modes()) set_real_modes(modes);
  pyf_run_task(record);
  pyf_cancel_undo(&outer);
  rejoin(&outer);
}

typedef struct {
  pyf_region header;
  const pyf_runtime *runtime;
  pyf_region *body;
  pyf_place place;
} league;

static void run_body(pyf_region *record) {
  pyf_region *body = ((league *)record)->body;
  body->function(body);
}

/* Each team is a region of one thread, so that nothing inside binds to those that carry them. */
static void carry_teams(pyf_region *record) {
  league team = *(league *)record;
  int32_t carriers = omp_get_num_threads();
  team.header = (pyf_region){.function = run_body, .place = &team.place};
  team.place.hidden_levels += 2;
  for (team.place.team = omp_get_thread_num(); team.place.team < team.place.teams;
       team.place.team += carriers)
    team.runtime->fork(&team.header, 1);
}

/* The cores go to the teams' threads if they have any, and otherwise to the teams. */
void pyf_fork_teams(const pyf_runtime *runtime, pyf_region *record, pyf_function *function,
                    int32_t teams, int32_t thread_limit, bool has_threads) {
  require_one_runtime(runtime);
  league all = {{.function = carry_teams, .real_modes = get_real_modes()}, runtime, record, {0}};
  if (pyf_current_place) all.place = *pyf_current_place;
  if (teams <= 0) teams = omp_get_max_teams();
  if (teams <= 0) teams = has_threads ? 1 : omp_get_max_threads();
  if (thread_limit <= 0) thread_limit = omp_get_teams_thread_limit();
  all.place.teams = teams;
  all.place.thread_limit = tighter(thread_limit, all.place.thread_limit);
  *record = (pyf_region){.function = function, .place = &all.place};
  int32_t carriers = has_threads ? 1 : tighter(teams, omp_get_max_threads());
  if (carriers > 1)
    runtime->fork(&all.header, carriers);
  else
    for (all.place.team = 0; all.place.team < teams; all.place.team++) pyf_run_thread(record);
  record->place = NULL;
}

/* A flag holds the number of the barrier that ends what it cancels. So a thread that is slow to
 * leave one barrier is not misled by a cancellation that follows it. */
bool pyf_cancel(const pyf_runtime *runtime, bool request, int32_t kind) {
  if (!omp_get_cancellation()) return false;
  if (kind == PYF_CANCEL_TASKGROUP)
    return runtime->cancel_taskgroup(request) || pyf_tasks_are_cancelled();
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

/* While a thread finishes an inner team's tasks, `current` is already the outer team again. */
bool pyf_tasks_are_cancelled(void) {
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
