/* Calling an entry point, which takes one descriptor for the result and one for each argument. */
#include "native.h"
#include "scalars.h"

PyObject *missing;

/* These two lists match those in pyflang/binding/arguments.py. */
enum { OTHER, NUMBER, ARRAY, OBJECT, TEXT, FUNCTION };
enum { OPTIONAL = 1, WRITTEN = 2, CONTIGUOUS = 4, RETURNED = 8, MADE = 16 };

typedef struct {
  int form, flags, code, rank;
  Py_ssize_t size;
  unsigned long long type;
  /* The dtype of an array, the class of an object, or a function's class and interface. */
  PyObject *accepted;
  PyObject *prepare, *finish;
} parameter;

typedef struct {
  PyObject_HEAD
  PyMethodDef definition;
  void (*entry)(void *cells);
  PyObject *arguments; /* of its constructor, which keep all the rest alive */
  PyObject *keywords, *bind, *broadcast;
  long long brief_limit;
  int count, positional, *positions;
  parameter *parameters;
} Call;

typedef struct {
  PyObject *prepared; /* what `prepare` gave, or null if the descriptor is this one */
  PyObject *callback; /* made for this call, or null */
  _Alignas(16) char number[16];
  any_descriptor cell;
} argument;

static bool accept_array(const parameter *wanted, PyObject *value, pyf_descriptor *cell) {
  if (!PyArray_CheckExact(value)) return false;
  PyArrayObject *array = (PyArrayObject *)value;
  int flags = NPY_ARRAY_ALIGNED | (wanted->flags & WRITTEN ? NPY_ARRAY_WRITEABLE : 0) |
              (wanted->flags & CONTIGUOUS ? NPY_ARRAY_F_CONTIGUOUS : 0);
  if ((PyObject *)PyArray_DESCR(array) != wanted->accepted || PyArray_NDIM(array) != wanted->rank ||
      !PyArray_CHKFLAGS(array, flags))
    return false;
  cell->base = PyArray_DATA(array);
  /* NumPy leaves the stride open where a contiguous array has one element, or none. */
  bool is_contiguous = PyArray_IS_F_CONTIGUOUS(array);
  int64_t step = wanted->size;
  for (int d = 0; d < wanted->rank; step *= cell->dim[d++].extent) {
    int64_t stride = is_contiguous ? step : PyArray_STRIDE(array, d);
    cell->dim[d] = (pyf_dim){1, PyArray_DIM(array, d), stride};
  }
  return true;
}

/* The descriptor for a value that needs no conversion, or else null. */
static void *accept(const parameter *wanted, PyObject *value, argument *slot) {
  pyf_descriptor *cell = &slot->cell.descriptor;
  bool is_made = value == missing && wanted->flags & MADE;
  switch (wanted->form) {
  case NUMBER:
    cell->base = slot->number;
    if (is_made) return memset(slot->number, 0, sizeof slot->number), cell;
    return store_number(slot->number, wanted->code, value) ? cell : NULL;
  case ARRAY:
    set_header(cell, NULL, wanted->size, wanted->code, wanted->rank);
    set_dynamic_type(cell, (void *)wanted->type);
    return is_made || accept_array(wanted, value, cell) ? cell : NULL;
  case OBJECT: {
    Data *data = (Data *)value;
    if (!PyObject_TypeCheck(value, (PyTypeObject *)wanted->accepted)) return NULL;
    bool is_usable = data->pin && !is_released(data) && !data->is_read_only;
    return is_usable ? &data->cell : NULL;
  }
  case TEXT: {
    Py_ssize_t size;
    const char *text = PyUnicode_CheckExact(value) ? PyUnicode_AsUTF8AndSize(value, &size) : NULL;
    if (!text) return PyErr_Clear(), NULL;
    set_header(cell, (char *)text, size, wanted->code, 0);
    return cell;
  }
  case FUNCTION:
    if ((PyObject *)Py_TYPE(value) != PyTuple_GetItem(wanted->accepted, 0)) return NULL;
    slot->callback =
        make_callback(PyTuple_GetItem(wanted->accepted, 1), value, (void **)&cell->base);
    return slot->callback ? cell : (PyErr_Clear(), NULL);
  default: return NULL;
  }
}

/* Of an argument that was accepted: whether it may make a brief procedure take long. */
static bool exceeds(long long limit, const parameter *wanted, const pyf_descriptor *cell) {
  if (wanted->form == TEXT) return (long long)cell->element_size > limit;
  if (wanted->form == NUMBER && PYF_CATEGORY(wanted->code) == PYF_INTEGER) {
    long long number = pyf_load_integer(cell->base, PYF_KIND(wanted->code));
    return number > limit || number < -limit;
  }
  for (int d = 0; wanted->form == ARRAY && cell->base && d < cell->rank; d++)
    if (cell->dim[d].extent > limit) return true;
  return false;
}

