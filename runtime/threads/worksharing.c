/* Dividing loops and array statements among a team, and ordering their iterations. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "core.h"
#include "openmp_api.h"

enum { SPINS_BEFORE_YIELDING = 200 };

void *pyf_share(const pyf_runtime *runtime, void *offer) {
  if (omp_get_num_threads() == 1) return offer;
  for (int32_t i = 0; i < runtime->barriers_in_share; i++) pyf_count_barrier();
  return runtime->share(offer);
}

bool pyf_loop_start(const pyf_runtime *runtime, int32_t schedule, int64_t span[2], int64_t count,
                    int64_t chunk) {
  /* It must not wait for threads that have left a cancelled region, or that still could. */
  if (schedule & PYF_ORDERED && omp_get_cancellation()) pyf_cancellable_barrier(runtime);
  if (pyf_team_is_cancelled()) return false;
  if (chunk > count) chunk = count; /* the runtimes multiply it by thread numbers */
  if (chunk < 1) chunk = PYF_SCHEDULE_KIND(schedule) != PYF_STATIC;
  return runtime->loop_start(schedule, span, count, chunk);
}

bool pyf_loop_next(const pyf_runtime *runtime, int32_t schedule, int64_t span[2]) {
  return runtime->loop_next(schedule, span);
}

void pyf_loop_abandon(const pyf_runtime *runtime, int32_t schedule, int64_t span[2]) {
  while (runtime->loop_next(schedule, span)) continue;
}

void pyf_ordered_start(const pyf_runtime *runtime) { runtime->ordered_start(); }
void pyf_ordered_end(const pyf_runtime *runtime) { runtime->ordered_end(); }
void pyf_ordered_iteration_end(const pyf_runtime *runtime) { runtime->ordered_iteration_end(); }

struct pyf_doacross {
  int32_t users;
  bool is_posted[];
};

pyf_doacross *pyf_doacross_start(const pyf_runtime *runtime, int64_t iterations) {
  pyf_doacross *offer = calloc(1, sizeof *offer + iterations);
  if (!offer) pyf_fatal(NULL, "out of memory for the iterations of an ordered loop");
  offer->users = omp_get_num_threads();
  pyf_doacross *loop = pyf_share(runtime, offer);
  if (loop != offer) free(offer);
  return loop;
}

void pyf_doacross_post(pyf_doacross *loop, int64_t iteration) {
  __atomic_store_n(&loop->is_posted[iteration], true, __ATOMIC_RELEASE);
}

void pyf_doacross_wait(pyf_doacross *loop, int64_t iteration) {
  for (int64_t spins = 0; !__atomic_load_n(&loop->is_posted[iteration], __ATOMIC_ACQUIRE); spins++) {
    if (spins <= SPINS_BEFORE_YIELDING) continue;
    if (pyf_team_is_cancelled()) return;
    sched_yield();
  }
}

void pyf_doacross_end(pyf_doacross *loop) {
  if (__atomic_sub_fetch(&loop->users, 1, __ATOMIC_ACQ_REL) == 0) free(loop);
}

static void counted_barrier(const pyf_runtime *runtime) {
  runtime->barrier();
  pyf_count_barrier();
}

static void run_job(const pyf_runtime *runtime, pyf_region *record) {
  record->function(record);
  counted_barrier(runtime);
}

pyf_region **pyf_workshare_start(const pyf_runtime *runtime, pyf_region **offer) {
  pyf_region **job = pyf_share(runtime, offer);
  if (job == offer) return job;
  for (counted_barrier(runtime); *job; counted_barrier(runtime)) run_job(runtime, *job);
  counted_barrier(runtime);
  return NULL;
}

void pyf_workshare_run(const pyf_runtime *runtime, pyf_region **job, pyf_region *record,
                       pyf_function *function) {
  record->function = function;
  *job = record;
  counted_barrier(runtime);
  run_job(runtime, record);
}

void pyf_workshare_end(const pyf_runtime *runtime, pyf_region **job) {
  *job = NULL;
  counted_barrier(runtime);
  counted_barrier(runtime);
}

/* Atomics take the lock that gcc's code does, which libomp has too. */
void GOMP_atomic_start(void), GOMP_atomic_end(void);
static pthread_mutex_t reducing = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* A team's threads come here together and stay briefly, so sleeping would be most of the cost. */
void pyf_lock_updates(bool is_atomic) {
  if (is_atomic) return GOMP_atomic_start();
  for (int64_t attempts = 0; pthread_mutex_trylock(&reducing); attempts++) pyf_back_off(attempts);
}

void pyf_unlock_updates(bool is_atomic) {
  is_atomic ? GOMP_atomic_end() : (void)pthread_mutex_unlock(&reducing);
}
