/* Nestable locks. A task owns one; libomp's own belong to a thread. */
#include <stdlib.h>

#include "storage.h"
#include "threads.h"

void omp_init_lock_(int64_t *lock), omp_destroy_lock_(int64_t *lock), omp_set_lock_(int64_t *lock),
    omp_unset_lock_(int64_t *lock);
int32_t omp_test_lock_(int64_t *lock);

typedef struct {
  int64_t lock;
  const void *owner;
  int32_t depth;
} nest_lock;

static const void *this_task(void) {
  return pyf_running_task ? (void *)pyf_running_task : &pyf_running_task;
}

static bool is_mine(nest_lock *nest) {
  return __atomic_load_n(&nest->owner, __ATOMIC_RELAXED) == this_task();
}

static int32_t hold(nest_lock *nest) {
  pyf_make_task_distinct();
  __atomic_store_n(&nest->owner, this_task(), __ATOMIC_RELAXED);
  return ++nest->depth;
}

void omp_init_nest_lock_(nest_lock **nest) {
  *nest = pyf_allocate(sizeof **nest, NULL);
  **nest = (nest_lock){0};
  omp_init_lock_(&(*nest)->lock);
}

void omp_destroy_nest_lock_(nest_lock **nest) {
  omp_destroy_lock_(&(*nest)->lock);
  free(*nest);
}

void omp_set_nest_lock_(nest_lock **nest) {
  if (!is_mine(*nest)) omp_set_lock_(&(*nest)->lock);
  hold(*nest);
}

int32_t omp_test_nest_lock_(nest_lock **nest) {
  return is_mine(*nest) || omp_test_lock_(&(*nest)->lock) ? hold(*nest) : 0;
}

void omp_unset_nest_lock_(nest_lock **nest) {
  if (--(*nest)->depth) return;
  __atomic_store_n(&(*nest)->owner, NULL, __ATOMIC_RELAXED);
  omp_unset_lock_(&(*nest)->lock);
}

void omp_init_nest_lock_with_hint_(nest_lock **nest, const int32_t *hint) {
  (void)hint;
  omp_init_nest_lock_(nest);
}
