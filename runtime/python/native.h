/* The extension module under pyflang/binding. It is the same for every library.
 *
 * It handles the arguments that need no conversion, and asks Python about all others.
 * pyflang/binding/_native.pyi describes what it offers. */
#ifndef PYFLANG_PYTHON_NATIVE_H
#define PYFLANG_PYTHON_NATIVE_H

/* One build serves Python 3.11 and later, with NumPy 1 or 2. */
#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

/* NumPy's macros dereference this opaque type, which gcc 8 allows only once it is complete. */
#if __GNUC__ < 12 && !defined __clang__
struct _typeobject {
  PyVarObject opaque;
};
#endif
#include <structmember.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL pyflang_numpy_api
#ifndef DEFINES_MODULE
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>
#include <string.h>

#include "pins.h"
#include "recovery.h"
#include "storage.h"

/* A descriptor of any rank, with its dynamic type. */
typedef union {
  pyf_descriptor descriptor;
  char room[sizeof(pyf_descriptor) + PYF_MAX_RANK * sizeof(pyf_dim) + sizeof(void *)];
} any_descriptor;

static inline void set_dynamic_type(pyf_descriptor *data, const void *type) {
  memcpy(&data->dim[data->rank], &type, sizeof type);
}

static inline void set_header(pyf_descriptor *data, void *base, size_t size, int code, int rank) {
  data->base = base, data->element_size = size, data->version = 1;
  data->rank = rank, data->attribute = PYF_OTHER, data->type = code;
}

/* data.c */

typedef struct {
  PyObject_HEAD
  pyf_pin *pin;
  char owns, is_read_only;
  any_descriptor cell;
} Data;

extern PyType_Spec data_spec;
extern PyTypeObject *data_type;

static inline bool is_released(const Data *data) {
  return data->pin && pyf_was_released(data->pin);
}

/* The array owns the storage, which is freed even if that fails. To Fortran it is then foreign. */
PyObject *adopt_array(const pyf_descriptor *array, PyArray_Descr *dtype);

/* numbers.c. These take logicals, integers of up to 8 bytes, and kinds 4 and 8 of the others. */

PyObject *load_number(const void *address, int code);
/* False, with no exception, for a value that needs a closer look. */
bool store_number(void *address, int code, PyObject *value);

/* failures.c */

extern PyObject *make_exception;

/* Runs Fortran without the GIL. If that fails, the answer is false and an exception is set. */
bool run_guarded(void (*function)(void *), void *argument);
/* The same with the GIL, for code that is brief and never needs Python. */
bool run_briefly(void (*function)(void *), void *argument);
/* Takes the current exception through Fortran's frames. It gives up the GIL first. */
NORETURN void throw_exception(PyGILState_STATE gil);
void catch_faults(void);

/* calls.c, callbacks.c */

extern PyType_Spec call_spec, callback_spec;
extern PyTypeObject *callback_type;
extern PyObject *missing;
/* `interface` is the trampoline's address, with the `codes` and the `helper` of a `Callback`. */
PyObject *make_callback(PyObject *interface, PyObject *function, void **address);
PyObject *call_for_each(PyObject *module, PyObject *arguments);

#endif
