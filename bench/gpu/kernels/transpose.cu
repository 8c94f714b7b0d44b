#include "benchmark.cuh"

constexpr int TILE = 32, ROWS = 8;

__global__ void transpose(double *__restrict__ b, const double *__restrict__ a, int m, int n) {
  __shared__ double tile[TILE][TILE + 1];
  int x = threadIdx.x, i = blockIdx.x * TILE, j = blockIdx.y * TILE;
  for (int step = 0, y = threadIdx.y; step < TILE / ROWS; step++, y += ROWS)
    if (i + x < m && j + y < n) tile[y][x] = a[(j + y) * m + i + x];
  __syncthreads();
  for (int step = 0, y = threadIdx.y; step < TILE / ROWS; step++, y += ROWS)
    if (j + x < n && i + y < m) b[(i + y) * n + j + x] = tile[x][y];
}

double run() {
  int m = sized(250, 9000), n = sized(190, 8000);
  double *a = filled(m * n, 1), *b = filled(m * n, 0);
  dim3 grid(pieces(m, TILE), pieces(n, TILE));
  while (repeating()) transpose<<<grid, dim3(TILE, ROWS)>>>(b, a, m, n);
  return checksum(b, m * n);
}
