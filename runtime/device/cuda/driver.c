/* The `gpu` device: finding NVIDIA's driver, and opening each GPU on first use. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../cudafor/backend.h"
#include "gpu_state.h"

enum { OLDEST_MAJOR = 7 };

cuda_library pyf_cuda;

static int ordinals[MOST_GPUS];
static gpu_state *opened[MOST_GPUS];
static bool has_failed;
static _Thread_local cuda_context callers_context; /* while it has entered a GPU */

int pyf_gpu_ordinal(int32_t number) { return ordinals[number]; }

static const char *describe(cuda_result result) {
  const char *text = NULL;
  return pyf_cuda.cuGetErrorString(result, &text) || !text ? "unknown error" : text;
}

void pyf_gpu_check(gpu_state *gpu, cuda_result result, const char *call, const char *where) {
  if (!result) return;
  has_failed = true;
  if (gpu) pyf_gpu_replay(gpu);
  pyf_fatal(where, "the GPU failed: %s (%s gave %u)", describe(result), call, result);
}

/* What queues have yet to print, or to report, is not lost when the program ends. */
static void finish_queues(void) {
  for (int number = 0; number < MOST_GPUS && !has_failed; number++) {
    gpu_state *gpu = opened[number];
    if (!gpu || !gpu->queues || pthread_mutex_trylock(&gpu->lock)) continue;
    cuda_result result = pyf_cuda.cuCtxSetCurrent(gpu->context);
    if (result != CUDA_ERROR_DEINITIALIZED) {
      pyf_gpu_check(gpu, result, "cuCtxSetCurrent", NULL);
      pyf_gpu_synchronize(gpu, NULL);
    }
    pthread_mutex_unlock(&gpu->lock);
  }
  pyf_gpu_close_channels();
}

static gpu_state *open_gpu(int32_t number, const char *where) {
  static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
  pyf_lock(&opening);
  gpu_state *gpu = opened[number];
  if (!gpu) {
    gpu = pyf_device_realloc(NULL, sizeof *gpu);
    *gpu = (gpu_state){
        .lock = PTHREAD_MUTEX_INITIALIZER, .number = number, .ordinal = ordinals[number]};
    CUDA(NULL, where, cuDevicePrimaryCtxRetain, &gpu->context, gpu->ordinal);
    CUDA(NULL, where, cuDeviceGetAttribute, &gpu->processors,
         CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu->ordinal);
    __atomic_store_n(&opened[number], gpu, __ATOMIC_RELEASE);
    atexit(finish_queues);
  }
  pyf_unlock(&opening);
  return gpu;
}

static gpu_state *switch_to(pyf_device *device, cuda_context *previous, const char *where) {
  gpu_state *gpu = __atomic_load_n(&opened[device->number], __ATOMIC_ACQUIRE);
  if (!gpu) gpu = open_gpu(device->number, where);
  CUDA(NULL, where, cuCtxGetCurrent, previous);
  if (*previous != gpu->context) CUDA(NULL, where, cuCtxSetCurrent, gpu->context);
  return gpu;
}

static void make_current(pyf_device *device, const char *where) {
  switch_to(device, &(cuda_context){NULL}, where);
}

gpu_state *pyf_gpu_enter(pyf_device *device, const char *where) {
  gpu_state *gpu = switch_to(device, &callers_context, where);
  pyf_lock(&gpu->lock);
  return gpu;
}

void pyf_gpu_leave(gpu_state *gpu) {
  pyf_unlock(&gpu->lock);
  if (callers_context != gpu->context) CUDA(NULL, NULL, cuCtxSetCurrent, callers_context);
}

static void *allocate(pyf_device *device, int64_t size, pyf_request request) {
  gpu_state *gpu = pyf_gpu_enter(device, request.where);
  cuda_address address = pyf_gpu_take(gpu, size, request);
  pyf_gpu_leave(gpu);
  return (void *)address;
}

static void release(pyf_device *device, void *address, int64_t size, pyf_request request) {
  gpu_state *gpu = pyf_gpu_enter(device, request.where);
  pyf_gpu_finish(gpu, request);
  pyf_gpu_give_back(gpu, (cuda_address)address, size, request);
  pyf_gpu_leave(gpu);
}

