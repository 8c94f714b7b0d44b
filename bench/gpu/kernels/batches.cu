#include "benchmark.cuh"

// A block for each matrix, and a warp for each column.
__global__ void products(double *__restrict__ y, const double *__restrict__ a,
                         const double *__restrict__ x, int n) {
  int start = blockIdx.x * n;
  for (int j = threadIdx.y; j < n; j += blockDim.y) {
    const double *column = a + (size_t)(start + j) * n;
    double s = 0;
    for (int i = threadIdx.x; i < n; i += WARP) s += column[i] * x[start + i];
    s = warp_reduce(s);
    if (threadIdx.x == 0) y[start + j] = s;
  }
}

double run() {
  int n = sized(90, 96), count = sized(12, 12000);
  double *a = filled(n * n * count, 1), *x = filled(n * count, 2), *y = filled(n * count, 0);
  while (repeating()) products<<<count, dim3(WARP, 8)>>>(y, a, x, n);
  return checksum(y, n * count);
}
