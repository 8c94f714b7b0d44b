#include "gfortran.h"

/* The array descriptor of gfortran 8 and later. */
typedef struct {
  void *base;
  int64_t offset; /* in elements, from `base` to where all subscripts would be zero */
  size_t element_size;
  int32_t version;
  int8_t rank, category; /* numbered as ours are, but for the last two */
  int16_t attribute;
  int64_t span;
  struct {
    int64_t stride, lower, upper; /* the stride is in elements */
  } dim[];
} gfortran_descriptor;

enum { GFORTRAN_DERIVED = 5, GFORTRAN_CHARACTER = 6 };

void *pyf_gfortran_descriptor(const pyf_descriptor *array, void *room) {
  if (!array) return NULL;
  int category = PYF_CATEGORY(array->type);
  if (category >= PYF_CHARACTER)
    category = category == PYF_CHARACTER ? GFORTRAN_CHARACTER : GFORTRAN_DERIVED;
  gfortran_descriptor *theirs = room;
  *theirs = (gfortran_descriptor){
      /* gfortran takes a null address for an absent argument, even if it has no elements. */
      .base = array->base ? (void *)array->base : room,
      .element_size = array->element_size,
      .rank = array->rank,
      .category = (int8_t)category,
      .span = (int64_t)array->element_size,
  };
  int64_t stride = 1;
  for (int d = 0; d < array->rank; d++) {
    theirs->dim[d].stride = stride;
    theirs->dim[d].lower = 1;
    theirs->dim[d].upper = array->dim[d].extent;
    theirs->offset -= stride;
    stride *= array->dim[d].extent;
  }
  return theirs;
}
