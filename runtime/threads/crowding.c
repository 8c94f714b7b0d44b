/* Each thread asks the kernel how long it was ready to run but had no core. If that is a large
 * part of the time, the machine counts as crowded for a while. Then spinning is tried again, and
 * the while is longer each time that the crowd turns out to be still there. */
#include "crowding.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "helper_thread.h"

#define MILLISECONDS 1000000LL
static const long long SHORTEST_SAMPLE = 6 * MILLISECONDS;
static const long long SHORTEST_SPELL = 32 * MILLISECONDS, LONGEST_SPELL = 2048 * MILLISECONDS;
enum { SPELL_GROWTH = 8, CROWDED_IF_DELAYED_ONE_IN = 3 };

static long long crowded_until, spell;

/* The number that a file of /proc has after so many blanks; 0 if it cannot be read. */
static long long field_of(const char *path, int blanks) {
  char text[80] = "";
  int saved = errno, file = open(path, O_RDONLY | O_CLOEXEC);
  if (file >= 0 && read(file, text, sizeof text - 1) < 0) text[0] = 0;
  if (file >= 0) close(file);
  const char *field = text;
  while (*field && blanks) blanks -= *field++ == ' ';
  long long number = strtoll(field, NULL, 10);
  errno = saved;
  return number;
}

/* Nanoseconds that this thread has spent in run queues. */
static long long run_delay(void) { return field_of("/proc/thread-self/schedstat", 1); }

/* Whether the whole machine has no room for so many more running threads. */
static bool is_full(int more) {
  return field_of("/proc/loadavg", 3) + more > sysconf(_SC_NPROCESSORS_ONLN);
}

static bool user_has_chosen(void) { return getenv("OMP_WAIT_POLICY") || getenv("GOMP_SPINCOUNT"); }

static void start_spell(long long now, long long last_end) {
  long long length = __atomic_load_n(&spell, __ATOMIC_RELAXED);
  length = now - last_end < length ? length * SPELL_GROWTH : SHORTEST_SPELL;
  if (length > LONGEST_SPELL) length = LONGEST_SPELL;
  if (__atomic_compare_exchange_n(&crowded_until, &last_end, now + length, false, __ATOMIC_RELAXED,
                                  __ATOMIC_RELAXED))
    __atomic_store_n(&spell, length, __ATOMIC_RELAXED);
}

long long pyf_crowded_until(void) { return __atomic_load_n(&crowded_until, __ATOMIC_RELAXED); }

bool pyf_is_crowded(int idle_threads) {
  static _Thread_local long long sampled_at, delay_then;
  long long now = nanoseconds_of(CLOCK_MONOTONIC_COARSE), until = pyf_crowded_until();
  if (now < until) return true;
  if (now - sampled_at < SHORTEST_SAMPLE) return false;
  /* A sample that began before the last spell ended says nothing about spinning. */
  long long delay = run_delay();
  bool is_crowded = sampled_at && sampled_at >= until &&
                    (delay - delay_then) * CROWDED_IF_DELAYED_ONE_IN > now - sampled_at &&
                    !user_has_chosen();
  /* Trying costs milliseconds, so it is put off while the machine is plainly full. But the count takes
   * in cores that are not ours, and is not trusted beyond the longest spell. */
  long long length = __atomic_load_n(&spell, __ATOMIC_RELAXED);
  if (sampled_at < until && now - until < length && length < LONGEST_SPELL)
    is_crowded = is_full(idle_threads);
  sampled_at = now, delay_then = delay;
  if (is_crowded) start_spell(now, until);
  return is_crowded;
}
