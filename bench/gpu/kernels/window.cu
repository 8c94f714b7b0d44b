#include "benchmark.cuh"

constexpr int RADIUS = 12;

__global__ void average(double *__restrict__ b, const double *__restrict__ a, int n) {
  __shared__ double near[BLOCK + 2 * RADIUS];
  int i = global_thread(), t = threadIdx.x;
  if (i < n + 2 * RADIUS) near[t] = a[i];
  if (t < 2 * RADIUS && i + BLOCK < n + 2 * RADIUS) near[t + BLOCK] = a[i + BLOCK];
  __syncthreads();
  if (i >= n) return;
  double s = 0;
  for (int k = -RADIUS; k <= RADIUS; k++) s += (RADIUS + 1 - abs(k)) * near[t + RADIUS + k];
  b[i] = s;
}

double run() {
  int n = sized(20000, 50000000);
  double *a = filled(n + 2 * RADIUS, 1), *b = filled(n, 0);
  while (repeating()) average<<<pieces(n, BLOCK), BLOCK>>>(b, a, n);
  return checksum(b, n);
}
