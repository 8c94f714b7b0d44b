/* `nowait` constructs on a device's queues.
 *
 * The thread runtime orders target tasks by their dependences, as it does any task. But a target
 * task only puts its work on a queue, and ends. So each queue remembers what its tasks read and
 * wrote. A later target task goes on the queue of the latest task that it depends on, and that
 * queue waits for the others. Only the host's tasks, `taskwait` and barriers make the host wait. */
#include <search.h>
#include <stdlib.h>

#include "internal.h"
#include "threads.h"

int32_t omp_get_level(void);

/* Times count the target tasks that have started or ended. */
typedef struct {
  pyf_range address;
  uint64_t accessed, written;
} last_access;

typedef struct target_queue {
  pyf_device *device;
  int32_t number;
  int32_t level; /* the deepest parallel region that has given it work since it was idle */
  int32_t running_tasks;
  uint64_t chosen;                     /* when a task last started on it */
  uint64_t latest, completed;          /* its last task, and the last that is known to be done */
  uint64_t awaited[PYF_TARGET_QUEUES]; /* the last task of each other queue that it waits for */
  void *accesses;                      /* a search tree of last_access */
} target_queue;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t now;
static target_queue *queues_of[PYF_MAX_DEVICES];
static int32_t busy_queues;

#define EACH_QUEUE(queue, first) \
  for (target_queue *queue = (first), *end = queue ? queue + PYF_TARGET_QUEUES : NULL; \
       queue != end; queue++)

static bool is_busy(const target_queue *queue) { return queue->latest > queue->completed; }

/* The queue's last task that `task` depends on; 0 if there is none that may be unfinished. */
static uint64_t last_predecessor(target_queue *queue, const pyf_task_order *task) {
  uint64_t last = 0;
  for (int64_t i = 0; i < task->count && is_busy(queue); i++) {
    const pyf_dependence *each = &task->dependences[i];
    pyf_range key = {each->address, 1};
    last_access **node = tfind(&key, &queue->accesses, pyf_compare_ranges);
    uint64_t time = !node ? 0 : each->kind == PYF_READS ? (*node)->written : (*node)->accessed;
    if (time > last) last = time;
  }
  return last > queue->completed ? last : 0;
}

/* The lock is held, except while waiting. */
static void await(target_queue *queue) {
  uint64_t latest = queue->latest;
  pthread_mutex_unlock(&lock);
  pyf_device_wait(queue->device, queue->number, PYF_QUEUE_NONE, NULL);
  pthread_mutex_lock(&lock);
  if (queue->completed >= latest) return;
  queue->completed = latest;
  if (is_busy(queue)) return;
  tdestroy(queue->accesses, free);
  queue->accesses = NULL;
  queue->level = 0;
  __atomic_sub_fetch(&busy_queues, 1, __ATOMIC_RELEASE);
}

static bool all_are_idle(void) { return !__atomic_load_n(&busy_queues, __ATOMIC_ACQUIRE); }

static void await_predecessors_elsewhere(const pyf_task_order *task, const pyf_device *device) {
  if (all_are_idle()) return;
  pthread_mutex_lock(&lock);
  for (int32_t number = 0; number < pyf_device_count(); number++) {
    EACH_QUEUE(queue, queues_of[number]) {
      if (queue->device != device && last_predecessor(queue, task)) await(queue);
    }
  }
  pthread_mutex_unlock(&lock);
}

static void await_predecessors(const pyf_task_order *task) {
  await_predecessors_elsewhere(task, NULL);
}

static void await_device(int32_t number, int32_t level) {
  pthread_mutex_lock(&lock);
  EACH_QUEUE(queue, queues_of[number]) if (is_busy(queue) && queue->level >= level) await(queue);
  pthread_mutex_unlock(&lock);
}

static void await_team(int32_t levels_inside) {
  for (int32_t number = 0; number < pyf_device_count() && !all_are_idle(); number++)
    await_device(number, omp_get_level() + levels_inside);
}

