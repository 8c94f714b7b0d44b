#include "benchmark.cuh"

constexpr int BINS = 64;

__global__ void histogram(int *counts, const double *__restrict__ x, int n) {
  __shared__ int own[BINS];
  if (threadIdx.x < BINS) own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = global_thread(); i < n; i += all_threads())
    atomicAdd(&own[(int)(BINS * (x[i] * x[i]))], 1);
  __syncthreads();
  if (threadIdx.x < BINS) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

double run() {
  int n = sized(200000, 100000000), grid = full_grid(), zeros[BINS] = {};
  int *counts = uploaded(zeros, BINS);
  double *x = filled(n, 1);
  while (repeating()) histogram<<<grid, BLOCK>>>(counts, x, n);
  return checksum(counts, BINS);
}
