/* Which tasks of a recursion are queued. Queueing costs ten times as much as running at once, and
 * far more when many threads contend for the queue. So only a task with a share queues its children,
 * and it lends each of them half of what it has left. Shares thus reach the top of the tree, where
 * tasks are large. A task that turns out to be large without one earns one. */
#include "helper_thread.h"
#include "openmp_api.h"

enum { SHARE_FOR_A_THREAD = 8, NS_TO_EARN_ONE_FOR_A_THREAD = 8000 };
enum { LEAST_NS_OF_A_TASK = 40, COARSE_TICK_NS = 4000000 };

/* A precise clock costs as much as a task. A coarse one, less a tick, and a count of tasks each give
 * a lower bound on the time that has passed. */
static int32_t earn(pyf_task_share *share, int32_t threads) {
  static _Thread_local int64_t made;
  int64_t now = nanoseconds_of(CLOCK_MONOTONIC_COARSE);
  made++;
  if (!share->earning_since) return share->earning_since = now, share->made_before = made, 0;
  int64_t by_clock = now - share->earning_since - COARSE_TICK_NS;
  int64_t by_count = (made - share->made_before) * LEAST_NS_OF_A_TASK;
  int64_t passed = by_clock > by_count ? by_clock : by_count;
  int64_t price = (int64_t)NS_TO_EARN_ONE_FOR_A_THREAD * threads, most = SHARE_FOR_A_THREAD * threads;
  if (passed < price) return 0;
  share->earning_since = 0;
  return passed / price < most ? passed / price : most;
}

void pyf_throttle(pyf_new_task *task) {
  static _Thread_local int32_t queued;
  if (pyf_task_kind >= PYF_FINAL_TASK) return;
  int32_t threads = omp_get_num_threads();
  bool is_plain = !task->dependence_count && !task->event && !task->priority;
  if (pyf_task_kind == PYF_IMPLICIT_TASK || !is_plain) {
    task->record->share = SHARE_FOR_A_THREAD * threads;
    return;
  }
  pyf_task_share *share = &pyf_running_task->share;
  if (share->whole - share->lent <= 1) {
    int32_t earned = earn(share, threads);
    if (earned) share->whole = earned, share->lent = 0;
  }
  share->lent += task->record->share = (share->whole - share->lent) / 2;
  if (!share->whole || __atomic_load_n(&queued, __ATOMIC_RELAXED) > threads) {
    task->may_defer = false;
  } else if (task->may_defer && !omp_get_cancellation()) { /* a cancelled task never starts */
    __atomic_add_fetch(&queued, 1, __ATOMIC_RELAXED);
    task->record->queued = &queued;
  }
}
