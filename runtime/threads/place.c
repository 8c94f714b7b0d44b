/* What runs on this thread, and where. It needs no thread runtime, so asking brings none in. */
#include "threads.h"

_Thread_local const pyf_place *pyf_current_place;
_Thread_local int32_t pyf_task_kind;
_Thread_local pyf_controls *pyf_running_task;
_Thread_local pyf_task_order *pyf_starting_target_task;
const pyf_target_hooks *pyf_target_queues;

void pyf_await_target_tasks(int32_t levels_inside) {
  const pyf_target_hooks *hooks = __atomic_load_n(&pyf_target_queues, __ATOMIC_ACQUIRE);
  if (hooks) hooks->await_team(levels_inside);
}

void pyf_run_task(void *data) {
  pyf_region *record = data;
  const pyf_place *outer_place = pyf_current_place;
  pyf_controls controls, *outer_task = pyf_running_task;
  int32_t outer_kind = pyf_task_kind;
  pyf_current_place = record->place;
  pyf_running_task = &controls;
  pyf_task_kind = record->task_kind;
  record->function(record);
  pyf_current_place = outer_place;
  pyf_running_task = outer_task;
  pyf_task_kind = outer_kind;
}

int32_t pyf_team_number(void) { return pyf_current_place ? pyf_current_place->team : 0; }

int32_t pyf_team_count(void) {
  return pyf_current_place && pyf_current_place->teams ? pyf_current_place->teams : 1;
}
