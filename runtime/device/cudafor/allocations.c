/* Device memory and pinned memory. */
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "backend.h"
#include "storage.h"

enum { REGISTERED = -1, DEVICE = 1, PINNED = 2, ALIGNMENT = 256 };

typedef struct {
  pyf_range range;
  pyf_device *device;
  int32_t kind;
} allocation;

static void *allocations; /* a search tree */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void add(allocation model) {
  allocation *added = pyf_device_realloc(NULL, sizeof model);
  *added = model;
  pyf_lock(&lock);
  /* acc_shutdown frees memory behind our back, and its addresses may come again. */
  for (allocation **old; (old = tfind(added, &allocations, pyf_compare_ranges));) {
    allocation *stale = *old;
    tdelete(stale, &allocations, pyf_compare_ranges);
    free(stale);
  }
  pyf_tree_insert(added, &allocations, pyf_compare_ranges);
  pyf_unlock(&lock);
}

/* Its kind is zero if there is none. */
static allocation overlapping(pyf_range range) {
  pyf_lock(&lock);
  allocation **node = tfind(&range, &allocations, pyf_compare_ranges);
  allocation found = node ? **node : (allocation){0};
  pyf_unlock(&lock);
  return found;
}

bool pyf_cuda_is_pinned(const void *address) {
  int32_t kind = overlapping((pyf_range){(char *)address, 1}).kind;
  return kind == PINNED || kind == REGISTERED;
}

static cuda_status allocate(void **address, int64_t size, int32_t kind, uint32_t flags,
                            const char *where) {
  pyf_device *device = pyf_acc_device(-1, where);
  *address = NULL;
  if (size < 0) return OUT_OF_MEMORY;
  if (!size) size = 1;
  cuda_status status = 0;
  if (kind == PINNED)
    status = BACKEND(device)->allocate_pinned(device, address, size, flags);
  else if (device)
    status = (*address = pyf_device_malloc(device, size, where)) ? 0 : OUT_OF_MEMORY;
  else
    status = posix_memalign(address, ALIGNMENT, size) ? OUT_OF_MEMORY : 0;
  if (!status) add((allocation){{*address, size}, device, kind});
  return status;
}

/* With `kind` zero, it frees either kind of allocation. */
static cuda_status release(void *address, int32_t kind, const char *where) {
  if (!address) return 0;
  pyf_lock(&lock);
  allocation **node = tfind(&(pyf_range){address, 1}, &allocations, pyf_compare_ranges);
  allocation *found = node ? *node : NULL;
  bool fits = found && found->range.start == address &&
              (kind ? found->kind == kind : found->kind != REGISTERED);
  if (fits) tdelete(found, &allocations, pyf_compare_ranges);
  pyf_unlock(&lock);
  if (!fits) return kind == REGISTERED ? NOT_REGISTERED : INVALID_VALUE;
  allocation freed = *found;
  free(found);
  pyf_cuda_forget_default_stream(freed.range);
  const pyf_cuda_backend *backend = BACKEND(freed.device);
  cuda_status status = backend->wait(freed.device, PYF_QUEUE_ALL, true);
  if (status) return status;
  if (freed.kind == REGISTERED) return backend->unpin(freed.device, address);
  if (freed.kind == PINNED) return backend->free_pinned(freed.device, address);
  pyf_device_free(freed.device, address, where);
  return 0;
}

static bool free_variable(void *address) {
  if (!address || pyf_device_executing()) return false;
  cuda_status status = release(address, 0, NULL);
  if (status != INVALID_VALUE) pyf_cuda_require(status, "this memory cannot be freed", NULL);
  return !status;
}

static void *allocate_variable(int64_t size, int32_t kind, const char *where) {
  if (pyf_device_executing()) return where ? pyf_allocate(size, where) : pyf_try_allocate(size);
  void *address;
  __atomic_store_n(&pyf_frees_for_cuda, free_variable, __ATOMIC_RELAXED);
  if (!pyf_cuda_note(allocate(&address, size, kind, 0, where))) return address;
  if (!where) return NULL;
  if (size < 0) pyf_fatal(where, "the size to allocate overflows");
  pyf_fatal(where, "cannot allocate %" PRId64 " bytes of %s memory", size,
            kind == DEVICE ? "device" : "pinned");
}

void *pyf_try_allocate_device(int64_t size) { return allocate_variable(size, DEVICE, NULL); }

void *pyf_try_allocate_pinned(int64_t size) { return allocate_variable(size, PINNED, NULL); }

void *pyf_allocate_device(int64_t size, const char *where) {
  return allocate_variable(size, DEVICE, where);
}

void *pyf_allocate_pinned(int64_t size, const char *where) {
  return allocate_variable(size, PINNED, where);
}

cuda_status pyf_cudaMalloc(void **address, int64_t size) {
  return pyf_cuda_note(allocate(address, size, DEVICE, 0, "cudaMalloc"));
}

cuda_status pyf_cudaFree(void *address) {
  return pyf_cuda_note(release(address, DEVICE, "cudaFree"));
}

cuda_status pyf_cudaHostAlloc(void **address, int64_t size, uint32_t flags) {
  return pyf_cuda_note(allocate(address, size, PINNED, flags, "cudaHostAlloc"));
}

cuda_status pyf_cudaMallocHost(void **address, int64_t size) {
  return pyf_cudaHostAlloc(address, size, 0);
}

cuda_status pyf_cudaFreeHost(void *address) {
  return pyf_cuda_note(release(address, PINNED, "cudaFreeHost"));
}

cuda_status pyf_cudaHostRegister(void *address, int64_t size, uint32_t flags) {
  pyf_range range = {address, size};
  if (!address || size <= 0) return pyf_cuda_note(INVALID_VALUE);
  if (overlapping(range).kind) return pyf_cuda_note(ALREADY_REGISTERED);
  pyf_device *device = pyf_acc_device(-1, "cudaHostRegister");
  cuda_status status = BACKEND(device)->pin(device, range, flags);
  if (!status) add((allocation){range, device, REGISTERED});
  return pyf_cuda_note(status);
}

cuda_status pyf_cudaHostUnregister(void *address) {
  return pyf_cuda_note(release(address, REGISTERED, "cudaHostUnregister"));
}

/* Host and device share one space of addresses. */
cuda_status pyf_cudaHostGetDevicePointer(void **address, void *host, uint32_t flags) {
  *address = host;
  return pyf_cuda_note(flags || !pyf_cuda_is_pinned(host) ? INVALID_VALUE : 0);
}

/* Assignment between C_PTR and C_DEVPTR. */

void pyf_to_devptr(void **to, void *from) { *to = from; }

void pyf_from_devptr(void **to, void *from) { *to = from; }
