/* The routines of omp_lib that the runtimes lack, call differently, or answer without knowing of
 * our teams. Every argument comes by reference; the rest of omp_lib is the runtime's own. */
#include <stdio.h>

#include "core.h"
#include "newer_routines.h"
#include "omp_routines.h"
#include "openmp_api.h"

enum { NO_TOOL = -2 };

static int32_t hidden_levels(void) {
  return pyf_current_place ? pyf_current_place->hidden_levels : 0;
}

static int32_t limited(int32_t threads) {
  int32_t limit = pyf_current_place ? pyf_current_place->thread_limit : 0;
  return limit > 0 && limit < threads ? limit : threads;
}

int32_t pyf_omp_get_team_num_(void) { return pyf_team_number(); }
int32_t pyf_omp_get_num_teams_(void) { return pyf_team_count(); }
int32_t pyf_omp_get_max_teams_(void) { return pyf_max_teams(); }
int32_t pyf_omp_get_teams_thread_limit_(void) { return pyf_teams_thread_limit(); }
int32_t pyf_omp_get_thread_limit_(void) { return limited(omp_get_thread_limit()); }
int32_t pyf_omp_get_max_threads_(void) { return limited(pyf_default_threads()); }
int32_t pyf_omp_get_level_(void) { return omp_get_level() - hidden_levels(); }
int32_t pyf_omp_in_explicit_task_(void) { return pyf_task_kind != PYF_IMPLICIT_TASK; }

int32_t pyf_omp_get_active_level_(void) {
  int32_t active = omp_get_active_level();
  for (int32_t level = 1; level <= hidden_levels(); level++) active -= omp_get_team_size(level) > 1;
  return active;
}

int32_t pyf_omp_in_parallel_(void) { return pyf_omp_get_active_level_() > 0; }

static int32_t at_level(int (*ask)(int), int64_t level) {
  return level < 0 || level > pyf_omp_get_level_() ? -1 : ask(level + hidden_levels());
}

/* Each of these has a form for 4-byte arguments and one, NAME_8, for 8-byte ones. */
#define FOR_BOTH_KINDS(define, ...) define(int32_t, _, __VA_ARGS__) define(int64_t, _8_, __VA_ARGS__)

#define SETTER(type, suffix, name, set)         \
  void pyf_##name##suffix(const type *value) {  \
    pyf_make_task_distinct();                   \
    set(*value);                                \
  }
FOR_BOTH_KINDS(SETTER, omp_set_num_threads, pyf_choose_threads)
FOR_BOTH_KINDS(SETTER, omp_set_dynamic, omp_set_dynamic)
FOR_BOTH_KINDS(SETTER, omp_set_max_active_levels, pyf_set_max_active_levels)
FOR_BOTH_KINDS(SETTER, omp_set_num_teams, pyf_set_num_teams)
FOR_BOTH_KINDS(SETTER, omp_set_teams_thread_limit, pyf_set_teams_thread_limit)
FOR_BOTH_KINDS(SETTER, omp_set_default_device, omp_set_default_device)
FOR_BOTH_KINDS(SETTER, omp_set_nested, omp_set_nested)
FOR_BOTH_KINDS(SETTER, omp_display_env, REQUIRED(omp_display_env))

#define BY_LEVEL(type, suffix, name) \
  int32_t pyf_##name##suffix(const type *level) { return at_level(name, *level); }
FOR_BOTH_KINDS(BY_LEVEL, omp_get_team_size)
FOR_BOTH_KINDS(BY_LEVEL, omp_get_ancestor_thread_num)

#define SCHEDULE(type, suffix, unused)                                        \
  void pyf_omp_set_schedule##suffix(const int32_t *kind, const type *chunk) { \
    pyf_make_task_distinct();                                                 \
    omp_set_schedule(*kind, *chunk);                                          \
  }                                                                           \
  void pyf_omp_get_schedule##suffix(int32_t *kind, type *chunk) {             \
    int size;                                                                 \
    omp_get_schedule(kind, &size);                                            \
    *chunk = size;                                                            \
  }
FOR_BOTH_KINDS(SCHEDULE, )

int32_t pyf_omp_get_place_num_procs_(const int32_t *place) {
  return omp_get_place_num_procs(*place);
}

void pyf_omp_get_place_proc_ids_(const int32_t *place, int32_t *ids) {
  omp_get_place_proc_ids(*place, ids);
}

int32_t pyf_omp_pause_resource_all_(const int32_t *kind) {
  return NEWER(omp_pause_resource_all) ? NEWER(omp_pause_resource_all)(*kind) : -1;
}

int32_t pyf_omp_pause_resource_(const int32_t *kind, const int32_t *device) {
  (void)device;
  return pyf_omp_pause_resource_all_(kind);
}

/* Only the threads of a team run its tasks, and on every device each makes progress by itself. */
int32_t pyf_omp_is_free_agent_(void) { return false; }
int32_t pyf_omp_ancestor_is_free_agent_(const int32_t *level) { return (void)level, false; }
int32_t pyf_omp_get_max_progress_width_(const int32_t *device) { return (void)device, 1; }

/* No tool can attach. */
int32_t pyf_omp_control_tool_(const int32_t *command, const int32_t *modifier) {
  (void)command, (void)modifier;
  return NO_TOOL;
}

void pyf_omp_fulfill_event_(const uintptr_t *event) { REQUIRED(omp_fulfill_event)(*event); }

void pyf_error_directive(const char *where, const char *text, int64_t length, bool is_fatal) {
  static const char unexplained[] = "an 'error' directive was reached";
  if (!length) text = unexplained, length = sizeof unexplained - 1;
  if (is_fatal) pyf_fatal(where, "%.*s", (int)length, text);
  fprintf(stderr, "%s: warning: %.*s\n", where, (int)length, text);
}
