/* CUDA's host API on a GPU. A failure is the program's to handle, so it is returned. */
#include <stdlib.h>
#include <string.h>

#include "../cudafor/backend.h"
#include "gpu_state.h"

/* Calls the driver with the device's context current. The arguments may use `gpu`. */
#define CALL(device, name, ...)                      \
  ({                                                 \
    gpu_state *gpu = pyf_gpu_enter(device, #name);   \
    cuda_result result = pyf_cuda.name(__VA_ARGS__); \
    pyf_gpu_leave(gpu);                              \
    (cuda_status) result;                            \
  })

static cuda_status attribute(int32_t number, int32_t asked, int32_t *value) {
  return pyf_cuda.cuDeviceGetAttribute(value, asked, pyf_gpu_ordinal(number));
}

static cuda_status describe(int32_t number, char *name, int size, size_t *memory) {
  cuda_result result = pyf_cuda.cuDeviceGetName(name, size, pyf_gpu_ordinal(number));
  return result ? result : pyf_cuda.cuDeviceTotalMem(memory, pyf_gpu_ordinal(number));
}

static int32_t version(void) {
  int number;
  return pyf_cuda.cuDriverGetVersion(&number) ? 0 : number;
}

static cuda_status limit(pyf_device *device, int32_t which, size_t *value, bool sets) {
  return sets ? CALL(device, cuCtxSetLimit, which, *value)
              : CALL(device, cuCtxGetLimit, value, which);
}

static cuda_status can_reach(int32_t number, int32_t peer, int32_t *answer) {
  return pyf_cuda.cuDeviceCanAccessPeer(answer, pyf_gpu_ordinal(number), pyf_gpu_ordinal(peer));
}

static cuda_status reach(pyf_device *device, pyf_device *peer, bool enables) {
  gpu_state *other = pyf_gpu_enter(peer, NULL);
  pyf_gpu_leave(other);
  return enables ? CALL(device, cuCtxEnablePeerAccess, other->context, 0)
                 : CALL(device, cuCtxDisablePeerAccess, other->context);
}

/* Streams. */

static gpu_queue *queue_numbered(gpu_state *gpu, int32_t number) {
  return pyf_gpu_queue(gpu, (pyf_request){number, NULL});
}

static cuda_status create_stream(pyf_device *device, uint32_t flags, int32_t priority,
                                 int64_t *stream) {
  return CALL(device, cuStreamCreateWithPriority, (cuda_stream *)stream, flags, priority);
}

static int64_t stream_of(pyf_device *device, int32_t number) {
  gpu_state *gpu = pyf_gpu_enter(device, NULL);
  gpu_queue *queue = queue_numbered(gpu, number);
  queue->is_shared = true;
  pyf_gpu_leave(gpu);
  return (int64_t)queue->stream;
}

static void bind(pyf_device *device, int32_t number, int64_t handle, int32_t old_queue) {
  gpu_state *gpu = pyf_gpu_enter(device, NULL);
  cuda_stream stream = (cuda_stream)(handle ? handle : CU_STREAM_LEGACY);
  gpu_queue *queue = number == old_queue && number <= FIRST_STREAM_QUEUE
                         ? pyf_gpu_add_queue(gpu, number)
                         : queue_numbered(gpu, number);
  queue->stream = stream;
  queue->is_shared = true;
  pyf_gpu_leave(gpu);
}

/* What kernels have printed comes out, and OpenACC's downloads are delivered, once the host has
 * waited. Other threads may use the GPU meanwhile. */
#define AWAIT(gpu, name, ...)                        \
  ({                                                 \
    pthread_mutex_unlock(&gpu->lock);                \
    cuda_result result = pyf_cuda.name(__VA_ARGS__); \
    pthread_mutex_lock(&gpu->lock);                  \
    after_wait(gpu, result);                         \
  })

static cuda_status after_wait(gpu_state *gpu, cuda_result result) {
  if (result && result != NOT_READY) pyf_gpu_replay(gpu);
  if (!result && pyf_gpu_has_output(gpu)) pyf_gpu_synchronize(gpu, NULL);
  if (!result) pyf_gpu_deliver_arrived(gpu);
  pyf_gpu_leave(gpu);
  return result;
}

static cuda_status wait(pyf_device *device, int32_t number, bool blocks) {
  gpu_state *gpu = pyf_gpu_enter(device, NULL);
  if (number == PYF_QUEUE_ALL) return AWAIT(gpu, cuCtxSynchronize);
  cuda_stream stream = queue_numbered(gpu, number)->stream;
  return blocks ? AWAIT(gpu, cuStreamSynchronize, stream) : AWAIT(gpu, cuStreamQuery, stream);
}

/* OpenACC's queues that were bound to the stream fall back on the null stream. */
static cuda_status destroy_stream(pyf_device *device, int32_t number) {
  cuda_status status = wait(device, number, true);
  gpu_state *gpu = pyf_gpu_enter(device, NULL);
  gpu_queue *destroyed = queue_numbered(gpu, number), *own = queue_numbered(gpu, PYF_QUEUE_NONE);
  cuda_stream stream = destroyed->stream;
  if (own->stream == stream) own->stream = (cuda_stream)CU_STREAM_PER_THREAD;
  for (gpu_queue **link = &gpu->queues; *link;) {
    if ((*link)->stream == stream) (*link)->stream = (cuda_stream)CU_STREAM_LEGACY;
    if (*link == destroyed)
      *link = destroyed->next;
    else
      link = &(*link)->next;
  }
  free(destroyed);
  if (!status) status = pyf_cuda.cuStreamDestroy(stream);
  pyf_gpu_leave(gpu);
  return status;
}

/* Events. */

static cuda_status create_event(pyf_device *device, uint32_t flags, void **event) {
  return CALL(device, cuEventCreate, (cuda_event *)event, flags);
}

static cuda_status destroy_event(pyf_device *device, void *event) {
  return CALL(device, cuEventDestroy, event);
}

static cuda_status record(pyf_device *device, void *event, pyf_request request) {
  return CALL(device, cuEventRecord, event, pyf_gpu_stream(gpu, request));
}

static cuda_status await_event(pyf_device *device, void *event, bool blocks) {
  gpu_state *gpu = pyf_gpu_enter(device, NULL);
  return blocks ? AWAIT(gpu, cuEventSynchronize, event) : AWAIT(gpu, cuEventQuery, event);
}

static cuda_status follow_event(pyf_device *device, void *event, pyf_request request) {
  return CALL(device, cuStreamWaitEvent, pyf_gpu_stream(gpu, request), event, 0);
}

static cuda_status elapsed(pyf_device *device, void *start, void *end, float *milliseconds) {
  return CALL(device, cuEventElapsedTime, milliseconds, start, end);
}

/* Memory. The driver tells host memory from the device's by its address. */

static cuda_status copy(pyf_device *device, pyf_cuda_rows rows, pyf_request request) {
  cuda_address to = (cuda_address)rows.to, from = (cuda_address)rows.from;
  if (rows.height == 1)
    return CALL(device, cuMemcpyAsync, to, from, rows.width, pyf_gpu_stream(gpu, request));
  cuda_copy_2d copy = {.WidthInBytes = rows.width, .Height = rows.height};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = from, copy.srcPitch = rows.from_pitch;
  copy.dstDevice = to, copy.dstPitch = rows.to_pitch;
  return CALL(device, cuMemcpy2DAsync, (const struct CUDA_MEMCPY2D_st *)&copy,
              pyf_gpu_stream(gpu, request));
}

/* The driver fills with up to four bytes. A wider value is a column of words for each of its own. */
static cuda_status fill(pyf_device *device, pyf_cuda_fill work, pyf_request request) {
  cuda_address to = (cuda_address)work.to;
  uint32_t words[sizeof work.value / 4];
  memcpy(words, work.value, sizeof words);
  gpu_state *gpu = pyf_gpu_enter(device, request.where);
  cuda_stream stream = pyf_gpu_stream(gpu, request);
  cuda_result result = 0;
  if (!memcmp(work.value, work.value + 1, work.size - 1))
    result = pyf_cuda.cuMemsetD8Async(to, work.value[0], work.count * work.size, stream);
  else if (work.size == 2)
    result = pyf_cuda.cuMemsetD16Async(to, words[0], work.count, stream);
  else if (work.size == 4)
    result = pyf_cuda.cuMemsetD32Async(to, words[0], work.count, stream);
  else
    for (int i = 0; i < work.size / 4 && !result; i++)
      result = pyf_cuda.cuMemsetD2D32Async(to + 4 * i, work.size, words[i], 1, work.count, stream);
  pyf_gpu_leave(gpu);
  return result;
}

static cuda_status allocate_pinned(pyf_device *device, void **address, int64_t size,
                                   uint32_t flags) {
  return CALL(device, cuMemHostAlloc, address, size, flags);
}

static cuda_status free_pinned(pyf_device *device, void *address) {
  return CALL(device, cuMemFreeHost, address);
}

static cuda_status pin(pyf_device *device, pyf_range range, uint32_t flags) {
  return CALL(device, cuMemHostRegister, range.start, range.size, flags);
}

static cuda_status unpin(pyf_device *device, void *address) {
  return CALL(device, cuMemHostUnregister, address);
}

const pyf_cuda_backend pyf_cuda_on_gpu = {
    attribute, describe, version, limit, can_reach, reach,
    create_stream, destroy_stream, stream_of, bind, wait,
    create_event, destroy_event, record, await_event, follow_event, elapsed,
    copy, fill, allocate_pinned, free_pinned, pin, unpin,
};
