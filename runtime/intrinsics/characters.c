/* Trimming, adjusting and searching. */
#include <string.h>
#include <wchar.h>

#include "intrinsics.h"

static inline uint32_t code_at(const void *text, int64_t position, int32_t kind) {
  return kind == 1 ? ((const uint8_t *)text)[position] : ((const uint32_t *)text)[position];
}

static void fill_blanks(void *text, int64_t count, int32_t kind) {
  if (kind == 1) memset(text, ' ', count);
  else
    while (count--) ((uint32_t *)text)[count] = ' ';
}

/* Eight characters as a little-endian word in which blanks are zero bytes. */
static inline uint64_t not_blank(const void *text, int64_t position) {
  uint64_t word;
  memcpy(&word, (const char *)text + position, sizeof word);
  return word ^ UINT64_C(0x2020202020202020);
}

int64_t pyf_len_trim(const void *text, int64_t length, int32_t kind) {
  for (; kind == 1 && length >= 8; length -= 8) {
    uint64_t word = not_blank(text, length - 8);
    if (word) return length - __builtin_clzll(word) / 8;
  }
  while (length > 0 && code_at(text, length - 1, kind) == ' ') length--;
  return length;
}

void pyf_adjustl(void *result, const void *text, int64_t length, int32_t kind) {
  int64_t blanks = 0;
  while (kind == 1 && blanks + 8 <= length && !not_blank(text, blanks)) blanks += 8;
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
  int64_t last = length - part_length;
  if (last < 0) return 0;
  if (part_length == 0) return back ? length + 1 : 1;
  if (kind == 1 && !back) {
    const char *found = memmem(text, length, part, part_length);
    return found ? found - (const char *)text + 1 : 0;
  }
  for (int64_t i = 0; i <= last; i++) {
    int64_t at = back ? last - i : i;
    if (code_at(text, at, kind) == code_at(part, 0, kind) &&
        !memcmp((const char *)text + at * kind, part, part_length * kind))
      return at + 1;
  }
  return 0;
}

/* The first or last character whose membership of the set is as `wanted`. */
static inline int64_t find(const void *text, int64_t length, const void *set, int64_t set_length,
                           bool back, int32_t kind, bool wanted) {
  int64_t at = back ? length - 1 : 0, end = back ? -1 : length, step = back ? -1 : 1;
  if (kind == 1) {
    uint64_t members[4] = {0};
    const uint8_t *bytes = text, *listed = set;
    for (int64_t j = 0; j < set_length; j++)
      members[listed[j] / 64] |= UINT64_C(1) << listed[j] % 64;
    while (at != end && (members[bytes[at] / 64] >> bytes[at] % 64 & 1) != wanted) at += step;
  } else {
    while (at != end && !wmemchr(set, code_at(text, at, kind), set_length) == wanted) at += step;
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
