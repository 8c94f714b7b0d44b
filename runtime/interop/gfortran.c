#include "gfortran.h"

#include <stdlib.h>

/* The array descriptor of gfortran 8 and later. */
typedef struct {
  void *base;
  int64_t offset; /* in spans, from `base` to where all subscripts would be zero */
  size_t element_size;
  int32_t version;
  int8_t rank, category; /* numbered as ours are, but for the last two */
  int16_t attribute;
  int64_t span; /* in bytes: the element's size, unless it is a pointer to components */
  struct {
    int64_t stride, lower, upper; /* the stride is in spans */
  } dim[];
} gfortran_descriptor;

enum { GFORTRAN_DERIVED = 5, GFORTRAN_CHARACTER = 6 };

static gfortran_descriptor *start(void *room, const pyf_descriptor *model, void *base) {
  int category = PYF_CATEGORY(model->type);
  if (category >= PYF_CHARACTER)
    category = category == PYF_CHARACTER ? GFORTRAN_CHARACTER : GFORTRAN_DERIVED;
  gfortran_descriptor *theirs = room;
  *theirs = (gfortran_descriptor){
      .base = base,
      .element_size = model->element_size,
      .rank = model->rank,
      .category = (int8_t)category,
      .span = (int64_t)model->element_size,
  };
  return theirs;
}

void *pyf_gfortran_descriptor(const pyf_descriptor *array, void *room) {
  if (!array) return NULL;
  /* gfortran takes a null address for an absent argument, even if it has no elements. */
  gfortran_descriptor *theirs = start(room, array, array->base ? (void *)array->base : room);
  for (int d = 0; d < array->rank; d++) {
    int64_t stride = theirs->span ? array->dim[d].stride / theirs->span : 1;
    theirs->dim[d].stride = stride;
    theirs->dim[d].lower = 1;
    theirs->dim[d].upper = array->dim[d].extent;
    theirs->offset -= stride;
  }
  return theirs;
}

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

void *pyf_gfortran_lend(pyf_descriptor *array, const pyf_descriptor *model, bool deallocate,
                        void *room) {
  if (!array) return NULL;
  if (deallocate) { /* which gfortran leaves to the caller */
    free(array->base);
    array->base = NULL;
  }
  gfortran_descriptor *theirs = start(room, model, array->base);
  if (!array->base) return theirs;
  int64_t divisor = 0;
  for (int d = 0; d < model->rank; d++)
    divisor = common_divisor(divisor, llabs(array->dim[d].stride));
  if (theirs->span && divisor % theirs->span) theirs->span = divisor;
  for (int d = 0; d < model->rank; d++) {
    const pyf_dim *dim = &array->dim[d];
    theirs->dim[d].stride = theirs->span ? dim->stride / theirs->span : 1;
    theirs->dim[d].lower = dim->lower;
    theirs->dim[d].upper = dim->lower + dim->extent - 1;
    theirs->offset -= dim->lower * theirs->dim[d].stride;
  }
  return theirs;
}

void pyf_gfortran_take_back(pyf_descriptor *array, const pyf_descriptor *model, void *room) {
  if (!array) return;
  const gfortran_descriptor *theirs = room;
  int64_t span = model->attribute == PYF_POINTER ? theirs->span : (int64_t)model->element_size;
  *array = *model;
  array->base = theirs->base;
  for (int d = 0; theirs->base && d < model->rank; d++) {
    int64_t extent = theirs->dim[d].upper - theirs->dim[d].lower + 1;
    array->dim[d] =
        (pyf_dim){theirs->dim[d].lower, extent > 0 ? extent : 0, theirs->dim[d].stride * span};
  }
}
