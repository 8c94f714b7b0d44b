/* Makes libgomp's waiting threads give way on a crowded machine.
 *
 * They spin for milliseconds, and no routine changes that. But libgomp's manual promises, under
 * GOMP_SPINCOUNT, only 100 spins while there are more OpenMP threads than processors. So for as
 * long as the machine is crowded, we keep a second team asleep that tips this count. */
#include <stdlib.h>

#include "crowding.h"
#include "helper_thread.h"
#include "libgomp.h"
#include "openmp_api.h"

/* A small team on a large machine would need more sleepers than a user may have threads. */
enum { MOST_SLEEPERS = 64 };

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static helper_thread leader;    /* of the sleeping team */
static long long handled_until; /* the end of the last spell that has been seen to */
static int processors, sleepers;

/* libgomp counts them when it is loaded. The program may bind its threads to fewer later on. */
__attribute__((constructor)) static void count_processors(void) {
  processors = omp_get_num_procs();
}

/* The leader sleeps here, and the others in the barrier that ends their region. */
static void sleep_through_spell(void *unused) {
  (void)unused;
  if (omp_get_thread_num() == 0)
    helper_sleep(&leader, pyf_crowded_until() - nanoseconds_of(CLOCK_MONOTONIC));
}

/* libgomp ends the program if it cannot start a thread, so we first try that many ourselves. */
static void *fails_to_start(void *count) {
  pthread_t next;
  void *failure = count;
  if (count && !pthread_create(&next, NULL, fails_to_start, (char *)count - 1))
    pthread_join(next, &failure);
  return failure;
}

/* The team's threads end with the one that started them. */
static void *lead(void *unused) {
  omp_set_dynamic(false);
  if (!fails_to_start((void *)(intptr_t)sleepers))
    GOMP_parallel(sleep_through_spell, NULL, sleepers + 1, 0);
  return unused;
}

__attribute__((destructor)) static void dismiss(void) { helper_dismiss(&leader); }

static void start_sleepers(void) {
  dismiss();
  sleepers = processors - omp_get_num_threads() + 1;
  if (0 < sleepers && sleepers <= MOST_SLEEPERS && !getenv("OMP_DISPLAY_AFFINITY"))
    helper_start(&leader, lead);
}

void pyf_libgomp_give_way(void) {
  if (omp_get_num_threads() == 1 || !pyf_is_crowded(0)) return;
  long long until = pyf_crowded_until();
  if (__atomic_load_n(&handled_until, __ATOMIC_RELAXED) == until) return;
  if (pthread_mutex_trylock(&changing)) return;
  if (__atomic_exchange_n(&handled_until, until, __ATOMIC_RELAXED) != until) start_sleepers();
  pthread_mutex_unlock(&changing);
}
