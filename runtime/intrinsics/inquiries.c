/* Kinds and association, where the compiler could not tell. */
#include <strings.h>

#include "arguments.h"

int32_t pyf_selected_char_kind(pyf_argument *argument) {
  C_STRING(name, argument);
  if (!strcasecmp(name, "ascii") || !strcasecmp(name, "default")) return 1;
  return strcasecmp(name, "iso_10646") ? -1 : 4;
}

int32_t pyf_selected_int_kind(pyf_argument *argument) {
  int64_t range = get_integer(argument);
  return range <= 2 ? 1 : range <= 4 ? 2 : range <= 9 ? 4 : range <= 18 ? 8 : range <= 38 ? 16 : -1;
}

int32_t pyf_selected_logical_kind(pyf_argument *bits) {
  for (int kind = 1; kind <= 16; kind *= 2)
    if (8 * kind >= get_integer(bits)) return kind;
  return -1;
}

int32_t pyf_selected_real_kind(pyf_argument *digits, pyf_argument *range, pyf_argument *radix) {
  static const struct {
    int kind, digits, range;
  } models[] = {{4, 6, 37}, {8, 15, 307}, {10, 18, 4931}, {16, 33, 4931}};
  int64_t p = get_integer_or(digits, 0), r = get_integer_or(range, 0);
  if (get_integer_or(radix, 2) != 2) return -5;
  for (int i = 0; i < 4; i++)
    if (p <= models[i].digits && r <= models[i].range) return models[i].kind;
  return -(p > models[3].digits) - 2 * (r > models[3].range);
}

int32_t pyf_ieee_selected_real_kind(pyf_argument *digits, pyf_argument *range,
                                    pyf_argument *radix) {
  return pyf_selected_real_kind(digits, range, radix);
}

bool pyf_same_elements(pyf_argument *pointer, pyf_argument *target) {
  if (pointer->rank != target->rank) return false;
  for (int d = 0; d < pointer->rank; d++) {
    pyf_dim mine = pointer->dim[d], theirs = target->dim[d];
    if (mine.extent != theirs.extent || mine.extent == 0) return false;
    if (mine.extent > 1 && mine.stride != theirs.stride) return false;
  }
  return true;
}

void *pyf_change_owner(void *allocation) { return allocation; }
