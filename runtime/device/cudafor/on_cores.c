/* CUDA's host API on `cpu`, which does all work at once, and on `sim`, whose streams do theirs as
 * late as they may. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "backend.h"
#include "properties.h"

int32_t omp_get_num_procs(void);

static cuda_status attribute(int32_t number, int32_t asked, int32_t *value) {
  enum { MULTIPROCESSORS = 16, BUS = 33 };
  switch (asked) {
#define AS_CASE(type, name, attribute, on_cores) \
  case attribute: *value = on_cores; break;
    CUDA_PROPERTIES(AS_CASE)
    default: return INVALID_VALUE;
  }
  if (asked == MULTIPROCESSORS) *value = omp_get_num_procs();
  if (asked == BUS) *value = number;
  return 0;
}

static cuda_status describe(int32_t number, char *name, int size, size_t *memory) {
  snprintf(name, size, "%s", pyf_device_driver() ? pyf_device_driver()->name : "cpu");
  *memory = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return 0;
}

static int32_t version(void) { return 13000; }

/* The stack, the buffer for output, and the heap. The cores need none of them set. */
static cuda_status limit(pyf_device *device, int32_t which, size_t *value, bool sets) {
  static size_t limits[] = {1024, 8 << 20, 8 << 20};
  if (which < 0 || which > 2) return INVALID_VALUE;
  if (sets) limits[which] = *value;
  *value = limits[which];
  return 0;
}

static cuda_status can_reach(int32_t number, int32_t peer, int32_t *answer) {
  *answer = 1;
  return 0;
}

static cuda_status reach(pyf_device *device, pyf_device *peer, bool enables) {
  static bool is_enabled[PYF_MAX_DEVICES][PYF_MAX_DEVICES];
  bool *state = &is_enabled[device->number][peer->number];
  if (__atomic_exchange_n(state, enables, __ATOMIC_RELAXED) != enables) return 0;
  return enables ? PEER_ALREADY_ENABLED : PEER_NOT_ENABLED;
}

/* Streams. Their handles are numbers that no GPU's could be taken for. */

static cuda_status create_stream(pyf_device *device, uint32_t flags, int32_t priority,
                                 int64_t *stream) {
  static int64_t last = 0x1000;
  *stream = __atomic_add_fetch(&last, 16, __ATOMIC_RELAXED);
  return 0;
}

static int64_t stream_of(pyf_device *device, int32_t queue) {
  if (queue == PYF_QUEUE_NONE) return PER_THREAD_STREAM;
  return (int64_t)(device ? device->number + 2 : 1) << 40 | (uint32_t)queue;
}

static cuda_status wait(pyf_device *device, int32_t queue, bool blocks) {
  pyf_device_wait(device, queue, PYF_QUEUE_NONE, NULL);
  return 0;
}

static cuda_status destroy_stream(pyf_device *device, int32_t queue) {
  return wait(device, queue, true);
}

static void bind(pyf_device *device, int32_t queue, int64_t stream, int32_t old_queue) {
  if (!device || queue == old_queue) return;
  wait(device, old_queue, true);
  if (queue == PYF_QUEUE_NONE)
    pyf_sim_merge_queue(device, old_queue, queue);
  else
    pyf_sim_merge_queue(device, queue, old_queue);
}

static void start(pyf_device *device, int32_t queue, void (*run)(void *), void *arguments,
                  int64_t size) {
  if (pyf_sim_defers(device, queue))
    pyf_sim_defer(device, queue, (pyf_job){.run = run, .arguments = arguments, .size = size});
  else
    run(arguments);
}

/* Events. */

typedef struct {
  bool is_timed, is_recorded;
  pyf_device *device;
  int32_t queue, unreached; /* the second counts the records that the queue has yet to reach */
  struct timespec time;
} event;

static cuda_status create_event(pyf_device *device, uint32_t flags, void **handle) {
  event *created = *handle = pyf_device_realloc(NULL, sizeof *created);
  *created = (event){.is_timed = !(flags & EVENT_IS_UNTIMED)};
  return 0;
}

static bool is_pending(event *asked) {
  return __atomic_load_n(&asked->unreached, __ATOMIC_ACQUIRE);
}

