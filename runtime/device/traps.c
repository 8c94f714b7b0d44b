/* A kernel on `sim` that touches the host's memory stops, as it would on a GPU.
 *
 * Such a variable is legal as long as the kernel leaves it alone, so it is given an address that
 * nothing can use, from which a fault tells which variable it was. */
#include <stdio.h>
#include <sys/mman.h>

#include "internal.h"

enum { TRAPS = 64 };
static const int64_t TRAP_BYTES = INT64_C(1) << 32;

static struct {
  pthread_mutex_t lock;
  char *start;
  int64_t count;
  struct trap {
    const char *name, *where;
  } set[TRAPS];
} traps = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void explain(void *address) {
  uint64_t number = ((uintptr_t)address - (uintptr_t)traps.start) / TRAP_BYTES;
  if (number >= TRAPS || !traps.set[number].name) return;
  pyf_fatal(traps.set[number].where, "the kernel uses '%s', which is in the host's memory",
            traps.set[number].name);
}

void *pyf_device_guard(pyf_device *device, const pyf_descriptor *data, const char *name,
                       const char *where) {
  if (!pyf_has_own_memory(device) || !device->driver->runs_host_code) return data->base;
  pyf_range range = pyf_range_of(data);
  if (!range.size || device->driver->owns(device, range)) return data->base;
  if (pyf_is_managed(range.start)) return data->base;
  pthread_mutex_lock(&traps.lock);
  if (!traps.start) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    traps.start = mmap(NULL, TRAPS * TRAP_BYTES, PROT_NONE, flags, -1, 0);
    if (traps.start != MAP_FAILED) pyf_explain_fault = explain;
  }
  int64_t number = traps.count++ % TRAPS;
  traps.set[number] = (struct trap){name, where};
  pthread_mutex_unlock(&traps.lock);
  if (traps.start == MAP_FAILED) return data->base;
  return traps.start + number * TRAP_BYTES + TRAP_BYTES / 2;
}
