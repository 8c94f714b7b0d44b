/* The environment variables by which gfortran's and Intel's users control input and output. */
#ifndef PYFLANG_IO_ENVIRONMENT_H
#define PYFLANG_IO_ENVIRONMENT_H

#include "entry.h"

typedef struct {
  int32_t standard_units[3]; /* by file descriptor */
  bool optional_plus, unbuffered_all, unbuffered_preconnected;
  const char *list_separator;
} pyf_io_settings;

/* Read once, before the program starts. */
extern pyf_io_settings pyf_io_environment;

/* The byte order that the environment imposes on a file, as a CONVERT_ value, or 0 for none. If a
 * variable cannot be understood, the result is negative and `variable` holds its name. */
enum { VARIABLE_NAME_SIZE = 64 };
int pyf_imposed_convert(int32_t unit, const char *path, char variable[VARIABLE_NAME_SIZE]);

#endif
