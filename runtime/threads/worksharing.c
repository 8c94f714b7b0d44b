/* Dividing loops and array statements among a team, and ordering their iterations. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "core.h"
#include "threads.h"

enum { SPINS_BEFORE_YIELDING = 200 };

void *pyf_share(const pyf_runtime *runtime, void *offer) {
  return omp_get_num_threads() > 1 ? runtime->share(offer) : offer;
}

bool pyf_loop_start(const pyf_runtime *runtime, int32_t schedule, int64_t span[2], int64_t count,
                    int64_t chunk) {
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
  for (int64_t spins = 0; !__atomic_load_n(&loop->is_posted[iteration], __ATOMIC_ACQUIRE); spins++)
    if (spins > SPINS_BEFORE_YIELDING) sched_yield();
}

void pyf_doacross_end(pyf_doacross *loop) {
  if (__atomic_sub_fetch(&loop->users, 1, __ATOMIC_ACQ_REL) == 0) free(loop);
}

static void run_job(const pyf_runtime *runtime, pyf_region *record) {
  record->function(record);
  runtime->barrier();
}

pyf_region **pyf_workshare_start(const pyf_runtime *runtime, pyf_region **offer) {
  pyf_region **job = pyf_share(runtime, offer);
  if (job == offer) return job;
  for (runtime->barrier(); *job; runtime->barrier()) run_job(runtime, *job);
  runtime->barrier();
  return NULL;
}

void pyf_workshare_run(const pyf_runtime *runtime, pyf_region **job, pyf_region *record,
                       pyf_function *function) {
  record->function = function;
  *job = record;
  runtime->barrier();
  run_job(runtime, record);
}

void pyf_workshare_end(const pyf_runtime *runtime, pyf_region **job) {
  *job = NULL;
  runtime->barrier();
  runtime->barrier();
}

static pthread_mutex_t locks[] = {PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                                  PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

void pyf_lock_updates(bool is_atomic) { pthread_mutex_lock(&locks[is_atomic]); }
void pyf_unlock_updates(bool is_atomic) { pthread_mutex_unlock(&locks[is_atomic]); }
