/* Comparing, trimming, adjusting and searching. */
#include <string.h>
#include <wchar.h>

#include "intrinsics.h"
#include "storage.h"
#include "machine.h"

enum { RUN = sizeof(text_vector), ALL_BITS = (1 << RUN) - 1, FEW_MEMBERS = 8, SHORT_TEXT = 256 };

static inline uint32_t code_at(const void *text, int64_t position, int32_t kind) {
  return kind == 1 ? ((const uint8_t *)text)[position] : ((const uint32_t *)text)[position];
}

static void fill_blanks(void *text, int64_t count, int32_t kind) {
  if (kind == 1) memset(text, ' ', count);
  else
    while (count--) ((uint32_t *)text)[count] = ' ';
}

static inline text_vector run_at(const void *text, int64_t position) {
  return *(const text_vector *)((const char *)text + position);
}

static inline unsigned not_blank(text_vector run) { return true_bits(run == ' ') ^ ALL_BITS; }

static inline int highest(unsigned bits) { return 31 - __builtin_clz(bits); }

int64_t pyf_len_trim(const void *text, int64_t length, int32_t kind) {
  if (kind != 1 || length < RUN) {
    while (length > 0 && code_at(text, length - 1, kind) == ' ') length--;
    return length;
  }
  for (; length > 4 * RUN; length -= 4 * RUN) {
    text_vector differences = {0};
#pragma GCC unroll 4
    for (int i = 1; i <= 4; i++) differences |= run_at(text, length - i * RUN) ^ ' ';
    if (true_bits(differences == 0) != ALL_BITS) break;
  }
  for (int64_t at = length - RUN;; at -= RUN) {
    at = at < 0 ? 0 : at;
    unsigned bits = not_blank(run_at(text, at));
    if (bits) return at + highest(bits) + 1;
    if (at == 0) return 0;
  }
}

void pyf_adjustl(void *result, const void *text, int64_t length, int32_t kind) {
  int64_t blanks = 0;
  while (kind == 1 && blanks + RUN <= length && !not_blank(run_at(text, blanks))) blanks += RUN;
  while (blanks < length && code_at(text, blanks, kind) == ' ') blanks++;
  memcpy(result, (const char *)text + blanks * kind, (length - blanks) * kind);
  fill_blanks((char *)result + (length - blanks) * kind, blanks, kind);
}

void pyf_adjustr(void *result, const void *text, int64_t length, int32_t kind) {
  int64_t kept = pyf_len_trim(text, length, kind);
  fill_blanks(result, length - kept, kind);
  memcpy((char *)result + (length - kept) * kind, text, kept * kind);
}

int64_t pyf_index(const void *text, int64_t length, const void *part, int64_t part_length,
                  bool back, int32_t kind) {
  const char *start = text, *found;
  int64_t first = 0, last = length - part_length;
  if (last < 0) return 0;
  if (part_length == 0) return back ? length + 1 : 1;
  if (kind == 1 && !back && length > SHORT_TEXT) {
    found = memmem(text, length, part, part_length);
    return found ? found - start + 1 : 0;
  }
  while (first <= last) {
    int64_t at = back ? last : first;
    if (kind == 1) {
      found = (back ? memrchr : memchr)(start + first, *(const char *)part, last - first + 1);
      if (!found) break;
      at = found - start;
      if (part_length == 1) return at + 1;
    }
    if (!memcmp(start + at * kind, part, part_length * kind)) return at + 1;
    if (back) last = at - 1;
    else first = at + 1;
  }
  return 0;
}

/* Like `find`, for a small set and a text of at least one run. The last run overlaps another. */
INLINE int64_t find_in_runs(const char *text, int64_t length, const char *set, int64_t set_length,
                            bool back, bool wanted) {
  for (int64_t passed = 0, most = length - RUN;; passed += RUN) {
    passed = passed > most ? most : passed;
    int64_t at = back ? most - passed : passed;
    text_vector run = run_at(text, at), members = {0};
    for (int64_t j = 0; j < set_length; j++) members |= run == set[j];
    unsigned bits = true_bits(members) ^ (wanted ? 0 : ALL_BITS);
    if (bits) return at + 1 + (back ? highest(bits) : __builtin_ctz(bits));
    if (passed == most) return 0;
  }
}

/* The first or last character whose membership of the set is as `wanted`. */
INLINE int64_t find(const void *text, int64_t length, const void *set, int64_t set_length,
                    bool back, int32_t kind, bool wanted) {
  int64_t at = back ? length - 1 : 0, end = back ? -1 : length, step = back ? -1 : 1;
  const uint8_t *bytes = text, *listed = set;
  if (kind != 1) {
    while (at != end && !wmemchr(set, code_at(text, at, kind), set_length) == wanted) at += step;
  } else if (length >= RUN && set_length <= FEW_MEMBERS) {
    return find_in_runs(text, length, set, set_length, back, wanted);
  } else if (length <= 2) {
    while (at != end && !memchr(set, bytes[at], set_length) == wanted) at += step;
  } else {
    text_vector table[256 / RUN];
#pragma GCC unroll 16
    for (int i = 0; i < 256 / RUN; i++) table[i] = (text_vector){0};
    char *members = (char *)table;
    for (int64_t j = 0; j < set_length; j++) members[listed[j]] = 1;
    while (at != end && members[bytes[at]] != wanted) at += step;
  }
  return at == end ? 0 : at + 1;
}

int64_t pyf_scan(const void *text, int64_t length, const void *set, int64_t set_length, bool back,
                 int32_t kind) {
  return find(text, length, set, set_length, back, kind, true);
}

int64_t pyf_verify(const void *text, int64_t length, const void *set, int64_t set_length, bool back,
                   int32_t kind) {
  return find(text, length, set, set_length, back, kind, false);
}

/* The shorter is taken to be padded with blanks. */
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
