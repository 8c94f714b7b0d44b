/* The entry points of libgomp that compiled code calls directly. */
#ifndef PYFLANG_LIBGOMP_H
#define PYFLANG_LIBGOMP_H

#include "entry.h"

ENTRY void GOMP_parallel(void (*function)(void *), void *data, int32_t threads, int32_t proc_bind);
ENTRY void GOMP_barrier(void);
ENTRY bool GOMP_single_start(void);
ENTRY void GOMP_critical_start(void);
ENTRY void GOMP_critical_end(void);
ENTRY void GOMP_critical_name_start(void **lock);
ENTRY void GOMP_critical_name_end(void **lock);

/* Ours: called before a thread may have to wait in libgomp. */
ENTRY void pyf_libgomp_give_way(void);
/* What each thread of a new team runs. */
void pyf_libgomp_run_thread(void *record);

#endif
