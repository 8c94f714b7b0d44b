/* CUDA's last error, and the texts that its users expect. */
#include <string.h>

#include "backend.h"
#include "scalars.h"

static _Thread_local cuda_status last_error;

cuda_status pyf_cuda_note(cuda_status status) {
  if (status && status != NOT_READY) last_error = status;
  return status;
}

void pyf_cuda_set_error(int32_t error) { pyf_cuda_note(error); }

cuda_status pyf_cudaPeekAtLastError(void) { return last_error; }

cuda_status pyf_cudaGetLastError(void) {
  cuda_status status = last_error;
  last_error = 0;
  return status;
}

typedef struct {
  cuda_status status;
  const char *name, *text;
} error;

static const error ERRORS[] = {
    {0, "cudaSuccess", "no error"},
    {1, "cudaErrorInvalidValue", "invalid argument"},
    {2, "cudaErrorMemoryAllocation", "out of memory"},
    {3, "cudaErrorInitializationError", "initialization error"},
    {4, "cudaErrorCudartUnloading", "driver shutting down"},
    {9, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
    {12, "cudaErrorInvalidPitchValue", "invalid pitch argument"},
    {21, "cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"},
    {98, "cudaErrorInvalidDeviceFunction", "invalid device function"},
    {100, "cudaErrorNoDevice", "no CUDA-capable device is detected"},
    {101, "cudaErrorInvalidDevice", "invalid device ordinal"},
    {209, "cudaErrorNoKernelImageForDevice",
     "no kernel image is available for execution on the device"},
    {215, "cudaErrorUnsupportedLimit", "limit is not supported on this architecture"},
    {217, "cudaErrorPeerAccessUnsupported",
     "peer access is not supported between these two devices"},
    {400, "cudaErrorInvalidResourceHandle", "invalid resource handle"},
    {600, "cudaErrorNotReady", "device not ready"},
    {700, "cudaErrorIllegalAddress", "an illegal memory access was encountered"},
    {701, "cudaErrorLaunchOutOfResources", "too many resources requested for launch"},
    {702, "cudaErrorLaunchTimeout", "the launch timed out and was terminated"},
    {704, "cudaErrorPeerAccessAlreadyEnabled", "peer access is already enabled"},
    {705, "cudaErrorPeerAccessNotEnabled", "peer access has not been enabled"},
    {710, "cudaErrorAssert", "device-side assert triggered"},
    {712, "cudaErrorHostMemoryAlreadyRegistered",
     "part or all of the requested memory range is already mapped"},
    {713, "cudaErrorHostMemoryNotRegistered",
     "pointer does not correspond to a registered memory region"},
    {715, "cudaErrorIllegalInstruction", "an illegal instruction was encountered"},
    {716, "cudaErrorMisalignedAddress", "misaligned address"},
    {719, "cudaErrorLaunchFailure", "unspecified launch failure"},
    {720, "cudaErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch"},
    {801, "cudaErrorNotSupported", "operation not supported"},
    {999, "cudaErrorUnknown", "unknown error"},
};

static error error_with(cuda_status status) {
  for (size_t i = 0; i < sizeof ERRORS / sizeof *ERRORS; i++)
    if (ERRORS[i].status == status) return ERRORS[i];
  return (error){status, "unrecognized error code", "unrecognized error code"};
}

void pyf_cuda_require(cuda_status status, const char *what, const char *where) {
  if (status) pyf_fatal(where, "%s: %s (CUDA error %d)", what, error_with(status).text, status);
}

void pyf_cudageterrorstring_(char *result, int64_t length, cuda_status status) {
  const char *text = error_with(status).text;
  pyf_copy_padded(result, length, text, strlen(text));
}

void pyf_cudageterrorname_(char *result, int64_t length, cuda_status status) {
  const char *name = error_with(status).name;
  pyf_copy_padded(result, length, name, strlen(name));
}
