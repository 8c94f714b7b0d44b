/* Pins the host's side of present data, which the GPU can then read and write at the bus's speed.
 *
 * The GPU keeps to the pages that were pinned, even if their addresses are given to others. A
 * variable must outlive its mapping, so that is when it is unpinned. But programs do deallocate
 * what is still mapped, so the heap tells us of that too. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gpu_state.h"
#include "storage.h"

typedef struct pinned {
  pyf_range host; /* first, as the key */
  struct pinned *next;
  pyf_device *device;
} pinned;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* taken last */
static pinned *all;
static pid_t process; /* a child of `fork` cannot use the driver */

static pinned **link_to(pyf_range host) {
  pinned **link = &all;
  while (*link && pyf_compare_ranges(*link, &host)) link = &(*link)->next;
  return link;
}

bool pyf_gpu_is_pinned(const gpu_state *gpu, pyf_range host) {
  if (host.size < PYF_PINNED_FROM) return false;
  pthread_mutex_lock(&lock);
  const pinned *found = *link_to(host);
  bool answer = found && found->device->number == gpu->number && found->host.start <= host.start &&
                host.start + host.size <= found->host.start + found->host.size;
  pthread_mutex_unlock(&lock);
  return answer;
}

static pinned *take_out(pyf_range host) {
  pthread_mutex_lock(&lock);
  pinned **link = link_to(host), *found = *link;
  if (found) *link = found->next;
  pthread_mutex_unlock(&lock);
  return found;
}

void pyf_gpu_unpin(pyf_range host, const char *where) {
  for (pinned *found; (found = take_out(host)); free(found)) {
    if (process != getpid()) continue;
    gpu_state *gpu = pyf_gpu_enter(found->device, where);
    pyf_gpu_finish(gpu, (pyf_request){PYF_QUEUE_NONE, where});
    pyf_gpu_await_downloads(gpu, found->host, PYF_QUEUE_NONE);
    CUDA(gpu, where, cuMemHostUnregister, found->host.start);
    pyf_gpu_leave(gpu);
  }
}

static void unpin_freed(void *storage, int64_t size) {
  pyf_gpu_unpin((pyf_range){storage, size}, NULL);
}

/* Pinning gives memory to every page, and the host may use only a part of a large array. */
static bool is_mostly_resident(pyf_range host) {
  uintptr_t page = sysconf(_SC_PAGESIZE), first = (uintptr_t)host.start & -page;
  int64_t pages = ((uintptr_t)host.start + host.size - first) / page, resident = 0;
  unsigned char *states = malloc(pages);
  if (states && !mincore((void *)first, pages * page, states))
    for (int64_t i = 0; i < pages; i++) resident += states[i] & 1;
  free(states);
  return resident > pages / 8 * 7;
}

bool pyf_gpu_pin(pyf_device *device, pyf_range host, const char *where) {
  if (!is_mostly_resident(host)) return false;
  gpu_state *gpu = pyf_gpu_enter(device, where);
  bool is_done = !pyf_cuda.cuMemHostRegister(host.start, host.size, 0);
  pyf_gpu_leave(gpu);
  if (!is_done) return false;
  pinned *new = pyf_device_realloc(NULL, sizeof *new);
  pthread_mutex_lock(&lock);
  *new = (pinned){host, all, device};
  all = new, process = getpid();
  pthread_mutex_unlock(&lock);
  __atomic_store_n(&pyf_unpin_freed, unpin_freed, __ATOMIC_RELEASE);
  return true;
}
