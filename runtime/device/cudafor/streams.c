/* Streams and events. On a GPU their handles are the driver's, so C code and libraries take them.
 * Each stream is one of the device's queues, and each of OpenACC's queues is a stream. */
#include <stdlib.h>

#include "backend.h"

typedef struct stream {
  struct stream *next;
  int64_t handle;
  pyf_device *device;
  int32_t queue;
  bool is_blocking, is_created; /* the second: by cudafor, so that cudafor may destroy it */
} stream;

/* What cudaforSetDefaultStream has said of an array. */
typedef struct association {
  struct association *next;
  pyf_range range;
  int64_t handle;
} association;

static struct {
  pthread_mutex_t lock;
  stream *streams;
  association *associations;
  int32_t next_queue;
} all = {PTHREAD_MUTEX_INITIALIZER, NULL, NULL, FIRST_STREAM_QUEUE};

static _Thread_local int64_t default_stream;

static bool is_implicit(int64_t handle) {
  return handle >= NULL_STREAM && handle <= PER_THREAD_STREAM;
}

static stream **link_to(int64_t handle) {
  stream **link = &all.streams;
  while (*link && (*link)->handle != handle) link = &(*link)->next;
  return link;
}

static void add(stream model) {
  model.next = all.streams;
  *(all.streams = pyf_device_realloc(NULL, sizeof model)) = model;
}

static void add_with_new_queue(stream model) {
  model.queue = all.next_queue--;
  BACKEND(model.device)->bind(model.device, model.queue, model.handle, model.queue);
  add(model);
}

/* A GPU makes the null stream and the blocking streams wait for each other. On the cores, work
 * without a queue is done at once, so only the first half is left to do. */
static int32_t null_queue(pyf_device *device) {
  if (device && device->driver->cuda) return PYF_LEGACY_QUEUE;
  if (!device) return PYF_QUEUE_NONE;
  pyf_lock(&all.lock);
  for (stream *each = all.streams; each; each = each->next)
    if (each->is_blocking && each->device == device)
      pyf_device_wait(device, each->queue, PYF_QUEUE_NONE, NULL);
  pyf_unlock(&all.lock);
  return PYF_QUEUE_NONE;
}

static cuda_status find(pyf_device *device, int64_t handle, const char *where, pyf_cuda_lane *lane) {
  if (handle == PYF_CUDA_NO_STREAM) handle = default_stream;
  *lane = (pyf_cuda_lane){device, {PYF_QUEUE_NONE, where}};
  if (is_implicit(handle)) {
    if (handle != PER_THREAD_STREAM) lane->request.queue = null_queue(device);
    return 0;
  }
  pyf_lock(&all.lock);
  /* On a GPU, C code may have made it. */
  if (!*link_to(handle) && device && device->driver->cuda)
    add_with_new_queue((stream){.handle = handle, .device = device});
  stream *found = *link_to(handle);
  if (found) *lane = (pyf_cuda_lane){found->device, {found->queue, where}};
  pyf_unlock(&all.lock);
  return found ? 0 : INVALID_HANDLE;
}

cuda_status pyf_cuda_find_lane(int64_t handle, const char *where, pyf_cuda_lane *lane) {
  return pyf_cuda_note(find(pyf_acc_device(-1, where), handle, where, lane));
}

int32_t pyf_cuda_queue(pyf_device *device, int64_t handle, const char *where) {
  pyf_cuda_lane lane;
  if (find(device, handle, where, &lane)) pyf_fatal(where, "this stream does not exist");
  if (lane.device != device) pyf_fatal(where, "this stream belongs to another device");
  return lane.request.queue;
}

cuda_status pyf_cuda_create_stream(pyf_device *device, uint32_t flags, int32_t priority,
                                   int64_t *handle) {
  cuda_status status = BACKEND(device)->create_stream(device, flags, priority, handle);
  if (status) return pyf_cuda_note(status);
  pyf_lock(&all.lock);
  add_with_new_queue((stream){NULL, *handle, device, .is_blocking = !flags, .is_created = true});
  pyf_unlock(&all.lock);
  return 0;
}

