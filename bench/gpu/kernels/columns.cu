#include "benchmark.cuh"

constexpr int LEVELS = 60;

__global__ void physics(double *__restrict__ t, const double *__restrict__ q,
                        const double *__restrict__ mixing, int n) {
  int i = global_thread();
  if (i >= n) return;
  double upper[LEVELS], rhs[LEVELS];
  upper[0] = 0, rhs[0] = t[i];
  for (int k = 1; k < LEVELS; k++) {
    int p = k * n + i;
    double heated = t[p], saturated = 0.3 * exp(heated);
    if (q[p] > saturated) heated += 0.1 * (q[p] - saturated);
    double pivot = 1 / (1 + mixing[p] * (2 - upper[k - 1]));
    upper[k] = mixing[p] * pivot;
    rhs[k] = (heated + mixing[p] * rhs[k - 1]) * pivot;
  }
  double above = t[(LEVELS - 1) * n + i] = rhs[LEVELS - 1];
  for (int k = LEVELS - 2; k >= 0; k--) t[k * n + i] = above = rhs[k] + upper[k] * above;
}

double run() {
  int n = sized(1000, 400000), size = n * LEVELS;
  double *t = filled(size, 1), *q = filled(size, 2), *mixing = filled(size, 3);
  while (repeating()) physics<<<pieces(n, 128), 128>>>(t, q, mixing, n);
  return checksum(t, size);
}