static PyObject *tuple_of(PyObject *const *items, Py_ssize_t count) {
  PyObject *tuple = PyTuple_New(count);
  for (Py_ssize_t i = 0; tuple && i < count; i++) PyTuple_SetItem(tuple, i, Py_NewRef(items[i]));
  return tuple;
}

/* False for all that is unusual, such as a keyword in upper case or a missing argument. */
static bool bind_quickly(Call *self, PyObject *const *given, Py_ssize_t count, PyObject *names,
                         PyObject **values) {
  if (count > self->positional) return false;
  for (int i = 0; i < self->count; i++) values[i] = missing;
  for (int i = 0; i < count; i++) values[self->positions[i]] = given[i];
  for (Py_ssize_t i = 0, named = names ? PyTuple_Size(names) : 0; i < named; i++) {
    PyObject *position = PyDict_GetItem(self->keywords, PyTuple_GetItem(names, i));
    if (!position || values[PyLong_AsLong(position)] != missing) return false;
    values[PyLong_AsLong(position)] = given[count + i];
  }
  for (int i = count; i < self->positional; i++) {
    int position = self->positions[i];
    if (values[position] == missing && !(self->parameters[position].flags & (OPTIONAL | MADE)))
      return false;
  }
  return true;
}

/* What a parameter adds to the results: `missing` for nothing, and null after an error. */
static PyObject *output_of(const parameter *wanted, PyObject *value, argument *slot, void *cell) {
  if (slot->prepared)
    return PyObject_CallFunctionObjArgs(wanted->finish, value, slot->prepared, NULL);
  if (!cell) return Py_NewRef(wanted->flags & RETURNED ? Py_None : missing);
  if (wanted->form == ARRAY && value == missing) {
    if (!slot->cell.descriptor.base) return Py_NewRef(Py_None);
    return adopt_array(cell, (PyArray_Descr *)wanted->accepted);
  }
  return wanted->flags & RETURNED ? load_number(slot->number, wanted->code) : Py_NewRef(missing);
}

/* Everything that was prepared is finished, even after an error, and the first error is raised. */
static PyObject *gather(Call *self, PyObject **values, argument *slots, void **cells, int count,
                        bool has_failed) {
  PyObject *outputs[count + 1], *type = NULL, *error = NULL, *traceback = NULL, *result = NULL;
  int found = 0;
  if (has_failed) PyErr_Fetch(&type, &error, &traceback);
  for (int i = 0; i < count; i++) {
    const parameter *wanted = &self->parameters[i];
    Py_XDECREF(slots[i].callback);
    if (!slots[i].prepared && !(wanted->flags & (RETURNED | MADE))) continue;
    PyObject *output = output_of(wanted, values[i], &slots[i], cells[i]);
    if (!output && !type) PyErr_Fetch(&type, &error, &traceback);
    else if (!output) PyErr_Clear();
    else if (output == missing) Py_DECREF(output);
    else outputs[found++] = output;
    Py_XDECREF(slots[i].prepared);
  }
  if (!type && found <= 1) return found ? outputs[0] : Py_NewRef(Py_None);
  if (!type && (result = PyTuple_New(found)))
    for (; found; found--) PyTuple_SetItem(result, found - 1, outputs[found - 1]);
  while (found) Py_DECREF(outputs[--found]);
  if (type) PyErr_Restore(type, error, traceback);
  return result;
}

static PyObject *call_with(Call *self, PyObject **values) {
  argument slots[self->count + 1];
  void *cells[self->count + 1];
  PyObject *all = NULL, *result; /* the values, and a dictionary that their `prepare` may share */
  bool has_arrays = false, is_brief = self->brief_limit >= 0;
  int i = 0;
  for (; i < self->count; i++) {
    const parameter *wanted = &self->parameters[i];
    PyObject *value = values[i];
    /* None, as signatures show it, asks for a new array. */
    if (value == Py_None && (wanted->flags & (MADE | RETURNED)) == MADE) values[i] = value = missing;
    slots[i].prepared = slots[i].callback = NULL;
    if ((cells[i] = accept(wanted, value, &slots[i]))) {
      is_brief = is_brief && !exceeds(self->brief_limit, wanted, cells[i]);
      continue;
    }
    bool is_left_out = value == Py_None || (value == missing && !(wanted->flags & MADE));
    if (is_left_out && wanted->flags & OPTIONAL) continue;
    if (!all && !(all = Py_BuildValue("N{}", tuple_of(values, self->count)))) break;
    PyObject *prepared = PyObject_CallFunctionObjArgs(wanted->prepare, value, all, NULL);
    if (!prepared) break;
    if ((has_arrays = !PyObject_TypeCheck(prepared, data_type))) {
      Py_DECREF(prepared);
      break;
    }
    slots[i].prepared = prepared;
    cells[i] = &((Data *)prepared)->cell;
  }
  if (has_arrays) { /* for an elemental procedure */
    while (i--) Py_XDECREF(slots[i].prepared); /* which takes no functions */
    result = PyObject_CallFunctionObjArgs(self->broadcast, all, NULL);
  } else {
    bool has_returned =
        i == self->count && (is_brief && !all ? run_briefly : run_guarded)(self->entry, cells);
    result = gather(self, values, slots, cells, i, !has_returned);
  }
  Py_XDECREF(all);
  return result;
}

