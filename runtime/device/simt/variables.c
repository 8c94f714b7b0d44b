/* CUDA Fortran's static variables. */
#include <stdlib.h>
#include <string.h>

#include "../internal.h"
#include "cudafor.h"
#include "simt.h"
#include "storage.h"

/* Programs count on small variables starting at zero, as they do with nvfortran. */
enum { LARGEST_ZEROED = 1 << 16 };

typedef struct variable {
  struct variable *next;
  pyf_range host;
  bool has_value;
  char *managed;    /* its data, once it has been used */
  uint64_t devices; /* those that know where that is */
  char *published;  /* of a descriptor: what each device has been given */
} variable;

static variable *managed, *described;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void pyf_cuda_declare(void *host, int64_t size, int32_t kind, bool has_value, const char *name,
                      const char *where) {
  if (kind != PYF_STATIC_MANAGED)
    pyf_device_declare(host, size, has_value || size <= LARGEST_ZEROED ? PYF_MAP_TO : 0, name, where);
  if (kind == PYF_STATIC_DEVICE || !size) return;
  variable **list = kind == PYF_STATIC_MANAGED ? &managed : &described;
  variable *added = pyf_device_realloc(NULL, sizeof *added);
  *added = (variable){*list, {host, size}, has_value};
  *list = added;
}

static char *managed_data(variable *each, const char *where) {
  if (!each->managed) {
    char *data = pyf_allocate_managed(each->host.size, where);
    if (each->has_value || each->host.size <= LARGEST_ZEROED)
      memcpy(data, each->host.start, each->host.size);
    __atomic_store_n(&each->managed, data, __ATOMIC_RELEASE);
  }
  return each->managed;
}

void *pyf_cuda_static(void *host, const char *where) {
  return pyf_device_executing() ? host : pyf_device_address(pyf_acc_device(-1, where), host);
}

void *pyf_cuda_managed_static(void *host) {
  if (!pyf_device_driver() || pyf_device_executing()) return host;
  variable *each = managed;
  while (each && each->host.start != host) each = each->next;
  if (!each) return host;
  void *data = __atomic_load_n(&each->managed, __ATOMIC_ACQUIRE);
  if (data) return data;
  pyf_lock(&lock);
  data = managed_data(each, NULL);
  pyf_unlock(&lock);
  return data;
}

/* Comparing at each launch sees every change, also by a procedure that knows it as a dummy. */
static void publish_descriptor(pyf_device *device, variable *each, const char *where) {
  int64_t size = each->host.size, all = size * pyf_device_count();
  if (!each->published) each->published = memset(pyf_device_realloc(NULL, all), 0, all);
  char *last = each->published + size * device->number;
  if (!memcmp(last, each->host.start, size)) return;
  memcpy(last, each->host.start, size);
  pyf_cuda_copy(pyf_device_address(device, each->host.start), last, size, where);
}

void pyf_cuda_publish(pyf_device *device, const char *where) {
  if (!(managed || described) || !pyf_has_own_memory(device)) return;
  pyf_lock(&lock);
  for (variable *each = described; each; each = each->next) publish_descriptor(device, each, where);
  for (variable *each = managed; each; each = each->next) {
    if (each->devices >> device->number & 1) continue;
    pyf_associate(device, each->host, managed_data(each, where), where);
    each->devices |= 1ull << device->number;
  }
  pyf_unlock(&lock);
}
