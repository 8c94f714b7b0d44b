#include "benchmark.cuh"

__global__ void advect(double *__restrict__ next, const double *__restrict__ q,
                       const double *__restrict__ wind, int nx, int rows) {
  int i = global_thread(), jk = blockIdx.y * blockDim.y + threadIdx.y;
  int row = blockIdx.z * rows + jk, p = row * (nx + 1) + i;
  if (i < nx && jk < rows) next[row * nx + i] = q[p + 1] - wind[jk * nx + i] * (q[p + 1] - q[p]);
}

double run() {
  int nx = sized(120, 360), rows = sized(20, 240) * sized(6, 72), nq = sized(3, 8);
  double *q = filled((nx + 1) * rows * nq, 1), *wind = filled(nx * rows, 2);
  double *next = filled(nx * rows * nq, 0);
  dim3 block(64, 4), grid(pieces(nx, block.x), pieces(rows, block.y), nq);
  while (repeating()) advect<<<grid, block>>>(next, q, wind, nx, rows);
  return checksum(next, nx * rows * nq);
}
