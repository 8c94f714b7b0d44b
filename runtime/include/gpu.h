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
  /* What a team is. With none of these three, it is a block of one thread. */
  PYF_KERNEL_FLAT = 1,   /* a thread */
  PYF_KERNEL_PACKED = 2, /* a part of a warp, a warp or a block, in any case a power of two */
  PYF_KERNEL_BLOCK = 4,  /* a block */

  PYF_KERNEL_COMBINED = 8,     /* the loop over teams is over their threads too */
  PYF_KERNEL_ONE_EACH = 16,    /* there must be a team for each iteration */
  PYF_KERNEL_FEW_EACH = 32,    /* it is best with a few iterations for each team */
  PYF_KERNEL_LOCKS = 64,       /* its teams take turns at a lock, so they should be few */
  PYF_KERNEL_WHOLE_WARPS = 128 /* the threads of a block must fill their warps */
};

typedef struct {
  const pyf_image *image;
  const char *name, *where;
  int64_t flags;
  struct pyf_function_handle *handles; /* the runtime's: one for each device that has run it */
} pyf_kernel;

/* Before the program starts. `code` is a file's bitcode, if it has any, and `where` is null unless
 * it has kernels. `name` is a word of the image that must hold the address of the variable's
 * device copy. */
ENTRY void pyf_gpu_register(const pyf_image *image, const void *code, const char *where);
ENTRY void pyf_gpu_variable(const pyf_image *image, const char *name, void *host);
/* Likewise, a word that must hold the host's address of a type or a procedure. */
ENTRY void pyf_gpu_symbol(const pyf_image *image, const char *name, void *host);

ENTRY bool pyf_is_gpu(const pyf_device *device);

/* Each argument is in a word of its own. The first two are set here: the address of scratch memory,
 * with `block_bytes` for each block and `thread_bytes` for each thread, and for a packed kernel the
 * logarithm of a team's size. `iterations` are those of the loop over teams, `inner_iterations`
 * those of the longest loop over a team's threads, and `lanes` the most threads that a team uses
 * well. For those and for the teams and threads, zero leaves the choice open or means unknown. */
ENTRY void pyf_gpu_launch(pyf_device *device, int32_t queue, pyf_kernel *kernel,
                          int64_t *arguments, int32_t count, int32_t teams_x, int32_t teams_y,
                          int32_t teams_z, int32_t threads, int64_t iterations,
                          int64_t inner_iterations, int64_t lanes, int64_t block_bytes,
                          int64_t thread_bytes);

/* One loop of a collapsed nest. `reach` is the most elements by which an iteration moves any
 * address. The rest describes the part of the loop that is in one box: for n < 2**31, the quotient
 * n / count is n * multiplier >> shift. */
typedef struct {
  int64_t trips, reach;
  int64_t first, count, multiplier, shift;
} pyf_dimension;

/* Cuts a nest into boxes within which iterations and offsets can be counted in 32 bits. Describes
 * the one with this number, and gives how many there are. An empty nest has one, which is empty. */
ENTRY int64_t pyf_gpu_box(pyf_dimension *nest, int32_t rank, int64_t number);

/* For sequential code of a construct that the host runs between its kernels. */
ENTRY void *pyf_gpu_temporary(pyf_device *device, int32_t queue, int64_t size, const char *where);
ENTRY void pyf_gpu_release(pyf_device *device, int32_t queue, void *temporary, int64_t size);
ENTRY void pyf_gpu_copy(pyf_device *device, int32_t queue, void *there, void *here, int64_t size,
                        bool is_to_device, const char *where);

/* GPU memory that another library lends for one call. It is present at `host` meanwhile. */
typedef struct {
  int64_t ordinal, size;
  void *storage, *host, *device;
  int64_t was_misused; /* host code touched it, though no directive had copied it */
} pyf_loan;
void pyf_gpu_borrow(pyf_loan *loan);
void pyf_gpu_return(pyf_loan *loan);

#endif
