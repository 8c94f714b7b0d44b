/* The entry points of libomp that compiled code calls directly. `thread` is a global number. */
#ifndef PYFLANG_LIBOMP_H
#define PYFLANG_LIBOMP_H

#include "entry.h"

typedef struct {
  int32_t reserved1, flags, reserved2, reserved3;
  const char *source;
} kmp_location;

ENTRY int32_t __kmpc_global_thread_num(kmp_location *at);
ENTRY void __kmpc_push_num_threads(kmp_location *at, int32_t thread, int32_t threads);
ENTRY void __kmpc_push_proc_bind(kmp_location *at, int32_t thread, int32_t proc_bind);
ENTRY void __kmpc_fork_call(kmp_location *at, int32_t count, void *function, ...);
ENTRY void __kmpc_barrier(kmp_location *at, int32_t thread);
ENTRY int32_t __kmpc_master(kmp_location *at, int32_t thread);
ENTRY void __kmpc_end_master(kmp_location *at, int32_t thread);
ENTRY int32_t __kmpc_masked(kmp_location *at, int32_t thread, int32_t filter);
ENTRY void __kmpc_end_masked(kmp_location *at, int32_t thread);
ENTRY int32_t __kmpc_single(kmp_location *at, int32_t thread);
ENTRY void __kmpc_end_single(kmp_location *at, int32_t thread);
ENTRY void __kmpc_critical(kmp_location *at, int32_t thread, void *lock);
ENTRY void __kmpc_end_critical(kmp_location *at, int32_t thread, void *lock);

#endif
