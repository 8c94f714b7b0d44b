/* -fcheck=undefined. That storage has no value is shown by what it holds, not by a table beside it.
 * So any code can give it one, whether that was compiled with the check or not. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "checks.h"
#include "core.h"

bool pyf_is_word_allowed;

void pyf_undefine(void *storage, int64_t size) {
  const uint32_t word = PYF_UNDEFINED_WORD;
  char *at = storage, *end = at + size;
  for (; at < end && (uintptr_t)at % 4; at++) *at = word >> (uintptr_t)at % 4 * 8;
  size_t words = at < end ? (end - at) / 4 : 0;
  at = (char *)(wmemset((wchar_t *)at, word, words) + words);
  if (at < end) memcpy(at, &word, end - at);
}

/* Bytes other than zero are values from a file that lacks the check. */
void pyf_undefine_common(void *block, int64_t size, const bool *has_values) {
  const char *first = block;
  if (!*has_values && size && !*first && !memcmp(first, first + 1, size - 1))
    pyf_undefine(block, size);
}

void pyf_allow_undefined_word(void) { pyf_is_word_allowed = true; }

void pyf_fail_undefined(const char *where, const char *name, int32_t rank, ...) {
  if (rank < 0) pyf_fatal(where, "an element of '%s' is used before it is given a value", name);
  char subscripts[24 * 16] = "", *at = subscripts;
  va_list list;
  va_start(list, rank);
  for (int32_t i = 0; i < rank; i++)
    at += sprintf(at, "%c%" PRId64 "%s", i ? ',' : '(', va_arg(list, int64_t), i < rank - 1 ? "" : ")");
  va_end(list);
  pyf_fatal(where, "'%s%s' is used before it is given a value", name, subscripts);
}

/* Three bytes in a row are asked for. UTF-8 never has them, and Latin-1 is most unlikely to. */
void pyf_check_defined_text(const char *where, const char *name, const void *text, int64_t size) {
  const unsigned char *at = text;
  for (int64_t i = 0, run = 0; i < size; i++) {
    run = at[i] == (unsigned char)(PYF_UNDEFINED_WORD >> (uintptr_t)(at + i) % 4 * 8) ? run + 1 : 0;
    if (run == 3 || (run == 2 && size == 2))
      pyf_fatal(where, "%s'%s' is used before it is given a value", i < 3 ? "" : "part of ", name);
  }
}
