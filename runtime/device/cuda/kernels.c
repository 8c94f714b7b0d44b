/* Choosing a grid, and launching a kernel on it. */
#include "gpu_state.h"

enum {
  WARP = 32,
  USUAL_THREADS = 256,
  PROCESSOR_THREADS = 2048,  /* that a multiprocessor can hold */
  FEW = 4,                   /* iterations for each team */
  WAVES = 2,                 /* of blocks, where each thread loops: enough to even out the ends */
  MOST_BLOCKS = 1 << 20,     /* so that threads can be counted in 32 bits */
  MOST_IN_DIMENSION = 65535, /* for the second and the third */
  MOST_IN_BOX = 1 << 28,
  SCRATCH_BYTES = 1 << 30,
};

static int64_t least(int64_t x, int64_t y) { return x < y ? x : y; }

static int64_t pieces(int64_t total, int64_t each) { return (total + each - 1) / each; }

int64_t pyf_gpu_box(pyf_dimension *nest, int32_t rank, int64_t number) {
  int64_t boxes = 1, room = MOST_IN_BOX;
  bool is_empty = false;
  for (int32_t i = 0; i < rank; i++) is_empty |= nest[i].trips <= 0;
  for (pyf_dimension *loop = nest + rank - 1; rank && loop >= nest; loop--) {
    loop->first = loop->count = loop->multiplier = loop->shift = 0;
    if (is_empty) continue;
    int64_t side = least(loop->trips, room);
    if (loop->reach > 0) side = least(side, INT32_MAX / rank / loop->reach + 1);
    int64_t parts = (loop->trips - 1) / side + 1;
    loop->first = number % parts * side;
    loop->count = least(side, loop->trips - loop->first);
    loop->shift = 31 + (loop->count > 1 ? 64 - __builtin_clzll(loop->count - 1) : 0);
    loop->multiplier = pieces(INT64_C(1) << loop->shift, loop->count);
    number /= parts, boxes *= parts, room /= side;
  }
  return boxes;
}

typedef struct {
  int64_t flags, threads, iterations, inner_iterations, lanes; /* as for pyf_gpu_launch */
} demand;

/* A power of two: what the team's loops use well, up to a warp, and more while that leaves the GPU
 * short of work. */
