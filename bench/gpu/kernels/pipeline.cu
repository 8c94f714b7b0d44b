#include "benchmark.cuh"

__global__ void iterate(double *a, int n) {
  int i = global_thread();
  if (i >= n) return;
  double x = a[i];
  for (int k = 0; k < 40; k++) x = 0.99 * x + 0.005 * x * x;
  a[i] = x;
}

double run() {
  int n = sized(2000, 1000000), slabs = sized(6, 24);
  size_t bytes = n * sizeof(double);
  double *device = filled(n * slabs, 0), *host = pinned<double>(n * slabs);
  memcpy(host, host_filled(n * slabs, 1), bytes * slabs);
  cudaStream_t streams[3];
  for (auto &stream : streams) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  while (repeating())
    for (int slab = 0; slab < slabs; slab++) {
      cudaStream_t stream = streams[slab % 3];
      double *there = device + slab * n, *here = host + slab * n;
      check(cudaMemcpyAsync(there, here, bytes, cudaMemcpyHostToDevice, stream));
      iterate<<<pieces(n, BLOCK), BLOCK, 0, stream>>>(there, n);
      check(cudaMemcpyAsync(here, there, bytes, cudaMemcpyDeviceToHost, stream));
    }
  return host_checksum(host, n * slabs);
}
