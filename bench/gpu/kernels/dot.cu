#include "benchmark.cuh"

__global__ void dot(double *totals, const double *__restrict__ a, const double *__restrict__ b,
                    int n) {
  double sum = 0;
  for (int i = global_thread(); i < n; i += all_threads()) sum += a[i] * b[i];
  add_to<0>(totals, sum);
}

double run() {
  int n = sized(300000, 90000000), grid = full_grid();
  double *a = filled(n, 1), *b = filled(n, 2);
  Totals totals(1);
  while (repeating()) {
    totals.clear();
    dot<<<grid, BLOCK>>>(totals.device, a, b, n);
    totals.fetch();
  }
  return totals.host[0];
}
