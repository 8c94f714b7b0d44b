/* The routines of cuBLAS that take no handle share one for each thread and GPU. */
#include <ctype.h>
#include <string.h>

#include "../internal.h"
#include "cuda_libraries.h"

int32_t pyf_cublasCreate_v2(void **handle), pyf_cublasDestroy_v2(void *handle);
int32_t pyf_cublasSetStream_v2(void *handle, int64_t stream);

static void **own_handle(const char *routine) {
  static _Thread_local void *handles[PYF_MAX_DEVICES];
  extern pyf_cuda_library pyf_library_cublas;
  pyf_cuda_require_gpu(&pyf_library_cublas, routine);
  return &handles[pyf_acc_device(-1, NULL)->number];
}

int32_t pyf_cublasInit(void) {
  void **handle = own_handle("cublasInit");
  return *handle ? 0 : pyf_cublasCreate_v2(handle);
}

int32_t pyf_cublasShutdown(void) {
  void **handle = own_handle("cublasShutdown"), *old = *handle;
  *handle = NULL;
  return old ? pyf_cublasDestroy_v2(old) : 0;
}

void *pyf_cublas_handle(const char *routine) {
  void **handle = own_handle(routine);
  if (!*handle) pyf_cublas_require(pyf_cublasCreate_v2(handle), routine);
  return *handle;
}

void *pyf_cublasGetHandle(void) { return pyf_cublas_handle("cublasGetHandle"); }

int32_t pyf_cublasSetKernelStream(int64_t stream) {
  return pyf_cublasSetStream_v2(pyf_cublas_handle("cublasSetKernelStream"), stream);
}

/* cuBLAS refuses -1, and says which argument it was. */
int32_t pyf_cublas_option(char letter, const char *letters) {
  const char *found = letter ? strchr(letters, toupper((unsigned char)letter)) : NULL;
  return found ? found - letters : -1;
}

/* These routines have no status to give, so a failure ends the program, as XERBLA does. */
void pyf_cublas_require(int32_t status, const char *routine) {
  if (!status) return;
  const char *(*describe)(int32_t) = ANY_FUNCTION(cublas, cublasGetStatusString);
  pyf_fatal(NULL, "%s failed: %s (cuBLAS status %d)", routine, describe(status), status);
}

/* So there is never a failure left to ask about. */
int32_t pyf_cublasGetError(void) { return 0; }
