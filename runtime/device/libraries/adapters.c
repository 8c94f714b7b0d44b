/* The functions whose interface in Fortran is not that in C. */
#include "../internal.h"
#include "cuda_libraries.h"
#include "gpu.h"

/* On the cores, cuRAND's generators for the host give the same numbers. */
int32_t pyf_curandCreateGenerator(void **generator, int32_t type) {
  int32_t (*create)(void **, int32_t) = pyf_is_gpu(pyf_acc_device(-1, NULL))
                                            ? GPU_FUNCTION(curand, curandCreateGenerator)
                                            : ANY_FUNCTION(curand, curandCreateGeneratorHost);
  return create(generator, type);
}

typedef struct {
  char bytes[128];
} nccl_id;

int32_t pyf_ncclCommInitRank(void **comm, int32_t count, const nccl_id *id, int32_t rank) {
  int32_t (*start)(void **, int32_t, nccl_id, int32_t) = GPU_FUNCTION(nccl, ncclCommInitRank);
  return start(comm, count, *id, rank);
}

/* Plain cuFFT stands in for cuFFTMp, and cannot spread a transform over processes. */
int32_t pyf_cufftMpAttachComm(int32_t plan, int32_t type, const void *communicator) {
  enum { CUFFT_NOT_SUPPORTED = 16 };
  (void)plan, (void)type, (void)communicator;
  return CUFFT_NOT_SUPPORTED;
}
