#include "benchmark.cuh"

constexpr int THREADS = 128;

__device__ void normalize(double *__restrict__ unit, const double *__restrict__ x, int n) {
  __shared__ double factor;
  double squares = 0;
  for (int i = threadIdx.x; i < n; i += THREADS) squares += x[i] * x[i];
  squares = block_reduce(squares);
  if (threadIdx.x == 0) factor = 1 / sqrt(squares);
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += THREADS) unit[i] = factor * x[i];
}

__global__ void normalize_all(double *b, const double *a, int m) {
  normalize(b + blockIdx.x * m, a + blockIdx.x * m, m);
}

double run() {
  int m = 1500, n = sized(48, 50000);
  double *a = filled(m * n, 1), *b = filled(m * n, 0);
  while (repeating()) normalize_all<<<n, THREADS>>>(b, a, m);
  return checksum(b, m * n);
}
