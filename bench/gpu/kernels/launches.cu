#include "benchmark.cuh"

constexpr int N = 1000;

__global__ void bump(double *a) {
  if (global_thread() < N) a[global_thread()] += 1;
}

double run() {
  double *a = filled(N, 1);
  while (repeating())
    for (int k = 0; k < sized(5, 1000); k++) bump<<<pieces(N, BLOCK), BLOCK>>>(a);
  return checksum(a, N);
}