/* Only now may the task be waited for: before, its work was not all on the queue. */
static void end_task(const pyf_task_order *task) {
  target_queue *queue = task->queue;
  pthread_mutex_lock(&lock);
  if (!is_busy(queue)) __atomic_add_fetch(&busy_queues, 1, __ATOMIC_RELEASE);
  queue->latest = ++now;
  queue->running_tasks--;
  if (omp_get_level() > queue->level) queue->level = omp_get_level();
  for (int64_t i = 0; i < task->count; i++) {
    last_access *fresh = pyf_device_realloc(NULL, sizeof *fresh);
    *fresh = (last_access){.address = {task->dependences[i].address, 1}};
    last_access **node = tsearch(fresh, &queue->accesses, pyf_compare_ranges);
    if (!node) pyf_fatal(NULL, "out of memory in the device runtime");
    if (*node != fresh) free(fresh);
    (*node)->accessed = now;
    if (task->dependences[i].kind != PYF_READS) (*node)->written = now;
  }
  pthread_mutex_unlock(&lock);
}

static target_queue *open_queues(pyf_device *device) {
  static const pyf_target_hooks hooks = {await_predecessors, end_task, await_team};
  if (queues_of[device->number]) return queues_of[device->number];
  target_queue *queues = pyf_device_realloc(NULL, PYF_TARGET_QUEUES * sizeof *queues);
  for (int32_t i = 0; i < PYF_TARGET_QUEUES; i++)
    queues[i] = (target_queue){.device = device, .number = PYF_FIRST_TARGET_QUEUE + i};
  __atomic_store_n(&pyf_target_queues, &hooks, __ATOMIC_RELEASE);
  return queues_of[device->number] = queues;
}

/* For a task that depends on nothing: the first idle queue, or else the one least recently used. */
static target_queue *least_loaded(target_queue *queues) {
  target_queue *best = queues;
  EACH_QUEUE(queue, queues) {
    if (!is_busy(queue) && !queue->running_tasks) return queue;
    if (queue->chosen < best->chosen) best = queue;
  }
  return best;
}

static target_queue *schedule(pyf_device *device, const pyf_task_order *task, const char *where) {
  target_queue *queues = open_queues(device);
  uint64_t predecessors[PYF_TARGET_QUEUES];
  int32_t last = 0;
  for (int32_t i = 0; i < PYF_TARGET_QUEUES; i++)
    if ((predecessors[i] = last_predecessor(&queues[i], task)) > predecessors[last]) last = i;
  target_queue *queue = predecessors[last] ? &queues[last] : least_loaded(queues);
  for (int32_t i = 0; i < PYF_TARGET_QUEUES; i++) {
    if (predecessors[i] <= queue->awaited[i]) continue;
    pyf_device_wait(device, queues[i].number, queue->number, where);
    queue->awaited[i] = queues[i].latest;
  }
  queue->chosen = ++now;
  queue->running_tasks++;
  return queue;
}

/* A kernel that shares the host's memory would outlive the private data of its task. Another
 * compiler's `taskwait`, barrier or dependent task would not wait for a queue. */
int32_t pyf_omp_queue(pyf_device *device, const char *where) {
  pyf_task_order *task = pyf_starting_target_task;
  if (!task) return PYF_QUEUE_NONE;
  pyf_starting_target_task = NULL;
  bool has_queues = pyf_has_queues(device) && !pyf_has_foreign_openmp();
  await_predecessors_elsewhere(task, has_queues ? device : NULL);
  if (!has_queues) return PYF_QUEUE_NONE;
  pthread_mutex_lock(&lock);
  target_queue *queue = task->queue = schedule(device, task, where);
  pthread_mutex_unlock(&lock);
  return queue->number;
}

/* Outside parallel regions libgomp runs each task at once, so programs that have only met it often
 * lack a `taskwait` before their next synchronous construct. */
void pyf_await_serial_target_tasks(pyf_device *device) {
  if (device && !all_are_idle() && !pyf_starting_target_task && omp_get_level() == 0)
    await_device(device->number, 0);
}
