#include "benchmark.cuh"

__global__ void moments(double *totals, const double *__restrict__ x, const double *__restrict__ y,
                        double shift, int n) {
  double sx = 0, sy = 0, sxx = 0, sxy = 0, largest = 0;
  for (int i = global_thread(); i < n; i += all_threads()) {
    sx += x[i], sy += y[i], sxx += x[i] * x[i], sxy += x[i] * y[i];
    largest = fmax(largest, fabs(y[i] - shift));
  }
  add_to<0>(totals, sx);
  add_to<1>(totals, sy);
  add_to<2>(totals, sxx);
  add_to<3>(totals, sxy);
  raise_to<4>(totals, largest);
}

double run() {
  int n = sized(16000, 1000000), grid = full_grid() / 2;
  double *x = filled(n, 1), *y = filled(n, 2), shift = 0;
  Totals totals(5);
  const double *t = totals.host;
  while (repeating())
    for (int step = 0; step < sized(2, 200); step++) {
      totals.clear();
      moments<<<grid, BLOCK>>>(totals.device, x, y, shift, n);
      totals.fetch();
      shift = (t[0] + t[1] + t[2] + t[3]) / (8 * n) + t[4] / 4;
    }
  return shift;
}
