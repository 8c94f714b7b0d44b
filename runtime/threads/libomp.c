/* The table for LLVM's libomp. */
#include "libomp.h"

#include <stdlib.h>
#include <string.h>

#include "openmp_api.h"
#include "storage.h"

typedef struct kmp_task {
  void *shared;
  int32_t (*routine)(int32_t thread, struct kmp_task *task);
  int32_t part;
  void *destructors;
  int32_t priority;
} kmp_task;

typedef struct {
  void *address;
  size_t length;
  uint8_t flags;
} kmp_dependence;

enum { LOCATION_KMPC = 2, CANCEL_TASKGROUP = 4, FEW_DEPENDENCES = 16 };
enum { DEPEND_IN = 1, DEPEND_OUT = 2 };
enum { TASK_TIED = 1, TASK_FINAL = 2, TASK_PRIORITY = 32, TASK_DETACHABLE = 64 };
enum { STATIC_CHUNKED = 33, STATIC, DYNAMIC, GUIDED, RUNTIME, ORDERED_OFFSET = 32 };
enum { MONOTONIC = 1 << 29, NONMONOTONIC = 1 << 30 };

typedef void on_thread(kmp_location *at, int32_t thread);
on_thread __kmpc_ordered, __kmpc_end_ordered, __kmpc_dispatch_fini_8, __kmpc_taskgroup,
    __kmpc_end_taskgroup;
void __kmpc_copyprivate(kmp_location *at, int32_t thread, size_t size, void *data,
                        void (*copy)(void *to, void *from), int32_t is_source);
void __kmpc_dispatch_init_8(kmp_location *at, int32_t thread, int32_t schedule, int64_t first,
                            int64_t last, int64_t step, int64_t chunk);
int32_t __kmpc_dispatch_next_8(kmp_location *at, int32_t thread, int32_t *is_last, int64_t *first,
                               int64_t *last, int64_t *step);
kmp_task *__kmpc_omp_task_alloc(kmp_location *at, int32_t thread, int32_t flags, size_t size,
                                size_t shared_size, int32_t (*routine)(int32_t, kmp_task *));
void *__kmpc_task_allow_completion_event(kmp_location *at, int32_t thread, kmp_task *task);
int32_t __kmpc_omp_task(kmp_location *at, int32_t thread, kmp_task *task);
int32_t __kmpc_omp_task_with_deps(kmp_location *at, int32_t thread, kmp_task *task, int32_t count,
                                  kmp_dependence *list, int32_t unaliased_count,
                                  kmp_dependence *unaliased);
void __kmpc_omp_wait_deps(kmp_location *at, int32_t thread, int32_t count, kmp_dependence *list,
                          int32_t unaliased_count, kmp_dependence *unaliased);
void __kmpc_omp_task_begin_if0(kmp_location *at, int32_t thread, kmp_task *task);
void __kmpc_omp_task_complete_if0(kmp_location *at, int32_t thread, kmp_task *task);
int32_t __kmpc_omp_taskwait(kmp_location *at, int32_t thread);
int32_t __kmpc_omp_taskyield(kmp_location *at, int32_t thread, int32_t is_end);
int32_t __kmpc_cancel(kmp_location *at, int32_t thread, int32_t kind);
int32_t __kmpc_cancellationpoint(kmp_location *at, int32_t thread, int32_t kind);

kmp_location pyf_libomp_location = {.flags = LOCATION_KMPC, .source = ";unknown;unknown;0;0;;"};

#define HERE (&pyf_libomp_location)
#define CALLER HERE, __kmpc_global_thread_num(HERE)

void pyf_libomp_run_thread(int32_t *global_number, int32_t *number, void *record) {
  (void)global_number, (void)number;
  pyf_run_thread(record);
}

static void fork_team(pyf_region *record, int32_t threads) {
  __kmpc_push_num_threads(CALLER, threads);
  __kmpc_fork_call(HERE, 1, pyf_libomp_run_thread, record);
}

static void copy_address(void *to, void *from) { *(void **)to = *(void **)from; }

static void *share(void *offer) {
  int32_t is_source = __kmpc_single(CALLER);
  if (is_source) __kmpc_end_single(CALLER);
  __kmpc_copyprivate(CALLER, sizeof offer, &offer, copy_address, is_source);
  return offer;
}

static bool loop_next(int32_t schedule, int64_t span[2]) {
  (void)schedule;
  int32_t is_last;
  int64_t step;
  if (!__kmpc_dispatch_next_8(CALLER, &is_last, span, span + 1, &step)) return false;
  span[1]++;
  return true;
}

/* The schedule that `runtime` stands for, without its modifier. The kinds of omp_sched_t are ours. */
static int32_t chosen_schedule(int64_t *chunk) {
  int kind, size;
  omp_get_schedule(&kind, &size);
  kind &= INT32_MAX;
  *chunk = size;
  return kind == PYF_STATIC || kind == PYF_GUIDED ? kind : PYF_DYNAMIC;
}

