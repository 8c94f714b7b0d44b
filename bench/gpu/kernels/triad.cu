#include "benchmark.cuh"

__global__ void triad(double *__restrict__ a, const double *__restrict__ b,
                      const double *__restrict__ c, int n) {
  int i = global_thread();
  if (i < n) a[i] = b[i] + 0.5 * c[i];
}

double run() {
  int n = sized(40000, 60000000);
  double *a = filled(n, 0), *b = filled(n, 1), *c = filled(n, 2);
  while (repeating()) triad<<<pieces(n, BLOCK), BLOCK>>>(a, b, c, n);
  return checksum(a, n);
}
