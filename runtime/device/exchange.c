/* Assigns a function's result to a structure whose components may be on the device.
 *
 *     !$acc data copy(x, x%c)
 *     x = f(y)               ! would give x%c other storage, which is not present
 *
 * So the two values change places instead, and each component that keeps its bounds and its type
 * keeps its storage too. */
#include <string.h>

#include "internal.h"

static bool has_same_shape(const pyf_descriptor *a, const pyf_descriptor *b) {
  for (int d = 0; d < a->rank; d++)
    if (a->dim[d].extent != b->dim[d].extent) return false;
  return a->base && b->base && a->element_size == b->element_size;
}

bool pyf_device_holds_like(pyf_device *device, const pyf_descriptor *target,
                           const pyf_descriptor *value) {
  return has_same_shape(target, value) && pyf_dynamic_type(target) == pyf_dynamic_type(value) &&
         pyf_is_present(device, (pyf_range){target->base, 0});
}

static void swap(char *a, char *b, int64_t size) {
  for (int64_t i = 0; i < size; i++) {
    char kept = a[i];
    a[i] = b[i], b[i] = kept;
  }
}

typedef struct {
  pyf_maps *maps;
  ptrdiff_t distance; /* from an element of the target to the same element of the value */
} exchange;

static void exchange_data(pyf_maps *maps, const pyf_descriptor *target, const pyf_descriptor *value,
                          const pyf_type *type, pyf_edge *whole, const char *name);

/* The holders have just been exchanged. */
static void keep_storage(void *state, pyf_edge *edge, char *holder) {
  const exchange *both = state;
  char *other = holder + both->distance;
  pyf_descriptor bare, other_bare;
  if (edge->flags & PYF_EDGE_POINTER || !*(char **)holder || !*(char **)other ||
      memcmp(holder + 8, other + 8, edge->size - 8))
    return;
  swap(holder, other, 8);
  exchange_data(both->maps, pyf_held_by(edge, holder, &bare), pyf_held_by(edge, other, &other_bare),
                pyf_type_held_by(edge, holder), edge->whole ? edge + edge->whole : NULL, edge->name);
}

static void exchange_data(pyf_maps *maps, const pyf_descriptor *target, const pyf_descriptor *value,
                          const pyf_type *type, pyf_edge *whole, const char *name) {
  for (int64_t i = 0, count = pyf_element_count(target); i < count; i++) {
    char *mine = target->base + pyf_element_offset(target->dim, target->rank, i);
    char *theirs = value->base + pyf_element_offset(value->dim, value->rank, i);
    swap(mine, theirs, target->element_size);
    if (whole) pyf_each_component(&(exchange){maps, theirs - mine}, whole, mine, type, keep_storage);
  }
  pyf_maps_add(maps, target, PYF_MAP_TO | PYF_MAP_IF_PRESENT | PYF_MAP_IMPLICIT, name, NULL, NULL, 0);
}

void pyf_device_exchange(pyf_device *device, const pyf_descriptor *target,
                         const pyf_descriptor *value, pyf_edge *whole, const char *name,
                         const char *where) {
  pyf_maps *maps = pyf_maps_new(device, PYF_QUEUE_NONE, false, where);
  exchange_data(maps, target, value, pyf_dynamic_type(target), whole, name);
  pyf_data_update(maps);
}
