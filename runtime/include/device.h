/* Devices and their data, for OpenACC, OpenMP target and DO CONCURRENT alike.
 *
 * A null pyf_device is the host, which is also what the `cpu` device amounts to. */
#ifndef PYFLANG_DEVICE_H
#define PYFLANG_DEVICE_H

#include "descriptor.h"

typedef struct pyf_device pyf_device;

/* The map records of one execution of a directive. Null if the device shares the host's memory. */
typedef struct pyf_maps pyf_maps;

/* Flags of a map record. The compiler reads them from here. */
enum {
  PYF_MAP_TO = 0x1,
  PYF_MAP_FROM = 0x2,
  PYF_MAP_ALWAYS = 0x4,      /* copy even if the data stays, or already was, on the device */
  PYF_MAP_PRESENT = 0x8,     /* absent data is an error */
  PYF_MAP_IF_PRESENT = 0x10, /* absent data is left alone */
  PYF_MAP_ZERO = 0x20,       /* new storage starts as zeros */
  PYF_MAP_DELETE = 0x40,     /* drop every dynamic reference */
  PYF_MAP_IMPLICIT = 0x80,   /* no clause asked for it, so any part that is present will do */
  PYF_MAP_POINTER = 0x100,   /* only attach or detach the holder */
  PYF_MAP_PRIVATE = 0x200,   /* a copy for this directive alone, outside the present table */
  PYF_MAP_READS = 0x400,     /* the first thing that the kernel does with it is to read it */
  PYF_MAP_WRITES = 0x800,    /* the last is to write it */
  PYF_MAP_READS_PART = 0x1000, /* as READS, but of some components only */
  PYF_MAP_TRACED = 0x2000,     /* the record is there only to tell READS and WRITES */
  PYF_MAP_WRITES_PART = 0x4000, /* as WRITES, but of what is attached to it */
  PYF_MAP_PACKABLE = 0x8000,    /* a compute construct reaches it by its name alone */
  PYF_MAP_RESULT = 0x10000,     /* a clause asks for its value, so the program will wait for it */
  PYF_MAP_KERNEL = 0x20000,     /* the directive is a compute construct */
  PYF_MAP_PARAMETER = 0x40000,  /* it needs only the value, so absence makes `base` null */
  PYF_MAP_SELF = 0x80000,       /* the device must use the host's own storage */
};

/* Queues are numbers from zero, or these. */
enum { PYF_QUEUE_DEFAULT = -1, PYF_QUEUE_NONE = -2, PYF_QUEUE_ALL = -4 };

/* Flags of `omp.requires`. */
enum { PYF_REVERSE_OFFLOAD = 1, PYF_UNIFIED_ADDRESS = 2, PYF_UNIFIED_SHARED_MEMORY = 4 };

/* Called before the program starts. A declared variable is on every device for the whole run. */
ENTRY void pyf_device_require(int32_t requirements);
ENTRY void pyf_device_declare(void *host, int64_t size, int32_t flags, const char *name,
                              const char *where);

/* The device that a directive applies to. A negative OpenACC number means the current one. */
ENTRY pyf_device *pyf_acc_device(int32_t number, const char *where);
ENTRY pyf_device *pyf_acc_device_holding(void *host, const char *where); /* or else the host */
ENTRY pyf_device *pyf_device_unless_empty(pyf_device *device);            /* likewise */
/* The host, if a kernel's dummy procedure is an internal one, which needs the host's stack. */
ENTRY pyf_device *pyf_device_for_procedure(pyf_device *device, void *procedure, const char *name,
                                           const char *where);
ENTRY pyf_device *pyf_omp_device(bool has_number, int32_t number, const char *where);

/* The queue for the `nowait` construct whose target task has just started. */
ENTRY int32_t pyf_omp_queue(pyf_device *device, const char *where);

/* `section` has the bounds that the clause gave. `base`, if not null, holds the address of the
 * variable that the section is part of, and entering turns that into its device address; records
 * with the same `base` get one block of storage. `holder`, if not null, is the pointer or the
 * descriptor through which the section was reached: where that is present, it is attached. */
