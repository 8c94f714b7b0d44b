#include "benchmark.cuh"

constexpr int ROWS = 16;  // for each thread, to spread the cost of the reduction

__global__ void jacobi(double *totals, double *__restrict__ v, const double *__restrict__ u, int nx,
                       int ny) {
  int i = global_thread() + 1, row = nx + 2, last = min((blockIdx.y + 1) * ROWS, ny);
  double change = 0;
  if (i <= nx)
    for (int j = blockIdx.y * ROWS + 1; j <= last; j++) {
      int p = j * row + i;
      double next = 0.25 * (u[p - 1] + u[p + 1] + u[p - row] + u[p + row]);
      v[p] = next;
      change = fmax(change, fabs(next - u[p]));
    }
  raise_to<0>(totals, change);
}

double run() {
  int nx = sized(1000, 8000), ny = sized(128, 8000), n = (nx + 2) * (ny + 2);
  double *u = filled(n, 1), *v = filled(n, 2);
  Totals totals(1);
  while (repeating()) {
    totals.clear();
    jacobi<<<dim3(pieces(nx, BLOCK), pieces(ny, ROWS)), BLOCK>>>(totals.device, v, u, nx, ny);
    totals.fetch();
  }
  return totals.host[0] * checksum(v, n);
}
