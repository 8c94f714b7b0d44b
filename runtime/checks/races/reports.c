/* Telling the user. A site is reported once for each variable, and the program goes on. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agents.h"
#include "backtrace.h"

enum { MOST_SITES = 1 << SITE_BITS, UNKNOWN = MOST_SITES - 1, MOST_REPORTS = 50 };

extern void pyf_io_flush_all(void) __attribute__((weak));

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const pyf_site *sites[MOST_SITES];
static struct {
  const char *name, *one, *other;
} reported[MOST_REPORTS];
static int reports;

uint32_t pyf_race_number(pyf_site *site) {
  static uint32_t count;
  pthread_mutex_lock(&lock);
  if (!site->number) {
    if (count < UNKNOWN) count++;
    sites[count] = site;
    __atomic_store_n(&site->number, count, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&lock);
  return site->number;
}

const pyf_site *pyf_race_site(uint32_t number) {
  static const pyf_site unknown = {"?", "pyflang", PYF_SITE_WRITES, 0, UNKNOWN};
  return number < UNKNOWN && sites[number] ? sites[number] : &unknown;
}

static bool is_new(const pyf_site *site, const pyf_site *other) {
  for (int i = 0; i < __atomic_load_n(&reports, __ATOMIC_ACQUIRE); i++) {
    const char *one = reported[i].one, *two = reported[i].other;
    bool is_named = reported[i].name == site->name || reported[i].name == other->name;
    if (is_named && (one == site->where || two == site->where || one == other->where ||
                     two == other->where)) return false;
  }
  return reports < MOST_REPORTS;
}

static const char *verb(const pyf_site *site) {
  static const char *const verbs[] = {"read", "written", "read atomically", "written atomically"};
  return verbs[site->flags & (PYF_SITE_WRITES | PYF_SITE_ATOMIC)];
}

void pyf_race_report(const pyf_site *site, const pyf_site *other, const race_loop *loop) {
  if (!is_new(site, other)) return;
  pthread_mutex_lock(&lock);
  if (is_new(site, other)) {
    reported[reports] = (typeof(*reported)){site->name, site->where, other->where};
    __atomic_add_fetch(&reports, 1, __ATOMIC_RELEASE);
    fprintf(stderr, "%s: error: data race: '%s' is %s here\n%s: note: and '%s' is %s here, by ",
            site->where, site->name, verb(site), other->where, other->name, verb(other));
    if (loop) fprintf(stderr, "another iteration of the loop at %s\n", loop->where);
    else fprintf(stderr, "another %s, with nothing to order the two\n", pyf_race_agent->noun);
    pyf_print_backtrace(false, false);
  }
  pthread_mutex_unlock(&lock);
}

/* It runs late, so that little is cut short. */
__attribute__((destructor(101))) static void fail_if_any(void) {
  if (!reports) return;
  if (pyf_io_flush_all) pyf_io_flush_all();
  fprintf(stderr, "error: %s%d data race%s found\n", reports == MOST_REPORTS ? "at least " : "",
          reports, reports == 1 ? " was" : "s were");
  fflush(NULL);
  _exit(2);
}
