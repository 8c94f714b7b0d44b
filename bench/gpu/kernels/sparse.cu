#include "benchmark.cuh"

// A warp for each row.
__global__ void multiply(double *__restrict__ y, const double *__restrict__ values,
                         const int *__restrict__ starts, const int *__restrict__ columns,
                         const double *__restrict__ x, int n) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= n) return;
  double s = 0;
#pragma unroll 1
  for (int k = starts[row] + threadIdx.x; k < starts[row + 1]; k += WARP)
    s += values[k] * x[columns[k]];
  s = warp_reduce(s);
  if (threadIdx.x == 0) y[row] = s;
}

double run() {
  int n = sized(1500, 2000000), *starts = new int[n + 1]();
  for (int row = 1; row <= n; row++) starts[row] = starts[row - 1] + 20 + 7 * row % 41;
  int entries = starts[n], *columns = new int[entries];
  for (int row = 0; row < n; row++)
    for (int k = starts[row]; k < starts[row + 1]; k++)
      columns[k] = (row + 1 + 3 * (k - starts[row])) % n;
  starts = uploaded(starts, n + 1), columns = uploaded(columns, entries);
  double *values = filled(entries, 1), *x = filled(n, 2), *y = filled(n, 0);
  while (repeating()) multiply<<<pieces(n, 8), dim3(WARP, 8)>>>(y, values, starts, columns, x, n);
  return checksum(y, n);
}
