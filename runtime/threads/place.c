/* What runs on this thread, and where. It needs no thread runtime, so asking brings none in. */
#include <search.h>
#include <stdlib.h>

#include "recovery.h"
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

typedef struct {
  const pyf_place *place;
  pyf_controls *task;
  int32_t kind;
} context;

static void switch_to(void *to) {
  const context *next = to;
  pyf_current_place = next->place;
  pyf_running_task = next->task;
  pyf_task_kind = next->kind;
}

void pyf_run_task(void *data) {
  pyf_region *record = data;
  pyf_controls controls;
  context outer = {pyf_current_place, pyf_running_task, pyf_task_kind};
  switch_to(&(context){record->place, &controls, record->task_kind});
  pyf_undo_on_failure(switch_to, &outer);
  controls.open_sets = NULL;
  controls.share = (pyf_task_share){.whole = record->share};
  record->function(record);
  if (controls.open_sets) tdestroy(controls.open_sets, free);
  pyf_cancel_undo(&outer);
  switch_to(&outer);
}
