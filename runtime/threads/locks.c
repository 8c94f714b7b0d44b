/* OpenMP's locks are the thread runtime's, so that code from other compilers can share them. Our
 * waiters poll, which spares the holder the system call that would wake them. */
#include "omp_routines.h"
#include "openmp_api.h"

/* The runtime's Fortran routines. */
typedef void on_lock(void *lock);
on_lock omp_init_lock_, omp_destroy_lock_, omp_unset_lock_, omp_init_nest_lock_,
    omp_unset_nest_lock_;
int32_t omp_test_lock_(void *lock), omp_test_nest_lock_(void *lock);

void pyf_omp_set_lock_(void *lock) {
  for (int64_t attempts = 0; !omp_test_lock_(lock); attempts++) pyf_back_off(attempts);
}

void pyf_omp_init_lock_with_hint_(void *lock, const int32_t *hint) {
  (void)hint;
  omp_init_lock_(lock);
}

void pyf_omp_init_lock_4_(void *lock) { omp_init_lock_(lock); }
void pyf_omp_destroy_lock_4_(void *lock) { omp_destroy_lock_(lock); }
void pyf_omp_set_lock_4_(void *lock) { pyf_omp_set_lock_(lock); }
void pyf_omp_unset_lock_4_(void *lock) { omp_unset_lock_(lock); }
int32_t pyf_omp_test_lock_4_(void *lock) { return omp_test_lock_(lock); }

/* A task owns a nestable lock, but libomp gives it to the thread. So each thread notes which of its
 * tasks holds which, for as many as there is room. */
typedef struct {
  const void *lock, *task;
  int32_t depth;
} holding;

enum { MOST_HELD = 16 };

static holding *holding_of(const void *lock) {
  static _Thread_local holding held[MOST_HELD];
  for (holding *each = held; each < held + MOST_HELD; each++)
    if (each->lock == lock) return each;
  return NULL;
}

int32_t pyf_omp_test_nest_lock_(void *lock) {
  int32_t depth = omp_test_nest_lock_(lock);
  if (!depth) return 0;
  holding *noted = holding_of(lock);
  if (noted && depth > 1 && noted->task != pyf_running_task) return omp_unset_nest_lock_(lock), 0;
  pyf_make_task_distinct();
  if (noted || (noted = holding_of(NULL))) *noted = (holding){lock, pyf_running_task, depth};
  return depth;
}

void pyf_omp_set_nest_lock_(void *lock) {
  for (int64_t attempts = 0; !pyf_omp_test_nest_lock_(lock); attempts++) pyf_back_off(attempts);
}

void pyf_omp_unset_nest_lock_(void *lock) {
  holding *noted = holding_of(lock);
  if (noted && !--noted->depth) noted->lock = NULL;
  omp_unset_nest_lock_(lock);
}

void pyf_omp_init_nest_lock_with_hint_(void *lock, const int32_t *hint) {
  (void)hint;
  omp_init_nest_lock_(lock);
}