ENTRY pyf_maps *pyf_maps_new(pyf_device *device, int32_t queue, bool is_openmp, const char *where);
ENTRY void pyf_maps_add(pyf_maps *maps, const pyf_descriptor *section, int32_t flags,
                        const char *name, void **base, void *holder, int64_t holder_size);

/* Each frees the records, except a structured entry: those go to the matching exit. Without a
 * queue, their copies are complete when they return. */
ENTRY void pyf_data_enter(pyf_maps *maps, bool structured);
ENTRY void pyf_data_exit(pyf_maps *maps, bool structured);
ENTRY void pyf_data_update(pyf_maps *maps);
ENTRY void pyf_data_translate(pyf_maps *maps);

/* Waits for the kernels that this thread has launched without a queue, in constructs that have
 * ended. Until then it may do nothing but compute, and run more directives without a queue. */
ENTRY void pyf_device_finish(void);

/* Where to read the value that a kernel should see of a scalar: `host`, or else `buffer`, which is
 * given the device's copy if there is one. */
ENTRY void *pyf_device_value(pyf_device *device, int32_t queue, void *host, int64_t size,
                             void *buffer, const char *name, const char *where);

/* How often this thread has copied data from a device; and the last such device, or the host if
 * the count is still `before`. */
ENTRY int64_t pyf_device_downloads(void);
ENTRY pyf_device *pyf_device_downloaded_from(int64_t before);

/* Runs `kernel(arguments)` on the host's cores, as code of `device`. With `new_thread` it runs as
 * an initial thread, to which no team of the caller's is visible. `size` is that of the arguments,
 * or 0 if the kernel must not outlast this call. */
ENTRY void pyf_launch_on_cores(pyf_device *device, int32_t queue, void (*kernel)(void *),
                               void *arguments, int64_t size, int32_t thread_limit,
                               bool new_thread, const char *where);

/* The address at which a kernel is to see data that should be on the device already. */
ENTRY void *pyf_device_guard(pyf_device *device, const pyf_descriptor *data, const char *name,
                             const char *where);

/* The same for an address that device code has as a number, and is about to use; and a note that it
 * turns one into a number, or, if that is null, gets one from C. */
ENTRY void *pyf_device_checked_address(void *address, const char *name, const char *where);
ENTRY void pyf_device_takes_address(void *address);

/* Stops the program if a kernel is running. It starts each procedure that a GPU could not run. */
ENTRY void pyf_device_refuse(const char *message, const char *where);

/* Which gang of a grid this thread is running. Outside compute regions there is only one. */
ENTRY void pyf_become_gang(int32_t number, int32_t first, int32_t second, int32_t third);

/* Where that gang's share of some iterations starts (side 0) or ends (side 1). */
ENTRY int64_t pyf_gang_boundary(int64_t iterations, int32_t dimension, int32_t side);

/* A declared variable, as the code that is running should see it. */
ENTRY void *pyf_device_global(void *host);

/* `queue` waits for `awaited`; the host does when `queue` is PYF_QUEUE_NONE. */
ENTRY void pyf_device_wait(pyf_device *device, int32_t awaited, int32_t queue, const char *where);

/* The OpenACC routines that directives stand for. */
enum {
  PYF_ACC_NONE = 0,
  PYF_ACC_DEFAULT = 1,
  PYF_ACC_HOST = 2,
  PYF_ACC_NOT_HOST = 4,
  PYF_ACC_NVIDIA = 5,
  PYF_ACC_RADEON = 8,
  PYF_ACC_SIM = 16,
  PYF_ACC_CURRENT = -1,
};
ENTRY void pyf_acc_init_device(int32_t number, int32_t type);
ENTRY void pyf_acc_shutdown_device(int32_t number, int32_t type);
ENTRY void pyf_acc_set_device_type(int32_t type);
ENTRY void pyf_acc_set_device_num(int32_t number, int32_t type);
ENTRY void pyf_acc_set_default_async(int32_t queue);
ENTRY int32_t pyf_acc_get_default_async(void);

#endif
