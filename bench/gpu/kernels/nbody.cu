#include "benchmark.cuh"

// It divides by the root as the Fortran does; rsqrt rounds differently.
__global__ void nbody(double *__restrict__ potential, const double *__restrict__ x,
                      const double *__restrict__ y, int n) {
  int i = global_thread();
  if (i >= n) return;
  double p = 0;
  for (int j = 0; j < n; j++) {
    double dx = x[i] - x[j], dy = y[i] - y[j];
    p += 1 / sqrt(dx * dx + dy * dy + 1);
  }
  potential[i] = p;
}

double run() {
  int n = sized(500, 67000);
  double *x = filled(n, 1), *y = filled(n, 2), *potential = filled(n, 0);
  while (repeating()) nbody<<<pieces(n, 128), 128>>>(potential, x, y, n);
  return checksum(potential, n);
}
