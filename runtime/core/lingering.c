/* Keeps large blocks for a second or two, so that a procedure which is called again and again does
 * not fault its automatic arrays in each time. A helper thread then frees them. */
#include "lingering.h"

#include "helper_thread.h"

enum { PERIOD_NS = 1000000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pyf_spare *recent, *old; /* those that came in this period, and in the one before */
static bool is_timing;
static helper_thread timer;

static void *free_in_time(void *unused) {
  for (bool goes_on = true; goes_on;) {
    helper_sleep(&timer, PERIOD_NS);
    if (!helper_lock(&timer, &lock)) break;
    pyf_spare *expired = old;
    old = recent, recent = NULL;
    goes_on = is_timing = old && !helper_is_dismissed(&timer);
    pthread_mutex_unlock(&lock);
    release_spares(expired);
  }
  return unused;
}

__attribute__((destructor)) static void end_timer(void) { helper_dismiss(&timer); }

static void before_fork(void) { pthread_mutex_lock(&lock); }
static void in_parent(void) { pthread_mutex_unlock(&lock); }
static void in_child(void) { is_timing = false, timer.process = 0, pthread_mutex_unlock(&lock); }
static void prepare_for_forks(void) { pthread_atfork(before_fork, in_parent, in_child); }

static void take_lock(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, prepare_for_forks);
  pthread_mutex_lock(&lock);
}

void pyf_let_linger(pyf_spare *spare) {
  take_lock();
  bool is_kept = is_timing = is_timing || helper_start(&timer, free_in_time);
  if (is_kept) add_spare(&recent, spare);
  pthread_mutex_unlock(&lock);
  if (!is_kept) pyf_release(spare);
}

pyf_spare *pyf_take_lingering(int64_t size) {
  take_lock();
  pyf_spare *found = take_spare(&recent, size);
  if (!found) found = take_spare(&old, size);
  pthread_mutex_unlock(&lock);
  return found;
}

void pyf_end_lingering(void) {
  take_lock();
  pyf_spare *lists[] = {recent, old};
  recent = old = NULL;
  pthread_mutex_unlock(&lock);
  release_spares(lists[0]), release_spares(lists[1]);
}
