#include "newer_routines.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "core.h"

#define AS_TEXT(name) #name,
static const char *const names[] = {EACH_NEWER_ROUTINE(AS_TEXT)};

extern void *const pyf_statically_linked_routines[] __attribute__((weak));

static void *look_up(int number) {
  static char missing;
  static void *known[NEWER_ROUTINES];
  if (pyf_statically_linked_routines) return pyf_statically_linked_routines[number];
  void *found = __atomic_load_n(&known[number], __ATOMIC_RELAXED);
  if (!found) {
    omp_get_num_threads(); /* so that the library is linked even if nothing else uses it */
    found = dlsym(RTLD_DEFAULT, names[number]);
    if (!found) found = &missing, dlerror();
    __atomic_store_n(&known[number], found, __ATOMIC_RELAXED);
  }
  return found == &missing ? NULL : found;
}

void *pyf_newer_routine(int number, bool is_required) {
  void *found = look_up(number);
  if (!found && is_required)
    pyf_fatal(NULL, "this libgomp is too old to have %s; use a newer one, or -fopenmp=libomp",
              names[number]);
  return found;
}

/* Before GCC 11, which also brought omp_alloc, libgomp nests teams only if that is turned on too. */
void pyf_set_max_active_levels(int32_t levels) {
  if (!NEWER(omp_alloc)) omp_set_nested(levels > 1);
  omp_set_max_active_levels(levels);
}

/* The two control variables of `teams` are kept here for a library that has none. */
static int32_t max_teams, teams_thread_limit;

static int32_t own_control(int32_t *variable, const char *setting) {
  int32_t value = __atomic_load_n(variable, __ATOMIC_RELAXED);
  return value || !getenv(setting) ? value : atoi(getenv(setting));
}

int32_t pyf_max_teams(void) {
  if (NEWER(omp_get_max_teams)) return NEWER(omp_get_max_teams)();
  return own_control(&max_teams, "OMP_NUM_TEAMS");
}

int32_t pyf_teams_thread_limit(void) {
  if (NEWER(omp_get_teams_thread_limit)) return NEWER(omp_get_teams_thread_limit)();
  return own_control(&teams_thread_limit, "OMP_TEAMS_THREAD_LIMIT");
}

void pyf_set_num_teams(int32_t teams) {
  if (NEWER(omp_set_num_teams)) NEWER(omp_set_num_teams)(teams);
  __atomic_store_n(&max_teams, teams, __ATOMIC_RELAXED);
}

void pyf_set_teams_thread_limit(int32_t limit) {
  if (NEWER(omp_set_teams_thread_limit)) NEWER(omp_set_teams_thread_limit)(limit);
  __atomic_store_n(&teams_thread_limit, limit, __ATOMIC_RELAXED);
}
