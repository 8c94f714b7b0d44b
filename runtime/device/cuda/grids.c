/* Launching a CUDA Fortran kernel, on the grid that the program has chosen. */
#include "gpu_state.h"
#include "simt.h"

enum { OUT_OF_RESOURCES = 701, TOO_LARGE_TO_COOPERATE = 720 };

/* A barrier across the grid has one counter, so no two such kernels may run at once. */
static void await_other_grids(gpu_state *gpu, pyf_request request) {
  if (gpu->has_cooperated && gpu->cooperating_queue != request.queue)
    pyf_gpu_synchronize(gpu, request.where);
  gpu->has_cooperated = true, gpu->cooperating_queue = request.queue;
}

static bool allow_dynamic_bytes(pyf_function_handle *handle, int32_t bytes) {
  if (bytes <= handle->dynamic_bytes) return true;
  cuda_enum limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  if (pyf_cuda.cuFuncSetAttribute(handle->function, limit, bytes)) return false;
  handle->dynamic_bytes = bytes;
  return true;
}

static void start(gpu_state *gpu, pyf_function_handle *handle, const pyf_launch *launch,
                  bool is_cooperative, void **arguments) {
  const char *where = launch->where;
  const int32_t *grid = launch->grid, *block = launch->block;
  int32_t threads = block[0] * block[1] * block[2], bytes = launch->dynamic_bytes, x = grid[0];
  pyf_request request = {launch->queue, where};
  if (threads > handle->most_threads)
    return pyf_cuda_refuse(launch, OUT_OF_RESOURCES, "so many threads need too many registers");
  if (!allow_dynamic_bytes(handle, bytes))
    return pyf_cuda_refuse(launch, CUDA_ERROR_INVALID_VALUE, "a block has too much shared memory");
  if (!is_cooperative) {
    CUDA(gpu, where, cuLaunchKernel, handle->function, x, grid[1], grid[2], block[0], block[1],
         block[2], bytes, pyf_gpu_stream(gpu, request), arguments, NULL);
    return;
  }
  int each;
  CUDA(gpu, where, cuOccupancyMaxActiveBlocksPerMultiprocessor, &each, handle->function, threads,
       bytes);
  if (x < 0) x = each * gpu->processors;
  if (!x || (int64_t)x * grid[1] * grid[2] > each * gpu->processors)
    return pyf_cuda_refuse(launch, TOO_LARGE_TO_COOPERATE, "the GPU cannot hold all of its blocks");
  await_other_grids(gpu, request);
  CUDA(gpu, where, cuLaunchCooperativeKernel, handle->function, x, grid[1], grid[2], block[0],
       block[1], block[2], bytes, pyf_gpu_stream(gpu, request), arguments);
}

static gpu_state *enter_with(pyf_device *device, pyf_kernel *code, pyf_function_handle **handle,
                             const char *where) {
  pyf_lock(&device->lock);
  gpu_state *gpu = pyf_gpu_enter(device, where);
  *handle = pyf_gpu_prepare(device, gpu, code);
  pyf_unlock(&device->lock);
  return gpu;
}

int32_t pyf_gpu_kernel_attribute(pyf_device *device, const pyf_cuda_kernel *kernel, int32_t which) {
  pyf_function_handle *handle;
  gpu_state *gpu = enter_with(device, kernel->gpu, &handle, NULL);
  int value;
  CUDA(gpu, NULL, cuFuncGetAttribute, &value, which, handle->function);
  pyf_gpu_leave(gpu);
  return value;
}

int32_t pyf_gpu_kernel_occupancy(pyf_device *device, const pyf_cuda_kernel *kernel, int32_t threads,
                                 int32_t dynamic_bytes) {
  pyf_function_handle *handle;
  gpu_state *gpu = enter_with(device, kernel->gpu, &handle, NULL);
  int blocks = 0;
  if (allow_dynamic_bytes(handle, dynamic_bytes))
    CUDA(gpu, NULL, cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, handle->function, threads,
         dynamic_bytes);
  pyf_gpu_leave(gpu);
  return blocks;
}

void pyf_gpu_launch_grid(const pyf_launch *launch, pyf_kernel *code, bool is_cooperative,
                         int64_t *arguments, int32_t count) {
  pyf_device *device = launch->device;
  double started = pyf_tracing ? pyf_trace_clock() : 0;
  void *addresses[count + 1];
  for (int32_t i = 0; i < count; i++) addresses[i] = &arguments[i];
  pyf_function_handle *handle;
  gpu_state *gpu = enter_with(device, code, &handle, launch->where);
  start(gpu, handle, launch, is_cooperative, addresses);
  pyf_gpu_leave(gpu);
  if (pyf_tracing) {
    pyf_trace_wait(device, (pyf_request){launch->queue, launch->where});
    pyf_trace(PYF_LAUNCH, NULL, NULL, 0, launch->where, started);
  }
}
