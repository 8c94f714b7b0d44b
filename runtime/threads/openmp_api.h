/* The routines of the C interface that libgomp and libomp both have, and that we build on. */
#ifndef PYFLANG_OPENMP_API_H
#define PYFLANG_OPENMP_API_H

#include "machine.h"
#include "threads.h"

typedef struct {
  int32_t key;
  intptr_t value;
} omp_trait;

int omp_get_max_threads(void), omp_get_thread_limit(void), omp_get_max_teams(void),
    omp_get_teams_thread_limit(void), omp_get_cancellation(void), omp_get_level(void),
    omp_get_active_level(void), omp_get_team_size(int level),
    omp_get_ancestor_thread_num(int level), omp_get_place_num_procs(int place),
    omp_pause_resource_all(int kind), omp_get_dynamic(void), omp_get_max_active_levels(void),
    omp_get_num_procs(void);
void omp_set_num_threads(int), omp_set_dynamic(int), omp_set_max_active_levels(int),
    omp_set_num_teams(int), omp_set_teams_thread_limit(int), omp_display_env(int),
    omp_set_nested(int);
int omp_get_team_num(void), omp_get_num_teams(void);
void omp_set_schedule(int kind, int chunk), omp_get_schedule(int *kind, int *chunk);
void omp_get_place_proc_ids(int place, int *ids);
void omp_fulfill_event(uintptr_t event);
uintptr_t omp_init_allocator(uintptr_t space, int count, const omp_trait traits[]);
uintptr_t omp_get_default_allocator(void);
void omp_destroy_allocator(uintptr_t allocator), omp_set_default_allocator(uintptr_t allocator);
void *omp_alloc(size_t size, uintptr_t allocator);
void *omp_aligned_alloc(size_t align, size_t size, uintptr_t allocator);
void omp_free(void *storage, uintptr_t allocator);

/* Whether a runtime is to take it for a read. */
static inline bool is_concurrent(const pyf_dependence *dependence) {
  return dependence->kind == PYF_READS || dependence->kind == PYF_IN_SET;
}

/* Of two limits, where none is 0. */
static inline int32_t tighter(int32_t limit, int32_t other) {
  return limit > 0 && (other <= 0 || limit < other) ? limit : other;
}

#endif
