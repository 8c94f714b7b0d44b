/* Comparing character values, the shorter as if padded with blanks. */
#include <string.h>

#include "storage.h"

static inline uint32_t code_at(const void *text, int64_t position, int32_t kind) {
  return kind == 1 ? ((const uint8_t *)text)[position] : ((const uint32_t *)text)[position];
}

int32_t pyf_compare_strings(const void *left, int64_t left_length, const void *right,
                            int64_t right_length, int32_t kind) {
  int64_t position = 0;
  if (kind == 1) {
    position = left_length < right_length ? left_length : right_length;
    int order = position ? memcmp(left, right, position) : 0;
    if (order) return order;
    const char *longer = left_length > right_length ? left : right;
    int64_t end = left_length + right_length - position;
    while (position + 8 <= end && !memcmp(longer + position, "        ", 8)) position += 8;
  }
  for (; position < left_length || position < right_length; position++) {
    uint32_t x = position < left_length ? code_at(left, position, kind) : ' ';
    uint32_t y = position < right_length ? code_at(right, position, kind) : ' ';
    if (x != y) return x < y ? -1 : 1;
  }
  return 0;
}
