#include "arguments.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "scalars.h"
#include "storage.h"

static void *element_at(pyf_argument *array, int64_t position) {
  return array->base + pyf_element_offset(array->dim, array->rank, position);
}

int64_t pyf_get_integer_at(pyf_argument *array, int64_t position) {
  return pyf_load_integer(element_at(array, position), array->element_size);
}

void pyf_set_integer_at(pyf_argument *array, int64_t position, int64_t value) {
  if (is_present(array)) pyf_store_integer(element_at(array, position), array->element_size, value);
}

void pyf_set_integers(pyf_argument *array, const int64_t *values, int64_t count) {
  if (!is_present(array)) return;
  for (int64_t i = 0; i < count && i < pyf_element_count(array); i++)
    pyf_set_integer_at(array, i, values[i]);
}

int64_t pyf_largest_integer(pyf_argument *argument) {
  return argument->element_size >= 8 ? INT64_MAX : INT64_MAX >> (64 - 8 * argument->element_size);
}

double pyf_get_real(pyf_argument *scalar) {
  const void *element = scalar->base;
  switch (PYF_KIND(scalar->type)) {
  case 4: return *(const float *)element;
  case 8: return *(const double *)element;
  case 10: return (double)*(const long double *)element;
  default: return (double)*(const _Float128 *)element;
  }
}

void pyf_set_real_at(pyf_argument *array, int64_t position, double value) {
  if (!is_present(array) || position >= pyf_element_count(array)) return;
  void *element = element_at(array, position);
  switch (PYF_KIND(array->type)) {
  case 4: *(float *)element = (float)value; break;
  case 8: *(double *)element = value; break;
  case 10: *(long double *)element = value; break;
  default: *(_Float128 *)element = value;
  }
}

bool pyf_set_text(pyf_argument *scalar, const char *text) {
  if (scalar && scalar->attribute == PYF_ALLOCATABLE) {
    pyf_descriptor *holder = (pyf_descriptor *)scalar;
    holder->element_size = strlen(text);
    holder->base = pyf_allocate(holder->element_size, NULL);
  }
  if (!is_present(scalar)) return true;
  size_t length = strlen(text), room = scalar->element_size;
  pyf_copy_padded(scalar->base, room, text, length);
  return length <= room;
}

char *pyf_copy_text(pyf_argument *scalar, bool trim) {
  int64_t length = (int64_t)scalar->element_size;
  if (trim) length = pyf_len_trim(scalar->base, length, 1);
  char *text = pyf_allocate(length + 1, NULL);
  memcpy(text, scalar->base, length);
  text[length] = '\0';
  return text;
}

void pyf_release_text(char **text) {
  int saved = errno;
  free(*text);
  errno = saved;
}
