#include "arguments.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "storage.h"

static void *element_at(pyf_argument *array, int64_t position) {
  char *address = array->base;
  for (int d = 0; d < array->rank; d++) {
    address += position % array->dim[d].extent * array->dim[d].stride;
    position /= array->dim[d].extent;
  }
  return address;
}

int64_t pyf_get_integer_at(pyf_argument *array, int64_t position) {
  const void *element = element_at(array, position);
  switch (array->element_size) {
  case 1: return *(const int8_t *)element;
  case 2: return *(const int16_t *)element;
  case 4: return *(const int32_t *)element;
  case 8: return *(const int64_t *)element;
  default: return (int64_t) * (const int128_t *)element;
  }
}

void pyf_set_integer_at(pyf_argument *array, int64_t position, int64_t value) {
  if (!is_present(array)) return;
  void *element = element_at(array, position);
  switch (array->element_size) {
  case 1: *(int8_t *)element = (int8_t)value; break;
  case 2: *(int16_t *)element = (int16_t)value; break;
  case 4: *(int32_t *)element = (int32_t)value; break;
  case 8: *(int64_t *)element = value; break;
  default: *(int128_t *)element = value;
  }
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
  default: return (double)*(const __float128 *)element;
  }
}

void pyf_set_real_at(pyf_argument *array, int64_t position, double value) {
  if (!is_present(array) || position >= pyf_element_count(array)) return;
  void *element = element_at(array, position);
  switch (PYF_KIND(array->type)) {
  case 4: *(float *)element = (float)value; break;
  case 8: *(double *)element = value; break;
  case 10: *(long double *)element = value; break;
  default: *(__float128 *)element = value;
  }
}

bool pyf_set_text(pyf_argument *scalar, const char *text) {
  if (!is_present(scalar)) return true;
  size_t length = strlen(text), room = scalar->element_size;
  memset(scalar->base, ' ', room);
  memcpy(scalar->base, text, length < room ? length : room);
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
