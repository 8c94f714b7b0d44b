/* What cudafor tells of a kernel. The cores answer as a GPU would whose threads need no registers. */
#include "../cudafor/backend.h"
#include "simt.h"

enum { INVALID_FUNCTION = 98, PROCESSOR_THREADS = 2048, PROCESSOR_BLOCKS = 32 };
/* As the driver numbers them. */
enum { THREADS, SHARED, CONSTANT, LOCAL, REGISTERS, MOST_DYNAMIC = 8, CARVEOUT, ATTRIBUTES };

typedef struct {
  int64_t sizes[3];
  int32_t threads, others[ATTRIBUTES - REGISTERS];
} cudaFuncAttributes;

/* Null unless the current device is a GPU. */
static pyf_device *current_gpu(const char *where) {
  pyf_device *device = pyf_acc_device(-1, where);
  return device && device->driver->cuda ? device : NULL;
}

cuda_status pyf_cudaFuncGetAttributes(cudaFuncAttributes *result, void *stub) {
  const pyf_cuda_kernel *kernel = pyf_cuda_kernel_at(stub);
  pyf_device *gpu = current_gpu("cudaFuncGetAttributes");
  if (!kernel || (gpu && !kernel->gpu)) return pyf_cuda_note(INVALID_FUNCTION);
  int32_t values[ATTRIBUTES] = {kernel->most_threads, kernel->static_bytes,
                                [MOST_DYNAMIC] = PYF_DYNAMIC_BYTES - kernel->static_bytes, -1};
  for (int32_t n = 0; gpu && n < ATTRIBUTES; n++) values[n] = pyf_gpu_kernel_attribute(gpu, kernel, n);
  result->threads = values[THREADS];
  for (int n = SHARED; n <= LOCAL; n++) result->sizes[n - SHARED] = values[n];
  for (int n = REGISTERS; n < ATTRIBUTES; n++) result->others[n - REGISTERS] = values[n];
  return 0;
}

/* A launch gets the shared memory that it asks for, so there is nothing to set. */
cuda_status pyf_cudaFuncSetAttribute(void *stub, int32_t attribute, int32_t value) {
  bool fits = attribute == CARVEOUT || (attribute == MOST_DYNAMIC && value <= PYF_DYNAMIC_BYTES);
  return pyf_cuda_note(!pyf_cuda_kernel_at(stub) ? INVALID_FUNCTION : fits ? 0 : INVALID_VALUE);
}

cuda_status pyf_cudaFuncSetCacheConfig(void *stub, int32_t configuration) {
  return pyf_cudaFuncSetAttribute(stub, CARVEOUT, -1);
}

cuda_status pyf_cudaOccupancyMaxActiveBlocksPerMultiprocessor(int32_t *blocks, void *stub,
                                                              int32_t threads, int64_t bytes) {
  const pyf_cuda_kernel *kernel = pyf_cuda_kernel_at(stub);
  pyf_device *gpu = current_gpu("cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  if (!kernel || (gpu && !kernel->gpu)) return pyf_cuda_note(INVALID_FUNCTION);
  if (threads < 1 || bytes < 0) return pyf_cuda_note(INVALID_VALUE);
  int64_t shared = kernel->static_bytes + bytes;
  *blocks = 0;
  if (threads > kernel->most_threads || shared > PYF_DYNAMIC_BYTES) return 0;
  *blocks = PROCESSOR_THREADS / threads;
  if (*blocks > PROCESSOR_BLOCKS) *blocks = PROCESSOR_BLOCKS;
  if (*blocks * shared > PYF_DYNAMIC_BYTES) *blocks = PYF_DYNAMIC_BYTES / shared;
  if (gpu) *blocks = pyf_gpu_kernel_occupancy(gpu, kernel, threads, bytes);
  return 0;
}
