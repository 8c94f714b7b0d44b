/* Device memory that has been released is kept for the next request of about its size. */
#include <stdlib.h>

#include "gpu_state.h"

enum { SMALLEST_BITS = 9, STEP_BITS = 3, LARGEST_BITS = 48 };
/* The driver gives large blocks pages of twice this size, so rounding to it wastes nothing. */
enum { LARGEST_STEP = 1 << 20 };
/* A class of large blocks holds several sizes. This many may wait for a request that fits. */
enum { MOST_MISFITS = 8 };

typedef struct pooled {
  struct pooled *next;
  cuda_address address;
  int64_t size;
  int32_t queue;     /* that released it */
  uint64_t released; /* by the device's clock */
} pooled;

/* Rounds a size up, by an eighth at most, and gives the number of its class. */
static int classify(int64_t *size) {
  int64_t last = (*size > 1 << SMALLEST_BITS ? *size : 1 << SMALLEST_BITS) - 1;
  int shift = 63 - __builtin_clzll(last) - STEP_BITS;
  int64_t step = 1ll << shift < LARGEST_STEP ? 1ll << shift : LARGEST_STEP;
  *size = (last | (step - 1)) + 1;
  return (shift << STEP_BITS) + (last >> shift);
}

/* Work that was queued before the release may still use it. One queue keeps its own order. */
static bool is_reusable(gpu_state *gpu, const pooled *block, int32_t number) {
  for (gpu_queue *queue = gpu->queues; queue; queue = queue->next) {
    bool is_concerned = block->queue == PYF_QUEUE_NONE || block->queue == queue->number;
    if (is_concerned && queue->number != number && queue->busy_since &&
        queue->busy_since <= block->released && !pyf_gpu_poll(gpu, queue))
      return false;
  }
  return true;
}

static cuda_address remove_block(gpu_state *gpu, pooled **link) {
  pooled *block = *link;
  cuda_address address = block->address;
  *link = block->next;
  gpu->pooled_bytes -= block->size;
  free(block);
  return address;
}

void pyf_gpu_empty_pool(gpu_state *gpu, const char *where) {
  pyf_gpu_synchronize(gpu, where);
  for (pooled **list = gpu->pool; list < gpu->pool + SIZE_CLASSES; list++)
    while (*list) CUDA(gpu, where, cuMemFree, remove_block(gpu, list));
}

cuda_address pyf_gpu_take(gpu_state *gpu, int64_t size, pyf_request request) {
  cuda_address address;
  pooled **oldest_misfit = NULL;
  int misfits = 0;
  if (size < 0 || size >> LARGEST_BITS) return 0;
  for (pooled **link = &gpu->pool[classify(&size)], *block; (block = *link); link = &block->next) {
    if (!is_reusable(gpu, block, request.queue)) continue;
    if (block->size == size) return remove_block(gpu, link);
    oldest_misfit = link;
    misfits++;
  }
  if (misfits >= MOST_MISFITS)
    CUDA(gpu, request.where, cuMemFree, remove_block(gpu, oldest_misfit));
  cuda_result result = pyf_cuda.cuMemAlloc(&address, size);
  if (result == CUDA_ERROR_OUT_OF_MEMORY && gpu->pooled_bytes) {
    pyf_gpu_empty_pool(gpu, request.where);
    result = pyf_cuda.cuMemAlloc(&address, size);
  }
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return 0;
  pyf_gpu_check(gpu, result, "cuMemAlloc", request.where);
  return address;
}

void pyf_gpu_give_back(gpu_state *gpu, cuda_address address, int64_t size, pyf_request request) {
  pooled **list = &gpu->pool[classify(&size)], *block = pyf_device_realloc(NULL, sizeof *block);
  *block = (pooled){*list, address, size, request.queue, gpu->clock};
  *list = block;
  gpu->pooled_bytes += size;
}
