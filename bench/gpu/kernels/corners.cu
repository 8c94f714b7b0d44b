#include "benchmark.cuh"

constexpr int ROWS = 16;  // for each thread, to spread the cost of the reductions

__global__ void summarize(double *totals, const double *__restrict__ density,
                          const double *__restrict__ energy, const double *__restrict__ u,
                          const double *__restrict__ v, int nx, int ny) {
  int i = global_thread(), end = min((blockIdx.y + 1) * ROWS, ny);
  double mass = 0, internal = 0, kinetic = 0;
  if (i < nx)
    for (int j = blockIdx.y * ROWS; j < end; j++) {
      double squares = 0, rho = density[j * nx + i];
      for (int dj = 0; dj < 2; dj++)
        for (int di = 0; di < 2; di++) {
          int p = (j + dj) * (nx + 1) + i + di;
          squares = squares + u[p] * u[p] + v[p] * v[p];
        }
      mass += rho;
      internal += rho * energy[j * nx + i];
      kinetic += 0.125 * rho * squares;
    }
  add_to<0>(totals, mass);
  add_to<1>(totals, internal);
  add_to<2>(totals, kinetic);
}

double run() {
  int nx = sized(1000, 5000), ny = sized(64, 5000), nodes = (nx + 1) * (ny + 1);
  double *density = filled(nx * ny, 1), *energy = filled(nx * ny, 2);
  double *u = filled(nodes, 3), *v = filled(nodes, 4);
  Totals totals(3);
  dim3 grid(pieces(nx, BLOCK), pieces(ny, ROWS));
  while (repeating()) {
    totals.clear();
    summarize<<<grid, BLOCK>>>(totals.device, density, energy, u, v, nx, ny);
    totals.fetch();
  }
  return totals.host[0] + 2 * totals.host[1] + 3 * totals.host[2];
}
