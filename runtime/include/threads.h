/* What parallel constructs need beyond libgomp and libomp, written once for both. */
#ifndef PYFLANG_THREADS_H
#define PYFLANG_THREADS_H

#include "entry.h"

/* Where code runs, within a target, teams or taskgroup region. Threads and tasks inherit it. */
typedef struct {
  int32_t team, teams;
  int32_t thread_limit;  /* 0 for none */
  int32_t device;        /* its number plus 1; 0 on the host */
  int32_t hidden_levels; /* of parallel regions that the program did not ask for */
  struct pyf_taskgroup *group; /* the innermost, if cancellation is enabled */
  const struct pyf_thread_counts *counts; /* from a `num_threads` with a list */
  struct pyf_team_copy **copies;          /* of the groupprivate variables that the team has used */
} pyf_place;

/* Null on the host outside all of those. */
extern _Thread_local const pyf_place *pyf_current_place;

/* The running team's copy of a groupprivate variable. Outside any, that is the variable itself. */
ENTRY void *pyf_team_copy(void *original, int64_t size);
void pyf_free_team_copies(struct pyf_team_copy *list);

/* Around a parallel region, whose nested regions are to have these numbers of threads. */
ENTRY void *pyf_begin_thread_counts(const int32_t *counts, int32_t length);
ENTRY void pyf_end_thread_counts(void *begun);

/* A task that a final one makes is a plain call, and so has its parent's control variables and
 * locks. Once the task at hand has changed those it is distinct, and its children are real. */
enum { PYF_IMPLICIT_TASK, PYF_EXPLICIT_TASK, PYF_FINAL_TASK, PYF_DISTINCT_FINAL_TASK };
extern _Thread_local int32_t pyf_task_kind;

/* See throttling.c. What a task has lent comes back when it has waited for its children. */
typedef struct {
  int32_t whole, lent;
  int64_t earning_since, made_before;
} pyf_task_share;

typedef struct {
  /* A distinct task's control variables, as it found them. */
  int32_t threads, is_dynamic, schedule, chunk, active_levels, device;
  void *open_sets; /* see sets.c */
  pyf_task_share share;
} pyf_controls;
/* Differs between any two real tasks that are under way; null in an initial task. */
extern _Thread_local pyf_controls *pyf_running_task;
void pyf_save_controls(pyf_controls *saved);
void pyf_restore_controls(const pyf_controls *saved);
void pyf_make_task_distinct(void);
ENTRY void pyf_end_distinct_task(void);

/* The start of the record that an outlined function is given; its captured values follow. */
typedef struct pyf_region {
  _Alignas(16) uintptr_t event; /* of a detached task: first, where libgomp writes it */
  void (*function)(struct pyf_region *);
  const pyf_place *place;
  int16_t task_kind;
  union {
    bool must_run;       /* of a task: even if its team is cancelled before it starts */
    uint8_t flags_known; /* of a team: the IEEE flags of the thread that starts it */
  };
  uint8_t flags_raised; /* the others that its threads have raised */
  union {
    uint32_t real_modes; /* of a team: how the thread that starts it rounds and traps */
    int32_t share;       /* of a task */
  };
  union {
    struct {
      /* Of a team: which of its counted barriers, from 1, ends what has been cancelled. */
      uint32_t parallel_cancelled_at, loop_cancelled_at;
      /* How many threads have left its cancellable region, and the barrier that the last is at. */
      uint32_t leavers, last_barrier;
    };
    struct {
      /* Of a task; each may be null. The first is its maker's count of those not yet started. */
      int32_t *queued;
      struct pyf_task_order *order;
      struct pyf_region *team;
    };
  };
} pyf_region;
_Static_assert(sizeof(pyf_region) == 64, "the outliner leaves this much room");

typedef void pyf_function(pyf_region *);

/* A depend object is one of these too. */
enum { PYF_DESTROYED, PYF_READS, PYF_WRITES, PYF_ALL_MEMORY, PYF_IN_SET };
typedef struct {
  void *address;
  int64_t kind;
} pyf_dependence;

/* A target task may end with its work still on a device's queue. In a program that has any, a task
 * keeps its dependences, so that it can wait for such work when it starts. */
typedef struct pyf_task_order {
  bool is_target;
  void *queue; /* that a target task has used, or null */
  int64_t count;
  pyf_dependence dependences[];
} pyf_task_order;
extern _Thread_local pyf_task_order *pyf_starting_target_task; /* until it has chosen its queue */

/* Null until the device runtime has put a target task on a queue. */
typedef struct {
  void (*await_predecessors)(const pyf_task_order *task);
  void (*end_task)(const pyf_task_order *task);
  void (*await_team)(int32_t levels_inside);
} pyf_target_hooks;
extern const pyf_target_hooks *pyf_target_queues;

