/* Kernels on an NVIDIA GPU. */
#ifndef PYFLANG_GPU_H
#define PYFLANG_GPU_H

#include "device.h"

/* A module is a series of these: machine code for each architecture, the newest first, then PTX. */
typedef struct {
  int64_t architecture; /* 90 for sm_90; 0 for PTX */
  int64_t size;
  char bytes[];
} pyf_code;

/* The device code of a program or a shared library, which pyflang's link step adds to it. */
typedef struct {
  int32_t is_linked, uses_heap, is_recursive;
  int32_t oldest_driver; /* that can load the machine code, as cuDriverGetVersion counts */
  int64_t kernel_count;
  struct pyf_image_kernel {
    int64_t name, module; /* offsets from the start of the image */
  } kernels[];            /* sorted by name */
} pyf_image;

/* The compiler reads these from here. */
enum {
  PYF_KERNEL_FLAT = 1,     /* each thread is a team */
  PYF_KERNEL_LEADER = 2,   /* a block has one more warp, for the team's sequential code */
  PYF_KERNEL_COMBINED = 4, /* the loop over teams is over their threads too */
  PYF_KERNEL_ONE_EACH = 8, /* and is best with one iteration for each thread */
  PYF_KERNEL_TILED = 16,   /* or with a few, to spread the cost of dividing a collapsed nest */
  PYF_KERNEL_LOCKS = 32,   /* its teams take turns at a lock, so they should be few */
};

typedef struct {
  const pyf_image *image;
  const char *name, *where;
  int64_t flags;
  struct pyf_function_handle *handles; /* the runtime's: one for each device that has run it */
} pyf_kernel;

/* Before the program starts. `code` is a file's bitcode, if it has any. `name` is a word of the
 * image that must hold the address of the variable's device copy. */
ENTRY void pyf_gpu_register(const pyf_image *image, const void *code, const char *where);
ENTRY void pyf_gpu_variable(const pyf_image *image, const char *name, void *host);

ENTRY bool pyf_is_gpu(const pyf_device *device);

/* Each argument is in a word of its own. The first two are set here: the address of scratch memory,
 * with `block_bytes` for each block and `thread_bytes` for each thread, and the threads of a team.
 * For the teams, threads and iterations, zero leaves the choice open or means unknown. */
ENTRY void pyf_gpu_launch(pyf_device *device, int32_t queue, pyf_kernel *kernel,
                          int64_t *arguments, int32_t count, int32_t teams_x, int32_t teams_y,
                          int32_t teams_z, int32_t threads, int64_t iterations,
                          int64_t inner_iterations, int64_t block_bytes, int64_t thread_bytes);

/* For sequential code of a construct that the host runs between its kernels. */
ENTRY void *pyf_gpu_temporary(pyf_device *device, int32_t queue, int64_t size, const char *where);
ENTRY void pyf_gpu_release(pyf_device *device, int32_t queue, void *temporary, int64_t size);
ENTRY void pyf_gpu_copy(pyf_device *device, int32_t queue, void *there, void *here, int64_t size,
                        bool is_to_device, const char *where);

#endif
