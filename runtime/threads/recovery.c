/* Surviving a failure inside a parallel region, under libgomp.
 *
 * A library for Python is linked with `--wrap` for each function here, so other programs pay
 * nothing. The thread that fails leaves the region at once, and the others at its end or at their
 * next barrier. Then the thread that started the team fails in their place.
 *
 * A team is entangled once it has used tasks, ordered loops, locks or data that one thread offers
 * the others. Its threads may then need one another's stacks or turns, so a failure ends the
 * process. */
#include "recovery.h"

#include "libgomp.h"
#include "threads.h"

#define FAILED (1ull << 63)
#define ENTANGLED (1ull << 62)
#define ARRIVALS (ENTANGLED - 1)

typedef struct {
  pyf_region header, *body;
  uint64_t state;             /* the flags above, and the arrivals at all of its barriers so far */
  pyf_light_barrier *pending; /* the latest barrier, or null if that is libgomp's */
  pyf_failure failure;
} guarded_team;

typedef struct {
  guarded_team *team;
  uint64_t barriers; /* that this thread has arrived at */
} member;

static _Thread_local member *self;

void __real_GOMP_parallel(void (*function)(void *), void *data, unsigned threads, unsigned flags);
void __real_GOMP_barrier(void);
bool __real_pyf_pass_light_barrier(pyf_light_barrier *barrier);

/* Changes the team's state unless it has one of the flags, and gives the state as it was. */
static uint64_t update_unless(uint64_t flags, uint64_t set, uint64_t add) {
  uint64_t *state = &self->team->state, seen = __atomic_load_n(state, __ATOMIC_SEQ_CST);
  while (!(seen & flags) && !__atomic_compare_exchange_n(state, &seen, (seen | set) + add, true,
                                                         __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
  }
  return seen;
}

static bool may_leave(const pyf_failure *failure) {
  uint64_t seen = update_unless(FAILED | ENTANGLED, FAILED, 0);
  if (!(seen & (FAILED | ENTANGLED))) self->team->failure = *failure;
  return !(seen & ENTANGLED);
}

/* False in what a callback calls, which fails back to that callback. */
static bool is_guarded(void) {
  return self && pyf_innermost_guard && pyf_innermost_guard->may_leave == may_leave;
}

static void leave_if_failed(uint64_t state) {
  if (state & FAILED) pyf_throw(&(pyf_failure){.kind = PYF_FAILED});
}

static void pass(pyf_light_barrier *light) {
  if (light && __real_pyf_pass_light_barrier(light)) return;
  if (light) pyf_libgomp_give_way();
  __real_GOMP_barrier();
}

static void arrive_and_pass(pyf_light_barrier *light) {
  if (self) {
    __atomic_store_n(&self->team->pending, light, __ATOMIC_SEQ_CST);
    if (is_guarded()) leave_if_failed(update_unless(FAILED, 0, 1));
    else __atomic_add_fetch(&self->team->state, 1, __ATOMIC_SEQ_CST);
    self->barriers++;
  }
  pass(light);
}

void __wrap_GOMP_barrier(void) { arrive_and_pass(NULL); }

bool __wrap_pyf_pass_light_barrier(pyf_light_barrier *barrier) {
  arrive_and_pass(barrier);
  return true;
}

static void run_body(void *body) {
  pyf_innermost_guard->may_leave = may_leave;
  ((pyf_region *)body)->function(body);
}

static void run_member(pyf_region *record) {
  guarded_team *team = (guarded_team *)record;
  member own = {team, 0}, *outer = self;
  self = &own;
  if (!pyf_try(run_body, team->body, NULL)) {
    /* No thread arrives at a barrier after the failure, but some may be waiting at one. */
    uint64_t arrivals = __atomic_load_n(&team->state, __ATOMIC_SEQ_CST) & ARRIVALS;
    if (arrivals > own.barriers * omp_get_num_threads())
      pass(__atomic_load_n(&team->pending, __ATOMIC_SEQ_CST));
  }
  self = outer;
}

void __wrap_GOMP_parallel(void (*function)(void *), void *data, unsigned threads, unsigned flags) {
  if (function != pyf_libgomp_run_thread)
    return __real_GOMP_parallel(function, data, threads, flags);
  guarded_team team;
  team.body = data, team.header = *team.body, team.header.function = run_member;
  team.state = 0;
  __real_GOMP_parallel(function, &team, threads, flags);
  team.body->flags_raised = team.header.flags_raised;
  if (team.state & FAILED) pyf_raise(&team.failure);
}

#define CRITICAL(name, parameter, argument, key)                                 \
  void __real_##name##_start(parameter), __real_##name##_end(parameter);         \
  static void undo_##name(void *lock) { (void)lock, __real_##name##_end(argument); } \
  void __wrap_##name##_start(parameter) {                                        \
    __real_##name##_start(argument);                                             \
    pyf_undo_on_failure(undo_##name, key);                                       \
  }                                                                              \
  void __wrap_##name##_end(parameter) {                                          \
    pyf_cancel_undo(key);                                                        \
    __real_##name##_end(argument);                                               \
  }
CRITICAL(GOMP_critical, void, , NULL)
CRITICAL(GOMP_critical_name, void *lock, lock, lock)

static void entangle(void) {
  if (is_guarded()) leave_if_failed(update_unless(FAILED | ENTANGLED, ENTANGLED, 0));
}

#define ENTANGLING(type, name, parameters, arguments) \
  type __real_##name parameters;                      \
  type __wrap_##name parameters { return entangle(), __real_##name arguments; }
ENTANGLING(void *, GOMP_single_copy_start, (void), ())
ENTANGLING(void, pyf_omp_set_lock_, (void *lock), (lock))
ENTANGLING(void, pyf_omp_set_lock_4_, (void *lock), (lock))
ENTANGLING(void, pyf_omp_set_nest_lock_, (void *lock), (lock))

bool __real_pyf_loop_start(const pyf_runtime *, int32_t, int64_t *, int64_t, int64_t);
bool __wrap_pyf_loop_start(const pyf_runtime *runtime, int32_t schedule, int64_t span[2],
                           int64_t count, int64_t chunk) {
  if (schedule & PYF_ORDERED) entangle();
  return __real_pyf_loop_start(runtime, schedule, span, count, chunk);
}

/* Outside any team a task runs at once, under frames of libgomp's that no jump may cross. */
void __real_GOMP_task(void (*)(void *), void *, void (*)(void *, void *), long, long, bool,
                      unsigned, void **, int, void *);
void __wrap_GOMP_task(void (*function)(void *), void *data, void (*copy)(void *, void *), long size,
                      long align, bool may_defer, unsigned flags, void **depend, int priority,
                      void *detach) {
  entangle();
  bool was_suspended = pyf_suspend_guard(true);
  __real_GOMP_task(function, data, copy, size, align, may_defer, flags, depend, priority, detach);
  pyf_suspend_guard(was_suspended);
}
