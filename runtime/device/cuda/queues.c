/* Each queue is a stream. Work without one goes to its host thread's stream, where one wait
 * serves many kernels and copies. */
#include "gpu_state.h"

static _Thread_local gpu_queue own_queues[MOST_GPUS];

static bool is_among(const gpu_queue *queue, int32_t number) {
  return number == PYF_QUEUE_ALL || queue->number == number;
}

static bool may_be_busy(const gpu_queue *queue) { return queue->busy_since || queue->is_shared; }

gpu_queue *pyf_gpu_add_queue(gpu_state *gpu, int32_t number) {
  gpu_queue *queue = pyf_device_realloc(NULL, sizeof *queue);
  *queue = (gpu_queue){.next = gpu->queues, .number = number};
  return gpu->queues = queue;
}

gpu_queue *pyf_gpu_queue(gpu_state *gpu, pyf_request request) {
  if (request.queue == PYF_QUEUE_NONE) {
    gpu_queue *own = &own_queues[gpu->number];
    if (!own->stream) own->stream = (cuda_stream)CU_STREAM_PER_THREAD;
    return own;
  }
  gpu_queue *queue = gpu->queues;
  while (queue && queue->number != request.queue) queue = queue->next;
  if (!queue) {
    cuda_stream stream = (cuda_stream)CU_STREAM_LEGACY;
    if (request.queue != PYF_LEGACY_QUEUE)
      CUDA(gpu, request.where, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    (queue = pyf_gpu_add_queue(gpu, request.queue))->stream = stream;
  }
  return queue;
}

const gpu_queue *pyf_gpu_own_queue(int32_t number) { return &own_queues[number]; }

cuda_stream pyf_gpu_stream(gpu_state *gpu, pyf_request request) {
  gpu_queue *queue = pyf_gpu_queue(gpu, request);
  queue->latest = ++gpu->clock;
  queue->where = request.where;
  if (!queue->busy_since) queue->busy_since = queue->latest;
  return queue->stream;
}

void pyf_gpu_synchronize(gpu_state *gpu, const char *where) {
  for (gpu_queue *queue = gpu->queues; queue; queue = queue->next) {
    if (queue->busy_since) CUDA(gpu, queue->where, cuStreamSynchronize, queue->stream);
    queue->busy_since = 0;
  }
  CUDA(gpu, where, cuCtxSynchronize);
  pyf_gpu_replay(gpu);
}

/* Other host threads may use the GPU meanwhile. */
static void await(gpu_state *gpu, cuda_stream stream, const char *where) {
  pthread_mutex_unlock(&gpu->lock);
  cuda_result result = pyf_cuda.cuStreamSynchronize(stream);
  pthread_mutex_lock(&gpu->lock);
  pyf_gpu_check(gpu, result, "cuStreamSynchronize", where);
  if (pyf_gpu_has_output(gpu)) pyf_gpu_synchronize(gpu, where);
}

void pyf_gpu_finish(gpu_state *gpu, pyf_request request) {
  gpu_queue *own = &own_queues[gpu->number];
  if (request.queue != PYF_QUEUE_NONE || !own->busy_since) return;
  pyf_gpu_deliver_recorded(gpu, &own->pending, own->where);
  await(gpu, own->stream, own->where);
  pyf_gpu_deliver_all(gpu, &own->pending);
  own->busy_since = 0;
  own->has_filled = false;
}

bool pyf_gpu_poll(gpu_state *gpu, gpu_queue *queue) {
  cuda_result result = may_be_busy(queue) ? pyf_cuda.cuStreamQuery(queue->stream) : 0;
  if (result == CUDA_ERROR_NOT_READY) return false;
  pyf_gpu_check(gpu, result, "cuStreamQuery", queue->where);
  queue->busy_since = 0;
  return true;
}

/* A stream waits for what its event held at the time, so one event serves for all. */
static void join(gpu_state *gpu, const gpu_queue *awaited, pyf_request request) {
  const char *where = request.where;
  if (!gpu->marker) CUDA(gpu, where, cuEventCreate, &gpu->marker, CU_EVENT_DISABLE_TIMING);
  CUDA(gpu, where, cuEventRecord, gpu->marker, awaited->stream);
  CUDA(gpu, where, cuStreamWaitEvent, pyf_gpu_stream(gpu, request), gpu->marker, 0);
}

void pyf_gpu_wait(pyf_device *device, int32_t awaited, pyf_request request) {
  gpu_state *gpu = pyf_gpu_enter(device, request.where);
  for (gpu_queue *queue = gpu->queues; queue; queue = queue->next) {
    if (!is_among(queue, awaited) || !may_be_busy(queue) || queue->number == request.queue)
      continue;
    if (request.queue != PYF_QUEUE_NONE) {
      join(gpu, queue, request);
      continue;
    }
    uint64_t latest = queue->latest;
    await(gpu, queue->stream, queue->where);
    if (queue->latest == latest) queue->busy_since = 0;
  }
  /* On every queue, since the awaited one may itself have waited for others. */
  if (request.queue == PYF_QUEUE_NONE) pyf_gpu_deliver_arrived(gpu);
  pyf_gpu_leave(gpu);
}

bool pyf_gpu_is_idle(pyf_device *device, int32_t number) {
  gpu_state *gpu = pyf_gpu_enter(device, "acc_async_test");
  bool is_idle = true;
  for (gpu_queue *queue = gpu->queues; queue; queue = queue->next)
    if (is_among(queue, number)) is_idle &= pyf_gpu_poll(gpu, queue);
  pyf_gpu_deliver_arrived(gpu);
  if (is_idle && pyf_gpu_has_output(gpu)) pyf_gpu_synchronize(gpu, "acc_async_test");
  pyf_gpu_leave(gpu);
  return is_idle;
}
