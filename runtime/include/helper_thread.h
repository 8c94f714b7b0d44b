/* A thread that the runtime starts for a chore of its own, and that mostly sleeps. */
#ifndef PYFLANG_HELPER_THREAD_H
#define PYFLANG_HELPER_THREAD_H

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "entry.h"

typedef struct {
  pthread_t thread;
  pid_t process; /* that has the thread, if any. A child of `fork` does not. */
  sem_t alarm;
  bool is_dismissed;
} helper_thread;

static inline int64_t nanoseconds_of(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline bool helper_is_dismissed(helper_thread *helper) {
  return __atomic_load_n(&helper->is_dismissed, __ATOMIC_RELAXED);
}

/* For the helper itself. The answer is whether it was woken early. */
static inline bool helper_sleep(helper_thread *helper, int64_t nanoseconds) {
  int64_t end = nanoseconds_of(CLOCK_REALTIME) + nanoseconds;
  return !sem_timedwait(&helper->alarm, &(struct timespec){end / 1000000000, end % 1000000000});
}

/* For the helper itself; it gives up once it is dismissed. A signal handler may end the program in a
 * thread that holds the lock, and that thread then waits for the helper. */
static inline bool helper_lock(helper_thread *helper, pthread_mutex_t *lock) {
  while (pthread_mutex_trylock(lock)) {
    if (helper_is_dismissed(helper)) return false;
    nanosleep(&(struct timespec){0, 50000}, NULL);
  }
  return true;
}

static inline void helper_wake(helper_thread *helper) { sem_post(&helper->alarm); }

/* Waits for it to end. A destructor must do this: no library may be unloaded under a thread. */
static inline void helper_dismiss(helper_thread *helper) {
  if (helper->process != getpid()) return;
  __atomic_store_n(&helper->is_dismissed, true, __ATOMIC_RELAXED);
  helper_wake(helper);
  pthread_join(helper->thread, NULL);
  helper->process = 0;
}

/* In place of the one before. It takes none of the program's signals. */
static inline bool helper_start(helper_thread *helper, void *(*chore)(void *)) {
  helper_dismiss(helper);
  helper->is_dismissed = false;
  sem_init(&helper->alarm, false, 0);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  /* A default stack is as large as `ulimit -s`. But thread-local data may not fit in a small one. */
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 8 << 20);
  int failure = pthread_create(&helper->thread, &small, chore, NULL);
  if (failure == EINVAL) failure = pthread_create(&helper->thread, NULL, chore, NULL);
  pthread_attr_destroy(&small);
  helper->process = failure ? 0 : getpid();
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return helper->process;
}

#endif
