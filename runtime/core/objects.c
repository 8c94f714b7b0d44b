/* Objects whose type or rank only run time knows. */
#include <string.h>

#include "storage.h"

static bool is_empty(const pyf_descriptor *array) {
  for (int d = 0; d < array->rank; d++)
    if (array->dim[d].extent <= 0) return true;
  return !array->base;
}

/* The element after `element` in array element order; null after the last. */
static char *next_element(const pyf_descriptor *array, int64_t *index, char *element) {
  for (int d = 0; d < array->rank; d++) {
    if (++index[d] < array->dim[d].extent) return element + array->dim[d].stride;
    element -= (index[d] - 1) * array->dim[d].stride;
    index[d] = 0;
  }
  return NULL;
}

#define FOR_EACH(element, array)                                            \
  int64_t index[PYF_MAX_RANK] = {0};                                        \
  for (char *element = is_empty(array) ? NULL : (array)->base; element; \
       element = next_element(array, index, element))

void pyf_for_each(const pyf_descriptor *objects, void (*action)(void *)) {
  if (!action) return;
  FOR_EACH(element, objects) action(element);
}

bool pyf_is_contiguous(const pyf_descriptor *array) {
  int64_t expected = array->element_size;
  if (is_empty(array)) return true;
  for (int d = 0; d < array->rank; expected *= array->dim[d++].extent)
    if (array->dim[d].extent != 1 && array->dim[d].stride != expected) return false;
  return true;
}

void pyf_pack_descriptor(pyf_descriptor *packed, const pyf_descriptor *array, bool polymorphic) {
  int64_t size = array->element_size;
  size_t tail = array->rank * sizeof(pyf_dim) + polymorphic * sizeof(pyf_type *);
  memcpy(packed, array, sizeof *array + tail);
  if (pyf_is_contiguous(array)) return;
  for (int d = 0; d < array->rank; size *= array->dim[d++].extent) packed->dim[d].stride = size;
  char *to = packed->base = pyf_allocate(size, NULL);
  FOR_EACH(element, array) {
    memcpy(to, element, array->element_size);
    to += array->element_size;
  }
}

void pyf_unpack_descriptor(const pyf_descriptor *packed, const pyf_descriptor *array,
                           bool copy_back) {
  const char *from = packed->base;
  if (from == array->base) return;
  if (copy_back) {
    FOR_EACH(element, array) {
      memcpy(element, from, array->element_size);
      from += array->element_size;
    }
  }
  free(packed->base);
}

void pyf_initialize(const pyf_descriptor *objects) {
  const pyf_type *type = pyf_dynamic_type(objects);
  if (type) pyf_for_each(objects, type->initialize);
}

void pyf_duplicate(const pyf_descriptor *objects) {
  const pyf_type *type = pyf_dynamic_type(objects);
  if (type) pyf_for_each(objects, type->duplicate);
}

void pyf_imitate(const pyf_descriptor *contiguous, const pyf_descriptor *originals) {
  const pyf_type *type = pyf_dynamic_type(contiguous);
  if (!type || !type->imitate) return;
  char *object = contiguous->base;
  FOR_EACH(original, originals) {
    type->imitate(object, original);
    object += contiguous->element_size;
  }
}

void pyf_destroy(pyf_descriptor *objects, bool finalize) {
  const pyf_type *type = pyf_dynamic_type(objects);
  if (type && finalize && type->destroy) type->destroy(objects);
  else if (type) pyf_for_each(objects, type->release);
}

bool pyf_extends(const pyf_type *type, const pyf_type *ancestor) {
  while (type && type != ancestor) type = type->parent;
  return type != NULL;
}
