/* Assignment to and from CUDA Fortran's device data. */
#include <alloca.h>
#include <stdlib.h>
#include <string.h>

#include "../cudafor/backend.h"
#include "simt.h"

typedef struct {
  int64_t count, to_stride, from_stride;
} repetition;

/* The first repetition that is left is one transfer, if both sides run forward in it. */
static void copy_runs(char *to, const char *from, int64_t width, const repetition *levels, int depth,
                      const char *where) {
  if (!depth) return pyf_cuda_copy(to, from, width, where);
  repetition outer = levels[depth - 1];
  if (depth == 1 && outer.to_stride >= width && outer.from_stride >= width)
    return pyf_cuda_copy_2d(to, outer.to_stride, from, outer.from_stride, width, outer.count, where);
  for (int64_t i = 0; i < outer.count; i++)
    copy_runs(to + i * outer.to_stride, from + i * outer.from_stride, width, levels, depth - 1, where);
}

void pyf_cuda_assign(const pyf_descriptor *to, const pyf_descriptor *from, const char *where) {
  repetition levels[PYF_MAX_RANK];
  int64_t width = to->element_size;
  int depth = 0;
  for (int d = 0; d < to->rank; d++) {
    /* Programs written for nvfortran assign arrays that differ in their last extent. */
    int64_t count = to->dim[d].extent < from->dim[d].extent ? to->dim[d].extent : from->dim[d].extent;
    repetition next = {count, to->dim[d].stride, from->dim[d].stride};
    repetition *last = &levels[depth ? depth - 1 : 0];
    if (next.count <= 0) return;
    if (next.count == 1) continue;
    if (!depth && next.to_stride == width && next.from_stride == width)
      width *= next.count;
    else if (depth && next.to_stride == last->to_stride * last->count &&
             next.from_stride == last->from_stride * last->count)
      last->count *= next.count;
    else
      levels[depth++] = next;
  }
  copy_runs(to->base, from->base, width, levels, depth, where);
}

void pyf_cuda_broadcast(const pyf_descriptor *to, const pyf_descriptor *value, const char *where) {
  pyf_descriptor *from = alloca(sizeof *to + to->rank * sizeof *to->dim);
  *from = *to;
  int64_t size = to->element_size, count = 1;
  bool is_contiguous = true;
  for (int d = 0; d < to->rank; count *= to->dim[d++].extent) {
    from->dim[d] = to->dim[d], from->dim[d].stride = size * count;
    is_contiguous &= to->dim[d].extent == 1 || to->dim[d].stride == size * count;
  }
  if (count <= 0 || !size) return;
  pyf_cuda_fill fill = {to->base, count, size};
  if (is_contiguous && size <= (int64_t)sizeof fill.value && !(size & (size - 1))) {
    memcpy(fill.value, value->base, size);
    pyf_cuda_require(pyf_cuda_start_fill(fill, NULL, true, where), "this assignment failed", where);
    return;
  }
  char *elements = from->base = pyf_device_realloc(NULL, size * count);
  for (int64_t i = 0; i < count; i++) memcpy(elements + i * size, value->base, size);
  pyf_cuda_assign(to, from, where);
  free(elements);
}

void pyf_cuda_await_device(const char *where) {
  pyf_device_wait(pyf_acc_device(-1, where), PYF_QUEUE_ALL, PYF_QUEUE_NONE, where);
}