static void *allocate_managed(pyf_device *device, int64_t size) {
  gpu_state *gpu = pyf_gpu_enter(device, NULL);
  cuda_address address = 0;
  cuda_result result = pyf_cuda.cuMemAllocManaged(&address, size, CU_MEM_ATTACH_GLOBAL);
  if (result != CUDA_ERROR_OUT_OF_MEMORY) pyf_gpu_check(gpu, result, "cuMemAllocManaged", NULL);
  pyf_gpu_leave(gpu);
  return result ? NULL : (void *)address;
}

static void release_managed(pyf_device *device, pyf_range range) {
  gpu_state *gpu = pyf_gpu_enter(device, NULL);
  CUDA(gpu, NULL, cuMemFree, (cuda_address)range.start);
  pyf_gpu_leave(gpu);
}

static void to_device(pyf_device *device, void *to, const void *from, int64_t size,
                      pyf_request request) {
  gpu_state *gpu = pyf_gpu_enter(device, request.where);
  pyf_gpu_start_upload(gpu, (cuda_address)to, from, size, request);
  pyf_gpu_leave(gpu);
}

static void to_host(pyf_device *device, void *to, const void *from, int64_t size,
                    pyf_request request) {
  gpu_state *gpu = pyf_gpu_enter(device, request.where);
  pyf_gpu_start_download(gpu, to, (cuda_address)from, size, request);
  pyf_gpu_leave(gpu);
}

static void scatter(pyf_device *device, const pyf_piece *pieces, int64_t count,
                    pyf_request request) {
  gpu_state *gpu = pyf_gpu_enter(device, request.where);
  pyf_gpu_start_scatter(gpu, pieces, count, request);
  pyf_gpu_leave(gpu);
}

static void copy_rows(pyf_device *device, pyf_rows host, char *there, bool is_upload,
                      pyf_request request) {
  gpu_state *gpu = pyf_gpu_enter(device, request.where);
  pyf_gpu_start_rows(gpu, host, (cuda_address)there, is_upload, request);
  pyf_gpu_leave(gpu);
}

static void finish(pyf_device *device, pyf_request request) {
  if (request.queue != PYF_QUEUE_NONE || !pyf_gpu_own_queue(device->number)->busy_since) return;
  gpu_state *gpu = pyf_gpu_enter(device, request.where);
  pyf_gpu_finish(gpu, request);
  pyf_gpu_leave(gpu);
}

static void finish_copies(pyf_device *device, pyf_request request) {
  const gpu_queue *own = pyf_gpu_own_queue(device->number);
  if (own->pending.first || own->has_filled) finish(device, request);
}

static void await_host_data(pyf_device *device, pyf_range host, const char *where) {
  gpu_state *gpu = __atomic_load_n(&opened[device->number], __ATOMIC_ACQUIRE);
  if (!gpu || !__atomic_load_n(&gpu->staged_bytes, __ATOMIC_RELAXED)) return;
  pyf_gpu_await_downloads(pyf_gpu_enter(device, where), host, PYF_QUEUE_NONE);
  pyf_gpu_leave(gpu);
}

static void zero(pyf_device *device, void *address, int64_t size, pyf_request request) {
  gpu_state *gpu = pyf_gpu_enter(device, request.where);
  cuda_stream stream = pyf_gpu_stream(gpu, request);
  CUDA(gpu, request.where, cuMemsetD8Async, (cuda_address)address, 0, size, stream);
  pyf_gpu_queue(gpu, request)->has_filled = true;
  pyf_gpu_leave(gpu);
}

static void *global(pyf_device *device, void *host, int64_t size, const void *initial) {
  pyf_request request = {PYF_QUEUE_NONE, NULL};
  int64_t skew = (uintptr_t)host % PYF_BLOCK_ALIGNMENT;
  char *storage = allocate(device, size + skew, request);
  if (!storage) pyf_fatal(NULL, "the GPU has no room for the declared variables");
  if (initial) to_device(device, storage + skew, initial, size, request);
  finish(device, request);
  return storage + skew;
}

static int64_t memory(pyf_device *device, bool only_free) {
  const char *where = "acc_get_property";
  gpu_state *gpu = pyf_gpu_enter(device, where);
  size_t available, total;
  CUDA(gpu, where, cuMemGetInfo, &available, &total);
  available += gpu->pooled_bytes;
  pyf_gpu_leave(gpu);
  return only_free ? available : total;
}

