/* Questions about the present table, and storage that the user puts into it. */
#include "internal.h"

/* Of an assumed-size array, the first element stands for the whole. */
pyf_range pyf_range_of(const pyf_descriptor *section) {
  pyf_range range = {section->base, section->base ? section->element_size : 0};
  for (int d = 0; d < section->rank && range.size; d++) {
    pyf_dim dim = section->dim[d];
    if (dim.extent <= 0) return (pyf_range){section->base, dim.extent ? section->element_size : 0};
    int64_t span = (dim.extent - 1) * dim.stride;
    if (span < 0) range.start += span;
    range.size += span < 0 ? -span : span;
  }
  return range;
}

bool pyf_is_present(pyf_device *device, pyf_range range) {
  if (!pyf_has_own_memory(device)) return true;
  pthread_mutex_lock(&device->lock);
  bool is_present = pyf_block_containing(device, range);
  pthread_mutex_unlock(&device->lock);
  return is_present || pyf_is_managed(range.start);
}

void *pyf_device_address(pyf_device *device, const void *host) {
  if (!pyf_has_own_memory(device)) return (void *)host;
  pthread_mutex_lock(&device->lock);
  pyf_block *block = pyf_block_containing(device, (pyf_range){(char *)host, 1});
  void *address = block ? pyf_on_device(block, host) : NULL;
  if (block) block->is_exposed = true;
  pthread_mutex_unlock(&device->lock);
  return !block && pyf_is_managed(host) ? (void *)host : address;
}

void *pyf_host_address(pyf_device *device, const void *address) {
  if (!pyf_has_own_memory(device)) return (void *)address;
  pthread_mutex_lock(&device->lock);
  pyf_block *block = pyf_block_at_device_address(device, address);
  void *host = block ? block->host.start + ((const char *)address - block->device) : NULL;
  pthread_mutex_unlock(&device->lock);
  return !block && pyf_is_managed(address) ? (void *)address : host;
}

/* False if the data already has some other device copy. */
bool pyf_associate(pyf_device *device, pyf_range range, void *storage, const char *where) {
  if (!pyf_has_own_memory(device)) return true;
  pthread_mutex_lock(&device->lock);
  pyf_block *block = pyf_block_overlapping(device, range);
  pyf_item item = {.name = "data", .where = where};
  if (!block) block = pyf_block_insert(device, range, storage, true, &item);
  __atomic_store_n(&device->has_users_storage, true, __ATOMIC_RELAXED);
  bool succeeded = block->host.start == range.start && block->device == storage;
  pthread_mutex_unlock(&device->lock);
  return succeeded;
}

/* False unless `pyf_associate` put the data there, and no data region holds it. */
bool pyf_disassociate(pyf_device *device, void *host) {
  if (!pyf_has_own_memory(device)) return true;
  pthread_mutex_lock(&device->lock);
  pyf_block *block = pyf_block_overlapping(device, (pyf_range){host, 1});
  bool succeeded = block && block->host.start == host && block->is_permanent &&
                   !block->is_declared && !block->structured;
  if (succeeded) pyf_block_remove(device, block, (pyf_request){PYF_QUEUE_NONE, NULL});
  pthread_mutex_unlock(&device->lock);
  return succeeded;
}
