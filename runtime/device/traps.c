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

static bool is_sim(const pyf_device *device) {
  return pyf_has_own_memory(device) && device->driver->runs_host_code;
}

static void *trap_for(void *address, const char *name, const char *where) {
  if (pyf_is_managed(address)) return address;
  pthread_mutex_lock(&traps.lock);
  if (!traps.start) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    traps.start = mmap(NULL, TRAPS * TRAP_BYTES, PROT_NONE, flags, -1, 0);
    if (traps.start != MAP_FAILED) pyf_explain_fault = explain;
  }
  int64_t number = traps.count++ % TRAPS;
  traps.set[number] = (struct trap){name, where};
  pthread_mutex_unlock(&traps.lock);
  if (traps.start == MAP_FAILED) return address;
  return traps.start + number * TRAP_BYTES + TRAP_BYTES / 2;
}

void *pyf_device_guard(pyf_device *device, const pyf_descriptor *data, const char *name,
                       const char *where) {
  if (!is_sim(device)) return data->base;
  pyf_range range = pyf_range_of(data);
  if (!range.size || device->driver->owns(device, range)) return data->base;
  return trap_for(data->base, name, where);
}

/* Kernels have their stacks and their heap among the host's. Until one takes an address there, any
 * that is not the device's must have come from the host. */
static bool kernels_have_addresses;

void pyf_device_takes_address(void *address) {
  pyf_device *device = pyf_device_executing();
  if (is_sim(device) && !device->driver->owns(device, (pyf_range){address, 0}))
    __atomic_store_n(&kernels_have_addresses, true, __ATOMIC_RELAXED);
}

void *pyf_device_checked_address(void *address, const char *name, const char *where) {
  pyf_device *device = pyf_device_executing();
  pyf_range place = {address, 0};
  if (!address || !is_sim(device) || device->driver->owns(device, place)) return address;
  bool is_hosts = !__atomic_load_n(&kernels_have_addresses, __ATOMIC_RELAXED) ||
                  pyf_is_present(device, place);
  return is_hosts && pyf_is_host_data(device, (pyf_range){address, 1})
             ? trap_for(address, name, where)
             : address;
}

void pyf_device_refuse(const char *message, const char *where) {
  if (pyf_device_executing()) pyf_fatal(where, "%s", message);
}
