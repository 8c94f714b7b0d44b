/* The kernels of matmul.c that read the operands where they are, for the type REAL. The result is
 * only stored to, so a tile that would reach past its edge moves back and overlaps another. */

/* Of fewer rows than a vector has lanes. */
INLINE void NAME(short_columns)(matrix c, matrix a, matrix b, int rows) {
  for (int64_t j = 0; j < c.columns; j++) {
    REAL sums[LANES] = {0};
    for (int64_t k = 0; k < a.columns; k++)
#pragma GCC unroll 8
      for (int i = 0; i < rows; i++) sums[i] += AT(a, i, k) * AT(b, k, j);
#pragma GCC unroll 8
    for (int i = 0; i < rows; i++) AT(c, i, j) = sums[i];
  }
}

INLINE void NAME(strip)(matrix c, matrix a, matrix b, int64_t row, int vectors, int width) {
  int64_t rows[STRIP_VECTORS] = {row, row + LANES, row + 2 * LANES};
  rows[vectors - 1] = least(rows[vectors - 1], c.rows - LANES);
  a.row_stride = c.row_stride = sizeof(REAL);
  for (int64_t column = 0; column < c.columns; column += width) {
    int64_t first = least(column, c.columns - width);
    NAME(vector) sums[STRIP_COLUMNS][STRIP_VECTORS] = {0};
    for (int64_t k = 0; k < a.columns; k++)
#pragma GCC unroll 4
      for (int j = 0; j < width; j++)
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++)
          sums[j][v] += VECTOR_AT(a, rows[v], k) * AT(b, k, first + j);
#pragma GCC unroll 4
    for (int j = 0; j < width; j++)
#pragma GCC unroll 4
      for (int v = 0; v < vectors; v++) VECTOR_AT(c, rows[v], first + j) = sums[j][v];
  }
}

INLINE void NAME(strips)(matrix c, matrix a, matrix b, int width) {
  for (int64_t row = 0; row < c.rows; row += STRIP_VECTORS * LANES) {
    if (c.rows - row > 2 * LANES) NAME(strip)(c, a, b, row, 3, width);
    else if (c.rows - row > LANES) NAME(strip)(c, a, b, row, 2, width);
    else NAME(strip)(c, a, b, row, 1, width);
  }
}

/* Of a single column, where the rows of a lie along memory, as b does, and fill a vector. */
INLINE void NAME(dots)(matrix c, matrix a, matrix b, int height) {
  int64_t last = a.columns - LANES, repeated = -a.columns & (LANES - 1);
  NAME(lanes) lanes;
  for (int lane = 0; lane < LANES; lane++) lanes[lane] = lane;
  NAME(lanes) is_new = lanes >= (LANE_INTEGER)repeated;
  for (int64_t row = 0; row < c.rows; row += height) {
    int64_t first = least(row, c.rows - height);
    NAME(vector) sums[DOT_ROWS];
#pragma GCC unroll 4
    for (int i = 0; i < height; i++) {
      NAME(vector) terms = VECTOR_AT(a, first + i, last) * VECTOR_AT(b, last, 0);
      sums[i] = (NAME(vector))((NAME(lanes))terms & is_new);
    }
    for (int64_t k = 0; k < last; k += LANES)
#pragma GCC unroll 4
      for (int i = 0; i < height; i++) sums[i] += VECTOR_AT(a, first + i, k) * VECTOR_AT(b, k, 0);
#pragma GCC unroll 4
    for (int i = 0; i < height; i++) {
      NAME(half) halves[2];
      memcpy(halves, &sums[i], sizeof halves);
      halves[0] += halves[1];
      REAL sum = halves[0][0];
#pragma GCC unroll 4
      for (int lane = 1; lane < LANES / 2; lane++) sum += halves[0][lane];
      AT(c, first + i, 0) = sum;
    }
  }
}

/* Makes c the product of a and b, unless blocks would do that better. */
INLINE bool NAME(direct)(matrix c, matrix a, matrix b) {
  enum { SIZE = sizeof(REAL) };
  if (c.columns == 1 && a.column_stride == SIZE && b.row_stride == SIZE && a.columns >= LANES) {
    if (c.rows >= DOT_ROWS) NAME(dots)(c, a, b, DOT_ROWS);
    else NAME(dots)(c, a, b, 1);
    return true;
  }
  if (c.rows < LANES) {
#pragma GCC unroll 8
    for (int rows = 1; rows < LANES; rows++)
      if (rows == c.rows) NAME(short_columns)(c, a, b, rows);
    return true;
  }
  REAL gathered[LARGEST_GATHERED / SIZE];
  if (a.rows * a.columns * SIZE > (a.row_stride == SIZE ? LARGEST_DIRECT : LARGEST_GATHERED))
    return false;
  if (a.row_stride != SIZE) {
    for (int64_t k = 0; k < a.columns; k++)
#pragma GCC unroll 4
      for (int64_t i = 0; i < a.rows; i++) gathered[k * a.rows + i] = AT(a, i, k);
    a = (matrix){(char *)gathered, a.rows, a.columns, SIZE, a.rows * SIZE};
  }
  if (c.columns >= STRIP_COLUMNS) NAME(strips)(c, a, b, STRIP_COLUMNS);
  else NAME(strips)(c, a, b, 1);
  return true;
}

WIDE static bool NAME(wide_direct)(pyf_argument *c, pyf_argument *a, pyf_argument *b) {
  return NAME(direct)(part_of(c, 0), part_of(a, 0), part_of(b, 0));
}

/* A complex column is a real one of twice the length, multiplied by either part of b in turn. */
WIDE static bool NAME(wide_complex)(pyf_argument *result, pyf_argument *left, pyf_argument *right) {
  REAL crossed[LARGEST_GATHERED / sizeof(REAL)], *sums = (REAL *)result->base;
  matrix c = part_of(result, 0), a = part_of(left, 0);
  int64_t count = 2 * c.rows * c.columns;
  if (a.row_stride != 2 * sizeof(REAL) || count * sizeof(REAL) > sizeof crossed) return false;
  c.rows = a.rows *= 2;
  c.row_stride = a.row_stride = sizeof(REAL);
  for (int part = 0; part < 2; part++, c.base = (char *)crossed)
    if (!NAME(direct)(c, a, part_of(right, part))) return false;
  for (int64_t i = 0; i < count; i += 2) sums[i] -= crossed[i + 1], sums[i + 1] += crossed[i];
  return true;
}