static cuda_status await_event(pyf_device *device, void *handle, bool blocks) {
  event *awaited = handle;
  return is_pending(awaited) ? wait(awaited->device, awaited->queue, true) : 0;
}

static cuda_status destroy_event(pyf_device *device, void *handle) {
  await_event(device, handle, true);
  free(handle);
  return 0;
}

static void stamp(void *argument) {
  event *reached = *(event **)argument;
  clock_gettime(CLOCK_MONOTONIC, &reached->time);
  __atomic_sub_fetch(&reached->unreached, 1, __ATOMIC_RELEASE);
}

static cuda_status record(pyf_device *device, void *handle, pyf_request request) {
  event *recorded = handle;
  if (recorded->device != device || recorded->queue != request.queue)
    await_event(device, handle, true);
  recorded->device = device, recorded->queue = request.queue, recorded->is_recorded = true;
  __atomic_add_fetch(&recorded->unreached, 1, __ATOMIC_RELAXED);
  start(device, request.queue, stamp, &recorded, sizeof recorded);
  return 0;
}

static cuda_status follow_event(pyf_device *device, void *handle, pyf_request request) {
  event *awaited = handle;
  int32_t queue = awaited->device == device ? request.queue : PYF_QUEUE_NONE;
  if (is_pending(awaited)) pyf_device_wait(awaited->device, awaited->queue, queue, request.where);
  return 0;
}

static cuda_status elapsed(pyf_device *device, void *first, void *last, float *milliseconds) {
  event *from = first, *to = last;
  if (!from->is_timed || !to->is_timed || !from->is_recorded || !to->is_recorded)
    return INVALID_HANDLE;
  if (is_pending(to)) return NOT_READY;
  await_event(device, from, true);
  *milliseconds =
      (to->time.tv_sec - from->time.tv_sec) * 1e3 + (to->time.tv_nsec - from->time.tv_nsec) / 1e6;
  return 0;
}

/* Memory. */

static void copy_now(void *argument) {
  const pyf_cuda_rows *rows = argument;
  for (int64_t i = 0; i < rows->height; i++)
    memmove(rows->to + i * rows->to_pitch, rows->from + i * rows->from_pitch, rows->width);
}

static bool is_pageable(pyf_device *device, const char *address) {
  return !device->driver->owns(device, (pyf_range){(char *)address, 1}) &&
         !pyf_cuda_is_pinned(address);
}

/* As on a GPU, a copy of pageable memory is done when the call returns. */
static cuda_status copy(pyf_device *device, pyf_cuda_rows rows, pyf_request request) {
  if (pyf_sim_defers(device, request.queue) &&
      (is_pageable(device, rows.to) || is_pageable(device, rows.from))) {
    wait(device, request.queue, true);
    request.queue = PYF_QUEUE_NONE;
  }
  start(device, request.queue, copy_now, &rows, sizeof rows);
  return 0;
}

static void fill_now(void *argument) {
  const pyf_cuda_fill *work = argument;
  int64_t total = work->count * work->size;
  memcpy(work->to, work->value, work->size);
  for (int64_t done = work->size; done < total; done *= 2)
    memcpy(work->to + done, work->to, done < total - done ? done : total - done);
}

static cuda_status fill(pyf_device *device, pyf_cuda_fill work, pyf_request request) {
  start(device, request.queue, fill_now, &work, sizeof work);
  return 0;
}

static cuda_status allocate_pinned(pyf_device *device, void **address, int64_t size,
                                   uint32_t flags) {
  return posix_memalign(address, 256, size) ? OUT_OF_MEMORY : 0;
}

static cuda_status free_pinned(pyf_device *device, void *address) {
  free(address);
  return 0;
}

static cuda_status pin(pyf_device *device, pyf_range range, uint32_t flags) { return 0; }

static cuda_status unpin(pyf_device *device, void *address) { return 0; }

const pyf_cuda_backend pyf_cuda_on_cores = {
    attribute, describe, version, limit, can_reach, reach,
    create_stream, destroy_stream, stream_of, bind, wait,
    create_event, destroy_event, record, await_event, follow_event, elapsed,
    copy, fill, allocate_pinned, free_pinned, pin, unpin,
};
