/* The `sim` device: the host's cores with a memory of their own. */
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "pins.h"
#include "storage.h"

enum { ALIGNMENT = 64 };

/* A NaN as a real of kind 4 or 8, and far from any index as an integer. */
static const uint32_t POISON = 0x7ffdead5;

bool pyf_sim_is_poison(const void *storage, int64_t size) {
  return !memcmp(storage, &POISON, size < 4 ? size : 4);
}

void pyf_sim_poison(void *storage, int64_t size) {
  for (int64_t i = 0; i < size / 4; i++) ((uint32_t *)storage)[i] = POISON;
}

static int64_t *bytes_in_use(pyf_device *device) { return (int64_t *)&device->state; }

/* The storage of all such devices, as a search tree of pyf_range. */
static void *allocations;
static pthread_rwlock_t allocations_lock = PTHREAD_RWLOCK_INITIALIZER;

static bool owns(pyf_device *device, pyf_range range) {
  (void)device;
  pthread_rwlock_rdlock(&allocations_lock);
  bool is_found = tfind(&range, &allocations, pyf_compare_ranges);
  pthread_rwlock_unlock(&allocations_lock);
  return is_found || (uintptr_t)range.start == PYF_EMPTY_ADDRESS;
}

/* Kernels share the host's heap, and may deallocate data that was mapped. */
static bool is_mapped(void *storage) {
  return pyf_device_executing() && owns(NULL, (pyf_range){storage, 0});
}

static void *allocate(pyf_device *device, int64_t size, pyf_request request) {
  (void)request;
  int64_t padded = (size / ALIGNMENT + 1) * ALIGNMENT;
  uint32_t *words = aligned_alloc(ALIGNMENT, padded);
  if (!words) return NULL;
  pyf_sim_poison(words, padded);
  pyf_range *range = pyf_device_realloc(NULL, sizeof *range);
  *range = (pyf_range){(char *)words, padded};
  pthread_rwlock_wrlock(&allocations_lock);
  pyf_tree_insert(range, &allocations, pyf_compare_ranges);
  pthread_rwlock_unlock(&allocations_lock);
  __atomic_store_n(&pyf_is_device_storage, is_mapped, __ATOMIC_RELAXED);
  __atomic_fetch_add(bytes_in_use(device), size, __ATOMIC_RELAXED);
  return words;
}

static void release(pyf_device *device, void *address, int64_t size, pyf_request request) {
  (void)request;
  __atomic_fetch_sub(bytes_in_use(device), size, __ATOMIC_RELAXED);
  pyf_range key = {address, 0};
  pthread_rwlock_wrlock(&allocations_lock);
  pyf_range *range = *(pyf_range **)tfind(&key, &allocations, pyf_compare_ranges);
  tdelete(&key, &allocations, pyf_compare_ranges);
  pthread_rwlock_unlock(&allocations_lock);
  free(range);
  pyf_sim_free_when_idle(address);
}

static void *allocate_managed(pyf_device *device, int64_t size) {
  (void)device;
  void *storage;
  return posix_memalign(&storage, ALIGNMENT, size) ? NULL : storage;
}

static void release_managed(pyf_device *device, pyf_range range) {
  (void)device;
  free(range.start);
}

static void reclaim(pyf_device *device, void *to, void *from, int64_t size, pyf_request request) {
  (void)request;
  if (size) memcpy(to, from, size);
  if (!owns(device, (pyf_range){from, 0})) pyf_release(from);
}

/* Without `from`, it zeroes. */
typedef struct {
  void *to;
  const void *from;
  int64_t size;
} transfer;

static void carry_out(void *argument) {
  transfer *work = argument;
  if (work->from)
    memmove(work->to, work->from, work->size);
  else
    memset(work->to, 0, work->size);
}

static void upload_staged(void *argument) {
  transfer *work = argument;
  memcpy(work->to, work + 1, work->size);
}

static void start(pyf_device *device, int32_t queue, transfer work, pyf_job job) {
  job.arguments = &work, job.size = sizeof work;
  if (pyf_sim_defers(device, queue))
    pyf_sim_defer(device, queue, job);
  else
    carry_out(&work);
}

static void to_device(pyf_device *device, void *to, const void *from, int64_t size,
                      pyf_request request) {
  pyf_range data = {(char *)from, size};
  pyf_sim_await_downloads(data, PYF_QUEUE_NONE);
  start(device, request.queue, (transfer){to, from, size},
        (pyf_job){.run = upload_staged, .data = data});
}

static void to_host(pyf_device *device, void *to, const void *from, int64_t size,
                    pyf_request request) {
  pyf_range host = {to, size};
  pyf_sim_await_downloads(host, request.queue);
  start(device, request.queue, (transfer){to, from, size},
        (pyf_job){.run = carry_out, .host = host});
}

static void zero(pyf_device *device, void *address, int64_t size, pyf_request request) {
  start(device, request.queue, (transfer){address, NULL, size}, (pyf_job){.run = carry_out});
}

static void *global(pyf_device *device, void *host, int64_t size, const void *initial) {
  (void)host;
  void *storage = allocate(device, size, (pyf_request){PYF_QUEUE_NONE, NULL});
  if (!storage) pyf_fatal(NULL, "the device has no room for its declared variables");
  return initial ? memcpy(storage, initial, size) : storage;
}

static void finish(pyf_device *device, pyf_request request) { (void)device, (void)request; }

static void await_host_data(pyf_device *device, pyf_range host, const char *where) {
  (void)device, (void)where;
  pyf_sim_await_downloads(host, PYF_QUEUE_NONE);
}

static bool is_idle(pyf_device *device, int32_t queue) {
  pyf_sim_wait(device, queue, (pyf_request){PYF_QUEUE_NONE, NULL});
  return true;
}

static int64_t memory(pyf_device *device, bool only_free) {
  int64_t total = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return only_free ? total - __atomic_load_n(bytes_in_use(device), __ATOMIC_RELAXED) : total;
}

const pyf_driver pyf_sim_driver = {
    .name = "sim",
    .vendor = "pyflang",
    .acc_type = PYF_ACC_SIM,
    .requirements = ~PYF_REVERSE_OFFLOAD,
    .runs_host_code = true,
    .allocate = allocate,
    .release = release,
    .allocate_managed = allocate_managed,
    .release_managed = release_managed,
    .to_device = to_device,
    .to_host = to_host,
    .finish = finish,
    .finish_copies = finish,
    .await_host_data = await_host_data,
    .zero = zero,
    .global = global,
    .reclaim = reclaim,
    .owns = owns,
    .wait = pyf_sim_wait,
    .is_idle = is_idle,
    .memory = memory,
};
