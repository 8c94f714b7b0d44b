/* Fortran's failures as Python's exceptions, and Python's exceptions through Fortran's frames. */
#include "native.h"

#include <fenv.h>
#include <signal.h>

#include "core.h"

PyObject *make_exception;

static void raise_in_python(const pyf_failure *failure) {
  fesetenv(FE_DFL_ENV); /* a procedure that had changed the modes could not restore them */
  PyObject *exception = failure->payload;
  if (failure->kind != PYF_HOST_FAILED)
    exception = PyObject_CallFunction(make_exception, "iyyN", failure->kind, failure->where,
                                      failure->text,
                                      failure->has_code ? PyLong_FromLong(failure->code)
                                                        : Py_NewRef(Py_None));
  if (exception)
    PyErr_Restore(PyObject_Type(exception), exception, PyException_GetTraceback(exception));
}

bool run_guarded(void (*function)(void *), void *argument) {
  pyf_failure failure;
  PyThreadState *thread = PyEval_SaveThread();
  bool has_returned = pyf_try(function, argument, &failure);
  PyEval_RestoreThread(thread);
  if (!has_returned) raise_in_python(&failure);
  return has_returned;
}

bool run_briefly(void (*function)(void *), void *argument) {
  pyf_failure failure;
  bool has_returned = pyf_try(function, argument, &failure);
  if (!has_returned) raise_in_python(&failure);
  return has_returned;
}

void throw_exception(PyGILState_STATE gil) {
  PyObject *type, *exception, *traceback;
  PyErr_Fetch(&type, &exception, &traceback);
  PyErr_NormalizeException(&type, &exception, &traceback);
  if (traceback) PyException_SetTraceback(exception, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  PyGILState_Release(gil);
  pyf_throw(&(pyf_failure){.kind = PYF_HOST_FAILED, .payload = exception});
  gil = PyGILState_Ensure();
  PyErr_Display((PyObject *)Py_TYPE(exception), exception, PyException_GetTraceback(exception));
  PyGILState_Release(gil);
  pyf_fatal(NULL, "a Python function failed where Fortran cannot be left");
}

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
enum { FAULTS = sizeof fault_signals / sizeof *fault_signals };
static struct sigaction earlier[FAULTS];

static void on_fault(int number, siginfo_t *info, void *context) {
#define FAULT(message) {.kind = PYF_FAILED, .is_fault = true, .text = message}
  static const pyf_failure
      memory = FAULT("invalid memory reference; -fcheck=all may tell the line"),
      arithmetic = FAULT("integer division by zero, or a trapped arithmetic operation"),
      instruction = FAULT("illegal instruction");
  if (info->si_code > 0) /* the processor sent it, and no other process */
    pyf_throw(number == SIGFPE ? &arithmetic : number == SIGILL ? &instruction : &memory);
  int position = 0;
  while (fault_signals[position] != number) position++;
  const struct sigaction *next = &earlier[position];
  if (next->sa_flags & SA_SIGINFO) return next->sa_sigaction(number, info, context);
  sigaction(number, next, NULL);
  raise(number);
}

void catch_faults(void) {
  struct sigaction action = {.sa_sigaction = on_fault,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  for (int i = 0; i < FAULTS; i++) sigaction(fault_signals[i], &action, &earlier[i]);
}
