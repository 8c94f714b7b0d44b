/* `inoutset`, which libgomp gained only in GCC 13. The tasks of a set run together, as readers do, so
 * they are given to the runtime as readers. An empty task that writes goes wherever true readers are
 * followed by a set, or a set by readers:
 *
 *     in in  inoutset inoutset  in      =>      in in (out) in in (out) in
 */
#include <search.h>
#include <stdlib.h>

#include "storage.h"
#include "threads.h"

/* A location whose latest dependence is of a set. It is mixed if that task also reads it. */
typedef struct {
  const void *address;
  const pyf_new_task *latest; /* while that task is being made */
  bool is_mixed;
} open_set;

static void **open_sets(void) {
  static _Thread_local void *of_initial_task;
  return pyf_running_task ? &pyf_running_task->open_sets : &of_initial_task;
}

void pyf_forget_sets(void) {
  if (*open_sets()) tdestroy(*open_sets(), free), *open_sets() = NULL;
}

static int compare(const void *left, const void *right) {
  const open_set *a = left, *b = right;
  return (a->address > b->address) - (a->address < b->address);
}

static open_set *set_at(const void *address) {
  open_set **found = tfind(&(open_set){.address = address}, open_sets(), compare);
  return found ? *found : NULL;
}

static void nothing(pyf_region *record) { (void)record; }

static void separate(const pyf_runtime *runtime, void *address) {
  pyf_region record = {.function = nothing, .task_kind = PYF_EXPLICIT_TASK};
  pyf_dependence writes = {address, PYF_WRITES};
  runtime->task(&(pyf_new_task){&record, sizeof record, true, 0, &writes, 1, NULL});
}

static void join_set(const pyf_runtime *runtime, const pyf_new_task *task, void *address) {
  open_set *set = set_at(address);
  if (!set || set->is_mixed) separate(runtime, address);
  if (!set) set = pyf_allocate(sizeof *set, NULL);
  *set = (open_set){address, task, false};
  tsearch(set, open_sets(), compare);
}

static void read_after_set(const pyf_runtime *runtime, const pyf_new_task *task, void *address) {
  open_set *set = set_at(address);
  if (!set) return;
  separate(runtime, address);
  set->is_mixed = set->latest == task;
  if (!set->is_mixed) tdelete(set, open_sets(), compare), free(set);
}

void pyf_separate_sets(const pyf_runtime *runtime, const pyf_new_task *task) {
  const pyf_dependence *first = task->dependences, *end = first + task->dependence_count, *each;
  for (each = first; each < end; each++)
    if (each->kind == PYF_IN_SET) join_set(runtime, task, each->address);
  if (!*open_sets()) return;
  for (each = first; each < end; each++)
    if (each->kind == PYF_READS) read_after_set(runtime, task, each->address);
  for (each = first; each < end; each++)
    if (each->kind == PYF_IN_SET) set_at(each->address)->latest = NULL;
}
