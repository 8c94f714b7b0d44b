/* CUDA's everyday routines under their C names, for programs that write their own interfaces.
 *
 * A link under -cuda wraps these names. On a GPU the call goes on to NVIDIA's library, if other
 * code has brought that in. Otherwise it goes to cudafor's routine, which `cpu` and `sim` have. */
#include "backend.h"

static bool is_on_gpu(void) {
  const pyf_driver *driver = pyf_device_driver();
  return driver && driver->cuda;
}

#define WRAP(name, ours, arguments, ...)                                            \
  cuda_status __real_##name(__VA_ARGS__) __attribute__((weak)), ours(__VA_ARGS__);  \
  cuda_status __wrap_##name(__VA_ARGS__) {                                          \
    return __real_##name && is_on_gpu() ? __real_##name arguments : ours arguments; \
  }
#define ALIKE(name, ...) WRAP(name, pyf_##name, __VA_ARGS__)

ALIKE(cudaMalloc, (address, size), void **address, int64_t size)
ALIKE(cudaFree, (address), void *address)
ALIKE(cudaMallocHost, (address, size), void **address, int64_t size)
ALIKE(cudaHostAlloc, (address, size, flags), void **address, int64_t size, uint32_t flags)
ALIKE(cudaFreeHost, (address), void *address)
ALIKE(cudaHostRegister, (address, size, flags), void *address, int64_t size, uint32_t flags)
ALIKE(cudaHostUnregister, (address), void *address)
ALIKE(cudaDeviceSynchronize, (), void)
WRAP(cudaMemcpy, pyf_cuda_copy_bytes, (to, from, size, direction), void *to, const void *from,
     int64_t size, int32_t direction)
