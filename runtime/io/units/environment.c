#include "environment.h"

#include <stdio.h>
#include <stdlib.h>

#include "../statement.h"

enum { MALFORMED = -1 };

pyf_io_settings pyf_io_environment = {{INPUT_UNIT, OUTPUT_UNIT, ERROR_UNIT}, .list_separator = " "};

static bool is_set(const char *variable) {
  const char *value = getenv(variable);
  return value && *value && strchr("1yY", *value);
}

/* A list separator is blanks with at most one comma among them. */
static bool is_separator(const char *text) {
  const char *rest = text + strspn(text, " ");
  rest += *rest == ',';
  return *text && !rest[strspn(rest, " ")];
}

/* As in gfortran, a value that makes no sense leaves the default. */
__attribute__((constructor(101))) static void read_settings(void) {
  static const char *const units[] = {"GFORTRAN_STDIN_UNIT", "GFORTRAN_STDOUT_UNIT",
                                      "GFORTRAN_STDERR_UNIT"};
  pyf_io_settings *settings = &pyf_io_environment;
  for (int fd = 0; fd < 3; fd++) {
    char *value = getenv(units[fd]), *end;
    long number = value ? strtol(value, &end, 10) : 0;
    if (value && *value && !*end) settings->standard_units[fd] = number;
  }
  settings->optional_plus = is_set("GFORTRAN_OPTIONAL_PLUS");
  settings->unbuffered_all = is_set("GFORTRAN_UNBUFFERED_ALL");
  settings->unbuffered_preconnected = is_set("GFORTRAN_UNBUFFERED_PRECONNECTED");
  const char *separator = getenv("GFORTRAN_LIST_SEPARATOR");
  if (separator && is_separator(separator)) settings->list_separator = separator;
}

/* Moves past the name of a byte order, if one comes next. */
static int take_order(const char **text) {
  static const struct {
    const char *name;
    int order;
  } orders[] = {{"native", CONVERT_NATIVE},  {"swap", CONVERT_SWAP},
                {"big_endian", CONVERT_BIG}, {"little_endian", CONVERT_LITTLE},
                {"big", CONVERT_BIG},        {"little", CONVERT_LITTLE}};
  for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
    size_t length = strlen(orders[i].name);
    if (!pyf_same_word(*text, strnlen(*text, length), orders[i].name)) continue;
    *text += length;
    return orders[i].order;
  }
  return 0;
}

static bool take(const char **text, char character) {
  *text += strspn(*text, " ");
  if (**text != character) return false;
  *text += 1 + strspn(*text + 1, " ");
  return true;
}

static bool take_unit(const char **text, long *unit) {
  if (!pyf_is_digit(**text)) return false;
  *unit = strtol(*text, (char **)text, 10);
  return true;
}

/* The order for one unit under a setting such as "big_endian;native:10-20,25". The last item that
 * applies wins. Units that follow no order of their own get `implied`, or if that is 0, the order
 * that was named last. */
static int order_in_list(const char *text, int32_t unit, int implied) {
  int found = 0, last = CONVERT_NATIVE;
  do {
    int order = take_order(&text);
    if (order) last = order;
    if (order && !take(&text, ':')) {
      found = order;
    } else if (order || *text) {
      do {
        long from, to;
        if (!take_unit(&text, &from)) return MALFORMED;
        to = from;
        if (take(&text, '-') && !take_unit(&text, &to)) return MALFORMED;
        if (pyf_min(from, to) <= unit && unit <= pyf_max(from, to))
          found = order || !implied ? last : implied;
      } while (take(&text, ','));
    }
  } while (take(&text, ';'));
  return *text ? MALFORMED : found;
}

int pyf_imposed_convert(int32_t unit, const char *path, char variable[VARIABLE_NAME_SIZE]) {
  const char *dot = strrchr(path, '.'), *suffix = dot && !strchr(dot, '/') ? dot + 1 : "";
  char number[16];
  snprintf(number, sizeof number, "%d", unit);
  /* In order of precedence. */
  const struct {
    const char *prefix, *rest;
    int implied;
  } variables[] = {{"GFORTRAN_", "CONVERT_UNIT", 0},
                   {"FORT_CONVERT", number, 0},
                   {"FORT_CONVERT.", suffix, 0},
                   {"FORT_CONVERT_", suffix, 0},
                   {"F_", "UFMTENDIAN", CONVERT_BIG}};
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    snprintf(variable, VARIABLE_NAME_SIZE, "%s%s", variables[i].prefix, variables[i].rest);
    const char *value = getenv(variable);
    int order = value ? order_in_list(value, unit, variables[i].implied) : 0;
    if (order) return order;
  }
  return 0;
}