cuda_status pyf_cudaStreamCreateWithPriority(int64_t *handle, uint32_t flags, int32_t priority) {
  if (flags > STREAM_IS_NON_BLOCKING) return pyf_cuda_note(INVALID_VALUE);
  return pyf_cuda_create_stream(pyf_acc_device(-1, "cudaStreamCreate"), flags, priority, handle);
}

cuda_status pyf_cudaStreamCreateWithFlags(int64_t *handle, uint32_t flags) {
  return pyf_cudaStreamCreateWithPriority(handle, flags, 0);
}

cuda_status pyf_cudaStreamCreate(int64_t *handle) {
  return pyf_cudaStreamCreateWithFlags(handle, 0);
}

/* A priority outside a GPU's own range stands for the nearest within it. */
cuda_status pyf_cudaDeviceGetStreamPriorityRange(int32_t *least, int32_t *greatest) {
  *least = 0, *greatest = -5;
  return 0;
}

static void dissociate(pyf_range range, int64_t handle) {
  for (association **link = &all.associations, *each; (each = *link);) {
    if (each->handle != handle && (!range.size || pyf_compare_ranges(&range, &each->range))) {
      link = &each->next;
      continue;
    }
    *link = each->next;
    free(each);
  }
}

cuda_status pyf_cudaStreamDestroy(int64_t handle) {
  pyf_lock(&all.lock);
  stream **link = link_to(handle), *found = *link && (*link)->is_created ? *link : NULL;
  if (found) *link = found->next;
  if (found) dissociate((pyf_range){NULL, 0}, handle);
  pyf_unlock(&all.lock);
  if (!found) return pyf_cuda_note(INVALID_HANDLE);
  if (default_stream == handle) default_stream = NULL_STREAM;
  cuda_status status = BACKEND(found->device)->destroy_stream(found->device, found->queue);
  free(found);
  return pyf_cuda_note(status);
}

static int64_t given(const int64_t *handle) { return handle ? *handle : PYF_CUDA_NO_STREAM; }

static cuda_status wait(int64_t handle, bool blocks, const char *where) {
  pyf_cuda_lane lane;
  cuda_status status = pyf_cuda_find_lane(handle, where, &lane);
  if (status) return status;
  return pyf_cuda_note(BACKEND(lane.device)->wait(lane.device, lane.request.queue, blocks));
}

cuda_status pyf_cudaStreamSynchronize(const int64_t *handle) {
  return wait(given(handle), true, "cudaStreamSynchronize");
}

cuda_status pyf_cudaStreamQuery(int64_t handle) { return wait(handle, false, "cudaStreamQuery"); }

void pyf_cuda_wait(const char *where) {
  pyf_cuda_require(wait(PYF_CUDA_NO_STREAM, true, where), "the device failed", where);
}

/* Default streams. */

cuda_status pyf_cudaforSetDefaultStream(int64_t handle) {
  default_stream = handle;
  return 0;
}

cuda_status pyf_cudaforSetArrayStream(const pyf_descriptor *array, int64_t handle) {
  association *added = pyf_device_realloc(NULL, sizeof *added);
  pyf_lock(&all.lock);
  dissociate(pyf_range_of(array), PYF_CUDA_NO_STREAM);
  *added = (association){all.associations, pyf_range_of(array), handle};
  all.associations = added;
  pyf_unlock(&all.lock);
  return 0;
}

void pyf_cuda_forget_default_stream(pyf_range range) {
  pyf_lock(&all.lock);
  dissociate(range, PYF_CUDA_NO_STREAM);
  pyf_unlock(&all.lock);
}

