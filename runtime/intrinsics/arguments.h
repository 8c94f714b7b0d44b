/* Reading and setting arguments of any kind. Setting an absent one does nothing. */
#ifndef PYFLANG_INTRINSIC_ARGUMENTS_H
#define PYFLANG_INTRINSIC_ARGUMENTS_H

#include "intrinsics.h"

static inline bool is_present(pyf_argument *argument) { return argument && argument->base; }

/* Integers and logicals. `position` is in array element order; a scalar is at every position. */
int64_t pyf_get_integer_at(pyf_argument *array, int64_t position);
void pyf_set_integer_at(pyf_argument *array, int64_t position, int64_t value);
void pyf_set_integers(pyf_argument *array, const int64_t *values, int64_t count);
int64_t pyf_largest_integer(pyf_argument *argument);

static inline int64_t get_integer(pyf_argument *scalar) { return pyf_get_integer_at(scalar, 0); }

static inline int64_t get_integer_or(pyf_argument *scalar, int64_t otherwise) {
  return is_present(scalar) ? get_integer(scalar) : otherwise;
}

static inline void set_integer(pyf_argument *scalar, int64_t value) {
  pyf_set_integer_at(scalar, 0, value);
}

double pyf_get_real(pyf_argument *scalar);
void pyf_set_real_at(pyf_argument *array, int64_t position, double value);

/* Pads with blanks, or allocates an allocatable. False if the text had to be cut. */
bool pyf_set_text(pyf_argument *scalar, const char *text);
char *pyf_copy_text(pyf_argument *scalar, bool trim);
void pyf_release_text(char **text);

/* Declares the argument as a C string, without trailing blanks, until the end of the block. */
#define C_STRING(name, argument) \
  __attribute__((cleanup(pyf_release_text))) char *name = pyf_copy_text(argument, true)

#endif
