/* The `teams` construct on the host. */
#include <dlfcn.h>

#include "openmp_api.h"

typedef struct {
  pyf_region header;
  const pyf_runtime *runtime;
  pyf_region *body;
  pyf_place place;
} league;

static void run_body(pyf_region *record) {
  pyf_region *body = ((league *)record)->body;
  body->function(body);
}

/* Each team is a region of one thread, so that nothing inside binds to those that carry them. */
static void carry_teams(pyf_region *record) {
  league team = *(league *)record;
  int32_t carriers = omp_get_num_threads();
  team.header = (pyf_region){.function = run_body, .place = &team.place};
  team.place.copies = &(struct pyf_team_copy *){NULL};
  team.place.hidden_levels = omp_get_level() + 1;
  for (team.place.team = omp_get_thread_num(); team.place.team < team.place.teams;
       team.place.team += carriers)
    team.runtime->fork(&team.header, 1);
  pyf_free_team_copies(*team.place.copies);
}

/* The cores go to the teams' threads if they have any, and otherwise to the teams. */
void pyf_fork_teams(const pyf_runtime *runtime, pyf_region *record, pyf_function *function,
                    int32_t teams, int32_t thread_limit, bool has_threads) {
  pyf_require_one_runtime(runtime);
  league all = {.runtime = runtime, .body = record};
  if (pyf_current_place) all.place = *pyf_current_place;
  if (teams <= 0) teams = pyf_max_teams();
  if (teams <= 0) teams = has_threads ? 1 : pyf_default_threads();
  if (thread_limit <= 0) thread_limit = pyf_teams_thread_limit();
  all.place.teams = teams;
  all.place.copies = &(struct pyf_team_copy *){NULL};
  all.place.thread_limit = tighter(thread_limit, all.place.thread_limit);
  *record = (pyf_region){.function = function, .place = &all.place};
  int32_t carriers = has_threads ? 1 : tighter(teams, pyf_default_threads());
  if (carriers > 1)
    runtime->fork(&all.header, pyf_prepare_fork(runtime, &all.header, carry_teams, carriers, 0));
  else
    for (all.place.team = 0; all.place.team < teams; all.place.team++) pyf_run_thread(record);
  pyf_gather_flags(&all.header);
  pyf_free_team_copies(*all.place.copies);
  record->place = NULL;
}

/* The thread runtime does not know of these teams, but code from other compilers may ask it. So in a
 * program that has any, these take the place of its routines, and outside our teams pass the
 * question on. They are weak for a static link, in which the runtime's may be present too. */
#define STAND_IN(name, field, otherwise)                                 \
  __attribute__((weak)) int name(void) {                                 \
    const pyf_place *place = pyf_current_place;                          \
    if (place && place->teams) return place->field;                      \
    static int (*known)(void);                                           \
    int (*theirs)(void) = __atomic_load_n(&known, __ATOMIC_RELAXED);     \
    if (!theirs) theirs = dlsym(RTLD_NEXT, #name);                       \
    __atomic_store_n(&known, theirs, __ATOMIC_RELAXED);                  \
    return theirs ? theirs() : otherwise;                                \
  }

STAND_IN(omp_get_team_num, team, 0)
STAND_IN(omp_get_team_num_, team, 0)
STAND_IN(omp_get_num_teams, teams, 1)
STAND_IN(omp_get_num_teams_, teams, 1)
