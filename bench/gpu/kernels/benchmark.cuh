// What the programs share; benchmark.inc is the same for Fortran, and says what they print.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

constexpr int BLOCK = 256, WARP = 32;
constexpr unsigned ALL_LANES = ~0u;

static bool is_small;
static double best = 1e30, first;

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

static int sized(int small, int large) { return is_small ? small : large; }

static int pieces(int total, int each) { return (total + each - 1) / each; }

// Blocks of BLOCK threads that fill the GPU, for kernels whose threads loop.
static int full_grid() {
  int processors;
  check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  return 8 * processors;
}

static double *host_filled(size_t n, int seed) {
  double *a = new double[n];
  for (size_t i = 0; i < n; i++) a[i] = ((i * 7919 + seed * 104729) % 10007 + 0.5) / 10007;
  return a;
}

template <class T> static T *uploaded(const T *host, size_t n) {
  T *a;
  check(cudaMalloc(&a, n * sizeof(T)));
  check(cudaMemcpy(a, host, n * sizeof(T), cudaMemcpyHostToDevice));
  return a;
}

static double *filled(size_t n, int seed) {
  double *host = host_filled(n, seed), *a = uploaded(host, n);
  delete[] host;
  return a;
}

template <class T> static T *pinned(size_t n) {
  T *a;
  check(cudaHostAlloc((void **)&a, n * sizeof(T), 0));
  return a;
}

template <class T> static double host_checksum(const T *a, size_t n) {
  double total = 0;
  for (size_t i = 0; i < n; i++) total += (double)a[i] * (1 + i % 7);
  return total;
}

template <class T> static double checksum(const T *a, size_t n) {
  T *host = new T[n];
  check(cudaMemcpy(host, a, n * sizeof(T), cudaMemcpyDeviceToHost));
  return host_checksum(host, n);
}

static double seconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

static bool repeating() {
  static int runs;
  static double started;
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  if (runs > 0) best = fmin(best, seconds() - started);
  if (runs == 1) first = best;
  started = seconds();
  return ++runs <= sized(1, 10);
}

// The results of a reduction: zeroed on the device before a launch, and read back after it.
struct Totals {
  int count;
  double *device, *host;
  explicit Totals(int n) : count(n), device(filled(n, 0)), host(pinned<double>(n)) {}
  void clear() { check(cudaMemsetAsync(device, 0, count * sizeof(double))); }
  void fetch() { check(cudaMemcpy(host, device, count * sizeof(double), cudaMemcpyDeviceToHost)); }
};

__device__ inline int global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ inline int all_threads() { return gridDim.x * blockDim.x; }

// Every lane gets the result.
template <bool is_max = false> __device__ double warp_reduce(double x) {
  for (int distance = WARP / 2; distance; distance /= 2) {
    double other = __shfl_xor_sync(ALL_LANES, x, distance);
    x = is_max ? fmax(x, other) : x + other;
  }
  return x;
}

// Thread 0 gets the result. Maxima are of numbers that are not negative. Reductions in one kernel
// have different numbers, and so different shared memory.
template <bool is_max = false, int number = 0> __device__ double block_reduce(double x) {
  __shared__ double of_warp[WARP];
  x = warp_reduce<is_max>(x);
  if (threadIdx.x % WARP == 0) of_warp[threadIdx.x / WARP] = x;
  __syncthreads();
  if (threadIdx.x >= WARP) return 0;
  return warp_reduce<is_max>(threadIdx.x < blockDim.x / WARP ? of_warp[threadIdx.x] : 0);
}

template <int number> __device__ void add_to(double *totals, double x) {
  x = block_reduce<false, number>(x);
  if (threadIdx.x == 0) atomicAdd(totals + number, x);
}

template <int number> __device__ void raise_to(double *totals, double x) {
  x = block_reduce<true, number>(x);
  if (threadIdx.x == 0) atomicMax((long long *)totals + number, __double_as_longlong(x));
}

double run();  // gives the checksum

int main(int argc, char **) {
  is_small = argc > 1;
  double total = run();
  printf("%.5E %.5E %.14E\n", best, first, total);
}
