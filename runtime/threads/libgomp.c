/* The table for libgomp. Every entry point here is in GCC 8's. */
#include "libgomp.h"

#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

#include "core.h"
#include "newer_routines.h"
#include "openmp_api.h"
#include "storage.h"

typedef bool loop_starter(long first, long stop, long step, long chunk, long *from, long *to);
typedef bool runtime_starter(long first, long stop, long step, long *from, long *to);
loop_starter GOMP_loop_dynamic_start, GOMP_loop_guided_start, GOMP_loop_ordered_static_start,
    GOMP_loop_ordered_dynamic_start, GOMP_loop_ordered_guided_start;
runtime_starter GOMP_loop_runtime_start, GOMP_loop_ordered_runtime_start;
/* These two follow whichever schedule the loop was started with. */
bool GOMP_loop_runtime_next(long *from, long *to);
bool GOMP_loop_ordered_runtime_next(long *from, long *to);
void GOMP_loop_end_nowait(void), GOMP_ordered_start(void), GOMP_ordered_end(void);
void *GOMP_single_copy_start(void);
void GOMP_single_copy_end(void *data);
void GOMP_task(void (*function)(void *), void *data, void (*copy)(void *, void *), long size,
               long align, bool may_defer, unsigned flags, void **depend, int priority,
               void *detach);
void GOMP_taskwait(void), GOMP_taskyield(void), GOMP_taskgroup_start(void),
    GOMP_taskgroup_end(void);
bool GOMP_cancel(int kind, bool request);
void GOMP_target(int device, void (*function)(void *), const void *unused, size_t count,
                 void **addresses, size_t *sizes, unsigned char *kinds);

enum { TASK_FINAL = 2, TASK_DEPEND = 8, TASK_PRIORITY = 16, TASK_DETACH = 1 << 13 };
enum { CANCEL_TASKGROUP = 8, FEW_DEPENDENCES = 16, HOST_FALLBACK = -2 };

void pyf_libgomp_run_thread(void *record) {
  pyf_libgomp_give_way();
  pyf_run_thread(record);
}

static void fork_team(pyf_region *record, int32_t threads) {
  GOMP_parallel(pyf_libgomp_run_thread, record, threads, 0);
}

static void escape(void *to) { longjmp(to, 1); }

/* libgomp would wait for ever for the threads of its pool that `fork` left behind. To run a target
 * region on the host it gives the thread a blank state, with no pool. Leaving that region by a jump
 * keeps the blank state, which then gets the thread's settings back. */
static void forget_threads(void) {
  pyf_controls controls;
  pyf_save_controls(&controls);
  jmp_buf outside;
  if (!setjmp(outside)) GOMP_target(HOST_FALLBACK, escape, NULL, 0, (void **)outside, NULL, NULL);
  pyf_restore_controls(&controls);
}

static void *share(void *offer) {
  void *chosen = GOMP_single_copy_start();
  if (chosen) return chosen;
  GOMP_single_copy_end(offer);
  return offer;
}

static bool unless_ended(bool has_chunk) {
  if (!has_chunk) GOMP_loop_end_nowait();
  return has_chunk;
}

static bool loop_start(int32_t schedule, int64_t span[2], int64_t count, int64_t chunk) {
  static loop_starter *const starters[2][4] = {
      {NULL, NULL, GOMP_loop_dynamic_start, GOMP_loop_guided_start},
      {NULL, GOMP_loop_ordered_static_start, GOMP_loop_ordered_dynamic_start,
       GOMP_loop_ordered_guided_start}};
  bool is_ordered = schedule & PYF_ORDERED;
  int kind = PYF_SCHEDULE_KIND(schedule);
  if (kind != PYF_RUNTIME)
    return unless_ended(starters[is_ordered][kind](0, count, 1, chunk, span, span + 1));
  runtime_starter *start = is_ordered ? GOMP_loop_ordered_runtime_start : GOMP_loop_runtime_start;
  return unless_ended(start(0, count, 1, span, span + 1));
}

static bool loop_next(int32_t schedule, int64_t span[2]) {
  return unless_ended(schedule & PYF_ORDERED ? GOMP_loop_ordered_runtime_next(span, span + 1)
                                             : GOMP_loop_runtime_next(span, span + 1));
}

static void nothing(void) {}
static void barrier(void) { pyf_libgomp_give_way(), GOMP_barrier(); }
static void ordered_start(void) { pyf_libgomp_give_way(), GOMP_ordered_start(); }

/* The list has the two counts, then the addresses written, then those only read. */
static void list_dependences(const pyf_new_task *task, void **list) {
  int64_t written = 0, end = task->dependence_count;
  for (int64_t i = 0; i < task->dependence_count; i++) {
    const pyf_dependence *each = &task->dependences[i];
    list[2 + (is_concurrent(each) ? --end : written++)] = each->address;
  }
  list[0] = (void *)task->dependence_count;
  list[1] = (void *)written;
}

static void *library_of(void *function) {
  Dl_info info;
  return function && dladdr(function, &info) ? info.dli_fbase : NULL;
}

/* An older libgomp would ignore `detach`, as libomp does when it stands in for libgomp. */
static void require_detaching(void) {
  void *libomp = library_of(dlsym(RTLD_DEFAULT, "__kmpc_fork_call"));
  if (libomp && libomp == library_of(GOMP_task))
    pyf_fatal(NULL, "libgomp is really libomp here, so 'detach' needs -fopenmp=libomp");
  (void)REQUIRED(omp_fulfill_event);
}

static void start_task(const pyf_new_task *task) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (task->event) pthread_once(&once, require_detaching);
  int64_t count = task->dependence_count;
  void *few[2 + FEW_DEPENDENCES];
  void **list = count > FEW_DEPENDENCES ? pyf_allocate((2 + count) * sizeof *list, NULL) : few;
  list_dependences(task, list);
  unsigned flags = (task->record->task_kind == PYF_FINAL_TASK ? TASK_FINAL : 0) |
                   (count ? TASK_DEPEND : 0) | (task->priority ? TASK_PRIORITY : 0) |
                   (task->event ? TASK_DETACH : 0);
  GOMP_task(pyf_run_explicit_task, task->record, NULL, task->size, _Alignof(pyf_region),
            task->may_defer, flags, list, task->priority, task->event);
  if (list != few) free(list);
}

static bool cancel_taskgroup(bool request) { return GOMP_cancel(CANCEL_TASKGROUP, request); }

const pyf_runtime pyf_libgomp = {
    .name = "libgomp",
    .forget_threads = forget_threads,
    .fork = fork_team,
    .barrier = barrier,
    .share = share,
    .barriers_in_share = 1,
    .loop_start = loop_start,
    .loop_next = loop_next,
    .ordered_start = ordered_start,
    .ordered_end = GOMP_ordered_end,
    .ordered_iteration_end = nothing,
    .task = start_task,
    .taskwait = GOMP_taskwait,
    .taskyield = GOMP_taskyield,
    .taskgroup_start = GOMP_taskgroup_start,
    .taskgroup_end = GOMP_taskgroup_end,
    .cancel_taskgroup = cancel_taskgroup,
};
