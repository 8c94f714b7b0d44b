/* The module itself, and what it asks of the dynamic linker. */
#define DEFINES_MODULE
#include "native.h"

#include <dlfcn.h>

static PyObject *write_output;

static bool divert_output(int descriptor, const char *text, int64_t size) {
  bool was_suspended = pyf_suspend_guard(true);
  PyGILState_STATE gil = PyGILState_Ensure();
  PyObject *result = PyObject_CallFunction(write_output, "iy#", descriptor, text, (Py_ssize_t)size);
  bool is_written = result == Py_True;
  Py_XDECREF(result);
  pyf_suspend_guard(was_suspended);
  if (!result) throw_exception(gil);
  PyGILState_Release(gil);
  return is_written;
}

static PyObject *start(PyObject *module, PyObject *arguments) {
  if (!PyArg_ParseTuple(arguments, "OOO", &missing, &make_exception, &write_output)) return NULL;
  Py_INCREF(arguments);
  pyf_divert_output = divert_output;
  catch_faults();
  return Py_NewRef(Py_None);
}

static PyObject *stop(PyObject *module, PyObject *unused) {
  pyf_divert_output = NULL;
  return Py_NewRef(Py_None);
}

static PyObject *open_library(PyObject *module, PyObject *arguments) {
  const char *path, *symbol;
  if (!PyArg_ParseTuple(arguments, "ys", &path, &symbol)) return NULL;
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void *address = library ? dlsym(library, symbol) : NULL;
  return address ? PyLong_FromVoidPtr(address) : PyErr_Format(PyExc_OSError, "%s", dlerror());
}

static PyObject *run(PyObject *module, PyObject *arguments) {
  unsigned long long function, argument;
  if (!PyArg_ParseTuple(arguments, "KK", &function, &argument)) return NULL;
  return run_guarded((void (*)(void *))function, (void *)argument) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *parent_type(PyObject *module, PyObject *address) {
  const pyf_type *type = PyLong_AsVoidPtr(address);
  return type ? PyLong_FromVoidPtr((void *)type->parent) : PyErr_NoMemory();
}

static PyObject *address_of(PyObject *module, PyObject *array) {
  if (!PyArray_Check(array)) return PyErr_BadArgument(), NULL;
  return PyLong_FromVoidPtr(PyArray_DATA((PyArrayObject *)array));
}

static PyMethodDef functions[] = {{"start", start, METH_VARARGS},
                                  {"stop", stop, METH_NOARGS},
                                  {"open_library", open_library, METH_VARARGS},
                                  {"run", run, METH_VARARGS},
                                  {"call_for_each", call_for_each, METH_VARARGS},
                                  {"parent_type", parent_type, METH_O},
                                  {"address_of", address_of, METH_O},
                                  {NULL}};

static PyObject *add_type(PyObject *module, const char *name, PyType_Spec *spec) {
  PyObject *type = PyType_FromSpec(spec);
  return type && !PyModule_AddObjectRef(module, name, type) ? type : NULL;
}

PyMODINIT_FUNC PyInit__native(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", NULL, -1, functions};
  import_array();
  PyObject *module = PyModule_Create(&definition);
  if (!module || !(data_type = (PyTypeObject *)add_type(module, "Data", &data_spec)) ||
      !(callback_type = (PyTypeObject *)add_type(module, "Callback", &callback_spec)) ||
      !add_type(module, "Call", &call_spec))
    return NULL;
  return module;
}
