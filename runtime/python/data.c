/* `Data`: a descriptor as a Python object. It pins what it describes, and may own it. */
#include "native.h"

PyTypeObject *data_type;

static bool pin(Data *self, bool is_foreign) {
  pyf_pin *old = self->pin;
  char *base = self->cell.descriptor.base;
  self->pin = base ? pyf_pin_address(base, is_foreign) : NULL;
  if (old) pyf_unpin(old);
  if (self->pin && self->owns) self->pin->is_owned = true;
  return self->pin || !base || PyErr_NoMemory();
}

static void data_dealloc(Data *self) {
  PyTypeObject *type = Py_TYPE((PyObject *)self);
  bool frees = self->owns && !is_released(self);
  if (self->pin) pyf_unpin(self->pin);
  if (frees) pyf_release(self->cell.descriptor.base);
  ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF(type);
}

/* It takes over the reference to `owner`. */
static PyObject *view(const pyf_descriptor *array, PyArray_Descr *dtype, int flags,
                      PyObject *owner) {
  npy_intp shape[PYF_MAX_RANK], strides[PYF_MAX_RANK];
  for (int d = 0; d < array->rank; d++)
    shape[d] = array->dim[d].extent, strides[d] = array->dim[d].stride;
  Py_INCREF((PyObject *)dtype);
  PyObject *result = PyArray_NewFromDescr(&PyArray_Type, dtype, array->rank, shape, strides,
                                          array->base, flags, NULL);
  if (!result) Py_DECREF(owner);
  else if (PyArray_SetBaseObject((PyArrayObject *)result, owner)) Py_CLEAR(result);
  return result;
}

static void release_adopted(PyObject *capsule) { pyf_release(PyCapsule_GetPointer(capsule, NULL)); }

PyObject *adopt_array(const pyf_descriptor *array, PyArray_Descr *dtype) {
  PyObject *owner = PyCapsule_New(array->base, NULL, release_adopted);
  if (!owner) return pyf_release(array->base), NULL;
  return view(array, dtype, NPY_ARRAY_WRITEABLE, owner);
}

static PyObject *data_array(Data *self, PyObject *dtype) {
  if (!PyArray_DescrCheck(dtype) || !self->cell.descriptor.base)
    return PyErr_Format(PyExc_TypeError, "a view needs data and a dtype");
  return view(&self->cell.descriptor, (PyArray_Descr *)dtype,
              self->is_read_only ? 0 : NPY_ARRAY_WRITEABLE, Py_NewRef((PyObject *)self));
}