static bool loop_start(int32_t schedule, int64_t span[2], int64_t count, int64_t chunk) {
  /* libomp would let `nonmonotonic` in OMP_SCHEDULE override the order that this loop needs. */
  if (PYF_SCHEDULE_KIND(schedule) == PYF_RUNTIME && schedule & PYF_MONOTONIC)
    schedule |= chosen_schedule(&chunk);
  if (chunk > count) chunk = count;
  const int32_t kinds[] = {RUNTIME, chunk ? STATIC_CHUNKED : STATIC, DYNAMIC, GUIDED};
  int32_t kind = kinds[PYF_SCHEDULE_KIND(schedule)];
  if (schedule & PYF_ORDERED)
    kind += ORDERED_OFFSET;
  else
    kind |= schedule & PYF_MONOTONIC ? MONOTONIC : NONMONOTONIC;
  __kmpc_dispatch_init_8(CALLER, kind, 0, count - 1, 1, chunk ? chunk : 1);
  return loop_next(schedule, span);
}

/* libomp aligns a task's own data only as it does a pointer. */
static pyf_region *record_of(kmp_task *task) {
  uintptr_t mask = _Alignof(pyf_region) - 1;
  return (pyf_region *)(((uintptr_t)(task + 1) + mask) & ~mask);
}

static int32_t run_task(int32_t thread, kmp_task *task) {
  (void)thread;
  pyf_run_explicit_task(record_of(task));
  return 0;
}

static void submit(const pyf_new_task *new, int32_t thread, kmp_task *task, kmp_dependence *list) {
  int32_t count = new->dependence_count;
  if (new->may_defer && count) {
    __kmpc_omp_task_with_deps(HERE, thread, task, count, list, 0, NULL);
  } else if (new->may_defer) {
    __kmpc_omp_task(HERE, thread, task);
  } else {
    if (count) __kmpc_omp_wait_deps(HERE, thread, count, list, 0, NULL);
    __kmpc_omp_task_begin_if0(HERE, thread, task);
    run_task(thread, task);
    __kmpc_omp_task_complete_if0(HERE, thread, task);
  }
}

static void start_task(const pyf_new_task *new) {
  int32_t thread = __kmpc_global_thread_num(HERE);
  int32_t flags = TASK_TIED | (new->record->task_kind == PYF_FINAL_TASK ? TASK_FINAL : 0) |
                  (new->priority ? TASK_PRIORITY : 0) | (new->event ? TASK_DETACHABLE : 0);
  size_t size = sizeof(kmp_task) + _Alignof(pyf_region) + new->size;
  kmp_task *task = __kmpc_omp_task_alloc(HERE, thread, flags, size, 0, run_task);
  task->priority = new->priority;
  if (new->event)
    new->record->event = *new->event =
        (uintptr_t)__kmpc_task_allow_completion_event(HERE, thread, task);
  memcpy(record_of(task), new->record, new->size);

  int64_t count = new->dependence_count;
  kmp_dependence few[FEW_DEPENDENCES];
  kmp_dependence *list = count > FEW_DEPENDENCES ? pyf_allocate(count * sizeof *list, NULL) : few;
  for (int64_t i = 0; i < count; i++) {
    uint8_t access = is_concurrent(&new->dependences[i]) ? DEPEND_IN : DEPEND_IN | DEPEND_OUT;
    list[i] = (kmp_dependence){new->dependences[i].address, 1, access};
  }
  submit(new, thread, task, list);
  if (list != few) free(list);
}

static bool cancel_taskgroup(bool request) {
  return (request ? __kmpc_cancel : __kmpc_cancellationpoint)(CALLER, CANCEL_TASKGROUP);
}

static void barrier(void) { __kmpc_barrier(CALLER); }
static void ordered_start(void) { __kmpc_ordered(CALLER); }
static void ordered_end(void) { __kmpc_end_ordered(CALLER); }
static void ordered_iteration_end(void) { __kmpc_dispatch_fini_8(CALLER); }
static void taskwait(void) { __kmpc_omp_taskwait(CALLER); }
static void taskyield(void) { __kmpc_omp_taskyield(CALLER, 0); }
static void taskgroup_start(void) { __kmpc_taskgroup(CALLER); }
static void taskgroup_end(void) { __kmpc_end_taskgroup(CALLER); }

const pyf_runtime pyf_libomp = {
    .name = "libomp",
    .fork = fork_team,
    .barrier = barrier,
    .share = share,
    .barriers_in_share = 2,
    .loop_start = loop_start,
    .loop_next = loop_next,
    .ordered_start = ordered_start,
    .ordered_end = ordered_end,
    .ordered_iteration_end = ordered_iteration_end,
    .task = start_task,
    .taskwait = taskwait,
    .taskyield = taskyield,
    .taskgroup_start = taskgroup_start,
    .taskgroup_end = taskgroup_end,
    .cancel_taskgroup = cancel_taskgroup,
};
