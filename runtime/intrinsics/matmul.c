/* MATMUL. Blocks of large operands are copied into the order that the kernel reads them in, so
 * strides and transposes cost nothing, and each block stays in a cache. Small ones are not. */
#include <string.h>

#include "intrinsics.h"
#include "storage.h"
#include "machine.h"

/* The kernel keeps two vectors of rows by TILE_COLUMNS of the result in registers. */
enum { TILE_BYTES = 2 * VECTOR_BYTES, TILE_COLUMNS = 6 };
enum { BLOCK_ROWS = 96, BLOCK_DEPTH = 256, BLOCK_COLUMNS = 170 * TILE_COLUMNS };
/* The same for the direct kernels, and the bytes of the largest left operand that they take. */
enum { STRIP_VECTORS = 3, STRIP_COLUMNS = 4, DOT_ROWS = 4 };
enum { LARGEST_DIRECT = 64 << 10, LARGEST_GATHERED = 16 << 10 };

typedef struct {
  char *base;
  int64_t rows, columns, row_stride, column_stride;
} matrix;

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static inline matrix block_of(matrix m, int64_t row, int64_t rows, int64_t column,
                              int64_t columns) {
  char *base = m.base + row * m.row_stride + column * m.column_stride;
  rows = least(rows, m.rows - row), columns = least(columns, m.columns - column);
  return (matrix){base, rows, columns, m.row_stride, m.column_stride};
}

static inline matrix transposed(matrix m) {
  return (matrix){m.base, m.columns, m.rows, m.column_stride, m.row_stride};
}

/* The real parts, or the imaginary ones. */
static inline matrix part_of(pyf_argument *array, int part) {
  const pyf_dim *dim = array->dim;
  char *base = array->base + part * PYF_KIND(array->type);
  return (matrix){base, dim[0].extent, dim[1].extent, dim[0].stride, dim[1].stride};
}

#define REAL float
#define LANE_INTEGER int32_t
#define NAME(name) name##_float
#include "matmul_kernel.inc"

#define REAL double
#define LANE_INTEGER int64_t
#define NAME(name) name##_double
#include "matmul_kernel.inc"

void pyf_matmul(pyf_argument *result, pyf_argument *left, pyf_argument *right) {
  int kind = PYF_KIND(result->type), parts = PYF_CATEGORY(result->type) == PYF_COMPLEX ? 2 : 1;
  bool (*direct)(pyf_argument *, pyf_argument *, pyf_argument *) =
      parts == 1 ? kind == 4 ? wide_direct_float : wide_direct_double
                 : kind == 4 ? wide_complex_float : wide_complex_double;
  if (has_wide_vectors() && direct(result, left, right)) return;
  int64_t depth = least(BLOCK_DEPTH, left->dim[1].extent);
  int64_t columns = least(BLOCK_COLUMNS, result->dim[1].extent + TILE_COLUMNS);
  char *buffer = pyf_allocate((BLOCK_ROWS + columns) * depth * kind + TILE_BYTES, NULL);
  void *aligned = buffer + -(uintptr_t)buffer % TILE_BYTES;
  memset(result->base, 0, pyf_element_count(result) * result->element_size);
  for (int p = 0; p < parts; p++)
    for (int q = 0; q < parts; q++)
      (kind == 4 ? accumulate_float : accumulate_double)(part_of(result, p ^ q), part_of(left, p),
                                                         part_of(right, q), p && q, aligned);
  pyf_release(buffer);
}
