/* Routines that an older libgomp lacks, or that libomp offers under other symbol versions when it is
 * installed as libgomp.so.1. They are looked up when first needed: a reference that the linker saw
 * would keep even a program that never uses them from linking or starting. */
#ifndef PYFLANG_NEWER_ROUTINES_H
#define PYFLANG_NEWER_ROUTINES_H

#include "openmp_api.h"

#define EACH_NEWER_ROUTINE(apply)                                                                 \
  apply(omp_get_max_teams) apply(omp_set_num_teams) apply(omp_get_teams_thread_limit)             \
  apply(omp_set_teams_thread_limit) apply(omp_display_env) apply(omp_pause_resource_all)          \
  apply(omp_fulfill_event) apply(omp_init_allocator) apply(omp_destroy_allocator)                 \
  apply(omp_get_default_allocator) apply(omp_set_default_allocator) apply(omp_alloc)              \
  apply(omp_aligned_alloc) apply(omp_free)

#define NEWER_NUMBER(name) NEWER_##name,
enum { EACH_NEWER_ROUTINE(NEWER_NUMBER) NEWER_ROUTINES };

void *pyf_newer_routine(int number, bool is_required);

/* A pointer to the routine. If the library lacks it, that is null; or the program stops. */
#define NEWER(name) ((typeof(name) *)pyf_newer_routine(NEWER_##name, false))
#define REQUIRED(name) ((typeof(name) *)pyf_newer_routine(NEWER_##name, true))

#endif
