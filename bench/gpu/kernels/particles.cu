#include "benchmark.cuh"

struct alignas(16) Particle {
  double x, v;
};
struct Mesh {
  int cells;
  double dt;
  const double *field, *drag;
};

__global__ void push(Particle *swarm, Mesh grid, int n) {
  int i = global_thread();
  if (i >= n) return;
  Particle p = swarm[i];
  int cell = min((int)(p.x * grid.cells), grid.cells - 1);
  p.v += grid.dt * (__ldg(grid.field + cell) - __ldg(grid.drag + cell) * p.v);
  p.x += grid.dt * p.v;
  swarm[i] = p;
}

double run() {
  int n = sized(20000, 30000000), cells = sized(100, 1000);
  double *numbers = filled(2 * n, 1);
  Mesh grid = {cells, 1e-3, filled(cells, 2), filled(cells, 3)};
  while (repeating()) push<<<pieces(n, BLOCK), BLOCK>>>((Particle *)numbers, grid, n);
  return checksum(numbers, 2 * n);
}