static int64_t team_size(const gpu_state *gpu, demand asked, int64_t size) {
  int64_t capacity = (int64_t)gpu->processors * PROCESSOR_THREADS;
  int64_t lanes = asked.lanes > 0 ? asked.lanes : asked.inner_iterations / 2;
  int64_t inner = asked.inner_iterations > 0 ? asked.inner_iterations : USUAL_THREADS;
  int64_t teams = asked.iterations > 0 ? least(asked.iterations, capacity) : capacity;
  while (size < WARP && size < lanes) size *= 2;
  while (size < USUAL_THREADS && 4 * size <= lanes && teams * size < 4 * capacity) size *= 2;
  /* Where only one lane is wanted, each further one costs coalescing. */
  while (size < inner && teams * size < capacity / (asked.lanes == 1 ? 8 : 2)) size *= 2;
  return size;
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

/* For a block of many teams. Smaller ones spread a short loop over the multiprocessors, and pack
 * them better when registers are scarce, which is when a block cannot have all 1024 threads. */
static int64_t block_size(const gpu_state *gpu, const pyf_function_handle *handle, int64_t work) {
  int64_t threads = handle->most_threads < 4 * USUAL_THREADS ? USUAL_THREADS / 2 : USUAL_THREADS;
  while (work > 0 && threads > 2 * WARP && pieces(work, threads) < 2 * gpu->processors) threads /= 2;
  return threads;
}

typedef struct {
  int64_t threads, team; /* of a block, and of each team in it */
} block_shape;

static block_shape shape_block(const gpu_state *gpu, const pyf_function_handle *handle,
                               demand asked, int64_t thread_bytes) {
  int64_t flags = asked.flags, most = handle->most_threads / WARP * WARP;
  if (flags & PYF_KERNEL_PACKED) {
    int64_t team = team_size(gpu, asked, 1);
    while (team > most || (asked.threads > 0 && team > asked.threads)) team /= 2;
    int64_t threads = block_size(gpu, handle, least(asked.iterations, MOST_BLOCKS) * team);
    return (block_shape){team > WARP ? team : least(threads, most), team};
  }
  if (!(flags & (PYF_KERNEL_FLAT | PYF_KERNEL_BLOCK))) return (block_shape){1, 1};
  int64_t threads = asked.threads;
  if (threads <= 0 && flags & (PYF_KERNEL_FLAT | PYF_KERNEL_COMBINED))
    threads = block_size(gpu, handle, asked.iterations);
  else if (threads <= 0) /* with fewer than two warps a block, half of the GPU would stay empty */
    threads = team_size(gpu, asked, asked.lanes > 0 && asked.lanes <= WARP / 2 ? WARP : 2 * WARP);
  if (flags & PYF_KERNEL_WHOLE_WARPS) threads = pieces(threads, WARP) * WARP;
  threads = least(threads, most);
  if (thread_bytes > 0) threads = least(threads, SCRATCH_BYTES / thread_bytes + 1);
  return (block_shape){threads, flags & PYF_KERNEL_FLAT ? 1 : threads};
}

static int64_t block_count(const gpu_state *gpu, demand asked, block_shape block,
                           int64_t resident) {
  if (asked.iterations <= 0) return resident;
  int64_t each = asked.flags & PYF_KERNEL_COMBINED ? block.threads : block.threads / block.team;
  int64_t wanted = (asked.iterations - 1) / each + 1;
  if (asked.flags & PYF_KERNEL_ONE_EACH) return wanted;
  if (asked.flags & PYF_KERNEL_FEW_EACH && wanted > FEW * WAVES * resident)
    return least(pieces(wanted, FEW), MOST_BLOCKS);
  if (each == 1) return least(wanted, MOST_BLOCKS);
  /* Each block has costs of its own, such as the atomics that end a reduction. So a short loop gets
   * only enough blocks to hide the latency of memory. */
  if (wanted >= FEW * WAVES * resident) return WAVES * resident;
  return least(least(wanted, resident), gpu->processors * (PROCESSOR_THREADS / 2 / block.threads));
}

static pyf_request request_on(int32_t queue, const char *where) {
  return (pyf_request){queue == PYF_QUEUE_DEFAULT ? pyf_acc_get_default_async() : queue, where};
}

void pyf_gpu_launch(pyf_device *device, int32_t queue, pyf_kernel *kernel, int64_t *arguments,
                    int32_t count, int32_t teams_x, int32_t teams_y, int32_t teams_z,
                    int32_t threads, int64_t iterations, int64_t inner_iterations,
                    int64_t lanes, int64_t block_bytes, int64_t thread_bytes) {
  const char *where = kernel->where;
  pyf_request request = request_on(queue, where);
  double started = pyf_tracing ? pyf_trace_clock() : 0;
  if (teams_y > MOST_IN_DIMENSION || teams_z > MOST_IN_DIMENSION)
    pyf_fatal(where, "a GPU has at most %d gangs in dimensions 2 and 3", MOST_IN_DIMENSION);
  pyf_lock(&device->lock);
  gpu_state *gpu = pyf_gpu_enter(device, where);
  pyf_function_handle *handle = pyf_gpu_prepare(device, gpu, kernel);
  pyf_unlock(&device->lock);

  demand asked = {kernel->flags, threads, iterations, inner_iterations, lanes};
  int64_t x = teams_x, y = teams_y > 0 ? teams_y : 1, z = teams_z > 0 ? teams_z : 1;
  if (x > 0 && !(asked.flags & PYF_KERNEL_COMBINED)) asked.iterations = x * y * z;
  block_shape block = shape_block(gpu, handle, asked, thread_bytes);
  int64_t bytes = block_bytes + block.threads * thread_bytes;
  if (x <= 0) {
    int64_t resident = resident_blocks(gpu, handle, block.threads, where);
    x = block_count(gpu, asked, block, resident);
    if (kernel->flags & PYF_KERNEL_LOCKS) x = least(x, gpu->processors);
    if (bytes > 0) x = least(least(x, resident), SCRATCH_BYTES / (bytes * y * z) + 1);
  }

  cuda_address scratch = 0;
  if (__builtin_mul_overflow(bytes, x * y * z, &bytes) ||
      (bytes && !(scratch = pyf_gpu_take(gpu, bytes, request))))
    pyf_fatal(where, "the GPU has no room for the private arrays of this kernel");
  void *addresses[count];
  arguments[0] = scratch;
  arguments[1] = __builtin_ctzll(block.team);
  for (int32_t i = 0; i < count; i++) addresses[i] = &arguments[i];
  cuda_stream stream = pyf_gpu_stream(gpu, request);
  CUDA(gpu, where, cuLaunchKernel, handle->function, x, y, z, block.threads, 1, 1, 0, stream,
       addresses, NULL);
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
