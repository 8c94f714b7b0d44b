/* Choosing a grid, and launching a kernel on it. Kernels are right on a grid of any size. */
#include "gpu_state.h"

enum {
  WARP = 32,
  USUAL_THREADS = 256,
  LONG_LOOP = 2048,
  TILE = 16,                 /* iterations for each thread */
  WAVES = 2,                 /* of blocks, where each thread loops: enough to even out the ends */
  MOST_BLOCKS = 1 << 20,     /* so that threads can be counted in 32 bits */
  MOST_IN_DIMENSION = 65535, /* for the second and the third */
  SCRATCH_BYTES = 1 << 30,
};

static int64_t least(int64_t x, int64_t y) { return x < y ? x : y; }

static int64_t pieces(int64_t total, int64_t each) { return (total - 1) / each + 1; }

static int64_t team_size(const gpu_state *gpu, int64_t flags, int64_t iterations, int64_t inner) {
  int64_t threads = USUAL_THREADS;
  if (flags & PYF_KERNEL_COMBINED && iterations > 0) {
    while (threads > 2 * WARP && pieces(iterations, threads) < 2 * gpu->processors) threads /= 2;
    return threads;
  }
  if (inner >= LONG_LOOP) return threads;
  return inner > 0 ? least(pieces(inner, WARP) * WARP, threads / 2) : threads / 2;
}

static int64_t resident_blocks(gpu_state *gpu, pyf_function_handle *handle, int threads,
                               const char *where) {
  if (handle->threads != threads) {
    int each;
    CUDA(gpu, where, cuOccupancyMaxActiveBlocksPerMultiprocessor, &each, handle->function, threads,
         0);
    handle->threads = threads;
    handle->resident_blocks = (each > 0 ? each : 1) * gpu->processors;
  }
  return handle->resident_blocks;
}

static int64_t block_count(int64_t flags, int64_t iterations, int64_t threads, int64_t resident) {
  if (iterations <= 0) return resident;
  int64_t wanted = flags & PYF_KERNEL_COMBINED ? pieces(iterations, threads) : iterations;
  if (flags & PYF_KERNEL_TILED && wanted > resident)
    return wanted > TILE * resident ? least(pieces(wanted, TILE), MOST_BLOCKS) : resident;
  bool has_cheap_blocks = flags & PYF_KERNEL_ONE_EACH || !(flags & PYF_KERNEL_COMBINED);
  return least(wanted, has_cheap_blocks ? MOST_BLOCKS : WAVES * resident);
}

static pyf_request request_on(int32_t queue, const char *where) {
  return (pyf_request){queue == PYF_QUEUE_DEFAULT ? pyf_acc_get_default_async() : queue, where};
}

void pyf_gpu_launch(pyf_device *device, int32_t queue, pyf_kernel *kernel, int64_t *arguments,
                    int32_t count, int32_t teams_x, int32_t teams_y, int32_t teams_z,
                    int32_t threads, int64_t iterations, int64_t inner_iterations,
                    int64_t block_bytes, int64_t thread_bytes) {
  const char *where = kernel->where;
  int64_t flags = kernel->flags, extra = flags & PYF_KERNEL_LEADER ? WARP : 0;
  pyf_request request = request_on(queue, where);
  double started = pyf_tracing ? pyf_trace_clock() : 0;
  if (teams_y > MOST_IN_DIMENSION || teams_z > MOST_IN_DIMENSION)
    pyf_fatal(where, "a GPU has at most %d gangs in dimensions 2 and 3", MOST_IN_DIMENSION);
  pthread_mutex_lock(&device->lock);
  gpu_state *gpu = pyf_gpu_enter(device, where);
  pyf_function_handle *handle = pyf_gpu_prepare(device, gpu, kernel);
  pthread_mutex_unlock(&device->lock);

  int64_t members = threads > 0 ? threads : team_size(gpu, flags, iterations, inner_iterations);
  members = least(members, handle->most_threads / WARP * WARP - extra);
  if (!(flags & (PYF_KERNEL_FLAT | PYF_KERNEL_LEADER))) members = 1;
  if (thread_bytes > 0 && members > 1) members = least(members, SCRATCH_BYTES / thread_bytes + 1);
  int64_t block = extra ? pieces(members, WARP) * WARP + extra : members;
  int64_t x = teams_x, y = teams_y > 0 ? teams_y : 1, z = teams_z > 0 ? teams_z : 1;
  int64_t bytes = block_bytes + block * thread_bytes;
  if (x <= 0 || flags & PYF_KERNEL_FLAT) {
    int64_t resident = resident_blocks(gpu, handle, block, where);
    x = x > 0 ? least(x, MOST_BLOCKS) : block_count(flags, iterations, members, resident);
    if (flags & PYF_KERNEL_LOCKS) x = least(x, gpu->processors);
    if (bytes > 0) x = least(least(x, resident), SCRATCH_BYTES / (bytes * y * z) + 1);
  }

  cuda_address scratch = 0;
  if (__builtin_mul_overflow(bytes, x * y * z, &bytes) ||
      (bytes && !(scratch = pyf_gpu_take(gpu, bytes, request))))
    pyf_fatal(where, "the GPU has no room for the private arrays of this kernel");
  void *addresses[count];
  arguments[0] = scratch;
  arguments[1] = members;
  for (int32_t i = 0; i < count; i++) addresses[i] = &arguments[i];
  cuda_stream stream = pyf_gpu_stream(gpu, request);
  CUDA(gpu, where, cuLaunchKernel, handle->function, x, y, z, block, 1, 1, 0, stream, addresses,
       NULL);
  /* Otherwise the thread waits later, once for several kernels and their results. */
  if (scratch || device->shares_memory) pyf_gpu_finish(gpu, request);
  if (scratch) pyf_gpu_give_back(gpu, scratch, bytes, request);
  pyf_gpu_leave(gpu);
  if (pyf_tracing) {
    pyf_trace_wait(device, request);
    pyf_trace(PYF_LAUNCH, NULL, NULL, 0, where, started);
  }
}

void *pyf_gpu_temporary(pyf_device *device, int32_t queue, int64_t size, const char *where) {
  void *address = device->driver->allocate(device, size, request_on(queue, where));
  if (!address) pyf_fatal(where, "the GPU has no room for a temporary array");
  return address;
}

void pyf_gpu_release(pyf_device *device, int32_t queue, void *temporary, int64_t size) {
  device->driver->release(device, temporary, size, request_on(queue, NULL));
}

void pyf_gpu_copy(pyf_device *device, int32_t queue, void *there, void *here, int64_t size,
                  bool is_to_device, const char *where) {
  pyf_request request = request_on(queue, where);
  if (is_to_device) {
    device->driver->to_device(device, there, here, size, request);
    if (device->shares_memory) device->driver->finish(device, request);
    return;
  }
  pyf_device_copy(NULL, here, device, there, size, request);
  device->driver->await_host_data(device, (pyf_range){here, size}, where);
}
