/* CUDA Fortran: launching kernels, running their threads on the host's cores, and its variables. */
#ifndef PYFLANG_SIMT_H
#define PYFLANG_SIMT_H

#include "gpu.h"

/* The compiler reads these from here. */
enum { PYF_WARP = 32, PYF_BLOCK_THREADS = 1024, PYF_DYNAMIC_BYTES = 227 << 10 };

/* A subroutine with attributes(global). What the host calls is a stub, which launches its body. */
typedef struct pyf_cuda_kernel {
  void *stub;
  pyf_kernel *gpu; /* null if it has no code for a GPU */
  int64_t static_bytes; /* of shared memory */
  int64_t most_threads;
  int64_t is_cooperative; /* its blocks may wait for each other */
  struct pyf_cuda_kernel *next;
} pyf_cuda_kernel;

ENTRY void pyf_cuda_register(pyf_cuda_kernel *kernel, void *stub);
pyf_cuda_kernel *pyf_cuda_kernel_at(void *stub); /* or null */

/* What the chevrons said. */
typedef struct {
  int32_t grid[3], block[3];
  int32_t dynamic_bytes, queue;
  pyf_device *device;
  const char *where;
} pyf_launch;

/* A launch is these two calls around an ordinary call of the stub. A `blocks_x` of -1 asks for as
 * many as can run at once. With `may_be_c`, the stub may be one that nvcc made. */
ENTRY void pyf_cuda_configure(int32_t blocks_x, int32_t blocks_y, int32_t blocks_z,
                              int32_t threads_x, int32_t threads_y, int32_t threads_z,
                              int64_t dynamic_bytes, int64_t stream, bool may_be_c,
                              const char *where);
ENTRY void pyf_cuda_launched(void);

/* For a stub: its launch, or null if that is invalid, which cudaGetLastError then tells. */
ENTRY const pyf_launch *pyf_cuda_begin(const pyf_cuda_kernel *kernel, const char *where);
void pyf_cuda_refuse(const pyf_launch *launch, int32_t error, const char *reason);

ENTRY void pyf_gpu_launch_grid(const pyf_launch *launch, pyf_kernel *code, bool is_cooperative,
                               int64_t *arguments, int32_t count);

/* Of a kernel that has code for a GPU. Attributes have the driver's numbers. */
int32_t pyf_gpu_kernel_attribute(pyf_device *device, const pyf_cuda_kernel *kernel, int32_t which);
int32_t pyf_gpu_kernel_occupancy(pyf_device *device, const pyf_cuda_kernel *kernel, int32_t threads,
                                 int32_t dynamic_bytes);

/* Static variables. One that is `described` is a pointer or an allocatable: its descriptor is the
 * host's, and publishing brings the copy that kernels read up to date. */
enum { PYF_STATIC_DEVICE = 0, PYF_STATIC_MANAGED = 1, PYF_STATIC_DESCRIBED = 2 };
ENTRY void pyf_cuda_declare(void *host, int64_t size, int32_t kind, bool has_value,
                            const char *name, const char *where);
ENTRY void pyf_cuda_publish(pyf_device *device, const char *where);
/* Where the data of the other two kinds is. */
ENTRY void *pyf_cuda_static(void *host, const char *where);
ENTRY void *pyf_cuda_managed_static(void *host);

ENTRY void pyf_cuda_await_device(const char *where);

/* Assignment between arrays of one shape, of which either may be on a device. */
ENTRY void pyf_cuda_assign(const pyf_descriptor *to, const pyf_descriptor *from,
                           const char *where);
/* Likewise, of a scalar on the host to each element. */
ENTRY void pyf_cuda_broadcast(const pyf_descriptor *to, const pyf_descriptor *value,
                              const char *where);

/* On the host's cores. `thread(arguments)` is called for each thread of a block, or of a grid whose
 * blocks must all run at once. Numbers count from zero. */
ENTRY void pyf_simt_run_block(void (*thread)(void *), void *arguments, const int32_t *shape,
                              int32_t x, int32_t y, int32_t z);
ENTRY void pyf_simt_run_grid(void (*thread)(void *), void *arguments, const int32_t *shape);

/* A `shape` is the grid, the block and the dynamic bytes, as in a pyf_launch. The block's own index
 * follows them in the one that a thread has. */
enum { PYF_SHAPE_GRID = 0, PYF_SHAPE_BLOCK = 3, PYF_SHAPE_BYTES = 6, PYF_SHAPE_INDEX = 7 };
typedef struct {
  const int32_t *shape;
  int32_t index[3];
} pyf_simt_place;
ENTRY const pyf_simt_place *pyf_simt_self(void);

/* It gives the number of threads that voted true. */
ENTRY int32_t pyf_simt_barrier(bool vote, bool spans_grid);

/* An exchange among the lanes of `mask`. With a mask of zero, lanes meet if they have the same
 * `site`, and those with the least go first. */
enum {
  PYF_EXCHANGE_IDX = 0,
  PYF_EXCHANGE_UP = 1,
  PYF_EXCHANGE_DOWN = 2,
  PYF_EXCHANGE_BFLY = 3,
  PYF_EXCHANGE_BALLOT = 4,
  PYF_EXCHANGE_MATCH = 5,
  PYF_EXCHANGE_SYNC = 6,
  PYF_EXCHANGE_ACTIVE = 7,
};
ENTRY int64_t pyf_simt_exchange(int32_t kind, int32_t mask, int64_t value, int32_t lane,
                                int32_t width, int32_t site, const char *where);

/* The `value` of a PYF_EXCHANGE_SYNC that the program has not asked for. Lanes that poll miss it. */
enum { PYF_LOCKSTEP = 1 };

/* The thread has read `value` in a loop that may last until another thread changes it. */
ENTRY void pyf_simt_poll(int64_t value, const char *where);

/* The block's storage for a variable, whose `number` is zero at first; and its dynamic part. */
ENTRY void *pyf_simt_shared(int32_t *number, int64_t size);
ENTRY void *pyf_simt_dynamic(int64_t needed, const char *where);

/* For a kernel that keeps its own shared memory: the error of pyf_simt_dynamic, and what `sim`
 * leaves there for a new block. */
ENTRY NORETURN void pyf_simt_lacks_bytes(int64_t needed, int32_t given, const char *where);
ENTRY void pyf_simt_forget(void *storage, int64_t size);

ENTRY int64_t pyf_simt_clock(void);

#endif