/* Waits for the queued work of this team's tasks (0), or of the team that has just ended (1). */
ENTRY void pyf_await_target_tasks(int32_t levels_inside);

typedef struct {
  pyf_region *record;
  int64_t size;
  bool may_defer;
  int32_t priority;
  const pyf_dependence *dependences;
  int64_t dependence_count;
  uintptr_t *event; /* null unless detached */
} pyf_new_task;

/* A schedule is one of the first four, with any of the last two. */
enum { PYF_RUNTIME, PYF_STATIC, PYF_DYNAMIC, PYF_GUIDED, PYF_MONOTONIC = 8, PYF_ORDERED = 16 };
#define PYF_SCHEDULE_KIND(schedule) ((schedule) & 3)

/* What each runtime does in its own way. A span is the first iteration of a chunk, counted from
 * zero, and the one after its last. A loop has ended for a thread that is given no chunk. */
typedef struct {
  const char *name;
  void (*forget_threads)(void); /* in a child of `fork`; null if it does so itself */
  void (*fork)(pyf_region *record, int32_t threads);
  void (*barrier)(void);
  void *(*share)(void *offer);
  int32_t barriers_in_share;
  bool (*loop_start)(int32_t schedule, int64_t span[2], int64_t count, int64_t chunk);
  bool (*loop_next)(int32_t schedule, int64_t span[2]);
  void (*ordered_start)(void), (*ordered_end)(void), (*ordered_iteration_end)(void);
  void (*task)(const pyf_new_task *task);
  void (*taskwait)(void), (*taskyield)(void), (*taskgroup_start)(void), (*taskgroup_end)(void);
  bool (*cancel_taskgroup)(bool request);
} pyf_runtime;

/* The same in both runtimes. */
ENTRY int32_t omp_get_thread_num(void);
ENTRY int32_t omp_get_num_threads(void);
ENTRY int32_t omp_get_default_device(void);
ENTRY void omp_set_default_device(int32_t number);

void pyf_require_one_runtime(const pyf_runtime *runtime);

/* How many threads a region gets that asks for no number; and omp_set_num_threads. */
int32_t pyf_default_threads(void);
void pyf_choose_threads(int32_t threads);
/* The same for code that never asked for threads, and no more than `gangs` unless that is 0. */
ENTRY int32_t pyf_threads_for_gangs(int32_t gangs);

void pyf_set_max_active_levels(int32_t levels);
int32_t pyf_max_teams(void), pyf_teams_thread_limit(void);
void pyf_set_num_teams(int32_t teams), pyf_set_teams_thread_limit(int32_t limit);

/* For a region whose threads never wait for each other. If the answer is true it has been run, and
 * no team is needed. Such a region asks the other two in place of omp_get_thread_num and its like. */
ENTRY bool pyf_run_in_turns(const pyf_runtime *runtime, pyf_region *record, int32_t threads);
ENTRY int32_t pyf_turn_number(void);
ENTRY int32_t pyf_turn_count(void);

/* Fills the record's header, and gives the number of threads to ask for: 0 for the default.
 * A negative number of `threads` stands for pyf_threads_for_gangs. */
ENTRY int32_t pyf_prepare_fork(const pyf_runtime *runtime, pyf_region *record,
                               pyf_function *function, int32_t threads, int32_t limit);
/* What each thread of a new team runs. */
void pyf_run_thread(void *record);
pyf_region *pyf_current_team(void);
void pyf_run_in_team(pyf_region *task, pyf_function *run);
/* After the team has ended: gives this thread the IEEE flags that the others raised. */
ENTRY void pyf_gather_flags(const pyf_region *record);
ENTRY void pyf_fork_teams(const pyf_runtime *runtime, pyf_region *record, pyf_function *function,
                          int32_t teams, int32_t thread_limit, bool has_threads);
ENTRY int32_t pyf_team_number(void);
ENTRY int32_t pyf_team_count(void);

enum { PYF_CANCEL_PARALLEL, PYF_CANCEL_LOOP, PYF_CANCEL_TASKGROUP };
ENTRY bool pyf_cancel(const pyf_runtime *runtime, bool request, int32_t kind);
/* Every barrier of a team that could be cancelled or have tasks is followed by this. */
ENTRY void pyf_count_barrier(void);
ENTRY bool pyf_cancellable_barrier(const pyf_runtime *runtime);
ENTRY void pyf_leave_cancellable(const pyf_runtime *runtime);
bool pyf_team_is_cancelled(void);
/* Our own taskgroups are cancelled without the runtime's knowledge, since it would discard tasks that
 * have copies to free. */
typedef struct pyf_taskgroup {
  pyf_place inside;
  const pyf_place *outside;
  int32_t level;
  bool is_cancelled;
} pyf_taskgroup;
/* Whether those of this thread's team, or of the taskgroup at `place`, are. */
bool pyf_tasks_are_cancelled(const pyf_place *place);

