/* The numbers in a cudaDeviceProp, in the order of cudafor's type. Each has the attribute that
 * gives it, and its value on the host's cores, which have the limits of an sm_80. */
#define CUDA_PROPERTIES(X)                                                            \
  X(int64_t, MaxSharedMemoryPerBlock, 8, 49152)                                       \
  X(int64_t, MaxSharedMemoryPerBlockOptin, 97, 166912)                                \
  X(int64_t, MaxSharedMemoryPerMultiprocessor, 81, 167936)                            \
  X(int64_t, TotalConstantMemory, 9, 65536)                                           \
  X(int64_t, MaxPitch, 11, 2147483647)                                                \
  X(int64_t, TextureAlignment, 14, 512)                                               \
  X(int32_t, MaxThreadsPerBlock, 1, 1024)                                             \
  X(int32_t, MaxBlockDimX, 2, 1024)                                                   \
  X(int32_t, MaxBlockDimY, 3, 1024)                                                   \
  X(int32_t, MaxBlockDimZ, 4, 64)                                                     \
  X(int32_t, MaxGridDimX, 5, 2147483647)                                              \
  X(int32_t, MaxGridDimY, 6, 65535)                                                   \
  X(int32_t, MaxGridDimZ, 7, 65535)                                                   \
  X(int32_t, WarpSize, 10, 32)                                                        \
  X(int32_t, MaxRegistersPerBlock, 12, 65536)                                         \
  X(int32_t, MaxRegistersPerMultiprocessor, 82, 65536)                                \
  X(int32_t, ComputeCapabilityMajor, 75, 8)                                           \
  X(int32_t, ComputeCapabilityMinor, 76, 0)                                           \
  X(int32_t, MultiProcessorCount, 16, 1)                                              \
  X(int32_t, MaxThreadsPerMultiProcessor, 39, 2048)                                   \
  X(int32_t, MaxBlocksPerMultiprocessor, 106, 32)                                     \
  X(int32_t, ClockRate, 13, 1000000)                                                  \
  X(int32_t, MemoryClockRate, 36, 1000000)                                            \
  X(int32_t, GlobalMemoryBusWidth, 37, 64)                                            \
  X(int32_t, L2CacheSize, 38, 1048576)                                                \
  X(int32_t, GpuOverlap, 15, 1)                                                       \
  X(int32_t, KernelExecTimeout, 17, 0)                                                \
  X(int32_t, Integrated, 18, 0)                                                       \
  X(int32_t, CanMapHostMemory, 19, 1)                                                 \
  X(int32_t, ComputeMode, 20, 0)                                                      \
  X(int32_t, ConcurrentKernels, 31, 1)                                                \
  X(int32_t, EccEnabled, 32, 0)                                                       \
  X(int32_t, PciBusId, 33, 0)                                                         \
  X(int32_t, PciDeviceId, 34, 0)                                                      \
  X(int32_t, PciDomainId, 50, 0)                                                      \
  X(int32_t, TccDriver, 35, 0)                                                        \
  X(int32_t, AsyncEngineCount, 40, 2)                                                 \
  X(int32_t, UnifiedAddressing, 41, 1)                                                \
  X(int32_t, StreamPrioritiesSupported, 78, 1)                                        \
  X(int32_t, ManagedMemory, 83, 1)                                                    \
  X(int32_t, IsMultiGpuBoard, 84, 0)                                                  \
  X(int32_t, SingleToDoublePrecisionPerfRatio, 87, 2)                                 \
  X(int32_t, PageableMemoryAccess, 88, 0)                                             \
  X(int32_t, ConcurrentManagedAccess, 89, 1)                                          \
  X(int32_t, CooperativeLaunch, 95, 1)