int64_t pyf_cuda_default_stream(const void *address, const void *other) {
  int64_t handle = default_stream;
  pyf_lock(&all.lock);
  for (association *each = all.associations; each; each = each->next)
    if (!pyf_compare_ranges(&(pyf_range){(char *)address, 1}, &each->range) ||
        !pyf_compare_ranges(&(pyf_range){(char *)other, 1}, &each->range))
      handle = each->handle;
  pyf_unlock(&all.lock);
  return handle;
}

int64_t pyf_cudaforGetDefaultStream(const pyf_descriptor *array) {
  return array ? pyf_cuda_default_stream(array->base, array->base) : default_stream;
}

/* OpenACC's queues. */

static int32_t numbered(int32_t queue) {
  return queue == PYF_QUEUE_DEFAULT ? pyf_acc_get_default_async() : queue;
}

int64_t pyf_cuda_stream_of(pyf_device *device, int32_t queue) {
  int64_t handle = BACKEND(device)->stream_of(device, queue);
  pyf_lock(&all.lock);
  if (!is_implicit(handle) && !*link_to(handle)) add((stream){NULL, handle, device, queue});
  pyf_unlock(&all.lock);
  return handle;
}

int64_t pyf_acc_get_cuda_stream(int32_t queue) {
  return pyf_cuda_stream_of(pyf_acc_device(-1, "acc_get_cuda_stream"), numbered(queue));
}

void pyf_acc_set_cuda_stream(int32_t queue, int64_t handle) {
  const char *where = "acc_set_cuda_stream";
  pyf_device *device = pyf_acc_device(-1, where);
  int32_t old_queue = pyf_cuda_queue(device, handle, where);
  pyf_device_wait(device, numbered(queue), PYF_QUEUE_NONE, where);
  BACKEND(device)->bind(device, numbered(queue), handle, old_queue);
}

/* Events. */

cuda_status pyf_cudaEventCreateWithFlags(void **event, uint32_t flags) {
  pyf_device *device = pyf_acc_device(-1, "cudaEventCreate");
  return pyf_cuda_note(BACKEND(device)->create_event(device, flags, event));
}

cuda_status pyf_cudaEventCreate(void **event) { return pyf_cudaEventCreateWithFlags(event, 0); }

#define ON_EVENT(name, operation, ...)             \
  pyf_device *device = pyf_acc_device(-1, #name); \
  return pyf_cuda_note(event ? BACKEND(device)->operation(device, __VA_ARGS__) : INVALID_HANDLE)

cuda_status pyf_cudaEventDestroy(void *event) { ON_EVENT(cudaEventDestroy, destroy_event, event); }

cuda_status pyf_cudaEventQuery(void *event) { ON_EVENT(cudaEventQuery, await_event, event, false); }

cuda_status pyf_cudaEventSynchronize(void *event) {
  ON_EVENT(cudaEventSynchronize, await_event, event, true);
}

cuda_status pyf_cudaEventElapsedTime(float *milliseconds, void *start, void *end) {
  bool event = start && end;
  ON_EVENT(cudaEventElapsedTime, elapsed, start, end, milliseconds);
}

cuda_status pyf_cudaEventRecord(void *event, const int64_t *handle) {
  pyf_cuda_lane lane;
  if (!event || pyf_cuda_find_lane(given(handle), "cudaEventRecord", &lane))
    return pyf_cuda_note(INVALID_HANDLE);
  return pyf_cuda_note(BACKEND(lane.device)->record(lane.device, event, lane.request));
}

cuda_status pyf_cudaStreamWaitEvent(int64_t handle, void *event, const int32_t *flags) {
  pyf_cuda_lane lane;
  if (flags && *flags) return pyf_cuda_note(INVALID_VALUE);
  if (!event || pyf_cuda_find_lane(handle, "cudaStreamWaitEvent", &lane))
    return pyf_cuda_note(INVALID_HANDLE);
  return pyf_cuda_note(BACKEND(lane.device)->follow_event(lane.device, event, lane.request));
}
