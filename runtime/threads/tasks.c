/* Explicit tasks, and the reductions that they take part in. */
#include <pthread.h>
#include <stdlib.h>

#include "openmp_api.h"
#include "storage.h"

/* Defined by each object that has a dependence on omp_all_memory. */
extern char pyf_uses_all_memory __attribute__((weak));

static bool depends_on_all_memory(const pyf_new_task *task) {
  for (int64_t i = 0; i < task->dependence_count; i++)
    if (task->dependences[i].kind == PYF_ALL_MEMORY) return true;
  return false;
}

/* libgomp 12 has no dependence on all memory. So in a program that has any, one more location
 * stands for it: those tasks write it, and every other task with dependences reads it. */
static pyf_dependence *with_all_memory_spelt_out(pyf_new_task *task) {
  bool is_on_all = depends_on_all_memory(task);
  int64_t count = is_on_all ? 0 : task->dependence_count;
  pyf_dependence *list = pyf_allocate((count + 1) * sizeof *list, NULL);
  for (int64_t i = 0; i < count; i++) list[i] = task->dependences[i];
  list[count] = (pyf_dependence){&pyf_uses_all_memory, is_on_all ? PYF_WRITES : PYF_READS};
  task->dependences = list, task->dependence_count = count + 1;
  return list;
}

static pyf_task_order *order_of(const pyf_new_task *task, bool is_target) {
  static bool has_target_tasks;
  int64_t count = task->dependence_count;
  if (is_target) __atomic_store_n(&has_target_tasks, true, __ATOMIC_RELAXED);
  if (!is_target && !(count && __atomic_load_n(&has_target_tasks, __ATOMIC_RELAXED))) return NULL;
  pyf_task_order *order = pyf_allocate(sizeof *order + count * sizeof(pyf_dependence), NULL);
  *order = (pyf_task_order){.is_target = is_target, .count = count};
  while (count--) order->dependences[count] = task->dependences[count];
  return order;
}

static void run_in_order(pyf_region *record) {
  pyf_task_order *order = record->order;
  const pyf_target_hooks *hooks = __atomic_load_n(&pyf_target_queues, __ATOMIC_ACQUIRE);
  if (order->is_target)
    pyf_starting_target_task = order;
  else if (hooks)
    hooks->await_predecessors(order);
  pyf_run_task(record);
  if (order->queue) pyf_target_queues->end_task(order);
  free(order);
}

static void run_unless_cancelled(pyf_region *record) {
  if (record->queued) __atomic_sub_fetch(record->queued, 1, __ATOMIC_RELAXED);
  if (record->order)
    run_in_order(record);
  else if (record->must_run || !pyf_tasks_are_cancelled(record->place))
    pyf_run_task(record);
}

void pyf_run_explicit_task(void *record) { pyf_run_in_team(record, run_unless_cancelled); }

void pyf_task(const pyf_runtime *runtime, pyf_region *record, pyf_function *function, int64_t size,
              bool may_defer, bool is_final, int32_t priority, const pyf_dependence *dependences,
              int64_t dependence_count, uintptr_t *event, bool is_target, bool must_run) {
  is_final |= pyf_task_kind >= PYF_FINAL_TASK;
  *record = (pyf_region){.function = function,
                         .place = pyf_current_place,
                         .must_run = must_run,
                         .team = pyf_current_team(),
                         .task_kind = is_final ? PYF_FINAL_TASK : PYF_EXPLICIT_TASK};
  pyf_new_task task = {record, size, may_defer, priority, dependences, dependence_count, event};
  pyf_dependence *list = NULL;
  if (dependence_count && &pyf_uses_all_memory) {
    list = with_all_memory_spelt_out(&task);
  } else if (depends_on_all_memory(&task)) {
    /* It comes from a library that was loaded later. Running alone, at once, satisfies it too. */
    pyf_taskwait(runtime);
    is_target = false;
    task.may_defer = false;
    task.dependence_count = 0;
  }
  record->order = order_of(&task, is_target && !is_final);
  if (task.dependence_count) pyf_separate_sets(runtime, &task);
  pyf_throttle(&task);
  runtime->task(&task);
  if (list) free(list);
}

void pyf_save_controls(pyf_controls *saved) {
  saved->threads = omp_get_max_threads();
  saved->is_dynamic = omp_get_dynamic();
  saved->active_levels = omp_get_max_active_levels();
  saved->device = omp_get_default_device();
  omp_get_schedule(&saved->schedule, &saved->chunk);
}

void pyf_restore_controls(const pyf_controls *saved) {
  omp_set_num_threads(saved->threads);
  omp_set_dynamic(saved->is_dynamic);
  omp_set_max_active_levels(saved->active_levels);
  omp_set_default_device(saved->device);
  omp_set_schedule(saved->schedule, saved->chunk);
}

void pyf_make_task_distinct(void) {
  if (pyf_task_kind != PYF_FINAL_TASK) return;
  pyf_task_kind = PYF_DISTINCT_FINAL_TASK;
  pyf_save_controls(pyf_running_task);
}

void pyf_end_distinct_task(void) {
  pyf_restore_controls(pyf_running_task);
  pyf_task_kind = PYF_FINAL_TASK;
}

static void take_share_back(void) {
  if (pyf_running_task) pyf_running_task->share.lent = 0;
}

void pyf_taskwait(const pyf_runtime *runtime) {
  runtime->taskwait();
  take_share_back();
  pyf_forget_sets();
  pyf_await_target_tasks(0);
}

void pyf_taskyield(const pyf_runtime *runtime) { runtime->taskyield(); }

void pyf_taskgroup_start(const pyf_runtime *runtime) {
  runtime->taskgroup_start();
  if (!omp_get_cancellation()) return;
  pyf_taskgroup *group = pyf_allocate(sizeof *group, NULL);
  *group = (pyf_taskgroup){.outside = pyf_current_place, .level = omp_get_level()};
  if (group->outside) group->inside = *group->outside;
  group->inside.group = group;
  pyf_current_place = &group->inside;
}

void pyf_taskgroup_end(const pyf_runtime *runtime) {
  runtime->taskgroup_end();
  take_share_back();
  pyf_await_target_tasks(0);
  if (!omp_get_cancellation()) return;
  pyf_taskgroup *group = pyf_current_place->group;
  pyf_current_place = group->outside;
  free(group);
}

/* Newest first. There are only as many as there are running tasks and open taskgroups. */
static pyf_reduction_link *links;
static pthread_mutex_t links_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

void pyf_reduction_enter(pyf_reduction_link *link, void *variable, void *accumulator,
                         void *original) {
  pthread_mutex_lock(&links_lock);
  *link = (pyf_reduction_link){links, &links, variable, accumulator, original};
  if (links) links->back = &link->next;
  links = link;
  pthread_mutex_unlock(&links_lock);
}

void pyf_reduction_leave(pyf_reduction_link *link) {
  pthread_mutex_lock(&links_lock);
  *link->back = link->next;
  if (link->next) link->next->back = link->back;
  pthread_mutex_unlock(&links_lock);
}

static pyf_reduction_link find_link(void *variable) {
  pyf_reduction_link found = {.accumulator = variable, .original = variable};
  pthread_mutex_lock(&links_lock);
  const pyf_reduction_link *link = links;
  while (link && link->variable != variable) link = link->next;
  if (link) found = *link;
  pthread_mutex_unlock(&links_lock);
  return found;
}

void *pyf_reduction_target(void *variable) { return find_link(variable).accumulator; }
void *pyf_reduction_original(void *variable) { return find_link(variable).original; }
