/* Python's numbers in Fortran's storage, and back. The storage need not be aligned. */
#include "native.h"
#include "scalars.h"

static double load_real(const char *address, int kind) {
  float single;
  double value;
  if (kind == 4) return memcpy(&single, address, 4), single;
  return memcpy(&value, address, 8), value;
}

static void store_real(char *address, int kind, double value) {
  if (kind == 4) memcpy(address, &(float){value}, 4);
  else memcpy(address, &value, 8);
}

PyObject *load_number(const void *address, int code) {
  int kind = PYF_KIND(code);
  switch (PYF_CATEGORY(code)) {
  case PYF_INTEGER: return PyLong_FromLongLong(pyf_load_integer(address, kind));
  case PYF_LOGICAL: return PyBool_FromLong(pyf_load_integer(address, kind) != 0);
  case PYF_REAL: return PyFloat_FromDouble(load_real(address, kind));
  default:
    return PyComplex_FromDoubles(load_real(address, kind), load_real((char *)address + kind, kind));
  }
}

static bool store_integer(void *address, int kind, PyObject *value) {
  if (!PyLong_CheckExact(value) && !PyArray_IsScalar(value, Integer)) return false;
  int overflows;
  long long number = PyLong_AsLongLongAndOverflow(value, &overflows);
  if (number == -1 && PyErr_Occurred()) return PyErr_Clear(), false;
  long long sign = number >> (8 * kind - 1);
  if (overflows || (sign != 0 && sign != -1)) return false;
  pyf_store_integer(address, kind, number);
  return true;
}

static bool as_double(PyObject *value, double *number) {
  if (!PyFloat_CheckExact(value) && !PyLong_CheckExact(value) && !PyFloat_Check(value) &&
      !PyArray_IsScalar(value, Float))
    return false;
  *number = PyFloat_AsDouble(value);
  if (*number == -1 && PyErr_Occurred()) return PyErr_Clear(), false;
  return true;
}

bool store_number(void *address, int code, PyObject *value) {
  int kind = PYF_KIND(code);
  double real, imaginary = 0;
  switch (PYF_CATEGORY(code)) {
  case PYF_INTEGER: return store_integer(address, kind, value);
  case PYF_LOGICAL:
    if (!PyBool_Check(value)) return false;
    pyf_store_integer(address, kind, value == Py_True);
    return true;
  case PYF_REAL:
    if (!as_double(value, &real)) return false;
    store_real(address, kind, real);
    return true;
  default:
    if (PyComplex_Check(value))
      real = PyComplex_RealAsDouble(value), imaginary = PyComplex_ImagAsDouble(value);
    else if (!as_double(value, &real))
      return false;
    store_real(address, kind, real);
    store_real((char *)address + kind, kind, imaginary);
    return true;
  }
}
