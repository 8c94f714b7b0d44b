#include "benchmark.cuh"

__global__ void gather(double *__restrict__ b, const double *__restrict__ a, int n) {
  int i = global_thread();
  if (i < n) b[i] = a[i] + a[i + 2];
}

__global__ void blend(double *__restrict__ a, const double *__restrict__ b, int n) {
  int i = global_thread();
  if (i < n) a[i + 1] = 0.5 * a[i + 1] + 0.25 * b[i];
}

double run() {
  int n = sized(3000, 500000);
  double *a = filled(n + 2, 1), *b = filled(n, 0);
  while (repeating())
    for (int step = 0; step < sized(4, 300); step++) {
      gather<<<pieces(n, BLOCK), BLOCK>>>(b, a, n);
      blend<<<pieces(n, BLOCK), BLOCK>>>(a, b, n);
    }
  return checksum(a, n + 2);
}
