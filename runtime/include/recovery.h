/* Surviving STOP and run-time errors, for a host such as Python that must outlive them. */
#ifndef PYFLANG_RECOVERY_H
#define PYFLANG_RECOVERY_H

#include "descriptor.h"

typedef struct {
  enum { PYF_STOPPED, PYF_ERROR_STOPPED, PYF_FAILED, PYF_BAD_ARGUMENT, PYF_HOST_FAILED } kind;
  bool has_code;
  int32_t code;
  void *payload; /* of PYF_HOST_FAILED: what the host's own code raised */
  char where[1024], text[1024];
  bool is_fault; /* it came between any two instructions, so variables may be half changed */
} pyf_failure;

/* A local variable that owns heap storage. The link is in its procedure's frame. */
typedef struct pyf_local {
  struct pyf_local *outer;
  void (*release)(void *), *variable;
} pyf_local;

ENTRY void pyf_hold_local(pyf_local *link, void *release, void *variable);
ENTRY void pyf_drop_local(pyf_local *link);

/* One call of `pyf_try` that is under way. */
typedef struct pyf_guard {
  void *jump[5];
  struct pyf_guard *outer;
  pyf_failure *failure;
  void *scratch_top;
  pyf_local *locals;
  int32_t undo_count;
  bool is_suspended; /* the host's code is running, whose frames no jump may cross */
  /* Set where other threads must agree: it may refuse, and then the process ends. */
  bool (*may_leave)(const pyf_failure *failure);
} pyf_guard;

extern _Thread_local pyf_guard *pyf_innermost_guard;

/* Calls the function. If that stops or fails, the answer is false and `failure` tells why. */
bool pyf_try(void (*function)(void *), void *argument, pyf_failure *failure);

/* Leaves the innermost `pyf_try`. It returns only if none can be left. */
void pyf_throw(const pyf_failure *failure);

/* The same, but where none can be left it prints the message and ends the process. */
NORETURN void pyf_raise(const pyf_failure *failure);

/* An argument from the host has not the shape or length that its dummy declares. */
ENTRY NORETURN void pyf_fail_argument(const char *what, const pyf_descriptor *given,
                                      const pyf_descriptor *declared);

/* Gives the setting as it was. */
static inline bool pyf_suspend_guard(bool is_suspended) {
  pyf_guard *guard = pyf_innermost_guard;
  if (!guard) return false;
  bool was_suspended = guard->is_suspended;
  guard->is_suspended = is_suspended;
  return was_suspended;
}

/* Until `pyf_cancel_undo` names the same data, a failure calls `undo(data)` before it jumps. */
void pyf_record_undo(void (*undo)(void *), void *data);
void pyf_remove_undo(void *data);

static inline void pyf_undo_on_failure(void (*undo)(void *), void *data) {
  if (__builtin_expect(pyf_innermost_guard != NULL, false)) pyf_record_undo(undo, data);
}

static inline void pyf_cancel_undo(void *data) {
  if (__builtin_expect(pyf_innermost_guard != NULL, false)) pyf_remove_undo(data);
}

/* If set, it is given what is written to the standard streams. It answers false to decline. */
extern bool (*pyf_divert_output)(int descriptor, const char *text, int64_t size);

#endif
