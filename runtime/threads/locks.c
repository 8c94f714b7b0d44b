/* OpenMP's locks. Waiters poll, so taking a free lock is one atomic operation and leaving it is a
 * plain store. Only four bytes are used, which is all that code built by gfortran has. */
#include <sched.h>
#include <stdlib.h>
#include <time.h>

#include "openmp_api.h"
#include "storage.h"

enum { SPINS = 200, YIELDS = 200, LONGEST_PAUSE = 32, LONGEST_SLEEP_NS = 1000000 };

void omp_init_lock_(int32_t *lock) { *lock = 0; }

void omp_init_lock_with_hint_(int32_t *lock, const int32_t *hint) {
  (void)hint;
  omp_init_lock_(lock);
}

void omp_destroy_lock_(int32_t *lock) { (void)lock; }

int32_t omp_test_lock_(int32_t *lock) { return !__atomic_exchange_n(lock, 1, __ATOMIC_SEQ_CST); }

/* Ever more patiently: the holder may have no core to run on, or much to do. */
static void wait_after(int64_t attempts) {
  if (attempts < SPINS) {
    for (int64_t pauses = 0; pauses <= attempts && pauses < LONGEST_PAUSE; pauses++) relax();
  } else if (attempts < SPINS + YIELDS) {
    sched_yield();
  } else {
    int64_t nanoseconds = (attempts - SPINS - YIELDS + 1) * 1000;
    if (nanoseconds > LONGEST_SLEEP_NS) nanoseconds = LONGEST_SLEEP_NS;
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
  }
}

__attribute__((noinline)) static void contend_for(int32_t *lock) {
  int64_t attempts = 0;
  do wait_after(attempts++);
  while (__atomic_load_n(lock, __ATOMIC_RELAXED) || !omp_test_lock_(lock));
}

void omp_set_lock_(int32_t *lock) {
  if (!omp_test_lock_(lock)) contend_for(lock);
}

void omp_unset_lock_(int32_t *lock) { __atomic_store_n(lock, 0, __ATOMIC_RELEASE); }

/* A task owns a nestable lock; libomp's own belong to a thread. */
typedef struct {
  int32_t lock;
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
}

void omp_destroy_nest_lock_(nest_lock **nest) { free(*nest); }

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
