#include "benchmark.cuh"

constexpr int FIELDS = 3;

__global__ void faces(double *__restrict__ flux, const double *__restrict__ state, int nx, int nz) {
  int i = global_thread(), k = blockIdx.y, plane = (nx + 1) * nz, at = k * (nx + 1) + i;
  if (i > nx) return;
  double face[FIELDS];
  for (int f = 0; f < FIELDS; f++) {
    const double *points = state + (f * nz + k) * (nx + 4) + i;
    face[f] = 0.5625 * (points[1] + points[2]) - 0.0625 * (points[0] + points[3]);
  }
  double speed = face[1] / face[0];
  flux[at] = face[1];
  flux[at + plane] = face[1] * speed + face[2] * sqrt(face[2]);
  flux[at + 2 * plane] = face[2] * speed;
}

__global__ void update(double *__restrict__ state, const double *__restrict__ flux, double dt,
                       int nx) {
  int i = global_thread(), row = blockIdx.y, at = row * (nx + 1) + i;
  if (i < nx) state[row * (nx + 4) + i + 2] -= dt * (flux[at + 1] - flux[at]);
}

double run() {
  int nx = sized(250, 800), nz = sized(16, 400), n = (nx + 4) * nz * FIELDS;
  double *initial = host_filled(n, 1);
  for (int i = 0; i < n; i++) initial[i] += 1;
  double *state = uploaded(initial, n), *flux = filled((nx + 1) * nz * FIELDS, 0);
  while (repeating())
    for (int step = 0; step < sized(2, 50); step++) {
      faces<<<dim3(pieces(nx + 1, 128), nz), 128>>>(flux, state, nx, nz);
      update<<<dim3(pieces(nx, 128), nz * FIELDS), 128>>>(state, flux, 1e-4, nx);
    }
  return checksum(state, n);
}
