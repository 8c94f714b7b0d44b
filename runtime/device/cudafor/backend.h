/* CUDA's host API, written once above what a GPU and the host's cores each provide for it. */
#ifndef PYFLANG_CUDAFOR_BACKEND_H
#define PYFLANG_CUDAFOR_BACKEND_H

#include "../internal.h"
#include "cudafor.h"

/* NVIDIA's driver and runtime number their errors alike. */
typedef int32_t cuda_status;
enum {
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  INVALID_PITCH = 12,
  INVALID_DEVICE = 101,
  INVALID_HANDLE = 400,
  NOT_READY = 600,
  PEER_ALREADY_ENABLED = 704,
  PEER_NOT_ENABLED = 705,
  ALREADY_REGISTERED = 712,
  NOT_REGISTERED = 713,
};

enum { NULL_STREAM = 0, LEGACY_STREAM = 1, PER_THREAD_STREAM = 2 };
enum { STREAM_IS_NON_BLOCKING = 1, EVENT_IS_UNTIMED = 2 };

enum { FIRST_STREAM_QUEUE = PYF_LEGACY_QUEUE - 1 };

/* `height` rows of `width` bytes. */
typedef struct {
  char *to;
  int64_t to_pitch;
  const char *from;
  int64_t from_pitch, width, height;
} pyf_cuda_rows;

/* `count` elements that each get the first `size` bytes of `value`. */
typedef struct {
  char *to;
  int64_t count, size;
  char value[16];
} pyf_cuda_fill;

/* The device is null for `cpu`. Without `blocks`, a wait only asks. */
typedef struct pyf_cuda_backend {
  cuda_status (*attribute)(int32_t number, int32_t attribute, int32_t *value);
  cuda_status (*describe)(int32_t number, char *name, int size, size_t *memory);
  int32_t (*version)(void);
  cuda_status (*limit)(pyf_device *, int32_t limit, size_t *value, bool sets);
  cuda_status (*can_reach)(int32_t number, int32_t peer, int32_t *answer);
  cuda_status (*reach)(pyf_device *, pyf_device *peer, bool enables);

  cuda_status (*create_stream)(pyf_device *, uint32_t flags, int32_t priority, int64_t *stream);
  cuda_status (*destroy_stream)(pyf_device *, int32_t queue);
  int64_t (*stream_of)(pyf_device *, int32_t queue);
  /* From now on, the work of `queue` goes to the stream, which so far has had `old_queue`. */
  void (*bind)(pyf_device *, int32_t queue, int64_t stream, int32_t old_queue);
  cuda_status (*wait)(pyf_device *, int32_t queue, bool blocks);

  cuda_status (*create_event)(pyf_device *, uint32_t flags, void **event);
  cuda_status (*destroy_event)(pyf_device *, void *event);
  cuda_status (*record)(pyf_device *, void *event, pyf_request);
  cuda_status (*await_event)(pyf_device *, void *event, bool blocks);
  cuda_status (*follow_event)(pyf_device *, void *event, pyf_request);
  cuda_status (*elapsed)(pyf_device *, void *start, void *end, float *milliseconds);

  cuda_status (*copy)(pyf_device *, pyf_cuda_rows, pyf_request);
  cuda_status (*fill)(pyf_device *, pyf_cuda_fill, pyf_request);
  cuda_status (*allocate_pinned)(pyf_device *, void **address, int64_t size, uint32_t flags);
  cuda_status (*free_pinned)(pyf_device *, void *address);
  cuda_status (*pin)(pyf_device *, pyf_range, uint32_t flags);
  cuda_status (*unpin)(pyf_device *, void *address);
} pyf_cuda_backend;

extern const pyf_cuda_backend pyf_cuda_on_cores, pyf_cuda_on_gpu;

static inline const pyf_cuda_backend *backend_of(const pyf_driver *driver) {
  return driver && driver->cuda ? driver->cuda : &pyf_cuda_on_cores;
}

#define BACKEND(device) backend_of((device) ? (device)->driver : NULL)

/* errors.c. This notes a failure for cudaGetLastError, and gives it back. */

cuda_status pyf_cuda_note(cuda_status status);
void pyf_cuda_require(cuda_status status, const char *what, const char *where);

/* streams.c. A stream that names no work yet is on the current device. */

typedef struct {
  pyf_device *device;
  pyf_request request;
} pyf_cuda_lane;

cuda_status pyf_cuda_create_stream(pyf_device *, uint32_t flags, int32_t priority, int64_t *stream);
cuda_status pyf_cudaStreamSynchronize(const int64_t *stream), pyf_cudaStreamDestroy(int64_t stream);
cuda_status pyf_cuda_find_lane(int64_t stream, const char *where, pyf_cuda_lane *lane);
int64_t pyf_cuda_default_stream(const void *address, const void *other); /* of copies between them */
void pyf_cuda_forget_default_stream(pyf_range range);

/* copies.c. Without a stream it uses the data's default one. */

cuda_status pyf_cuda_start_fill(pyf_cuda_fill work, const int64_t *stream, bool waits,
                                const char *where);

/* allocations.c */

bool pyf_cuda_is_pinned(const void *address);

/* The address in a C_PTR or C_DEVPTR, which counts in bytes; or else that of the data. */
static inline char *pyf_cuda_data(const pyf_descriptor *data, int64_t *element_size) {
  enum { C_POINTER = 7 };
  bool is_address = data->type == C_POINTER && !data->rank;
  *element_size = is_address ? 1 : data->element_size;
  return is_address ? *(char **)data->base : data->base;
}

#endif
