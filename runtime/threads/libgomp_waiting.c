/* Makes libgomp's waiting threads give way on a crowded machine.
 *
 * They spin for milliseconds, and no routine changes that. But libgomp's manual promises, under
 * GOMP_SPINCOUNT, only 100 spins while there are more OpenMP threads than processors. So for as
 * long as the machine is crowded, we keep a second team asleep that tips this count. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "crowding.h"
#include "libgomp.h"
#include "openmp_api.h"

/* A small team on a large machine would need more sleepers than a user may have threads. */
enum { MOST_SLEEPERS = 64 };

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static pthread_t leader; /* of the sleeping team */
static pid_t leader_process;
static long long handled_until; /* the end of the last spell that has been seen to */
static int processors, sleepers;
static sem_t dismissal;

/* libgomp counts them when it is loaded. The program may bind its threads to fewer later on. */
__attribute__((constructor)) static void count_processors(void) {
  processors = omp_get_num_procs();
}

/* The leader sleeps here, and the others in the barrier that ends their region. */
static void sleep_through_spell(void *unused) {
  (void)unused;
  if (omp_get_thread_num()) return;
  struct timespec now, end;
  clock_gettime(CLOCK_MONOTONIC, &now);
  clock_gettime(CLOCK_REALTIME, &end);
  long long left = pyf_crowded_until() - now.tv_sec * 1000000000LL - now.tv_nsec;
  if (left <= 0) return;
  left += end.tv_nsec;
  end.tv_sec += left / 1000000000, end.tv_nsec = left % 1000000000;
  while (sem_timedwait(&dismissal, &end) && errno == EINTR) continue;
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

/* A child of `fork` has no such team, and a library must not be unloaded under one. */
__attribute__((destructor)) static void dismiss(void) {
  if (leader_process != getpid()) return;
  sem_post(&dismissal);
  pthread_join(leader, NULL);
  leader_process = 0;
}

static void start_sleepers(void) {
  dismiss();
  sleepers = processors - omp_get_num_threads() + 1;
  if (sleepers < 1 || sleepers > MOST_SLEEPERS || getenv("OMP_DISPLAY_AFFINITY")) return;
  sigset_t all, before; /* the program's signals are for its own threads */
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  sem_init(&dismissal, false, 0);
  if (!pthread_create(&leader, NULL, lead, NULL)) leader_process = getpid();
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void pyf_libgomp_give_way(void) {
  if (omp_get_num_threads() == 1 || !pyf_is_crowded()) return;
  long long until = pyf_crowded_until();
  if (__atomic_load_n(&handled_until, __ATOMIC_RELAXED) == until) return;
  if (pthread_mutex_trylock(&changing)) return;
  if (__atomic_exchange_n(&handled_until, until, __ATOMIC_RELAXED) != until) start_sleepers();
  pthread_mutex_unlock(&changing);
}