/* A barrier for a team that has no tasks. It is all zero at first, and has a cache line to itself.
 * The answer is false, on every thread, if they should use their runtime's barrier instead. */
typedef struct {
  uint64_t arrivals;
  uint32_t sleepers;
} pyf_light_barrier;
ENTRY bool pyf_pass_light_barrier(pyf_light_barrier *barrier);

/* Every thread of the team offers an address, and all get the same one of them. */
ENTRY void *pyf_share(const pyf_runtime *runtime, void *offer);

ENTRY bool pyf_loop_start(const pyf_runtime *runtime, int32_t schedule, int64_t span[2],
                          int64_t count, int64_t chunk);
ENTRY bool pyf_loop_next(const pyf_runtime *runtime, int32_t schedule, int64_t span[2]);
ENTRY void pyf_loop_abandon(const pyf_runtime *runtime, int32_t schedule, int64_t span[2]);
ENTRY void pyf_ordered_start(const pyf_runtime *runtime);
ENTRY void pyf_ordered_end(const pyf_runtime *runtime);
ENTRY void pyf_ordered_iteration_end(const pyf_runtime *runtime);

typedef struct pyf_doacross pyf_doacross;
ENTRY pyf_doacross *pyf_doacross_start(const pyf_runtime *runtime, int64_t iterations);
ENTRY void pyf_doacross_post(pyf_doacross *loop, int64_t iteration);
ENTRY void pyf_doacross_wait(pyf_doacross *loop, int64_t iteration);
ENTRY void pyf_doacross_end(pyf_doacross *loop);

/* One thread is given the team's `job` and leads. The others run what it hands them, and return
 * null when it ends. That is a barrier too. */
ENTRY pyf_region **pyf_workshare_start(const pyf_runtime *runtime, pyf_region **offer);
ENTRY void pyf_workshare_run(const pyf_runtime *runtime, pyf_region **job, pyf_region *record,
                             pyf_function *function);
ENTRY void pyf_workshare_end(const pyf_runtime *runtime, pyf_region **job);

/* Waits ever more patiently: a lock's holder may have no core to run on, or much to do. */
void pyf_back_off(int64_t attempts);

/* One lock for reductions, and one for the atomic updates that no instruction can make. */
ENTRY void pyf_lock_updates(bool is_atomic);
ENTRY void pyf_unlock_updates(bool is_atomic);

ENTRY void pyf_task(const pyf_runtime *runtime, pyf_region *record, pyf_function *function,
                    int64_t size, bool may_defer, bool is_final, int32_t priority,
                    const pyf_dependence *dependences, int64_t dependence_count, uintptr_t *event,
                    bool is_target, bool must_run);
/* Decides whether a new task is worth queueing. */
void pyf_throttle(pyf_new_task *task);
/* Orders a new task's `inoutset` dependences, after which a runtime may take them for reads. */
void pyf_separate_sets(const pyf_runtime *runtime, const pyf_new_task *task);
void pyf_forget_sets(void);
/* Runs the function of an explicit or an implicit task. */
void pyf_run_task(void *record);
void pyf_run_explicit_task(void *record);
ENTRY void pyf_taskwait(const pyf_runtime *runtime);
ENTRY void pyf_taskyield(const pyf_runtime *runtime);
ENTRY void pyf_taskgroup_start(const pyf_runtime *runtime);
ENTRY void pyf_taskgroup_end(const pyf_runtime *runtime);

/* While it is entered, tasks that reduce into `variable` are sent to `accumulator`. Their own
 * copies are modelled on `original`, which unlike the other two does not change meanwhile. */
typedef struct pyf_reduction_link {
  struct pyf_reduction_link *next, **back;
  void *variable, *accumulator, *original;
} pyf_reduction_link;
ENTRY void pyf_reduction_enter(pyf_reduction_link *link, void *variable, void *accumulator,
                               void *original);
ENTRY void pyf_reduction_leave(pyf_reduction_link *link);
ENTRY void *pyf_reduction_target(void *variable);
ENTRY void *pyf_reduction_original(void *variable);

ENTRY FRESH void *pyf_allocate_private(int64_t size, int64_t align, int64_t allocator,
                                       const char *where);
ENTRY void pyf_free_private(void *storage, int64_t allocator);
/* Counts what ALLOCATE gave against the allocator's pool until it is released, if there is room. */
ENTRY bool pyf_charge_allocator(void *storage, int64_t size, int64_t allocator);
/* Moves what ALLOCATE gave, if it is less aligned than `align` or the allocator asks. */
ENTRY void pyf_realign(void **storage, int64_t size, int64_t align, int64_t allocator);

ENTRY void pyf_error_directive(const char *where, const char *text, int64_t length, bool is_fatal);

#endif
