#include "benchmark.cuh"

__global__ void matvec(double *__restrict__ y, const double *__restrict__ a,
                       const double *__restrict__ x, int m) {
  const double *column = a + (size_t)blockIdx.x * m;
  double s = 0;
  for (int i = threadIdx.x; i < m; i += BLOCK) s += column[i] * x[i];
  s = block_reduce(s);
  if (threadIdx.x == 0) y[blockIdx.x] = s;
}

double run() {
  int m = 12000, n = sized(16, 12000);
  double *a = filled(m * n, 1), *x = filled(m, 2), *y = filled(n, 0);
  while (repeating()) matvec<<<n, BLOCK>>>(y, a, x, m);
  return checksum(y, n);
}
