/* Under libomp a failure inside a parallel region ends the process: see recovery.c. */
#include "recovery.h"

void __real___kmpc_fork_call(void *location, int32_t count, void *function, void *record);

void __wrap___kmpc_fork_call(void *location, int32_t count, void *function, void *record) {
  bool was_suspended = pyf_suspend_guard(true);
  __real___kmpc_fork_call(location, count, function, record);
  pyf_suspend_guard(was_suspended);
}
