/* `Callback`: a Python function where Fortran expects a procedure.
 *
 * The compiler makes a trampoline for each interface. It describes its arguments, and calls the
 * first word of the `handler` that comes as its static chain. */
#include "native.h"

PyTypeObject *callback_type;

typedef struct handler {
  void (*run)(struct handler *self, pyf_descriptor **cells);
} handler;

typedef struct {
  PyObject_HEAD
  handler handler;
  void *closure, *address_of_handler;
  PyObject *function;
  /* If the interface is a function of numbers: their type codes, and what converts an odd result.
   * Otherwise None, and what calls `function`, given that and the address of the cells. */
  PyObject *codes, *helper;
} Callback;

static bool call_with_numbers(Callback *self, pyf_descriptor **cells) {
  Py_ssize_t count = PyTuple_Size(self->codes) - 1;
  PyObject *arguments = PyTuple_New(count);
  for (Py_ssize_t i = 1; arguments && i <= count; i++) {
    PyObject *number = load_number(cells[i]->base, PyLong_AsLong(PyTuple_GetItem(self->codes, i)));
    if (!number || PyTuple_SetItem(arguments, i - 1, number)) Py_CLEAR(arguments);
  }
  PyObject *result = arguments ? PyObject_CallObject(self->function, arguments) : NULL;
  Py_XDECREF(arguments);
  int code = PyLong_AsLong(PyTuple_GetItem(self->codes, 0));
  if (result && !store_number(cells[0]->base, code, result)) {
    result = PyObject_CallFunction(self->helper, "(N)", result);
    if (result) store_number(cells[0]->base, code, result);
  }
  Py_XDECREF(result);
  return result;
}

static void run(handler *own, pyf_descriptor **cells) {
  Callback *self = (Callback *)((char *)own - offsetof(Callback, handler));
  bool was_suspended = pyf_suspend_guard(true), has_returned;
  PyGILState_STATE gil = PyGILState_Ensure();
  Py_INCREF((PyObject *)self);
  if (self->codes != Py_None) {
    has_returned = call_with_numbers(self, cells);
  } else {
    PyObject *result = PyObject_CallFunction(self->helper, "OK", self->function, cells);
    has_returned = result;
    Py_XDECREF(result);
  }
  Py_DECREF(self);
  pyf_suspend_guard(was_suspended);
  if (!has_returned) throw_exception(gil);
  PyGILState_Release(gil);
}

PyObject *make_callback(PyObject *interface, PyObject *function, void **address) {
  Callback *self = (Callback *)PyType_GenericAlloc(callback_type, 0);
  if (!self) return NULL;
  self->handler.run = run;
  self->address_of_handler = &self->handler;
  void *trampoline = PyLong_AsVoidPtr(PyTuple_GetItem(interface, 0));
  *address = self->closure = pyf_closure_new(trampoline, &self->handler);
  self->function = Py_NewRef(function);
  self->codes = Py_NewRef(PyTuple_GetItem(interface, 1));
  self->helper = Py_NewRef(PyTuple_GetItem(interface, 2));
  return (PyObject *)self;
}

static PyObject *callback_new(PyTypeObject *type, PyObject *arguments, PyObject *unused) {
  PyObject *interface, *function;
  if (!PyArg_ParseTuple(arguments, "O!O", &PyTuple_Type, &interface, &function)) return NULL;
  return make_callback(interface, function, &(void *){NULL});
}

static void callback_dealloc(Callback *self) {
  PyTypeObject *type = Py_TYPE((PyObject *)self);
  pyf_closure_free(self->closure);
  Py_DECREF(self->function);
  Py_DECREF(self->codes);
  Py_DECREF(self->helper);
  PyObject_Free(self);
  Py_DECREF(type);
}

static PyMemberDef members[] = {
    {"address", T_ULONG, offsetof(Callback, closure), READONLY},
    {"handler", T_ULONG, offsetof(Callback, address_of_handler), READONLY},
    {NULL}};

PyType_Spec callback_spec = {
    "pyflang.Callback", sizeof(Callback), 0, Py_TPFLAGS_DEFAULT,
    (PyType_Slot[]){{Py_tp_new, callback_new}, {Py_tp_dealloc, callback_dealloc},
                    {Py_tp_members, members}, {0}}};
