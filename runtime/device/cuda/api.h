/* The part of the CUDA driver API that we use. A test holds it to NVIDIA's cuda.h. */
#ifndef PYFLANG_CUDA_API_H
#define PYFLANG_CUDA_API_H

#include <stddef.h>

typedef unsigned cuda_result, cuda_enum;
typedef unsigned long long cuda_address;
typedef struct CUctx_st *cuda_context;
typedef struct CUmod_st *cuda_module;
typedef struct CUfunc_st *cuda_function;
typedef struct CUstream_st *cuda_stream;
typedef struct CUevent_st *cuda_event;

/* The members of a CUDA_MEMCPY2D. */
#define CUDA_COPY_2D_MEMBERS(X)                                                             \
  X(size_t, srcXInBytes) X(size_t, srcY) X(cuda_enum, srcMemoryType) X(const void *, srcHost) \
  X(cuda_address, srcDevice) X(void *, srcArray) X(size_t, srcPitch)                        \
  X(size_t, dstXInBytes) X(size_t, dstY) X(cuda_enum, dstMemoryType) X(void *, dstHost)     \
  X(cuda_address, dstDevice) X(void *, dstArray) X(size_t, dstPitch)                        \
  X(size_t, WidthInBytes) X(size_t, Height)
#define AS_FIELD(type, name) type name;
typedef struct {
  CUDA_COPY_2D_MEMBERS(AS_FIELD)
} cuda_copy_2d;
struct CUDA_MEMCPY2D_st;
struct CUuuid_st; /* 16 bytes */

#define CUDA_CONSTANTS(X)                          \
  X(CUDA_ERROR_INVALID_VALUE, 1)                   \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2)                   \
  X(CUDA_ERROR_DEINITIALIZED, 4)                   \
  X(CUDA_ERROR_NO_DEVICE, 100)                     \
  X(CUDA_ERROR_NOT_FOUND, 500)                     \
  X(CUDA_ERROR_NOT_READY, 600)                     \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)  \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 88) \
  X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)    \
  X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
  X(CU_JIT_ERROR_LOG_BUFFER, 5)                    \
  X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)         \
  X(CU_LIMIT_STACK_SIZE, 0)                        \
  X(CU_LIMIT_MALLOC_HEAP_SIZE, 2)                  \
  X(CU_MEM_ATTACH_GLOBAL, 1)                       \
  X(CU_MEMHOSTALLOC_DEVICEMAP, 2)                  \
  X(CU_MEMORYTYPE_HOST, 1)                         \
  X(CU_MEMORYTYPE_DEVICE, 2)                       \
  X(CU_MEMORYTYPE_UNIFIED, 4)                      \
  X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)           \
  X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)            \
  X(CU_STREAM_LEGACY, 1)                           \
  X(CU_STREAM_NON_BLOCKING, 1)                     \
  X(CU_EVENT_DISABLE_TIMING, 2)                    \
  X(CU_STREAM_PER_THREAD, 2)

