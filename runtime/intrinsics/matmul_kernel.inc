/* The part of matmul.c that depends on the type REAL. */
#define LANES (VECTOR_BYTES / (int)sizeof(REAL))
#define TILE_ROWS (2 * LANES)
#define AT(m, i, j) (*(REAL *)((m).base + (i) * (m).row_stride + (j) * (m).column_stride))
#define VECTOR_AT(m, i, j) (*(NAME(vector) *)&AT(m, i, j))

typedef REAL NAME(vector)
    __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(REAL)), may_alias));
typedef REAL NAME(half) __attribute__((vector_size(VECTOR_BYTES / 2)));
typedef LANE_INTEGER NAME(lanes) __attribute__((vector_size(VECTOR_BYTES)));

#include "matmul_direct.inc"

/* Strips of `height` rows, each column by column; the last is padded with its last row, since
 * zeros times an infinity would raise a flag. */
INLINE void NAME(pack)(REAL *to, matrix from, int height) {
  for (int64_t row = 0; row < from.rows; row += height) {
    matrix strip = block_of(from, row, height, 0, from.columns);
    for (int64_t k = 0; k < strip.columns; k++, to += height) {
      if (strip.rows == height && strip.row_stride == sizeof(REAL))
        memcpy(to, &AT(strip, 0, k), height * sizeof(REAL));
      else if (strip.rows == height)
#pragma GCC unroll 16
        for (int i = 0; i < height; i++) to[i] = AT(strip, i, k);
      else
        for (int i = 0; i < height; i++) to[i] = AT(strip, least(i, strip.rows - 1), k);
    }
  }
}

INLINE void NAME(tile)(matrix c, const REAL *a, const REAL *b, int64_t depth, REAL sign) {
  NAME(vector) sums[TILE_COLUMNS][2] = {0};
  for (int64_t k = 0; k < depth; k++, a += TILE_ROWS, b += TILE_COLUMNS) {
    NAME(vector) upper = *(const NAME(vector) *)a, lower = *(const NAME(vector) *)(a + LANES);
#pragma GCC unroll 8
    for (int j = 0; j < TILE_COLUMNS; j++) {
      sums[j][0] += upper * b[j];
      sums[j][1] += lower * b[j];
    }
  }
  bool is_whole = c.rows == TILE_ROWS && c.row_stride == sizeof(REAL);
#pragma GCC unroll 8
  for (int j = 0; j < TILE_COLUMNS; j++) {
    if (j >= c.columns) break;
    NAME(vector) column[2];
    column[0] = sign * sums[j][0], column[1] = sign * sums[j][1];
    if (is_whole) {
      VECTOR_AT(c, 0, j) += column[0];
      VECTOR_AT(c, LANES, j) += column[1];
    } else {
      for (int i = 0; i < c.rows; i++) AT(c, i, j) += ((const REAL *)column)[i];
    }
  }
}

INLINE void NAME(blocks)(matrix c, matrix a, matrix b, REAL sign, REAL *packed_a) {
  REAL *packed_b = packed_a + BLOCK_ROWS * least(BLOCK_DEPTH, a.columns);
  for (int64_t column = 0; column < c.columns; column += BLOCK_COLUMNS)
    for (int64_t k = 0; k < a.columns; k += BLOCK_DEPTH) {
      int64_t depth = least(BLOCK_DEPTH, a.columns - k);
      NAME(pack)(packed_b, transposed(block_of(b, k, depth, column, BLOCK_COLUMNS)), TILE_COLUMNS);
      for (int64_t row = 0; row < c.rows; row += BLOCK_ROWS) {
        matrix block = block_of(c, row, BLOCK_ROWS, column, BLOCK_COLUMNS);
        NAME(pack)(packed_a, block_of(a, row, BLOCK_ROWS, k, depth), TILE_ROWS);
        for (int64_t j = 0; j < block.columns; j += TILE_COLUMNS)
          for (int64_t i = 0; i < block.rows; i += TILE_ROWS)
            NAME(tile)(block_of(block, i, TILE_ROWS, j, TILE_COLUMNS), packed_a + i * depth,
                       packed_b + j * depth, depth, sign);
      }
    }
}

WIDE static void NAME(wide_blocks)(matrix c, matrix a, matrix b, REAL sign, REAL *buffer) {
  NAME(blocks)(c, a, b, sign, buffer);
}

/* Adds the product of a and b to c, or subtracts it. */
static void NAME(accumulate)(matrix c, matrix a, matrix b, bool subtract, void *buffer) {
  if (has_wide_vectors()) NAME(wide_blocks)(c, a, b, subtract ? -1 : 1, buffer);
  else NAME(blocks)(c, a, b, subtract ? -1 : 1, buffer);
}

#undef LANES
#undef TILE_ROWS
#undef AT
#undef VECTOR_AT
#undef REAL
#undef LANE_INTEGER
#undef NAME
