/* As much of CUDA's runtime library as the programs of bench/gpu use, over the mock driver.
 * NVIDIA's own needs parts of the driver that are not documented.
 *
 * It ignores the code that nvcc has embedded, and loads PROGRAM.ptx. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api.h"

#define AS_CONSTANT(name, value) name = value,
enum { CUDA_CONSTANTS(AS_CONSTANT) };
#define AS_PROTOTYPE(name, suffix, parameters) cuda_result name##suffix parameters;
CUDA_FUNCTIONS(AS_PROTOTYPE)

enum { HOST_TO_DEVICE = 1, MOST_KERNELS = 16 };

typedef struct {
  unsigned x, y, z;
} dim3;

static cuda_module module;
static struct {
  const void *stub;
  cuda_function function;
} kernels[MOST_KERNELS];
static int kernel_count;
static struct configuration {
  dim3 grid, block;
  size_t shared;
  cuda_stream stream;
} pushed;

static cuda_stream or_default(cuda_stream stream) {
  return stream ? stream : (cuda_stream)CU_STREAM_PER_THREAD;
}

void *__cudaRegisterFatBinary(void *ignored) {
  cuda_context context;
  char *path, *ptx = NULL;
  size_t size;
  FILE *file = asprintf(&path, "%s.ptx", program_invocation_name) < 0 ? NULL : fopen(path, "r");
  if (!file || getdelim(&ptx, &size, 0, file) < 0 || cuInit(0) ||
      cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
      cuModuleLoadDataEx(&module, ptx, 0, NULL, NULL))
    abort();
  return &module;
}

void __cudaRegisterFatBinaryEnd(void *handle) {}

void __cudaUnregisterFatBinary(void *handle) {}

void __cudaRegisterFunction(void *handle, const void *stub, const char *name) {
  if (kernel_count == MOST_KERNELS) abort();
  kernels[kernel_count].stub = stub;
  if (cuModuleGetFunction(&kernels[kernel_count++].function, module, name)) abort();
}

int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cuda_stream stream) {
  return pushed = (struct configuration){grid, block, shared, stream}, 0;
}

int __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, cuda_stream *stream) {
  *grid = pushed.grid, *block = pushed.block, *shared = pushed.shared, *stream = pushed.stream;
  return 0;
}

int __cudaGetKernel(cuda_function *function, const void *stub) {
  for (int i = 0; i < kernel_count; i++)
    if (kernels[i].stub == stub) return *function = kernels[i].function, 0;
  abort();
}

int __cudaLaunchKernel(cuda_function function, dim3 grid, dim3 block, void **arguments,
                       size_t shared, cuda_stream stream) {
  return cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared,
                        or_default(stream), arguments, NULL);
}

int cudaGetLastError(void) { return 0; }

const char *cudaGetErrorString(int status) { return "emulated failure"; }

int cudaDeviceGetAttribute(int *value, int attribute, int device) {
  return cuDeviceGetAttribute(value, attribute, device);
}

int cudaDeviceSynchronize(void) { return cuCtxSynchronize(); }

int cudaStreamCreateWithFlags(cuda_stream *stream, unsigned flags) {
  return cuStreamCreate(stream, flags);
}

int cudaMalloc(cuda_address *address, size_t size) { return cuMemAlloc_v2(address, size); }

int cudaHostAlloc(void **address, size_t size, unsigned flags) {
  return cuMemHostAlloc(address, size, flags);
}

int cudaMemsetAsync(cuda_address to, int byte, size_t size, cuda_stream stream) {
  return cuMemsetD8Async(to, byte, size, or_default(stream));
}

int cudaMemcpyAsync(void *to, const void *from, size_t size, int kind, cuda_stream stream) {
  return kind == HOST_TO_DEVICE
             ? cuMemcpyHtoDAsync_v2((cuda_address)to, from, size, or_default(stream))
             : cuMemcpyDtoHAsync_v2(to, (cuda_address)from, size, or_default(stream));
}

int cudaMemcpy(void *to, const void *from, size_t size, int kind) {
  void *pinned;
  if (cuMemHostAlloc(&pinned, size, 0)) abort();
  if (kind == HOST_TO_DEVICE) from = memcpy(pinned, from, size);
  int status = cudaMemcpyAsync(kind == HOST_TO_DEVICE ? to : pinned, from, size, kind, NULL);
  if (!status) status = cuStreamSynchronize(or_default(NULL));
  if (kind != HOST_TO_DEVICE) memcpy(to, pinned, size);
  return status;
}
