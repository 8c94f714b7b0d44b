/* What compiled CUDA Fortran needs of the host API. The current device is OpenACC's. */
#ifndef PYFLANG_CUDAFOR_H
#define PYFLANG_CUDAFOR_H

#include "device.h"

/* Stands for the thread's default stream, which is the null stream until the program sets one. */
enum { PYF_CUDA_NO_STREAM = -1 };

/* The queue for work that is about to be given to a stream. */
ENTRY int32_t pyf_cuda_queue(pyf_device *device, int64_t stream, const char *where);

/* The host waits for the default stream. */
ENTRY void pyf_cuda_wait(const char *where);

/* What cudaGetLastError is to give, unless this is zero. */
ENTRY void pyf_cuda_set_error(int32_t error);

/* Copies in any direction on the default stream, and waits. Sizes are in bytes. */
ENTRY void pyf_cuda_copy(void *to, const void *from, int64_t size, const char *where);
ENTRY void pyf_cuda_copy_2d(void *to, int64_t to_pitch, const void *from, int64_t from_pitch,
                            int64_t width, int64_t height, const char *where);

/* OpenMP's `interop`. */
ENTRY void *pyf_interop_init(pyf_device *device, bool has_stream, const char *where);
ENTRY void pyf_interop_use(void *object, const char *where);
ENTRY void pyf_interop_destroy(void *object, const char *where);

/* For allocatables and pointers. pyf_release frees these too, once the device is idle. */
ENTRY FRESH void *pyf_try_allocate_device(int64_t size);
ENTRY FRESH void *pyf_allocate_device(int64_t size, const char *where);
ENTRY FRESH void *pyf_try_allocate_pinned(int64_t size);
ENTRY FRESH void *pyf_allocate_pinned(int64_t size, const char *where);

#endif