/* The host cannot read a GPU's memory. */
static bool owns(pyf_device *device, pyf_range range) {
  (void)device, (void)range;
  return false;
}

static void trim(pyf_device *device, const char *where) {
  gpu_state *gpu = pyf_gpu_enter(device, where);
  pyf_gpu_empty_pool(gpu, where);
  pyf_gpu_free_staging(gpu, where);
  pyf_gpu_leave(gpu);
}

static pyf_driver driver = {
    .name = "gpu",
    .vendor = "NVIDIA",
    .acc_type = PYF_ACC_NVIDIA,
    .requirements = ~PYF_REVERSE_OFFLOAD,
    .allocate = allocate,
    .release = release,
    .allocate_managed = allocate_managed,
    .release_managed = release_managed,
    .to_device = to_device,
    .to_host = to_host,
    .scatter = scatter,
    .copy_rows = copy_rows,
    .finish = finish,
    .finish_copies = finish_copies,
    .await_host_data = await_host_data,
    .zero = zero,
    .global = global,
    .reclaim = pyf_gpu_reclaim,
    .owns = owns,
    .wait = pyf_gpu_wait,
    .is_idle = pyf_gpu_is_idle,
    .memory = memory,
    .make_current = make_current,
    .trim = trim,
    .pin = pyf_gpu_pin,
    .unpin = pyf_gpu_unpin,
    .cuda = &pyf_cuda_on_gpu,
};

bool pyf_is_gpu(const pyf_device *device) { return device && device->driver == &driver; }

/* It is here so that any program with GPU code links this file. */
void pyf_gpu_register(const pyf_image *image, const void *code, const char *where) {
  if (code && where && !image->is_linked)
    pyf_fatal(where, "this file has GPU code, so pyflang must link the program");
}

#define LIBRARY "libcuda.so.1"

static const char *load_driver(bool *is_fault) {
  static char message[512];
  void *library = dlopen(LIBRARY, RTLD_NOW);
  const char *error = library ? NULL : dlerror();
  /* The loader names a library that it has found by its whole path. */
  *is_fault = !error || strncmp(error, LIBRARY ":", strlen(LIBRARY ":"));
  if (!*is_fault) return "NVIDIA's driver (" LIBRARY ") is not installed";
  if (error) {
    snprintf(message, sizeof message, "NVIDIA's driver does not load: %s", error);
    return message;
  }
  /* Few programs ask for a UUID, so the others need no driver that is new enough for it. */
#define LOOK_UP(name, suffix, parameters)                                                  \
  if (!(pyf_cuda.name = dlsym(library, #name #suffix)) && strcmp(#name, "cuDeviceGetUuid")) \
    return "NVIDIA's driver is too old";
  CUDA_FUNCTIONS(LOOK_UP)
  cuda_result result = pyf_cuda.cuInit(0);
  if (!result) return NULL;
  *is_fault = result != CUDA_ERROR_NO_DEVICE;
  snprintf(message, sizeof message, "%s (cuInit gave %u)", describe(result), result);
  return message;
}

const pyf_driver *pyf_find_gpus(int32_t *count, const char **obstacle, bool *is_fault) {
  int installed, ordinal, major, reads_host_memory;
  *count = 0;
  if ((*obstacle = load_driver(is_fault))) return NULL;
  CUDA(NULL, NULL, cuDeviceGetCount, &installed);
  for (int number = 0; number < installed && *count < MOST_GPUS; number++) {
    CUDA(NULL, NULL, cuDeviceGet, &ordinal, number);
    CUDA(NULL, NULL, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
         ordinal);
    if (major < OLDEST_MAJOR) continue;
    CUDA(NULL, NULL, cuDeviceGetAttribute, &reads_host_memory,
         CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, ordinal);
    if (!reads_host_memory) driver.requirements &= ~PYF_UNIFIED_SHARED_MEMORY;
    ordinals[(*count)++] = ordinal;
  }
  *is_fault = installed > 0;
  *obstacle = "there is no GPU of architecture sm_70 or later";
  return *count ? &driver : NULL;
}