static PyObject *call(Call *self, PyObject *const *given, Py_ssize_t count, PyObject *names) {
  PyObject *values[self->count + 1];
  if (bind_quickly(self, given, count, names, values)) return call_with(self, values);
  Py_ssize_t named = names ? PyTuple_Size(names) : 0;
  PyObject *bound = PyObject_CallFunction(self->bind, "NNN", tuple_of(given, count),
                                          names ? Py_NewRef(names) : PyTuple_New(0),
                                          tuple_of(given + count, named));
  if (!bound) return NULL;
  for (int i = 0; i < self->count; i++) values[i] = PyList_GetItem(bound, i);
  PyObject *result = PyErr_Occurred() ? NULL : call_with(self, values);
  Py_DECREF(bound);
  return result;
}

static int call_init(Call *self, PyObject *arguments, PyObject *unused) {
  PyObject *parameters, *positions;
  unsigned long long entry;
  self->arguments = Py_NewRef(arguments);
  if (!PyArg_ParseTuple(arguments, "ssKLO!O!O!OO", &self->definition.ml_name,
                        &self->definition.ml_doc, &entry, &self->brief_limit, &PyTuple_Type,
                        &parameters, &PyTuple_Type, &positions, &PyDict_Type, &self->keywords,
                        &self->bind, &self->broadcast))
    return -1;
  self->definition.ml_meth = (PyCFunction)(void (*)(void))call;
  self->definition.ml_flags = METH_FASTCALL | METH_KEYWORDS;
  self->entry = (void (*)(void *))entry;
  self->count = PyTuple_Size(parameters), self->positional = PyTuple_Size(positions);
  self->parameters = PyMem_Calloc(self->count, sizeof *self->parameters);
  self->positions = PyMem_Calloc(self->positional, sizeof *self->positions);
  if (!self->parameters || !self->positions) return PyErr_NoMemory(), -1;
  for (int i = 0; i < self->positional; i++)
    self->positions[i] = PyLong_AsLong(PyTuple_GetItem(positions, i));
  for (parameter *p = self->parameters; p < self->parameters + self->count; p++)
    if (!PyArg_ParseTuple(PyTuple_GetItem(parameters, p - self->parameters), "iiiinKOOO", &p->form,
                          &p->flags, &p->code, &p->rank, &p->size, &p->type, &p->accepted,
                          &p->prepare, &p->finish))
      return -1;
  return 0;
}

static void call_dealloc(Call *self) {
  PyTypeObject *type = Py_TYPE((PyObject *)self);
  Py_XDECREF(self->arguments);
  PyMem_Free(self->parameters);
  PyMem_Free(self->positions);
  PyObject_Free(self);
  Py_DECREF(type);
}

/* The interpreter calls a built-in function faster than any other object. */
static PyObject *call_function(Call *self, PyObject *module_name) {
  return PyCFunction_NewEx(&self->definition, (PyObject *)self, module_name);
}

static PyMethodDef call_methods[] = {{"function", (PyCFunction)call_function, METH_O}, {NULL}};

PyType_Spec call_spec = {
    "pyflang.Fortran", sizeof(Call), 0, Py_TPFLAGS_DEFAULT,
    (PyType_Slot[]){{Py_tp_new, PyType_GenericNew}, {Py_tp_init, call_init},
                    {Py_tp_dealloc, call_dealloc}, {Py_tp_methods, call_methods}, {0}}};

typedef struct {
  void (*entry)(void *cells);
  pyf_descriptor **cells;
  int64_t arguments, count;
} repetition;

static void repeat(void *argument) {
  const repetition *work = argument;
  for (int64_t done = 0; done < work->count; done++) {
    work->entry(work->cells);
    for (pyf_descriptor **cell = work->cells; cell < work->cells + work->arguments; cell++)
      if (*cell) (*cell)->base += (*cell)->dim[0].stride;
  }
}

PyObject *call_for_each(PyObject *module, PyObject *arguments) {
  unsigned long long entry;
  long long count;
  PyObject *vectors;
  if (!PyArg_ParseTuple(arguments, "KO!L", &entry, &PyTuple_Type, &vectors, &count)) return NULL;
  Py_ssize_t size = PyTuple_Size(vectors);
  any_descriptor copies[size + 1];
  pyf_descriptor *cells[size + 1];
  for (Py_ssize_t i = 0; i < size; i++) {
    PyObject *vector = PyTuple_GetItem(vectors, i);
    cells[i] = PyObject_TypeCheck(vector, data_type) ? &copies[i].descriptor : NULL;
    if (cells[i]) copies[i] = ((Data *)vector)->cell;
  }
  repetition work = {(void (*)(void *))entry, cells, size, count};
  return run_guarded(repeat, &work) ? Py_NewRef(Py_None) : NULL;
}
