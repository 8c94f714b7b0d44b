/* What goes from the chevrons of a launch to the kernel's stub. */
#include <stdio.h>

#include "../internal.h"
#include "cudafor.h"
#include "simt.h"

enum { INVALID_VALUE = 1, INVALID_CONFIGURATION = 9, MOST_IN_DIMENSION = 65535, DEEPEST_BLOCK = 64 };
enum { MOST_NESTED = 16 }; /* the arguments of a launch may call functions that launch */

static pyf_cuda_kernel *kernels;

void pyf_cuda_register(pyf_cuda_kernel *kernel, void *stub) {
  kernel->stub = stub;
  kernel->next = kernels;
  kernels = kernel;
}

pyf_cuda_kernel *pyf_cuda_kernel_at(void *stub) {
  pyf_cuda_kernel *kernel = kernels;
  while (kernel && kernel->stub != stub) kernel = kernel->next;
  return kernel;
}

typedef struct {
  pyf_launch launch;
  int64_t stream;
  bool is_taken, is_pushed;
} pending;

static _Thread_local pending stack[MOST_NESTED];
static _Thread_local int depth;

/* How nvcc's code hands the chevrons to its stubs. They are there only if the program has such. */
typedef struct {
  int32_t x, y, z;
} dim3;
__attribute__((weak)) unsigned __cudaPushCallConfiguration(dim3, dim3, size_t, void *stream);
__attribute__((weak)) int __cudaPopCallConfiguration(dim3 *, dim3 *, size_t *, void *stream);

static bool is_gpu(const pyf_device *device) { return device && !device->driver->runs_host_code; }

static void take_queue(pending *next) {
  pyf_launch *launch = &next->launch;
  pyf_cuda_publish(launch->device, launch->where);
  launch->queue = pyf_cuda_queue(launch->device, next->stream, launch->where);
}

void pyf_cuda_configure(int32_t blocks_x, int32_t blocks_y, int32_t blocks_z, int32_t threads_x,
                        int32_t threads_y, int32_t threads_z, int64_t dynamic_bytes, int64_t stream,
                        bool may_be_c, const char *where) {
  if (depth == MOST_NESTED) pyf_fatal(where, "launches are nested too deeply");
  pyf_device *device = pyf_acc_device(-1, where);
  int32_t bytes = (uint64_t)dynamic_bytes > INT32_MAX ? INT32_MAX : dynamic_bytes;
  pending *next = &stack[depth++];
  *next = (pending){{{blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z}, bytes,
                     PYF_QUEUE_NONE, device, where},
                    stream,
                    .is_pushed = may_be_c && is_gpu(device) && __cudaPushCallConfiguration};
  if (!next->is_pushed) return;
  take_queue(next);
  __cudaPushCallConfiguration((dim3){blocks_x, blocks_y, blocks_z},
                              (dim3){threads_x, threads_y, threads_z}, bytes,
                              (void *)pyf_cuda_stream_of(device, next->launch.queue));
}

void pyf_cuda_launched(void) {
  const pending *last = &stack[--depth];
  if (!last->is_taken && !last->is_pushed)
    pyf_fatal(last->launch.where, "this is no Fortran kernel; one that nvcc compiled needs a GPU");
}

/* Few programs ask for the error, and their results would be wrong with no sign of why. */
void pyf_cuda_refuse(const pyf_launch *launch, int32_t error, const char *reason) {
  static const char *reported;
  if (__atomic_exchange_n(&reported, launch->where, __ATOMIC_RELAXED) != launch->where)
    fprintf(stderr, "%s: warning: the kernel was not launched: %s\n", launch->where, reason);
  pyf_cuda_set_error(error);
}

static const char *fault_of_shape(const pyf_launch *launch, const pyf_cuda_kernel *kernel) {
  const int32_t *grid = launch->grid, *block = launch->block;
  if (block[0] < 1 || block[1] < 1 || block[2] < 1) return "a block has no threads";
  if ((int128_t)block[0] * block[1] * block[2] > kernel->most_threads || block[2] > DEEPEST_BLOCK)
    return "a block has too many threads";
  if (grid[0] == -1 && kernel->is_cooperative) return NULL;
  if (grid[0] < 0 || grid[1] < 0 || grid[2] < 0) return "the grid has a negative size";
  if (grid[1] > MOST_IN_DIMENSION || grid[2] > MOST_IN_DIMENSION)
    return "the grid has more than 65535 blocks in its second or third dimension";
  return NULL;
}

const pyf_launch *pyf_cuda_begin(const pyf_cuda_kernel *kernel, const char *where) {
  if (!depth || stack[depth - 1].is_taken)
    pyf_fatal(where, "this kernel was called without chevrons, <<<grid, block>>>");
  pending *next = &stack[depth - 1];
  pyf_launch *launch = &next->launch;
  next->is_taken = true;
  if (next->is_pushed) __cudaPopCallConfiguration(&(dim3){0}, &(dim3){0}, &(size_t){0}, &(void *){0});
  const char *fault = fault_of_shape(launch, kernel);
  if (fault) {
    pyf_cuda_refuse(launch, INVALID_CONFIGURATION, fault);
  } else if (launch->dynamic_bytes + kernel->static_bytes > PYF_DYNAMIC_BYTES) {
    pyf_cuda_refuse(launch, INVALID_VALUE, "a block has too much shared memory");
  } else if (!launch->grid[0] || !launch->grid[1] || !launch->grid[2]) {
    pyf_cuda_set_error(INVALID_CONFIGURATION); /* but no work is lost */
  } else {
    take_queue(next);
    return launch;
  }
  return NULL;
}