/* The name, the suffix of the symbol that has this prototype, and the parameters. */
#define CUDA_FUNCTIONS(X)                                                                     \
  X(cuInit, , (unsigned))                                                                     \
  X(cuDriverGetVersion, , (int *))                                                            \
  X(cuGetErrorString, , (cuda_result, const char **))                                         \
  X(cuDeviceGetCount, , (int *))                                                              \
  X(cuDeviceGet, , (int *, int))                                                              \
  X(cuDeviceGetAttribute, , (int *, cuda_enum, int))                                          \
  X(cuDevicePrimaryCtxRetain, , (cuda_context *, int))                                        \
  X(cuCtxGetCurrent, , (cuda_context *))                                                      \
  X(cuCtxSetCurrent, , (cuda_context))                                                        \
  X(cuCtxSynchronize, , (void))                                                               \
  X(cuCtxGetLimit, , (size_t *, cuda_enum))                                                   \
  X(cuCtxSetLimit, , (cuda_enum, size_t))                                                     \
  X(cuModuleLoadDataEx, , (cuda_module *, const void *, unsigned, cuda_enum *, void **))      \
  X(cuModuleGetFunction, , (cuda_function *, cuda_module, const char *))                      \
  X(cuModuleGetGlobal, _v2, (cuda_address *, size_t *, cuda_module, const char *))            \
  X(cuFuncGetAttribute, , (int *, cuda_enum, cuda_function))                                  \
  X(cuFuncSetAttribute, , (cuda_function, cuda_enum, int))                                    \
  X(cuLaunchCooperativeKernel, , (cuda_function, unsigned, unsigned, unsigned, unsigned,      \
                                  unsigned, unsigned, unsigned, cuda_stream, void **))        \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, , (int *, cuda_function, int, size_t))       \
  X(cuLaunchKernel, , (cuda_function, unsigned, unsigned, unsigned, unsigned, unsigned,       \
                       unsigned, unsigned, cuda_stream, void **, void **))                    \
  X(cuMemGetInfo, _v2, (size_t *, size_t *))                                                  \
  X(cuMemAlloc, _v2, (cuda_address *, size_t))                                                \
  X(cuMemAllocManaged, , (cuda_address *, size_t, unsigned))                                  \
  X(cuMemFree, _v2, (cuda_address))                                                           \
  X(cuMemHostAlloc, , (void **, size_t, unsigned))                                            \
  X(cuMemFreeHost, , (void *))                                                                \
  X(cuMemHostGetDevicePointer, _v2, (cuda_address *, void *, unsigned))                       \
  X(cuMemcpyHtoDAsync, _v2, (cuda_address, const void *, size_t, cuda_stream))                \
  X(cuMemcpyDtoHAsync, _v2, (void *, cuda_address, size_t, cuda_stream))                      \
  X(cuMemcpyDtoDAsync, _v2, (cuda_address, cuda_address, size_t, cuda_stream))                \
  X(cuMemcpy2DAsync, _v2, (const struct CUDA_MEMCPY2D_st *, cuda_stream))                     \
  X(cuMemsetD8Async, , (cuda_address, unsigned char, size_t, cuda_stream))                    \
  X(cuDeviceGetName, , (char *, int, int))                                                    \
  X(cuDeviceGetUuid, _v2, (struct CUuuid_st *, int))                                          \
  X(cuDeviceTotalMem, _v2, (size_t *, int))                                                   \
  X(cuDeviceCanAccessPeer, , (int *, int, int))                                               \
  X(cuCtxEnablePeerAccess, , (cuda_context, unsigned))                                        \
  X(cuCtxDisablePeerAccess, , (cuda_context))                                                 \
  X(cuMemHostRegister, _v2, (void *, size_t, unsigned))                                       \
  X(cuMemHostUnregister, , (void *))                                                          \
  X(cuPointerGetAttribute, , (void *, cuda_enum, cuda_address))                               \
  X(cuMemcpyAsync, , (cuda_address, cuda_address, size_t, cuda_stream))                       \
  X(cuMemsetD16Async, , (cuda_address, unsigned short, size_t, cuda_stream))                  \
  X(cuMemsetD32Async, , (cuda_address, unsigned, size_t, cuda_stream))                        \
  X(cuMemsetD2D32Async, , (cuda_address, size_t, unsigned, size_t, size_t, cuda_stream))      \
  X(cuStreamCreateWithPriority, , (cuda_stream *, unsigned, int))                             \
  X(cuStreamDestroy, _v2, (cuda_stream))                                                      \
  X(cuEventDestroy, _v2, (cuda_event))                                                        \
  X(cuEventElapsedTime, , (float *, cuda_event, cuda_event))                                  \
  X(cuStreamCreate, , (cuda_stream *, unsigned))                                              \
  X(cuStreamQuery, , (cuda_stream))                                                           \
  X(cuStreamSynchronize, , (cuda_stream))                                                     \
  X(cuStreamWaitEvent, , (cuda_stream, cuda_event, unsigned))                                 \
  X(cuEventCreate, , (cuda_event *, unsigned))                                                \
  X(cuEventRecord, , (cuda_event, cuda_stream))                                               \
  X(cuEventQuery, , (cuda_event))                                                             \
  X(cuEventSynchronize, , (cuda_event))

#endif
