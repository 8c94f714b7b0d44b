/* What the stubs of NVIDIA's libraries use. ftn/driver/linking/cuda_stubs.py writes them. */
#ifndef PYFLANG_CUDA_LIBRARIES_H
#define PYFLANG_CUDA_LIBRARIES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const char *name, *title, *wheel, *files[3];
  void *handle;
} pyf_cuda_library;

void *pyf_cuda_look_up(pyf_cuda_library *library, const char *name, void **known);
void pyf_cuda_require_gpu(const pyf_cuda_library *library, const char *name);

/* Looks it up, and makes the current GPU's context this thread's, as the libraries expect. */
void *pyf_cuda_function(pyf_cuda_library *library, const char *name, void **known, bool needs_gpu);

#define LIBRARY_FUNCTION(library, name, needs_gpu)                      \
  ({                                                                    \
    extern pyf_cuda_library pyf_library_##library;                      \
    static void *known;                                                 \
    pyf_cuda_function(&pyf_library_##library, #name, &known, needs_gpu); \
  })
#define GPU_FUNCTION(library, name) LIBRARY_FUNCTION(library, name, true)
#define ANY_FUNCTION(library, name) LIBRARY_FUNCTION(library, name, false)

/* 1 for a scalar in the GPU's memory, and 0 for one that the host may use now. */
int32_t pyf_cuda_pointer_mode(const void *scalar);

/* C programs tell the handle where their scalars lie. Fortran programs just pass them. */
#define WITH_POINTER_MODE(get, set, handle, scalar, call)   \
  int32_t before, status = get(handle, &before);            \
  if (status) return status;                                \
  int32_t wanted = pyf_cuda_pointer_mode(scalar);           \
  if (wanted != before) set(handle, wanted);                \
  status = call;                                            \
  if (wanted != before) set(handle, before);                \
  return status

void pyf_cuda_give_text(char *result, int64_t length, const char *text);

void *pyf_cublas_handle(const char *routine);
int32_t pyf_cublas_option(char letter, const char *letters);
void pyf_cublas_require(int32_t status, const char *routine);

#endif
