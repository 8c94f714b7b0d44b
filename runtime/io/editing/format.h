/* Formats, parsed into a flat list of edit descriptors. */
#ifndef PYFLANG_IO_FORMAT_H
#define PYFLANG_IO_FORMAT_H

#include "io.h"

typedef enum {
  EDIT_I, EDIT_B, EDIT_O, EDIT_Z, EDIT_F, EDIT_E, EDIT_D, EDIT_EN, EDIT_ES, EDIT_EX, EDIT_G, EDIT_L,
  EDIT_A, EDIT_AT, EDIT_Q, EDIT_DT, /* the last that takes an item */
  EDIT_TEXT, EDIT_T, EDIT_TL, EDIT_TR, EDIT_SLASH, EDIT_COLON, EDIT_DOLLAR, EDIT_P, EDIT_BLANK,
  EDIT_DECIMAL, EDIT_ROUND, EDIT_SIGN, EDIT_LZ, EDIT_GROUP, EDIT_GROUP_END, EDIT_END,
} pyf_edit_kind;

enum { ABSENT = -1 };

typedef struct {
  pyf_edit_kind kind;
  int32_t width; /* also a position, scale factor or mode; for a group's end, where it starts */
  int32_t digits, exponent_digits;
  int32_t text, text_length; /* within the format's `strings` */
  int32_t values, value_count; /* DT's list, within the format's `values` */
  int64_t repeat, passes_left;
  /* Which of the statement's format values each number is, counted from 1; 0 if it is written. */
  struct {
    int32_t repeat, width, digits, exponent_digits;
  } variables;
  bool has_variables;
} pyf_edit;

typedef struct {
  char *source, *strings;
  pyf_edit *edits;
  int32_t *values;
  int64_t source_length, source_capacity, strings_capacity, edits_capacity, values_capacity;
  int32_t reversion;
  bool valid, reverts_to_data, may_tab_left;
} pyf_format;

/* Null after an error. The result lives in the statement's cache. */
pyf_format *pyf_parse_format(pyf_io *io, const char *text, int64_t length);
void pyf_free_format(pyf_format *format);
const char *pyf_edit_name(pyf_edit_kind kind);

#endif
