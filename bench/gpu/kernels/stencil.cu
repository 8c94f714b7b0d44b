#include "benchmark.cuh"

__global__ void smooth(double *__restrict__ v, const double *__restrict__ u, int nx, int ny) {
  int i = global_thread() + 1, j = blockIdx.y * blockDim.y + threadIdx.y + 1, k = blockIdx.z + 1;
  int plane = nx * ny, p = k * plane + j * nx + i;
  if (i < nx - 1 && j < ny - 1)
    v[p] = u[p - 1] + u[p + 1] + u[p - nx] + u[p + nx] + u[p - plane] + u[p + plane] - 5 * u[p];
}

double run() {
  int nx = sized(250, 500), ny = sized(22, 402), nz = sized(14, 300), n = nx * ny * nz;
  double *u = filled(n, 1), *v = filled(n, 2);
  dim3 block(64, 4), grid(pieces(nx - 2, block.x), pieces(ny - 2, block.y), nz - 2);
  while (repeating()) smooth<<<grid, block>>>(v, u, nx, ny);
  return checksum(v, n);
}
