/* The queues of the `sim` device. Their work is done as late as it may be, as a GPU is free to do
 * it, so that a program that lacks a wait goes wrong here too. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#pragma GCC diagnostic ignored "-Wpsabi" /* a note that `work` travelled otherwise in GCC 4.3 */

enum { MOST_PENDING = 512, MOST_BYTES = 256 << 20 }; /* beyond these, all is done at once */

typedef struct work {
  struct work *next;
  pyf_device *device;
  int32_t queue, awaited; /* the second is PYF_QUEUE_NONE unless it only waits for another queue */
  pyf_range host;         /* what it writes there */
  void (*run)(void *);
  int64_t size;
  _Alignas(16) char arguments[];
} work;

/* In the order that it was given. Work runs with the lock held, and never asks for more. */
static struct {
  pthread_mutex_t lock;
  work *first, **last;
  int64_t count, bytes;
  void **freed; /* storage that some of it may still use */
  int64_t freed_count;
} pending = {PTHREAD_MUTEX_INITIALIZER, NULL, &pending.first, 0, 0, NULL, 0};

/* A queue that acc_set_cuda_stream has made another name for `into`. The latest comes first. */
typedef struct merger {
  struct merger *next;
  const pyf_device *device;
  int32_t queue, into;
} merger;

static merger *mergers;

static int32_t resolved(const pyf_device *device, int32_t queue) {
  for (merger *each = __atomic_load_n(&mergers, __ATOMIC_ACQUIRE); each; each = each->next)
    if (each->device == device && each->queue == queue) return each->into;
  return queue;
}

void pyf_sim_merge_queue(pyf_device *device, int32_t queue, int32_t into) {
  if (resolved(device, queue) == (into = resolved(device, into))) return;
  merger *added = pyf_device_realloc(NULL, sizeof *added);
  pyf_lock(&pending.lock);
  *added = (merger){mergers, device, queue, into};
  __atomic_store_n(&mergers, added, __ATOMIC_RELEASE);
  pyf_unlock(&pending.lock);
}

static bool is_empty(void) { return !__atomic_load_n(&pending.count, __ATOMIC_ACQUIRE); }

/* Runs a queue's work that precedes `end`. A null device stands for all. */
static void run_until(const pyf_device *device, int32_t queue, const work *end) {
  for (work **link = &pending.first, *each; (each = *link) != end;) {
    if ((device && each->device != device) || (queue != PYF_QUEUE_ALL && each->queue != queue)) {
      link = &each->next;
      continue;
    }
    if (each->awaited != PYF_QUEUE_NONE) {
      run_until(each->device, each->awaited, each);
      for (link = &pending.first; *link != each;) link = &(*link)->next;
    }
    if (!(*link = each->next)) pending.last = link;
    if (each->run) each->run(each->arguments);
    pending.bytes -= each->size;
    __atomic_sub_fetch(&pending.count, 1, __ATOMIC_RELEASE);
    free(each);
  }
  while (!pending.first && pending.freed_count) free(pending.freed[--pending.freed_count]);
}

static void add(const work *heading, const void *arguments, int64_t size, const void *data) {
  work *each = pyf_device_realloc(NULL, sizeof *each + heading->size);
  *each = *heading;
  if (size) memcpy(each->arguments, arguments, size);
  if (data) memcpy(each->arguments + size, data, heading->size - size);
  pyf_lock(&pending.lock);
  *pending.last = each;
  pending.last = &each->next;
  pending.bytes += each->size;
  if (__atomic_add_fetch(&pending.count, 1, __ATOMIC_RELEASE) > MOST_PENDING ||
      pending.bytes > MOST_BYTES)
    run_until(NULL, PYF_QUEUE_ALL, NULL);
  pyf_unlock(&pending.lock);
}

bool pyf_sim_defers(const pyf_device *device, int32_t queue) {
  return resolved(device, queue) != PYF_QUEUE_NONE && pyf_has_queues(device);
}

void pyf_sim_defer(pyf_device *device, int32_t queue, pyf_job job) {
  queue = resolved(device, queue);
  work heading = {.device = device, .queue = queue, .awaited = PYF_QUEUE_NONE, .host = job.host};
  heading.run = job.run;
  heading.size = job.size + job.data.size;
  add(&heading, job.arguments, job.size, job.data.start);
}

void pyf_sim_wait(pyf_device *device, int32_t awaited, pyf_request request) {
  if (is_empty()) return;
  awaited = resolved(device, awaited), request.queue = resolved(device, request.queue);
  if (awaited == request.queue) return;
  if (request.queue != PYF_QUEUE_NONE) {
    add(&(work){.device = device, .queue = request.queue, .awaited = awaited}, NULL, 0, NULL);
    return;
  }
  pyf_lock(&pending.lock);
  run_until(device, awaited, NULL);
  pyf_unlock(&pending.lock);
}

void pyf_sim_await_downloads(pyf_range host, int32_t except) {
  if (is_empty() || !host.size) return;
  pyf_lock(&pending.lock);
  for (work *each = pending.first; each;) {
    bool is_other = each->host.size && each->queue != except;
    bool is_met = is_other && !pyf_compare_ranges(&host, &each->host);
    if (is_met) run_until(each->device, each->queue, NULL);
    each = is_met ? pending.first : each->next;
  }
  pyf_unlock(&pending.lock);
}

void pyf_sim_free_when_idle(void *storage) {
  pyf_lock(&pending.lock);
  if (pending.freed_count == MOST_PENDING) run_until(NULL, PYF_QUEUE_ALL, NULL);
  if (!pending.first) {
    free(storage);
  } else {
    if (!pending.freed) pending.freed = pyf_device_realloc(NULL, MOST_PENDING * sizeof storage);
    pending.freed[pending.freed_count++] = storage;
  }
  pyf_unlock(&pending.lock);
}
