/* Integers of any kind and blank-padded text, in a program's own storage. */
#ifndef PYFLANG_SCALARS_H
#define PYFLANG_SCALARS_H

#include <string.h>

#include "entry.h"

static inline int128_t pyf_load_integer(const void *address, int64_t size) {
#define LOAD(type)                         \
  case sizeof(type): {                     \
    type value;                            \
    memcpy(&value, address, sizeof value); \
    return value;                          \
  }
  switch (size) { LOAD(int8_t) LOAD(int16_t) LOAD(int32_t) LOAD(int64_t) LOAD(int128_t) }
#undef LOAD
  return 0;
}

static inline void pyf_store_integer(void *address, int64_t size, int128_t value) {
#define STORE(type)                    \
  case sizeof(type): {                 \
    type cut = value;                  \
    memcpy(address, &cut, sizeof cut); \
    break;                             \
  }
  switch (size) { STORE(int8_t) STORE(int16_t) STORE(int32_t) STORE(int64_t) STORE(int128_t) }
#undef STORE
}

static inline void pyf_copy_padded(char *to, int64_t size, const char *text, int64_t length) {
  if (length > size) length = size;
  memmove(to, text, length);
  memset(to + length, ' ', size - length);
}

#endif
