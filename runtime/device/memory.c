/* Device memory that the user manages. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

void *pyf_device_malloc(pyf_device *device, int64_t size, const char *where) {
  if (size <= 0) return NULL;
  if (!device) return malloc(size);
  void *address = device->driver->allocate(device, size, (pyf_request){PYF_QUEUE_NONE, where});
  if (!address) return NULL;
  pyf_range *range = pyf_device_realloc(NULL, sizeof *range);
  *range = (pyf_range){address, size};
  pthread_mutex_lock(&device->lock);
  tsearch(range, &device->allocations, pyf_compare_ranges);
  pthread_mutex_unlock(&device->lock);
  return address;
}

void pyf_device_free(pyf_device *device, void *address, const char *where) {
  if (!device || !address) {
    free(address);
    return;
  }
  pthread_mutex_lock(&device->lock);
  pyf_range **node = tfind(&(pyf_range){address, 1}, &device->allocations, pyf_compare_ranges);
  pyf_range *range = node && (*node)->start == address ? *node : NULL;
  if (range) tdelete(range, &device->allocations, pyf_compare_ranges);
  pthread_mutex_unlock(&device->lock);
  if (!range && device->was_shut_down) return; /* which has freed it */
  if (!range) pyf_fatal(where, "%p is not an allocation of this device", address);
  device->driver->release(device, address, range->size, (pyf_request){PYF_QUEUE_NONE, where});
  free(range);
}

void pyf_device_free_all(pyf_device *device, pyf_request request) {
  while (device->allocations) {
    pyf_range *range = *(pyf_range **)device->allocations;
    tdelete(range, &device->allocations, pyf_compare_ranges);
    device->driver->release(device, range->start, range->size, request);
    free(range);
  }
}

void pyf_device_copy(pyf_device *to_device, void *to, pyf_device *from_device, const void *from,
                     int64_t size, pyf_request request) {
  if (size <= 0 || (to == from && to_device == from_device)) return;
  if (to_device && from_device) {
    void *staged = pyf_device_realloc(NULL, size);
    pyf_device_wait(from_device, request.queue, PYF_QUEUE_NONE, request.where);
    request.queue = PYF_QUEUE_NONE;
    pyf_device_copy(NULL, staged, from_device, from, size, request);
    pyf_device_copy(to_device, to, NULL, staged, size, request);
    free(staged);
  } else if (to_device) {
    to_device->driver->to_device(to_device, to, from, size, request);
    to_device->driver->finish(to_device, request);
  } else if (from_device) {
    from_device->driver->to_host(from_device, to, from, size, request);
    from_device->driver->finish(from_device, request);
  } else {
    memmove(to, from, size);
  }
}
