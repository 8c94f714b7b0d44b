/* A failure jumps back to the host's call, after the runtime has let go of what it holds. */
#include "recovery.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "storage.h"
#include "thread_exit.h"

/* Locks, I/O statements and data regions nest no deeper. If they do, the process ends. */
enum { MOST_UNDOS = 256 };
enum { SIGNAL_STACK_BYTES = 1 << 16 };

_Thread_local pyf_guard *pyf_innermost_guard;
bool (*pyf_divert_output)(int descriptor, const char *text, int64_t size);

static _Thread_local struct {
  int32_t count;
  struct {
    void (*undo)(void *), *data;
  } steps[MOST_UNDOS];
} pending;

void pyf_record_undo(void (*undo)(void *), void *data) {
  int32_t position = pending.count++;
  pyf_innermost_guard->undo_count++;
  if (position < MOST_UNDOS)
    pending.steps[position].undo = undo, pending.steps[position].data = data;
}

void pyf_remove_undo(void *data) {
  pyf_guard *guard = pyf_innermost_guard;
  for (int32_t i = pending.count - 1; i >= pending.count - guard->undo_count; i--) {
    if (i < MOST_UNDOS && pending.steps[i].data != data) continue;
    if (i < MOST_UNDOS - 1) {
      int32_t end = pending.count < MOST_UNDOS ? pending.count : MOST_UNDOS;
      memmove(&pending.steps[i], &pending.steps[i + 1], (end - i - 1) * sizeof *pending.steps);
    }
    pending.count--, guard->undo_count--;
    return;
  }
}

void pyf_hold_local(pyf_local *link, void *release, void *variable) {
  pyf_guard *guard = pyf_innermost_guard;
  if (guard) *link = (pyf_local){guard->locals, release, variable}, guard->locals = link;
}

void pyf_drop_local(pyf_local *link) {
  pyf_guard *guard = pyf_innermost_guard;
  if (guard) guard->locals = link->outer;
}

static _Thread_local bool has_signal_stack;

static void at_thread_exit(void *stack) {
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  free(stack);
}

/* A fault may be an overflow of the thread's own stack, and the handler then needs another. */
static __attribute__((noinline)) void add_signal_stack(void) {
  stack_t stack;
  has_signal_stack = true;
  if (sigaltstack(NULL, &stack) || !(stack.ss_flags & SS_DISABLE)) return;
  stack = (stack_t){.ss_sp = malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
  if (stack.ss_sp && watch_thread_exit(stack.ss_sp)) sigaltstack(&stack, NULL);
  else free(stack.ss_sp);
}

/* The builtin saves three words, where the C library's `setjmp` would double the cost of a call. */
bool pyf_try(void (*function)(void *), void *argument, pyf_failure *failure) {
  if (__builtin_expect(!has_signal_stack, false)) add_signal_stack();
  pyf_guard **innermost = &pyf_innermost_guard;
  pyf_guard guard; /* an initializer would clear the jump buffer too */
  guard.outer = *innermost, guard.failure = failure, guard.scratch_top = pyf_scratch_top();
  guard.undo_count = 0, guard.is_suspended = false, guard.may_leave = NULL, guard.locals = NULL;
  if (__builtin_setjmp(guard.jump)) return false;
  *innermost = &guard;
  function(argument);
  *innermost = guard.outer;
  if (guard.undo_count) pending.count -= guard.undo_count;
  return true;
}

void pyf_throw(const pyf_failure *failure) {
  pyf_guard *guard = pyf_innermost_guard;
  if (!guard || guard->is_suspended || pending.count > MOST_UNDOS) return;
  if (guard->may_leave && !guard->may_leave(failure)) return;
  /* A step may itself fail, and then the first failure is the one to tell. */
  if (guard->failure) *guard->failure = *failure;
  guard->failure = NULL;
  while (guard->undo_count) {
    guard->undo_count--, pending.count--;
    pending.steps[pending.count].undo(pending.steps[pending.count].data);
  }
  for (pyf_local *local; !failure->is_fault && (local = guard->locals);) {
    guard->locals = local->outer;
    local->release(local->variable);
  }
  pyf_unwind_scratch(guard->scratch_top);
  pyf_innermost_guard = guard->outer;
  __builtin_longjmp(guard->jump, 1);
}
