/* Keeps heap storage that a host such as Python refers to, even if Fortran deallocates it. */
#ifndef PYFLANG_PINS_H
#define PYFLANG_PINS_H

#include "entry.h"

typedef struct {
  char *address;
  int64_t count;
  void *released;  /* once Fortran has deallocated it: the block that has yet to be freed */
  bool is_foreign; /* the host's own memory, which a DEALLOCATE must leave alone */
  bool is_owned;   /* the start of a block on the heap, which the host will free */
} pyf_pin;

/* The address may be anywhere in a block, or in none. Null if memory is exhausted. */
pyf_pin *pyf_pin_address(void *address, bool is_foreign);
void pyf_unpin(pyf_pin *pin);

static inline bool pyf_was_released(const pyf_pin *pin) {
  return __atomic_load_n(&pin->released, __ATOMIC_ACQUIRE);
}

/* Null until something is pinned. It answers whether the block must not be freed yet. */
extern bool (*pyf_defers_release)(void *storage);

/* Null until the `sim` device has memory. It answers whether the block is that device's. */
extern bool (*pyf_is_device_storage)(void *storage);

#endif
