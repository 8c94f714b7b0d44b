/* On its own, so that asking where code runs does not bring in a thread runtime. */
#include "threads.h"

_Thread_local const pyf_place *pyf_current_place;
_Thread_local int32_t pyf_task_kind;

int32_t pyf_team_number(void) { return pyf_current_place ? pyf_current_place->team : 0; }

int32_t pyf_team_count(void) {
  return pyf_current_place && pyf_current_place->teams ? pyf_current_place->teams : 1;
}
