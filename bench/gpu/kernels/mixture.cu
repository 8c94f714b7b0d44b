#include "benchmark.cuh"

constexpr int SPECIES = 4;

__global__ void relax(double *__restrict__ p, const double *__restrict__ density,
                      const double *__restrict__ temperature, double weight, int n) {
  int i = global_thread();
  if (i >= n) return;
  double moles = 0;
  for (int s = 0; s < SPECIES; s++) moles += density[s * n + i] * (0.5 * (s + 1));
  p[i] += weight * (8.314 * temperature[i] * moles - p[i]);
}

double run() {
  int n = sized(10000, 15000000);
  double *density = filled(n * SPECIES, 1), *temperature = filled(n, 2), *p = filled(n, 3);
  while (repeating())
    for (int step = 1; step <= 2; step++)
      relax<<<pieces(n, BLOCK), BLOCK>>>(p, density, temperature, 1 / (1 + 0.1 * step), n);
  return checksum(p, n);
}