static PyObject *data_describe(Data *self, PyObject *arguments) {
  unsigned long long address, type;
  Py_ssize_t size;
  int code, is_foreign = false;
  PyObject *dims;
  if (!PyArg_ParseTuple(arguments, "KniKO!|p", &address, &size, &code, &type, &PyTuple_Type, &dims,
                        &is_foreign))
    return NULL;
  if (PyTuple_Size(dims) > PYF_MAX_RANK)
    return PyErr_Format(PyExc_ValueError, "a Fortran array has at most 15 dimensions");
  pyf_descriptor *data = &self->cell.descriptor;
  set_header(data, (void *)address, size, code, PyTuple_Size(dims));
  for (pyf_dim *dim = data->dim; dim < data->dim + data->rank; dim++)
    if (!PyArg_ParseTuple(PyTuple_GetItem(dims, dim - data->dim), "LLL", &dim->lower, &dim->extent,
                          &dim->stride))
      return NULL;
  set_dynamic_type(data, (void *)type);
  return pin(self, is_foreign) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *data_allocate(Data *self, PyObject *bytes) {
  long long size = PyLong_AsLongLong(bytes);
  if (PyErr_Occurred()) return NULL;
  char *storage = pyf_try_allocate(size);
  if (!storage) return PyErr_NoMemory();
  self->cell.descriptor.base = memset(storage, 0, size);
  self->owns = true;
  return pin(self, false) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *data_read(Data *self, PyObject *arguments) {
  unsigned long long address, type;
  int rank;
  if (!PyArg_ParseTuple(arguments, "KiK", &address, &rank, &type)) return NULL;
  const pyf_descriptor *source = (void *)address;
  pyf_descriptor *data = &self->cell.descriptor;
  if (rank < 0) rank = source->rank;
  memmove(data, source, sizeof *data + rank * sizeof(pyf_dim) + (type ? 0 : sizeof(void *)));
  data->rank = rank, data->attribute = PYF_OTHER;
  if (type) set_dynamic_type(data, (void *)type);
  return pin(self, false) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *data_repin(Data *self, PyObject *unused) {
  return pin(self, false) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *data_get(Data *self, PyObject *const *arguments, Py_ssize_t count) {
  if (count != 2) return PyErr_BadArgument(), NULL;
  long offset = PyLong_AsLong(arguments[0]), code = PyLong_AsLong(arguments[1]);
  return PyErr_Occurred() ? NULL : load_number(self->cell.descriptor.base + offset, code);
}

static PyObject *data_set(Data *self, PyObject *const *arguments, Py_ssize_t count) {
  if (count != 3) return PyErr_BadArgument(), NULL;
  long offset = PyLong_AsLong(arguments[0]), code = PyLong_AsLong(arguments[1]);
  if (PyErr_Occurred()) return NULL;
  return PyBool_FromLong(store_number(self->cell.descriptor.base + offset, code, arguments[2]));
}

static PyObject *data_memory(Data *self, PyObject *arguments) {
  Py_ssize_t offset, size;
  if (!PyArg_ParseTuple(arguments, "nn", &offset, &size)) return NULL;
  return PyMemoryView_FromMemory(self->cell.descriptor.base + offset, size, PyBUF_WRITE);
}

static PyObject *data_descriptor(Data *self, PyObject *unused) {
  return PyBytes_FromStringAndSize(self->cell.room, sizeof self->cell);
}

static void destroy(void *objects) { pyf_destroy(objects, true); }

static PyObject *apply(Data *self, void (*job)(void *)) {
  return run_guarded(job, &self->cell) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *data_initialize(Data *self, PyObject *unused) {
  return apply(self, (void (*)(void *))pyf_initialize);
}

static PyObject *data_duplicate(Data *self, PyObject *unused) {
  return apply(self, (void (*)(void *))pyf_duplicate);
}

static PyObject *data_destroy(Data *self, PyObject *unused) { return apply(self, destroy); }

static PyObject *get_dims(Data *self, void *unused) {
  const pyf_descriptor *data = &self->cell.descriptor;
  PyObject *dims = PyTuple_New(data->rank);
  for (int d = 0; dims && d < data->rank; d++) {
    pyf_dim own = data->dim[d];
    PyObject *dim = Py_BuildValue("lll", own.lower, own.extent, own.stride);
    if (!dim || PyTuple_SetItem(dims, d, dim)) Py_CLEAR(dims);
  }
  return dims;
}

static PyObject *get_type(Data *self, void *unused) {
  return PyLong_FromVoidPtr((void *)pyf_dynamic_type(&self->cell.descriptor));
}

static PyObject *get_is_released(Data *self, void *unused) {
  return PyBool_FromLong(is_released(self));
}

static PyObject *get_is_owned(Data *self, void *unused) {
  return PyBool_FromLong(self->pin && self->pin->is_owned);
}

#define METHOD(name, flags) {"_" #name, (PyCFunction)(void (*)(void))data_##name, flags}
static PyMethodDef methods[] = {
    METHOD(describe, METH_VARARGS),  METHOD(allocate, METH_O),
    METHOD(read, METH_VARARGS),      METHOD(repin, METH_NOARGS),
    METHOD(array, METH_O),           METHOD(get, METH_FASTCALL),
    METHOD(set, METH_FASTCALL),      METHOD(memory, METH_VARARGS),
    METHOD(descriptor, METH_NOARGS), METHOD(initialize, METH_NOARGS),
    METHOD(duplicate, METH_NOARGS),  METHOD(destroy, METH_NOARGS),
    {NULL}};

static PyMemberDef members[] = {
    {"_address", T_ULONG, offsetof(Data, cell.descriptor.base), READONLY},
    {"_element_size", T_ULONG, offsetof(Data, cell.descriptor.element_size), READONLY},
    {"_code", T_SHORT, offsetof(Data, cell.descriptor.type), READONLY},
    {"_attribute", T_BYTE, offsetof(Data, cell.descriptor.attribute)},
    {"_owns", T_BOOL, offsetof(Data, owns)},
    {"_is_read_only", T_BOOL, offsetof(Data, is_read_only)},
    {NULL}};

static PyGetSetDef properties[] = {{"_dims", (getter)get_dims},
                                   {"_type", (getter)get_type},
                                   {"_is_released", (getter)get_is_released},
                                   {"_is_owned", (getter)get_is_owned},
                                   {NULL}};

PyType_Spec data_spec = {
    "pyflang.Data", sizeof(Data), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    (PyType_Slot[]){{Py_tp_new, PyType_GenericNew}, {Py_tp_dealloc, data_dealloc},
                    {Py_tp_methods, methods}, {Py_tp_members, members},
                    {Py_tp_getset, properties}, {0}}};
