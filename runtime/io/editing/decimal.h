/* Exact conversion between binary and decimal numbers. */
#ifndef PYFLANG_IO_DECIMAL_H
#define PYFLANG_IO_DECIMAL_H

#include "../statement.h"

/* A finite value is significand * 2^exponent. */
typedef struct {
  enum { REAL_FINITE, REAL_INFINITE, REAL_NAN } class;
  bool negative;
  int exponent;
  uint128_t significand;
} pyf_binary;

/* No real(16), nor the point halfway to its neighbour, has more significant digits. */
enum { MAX_DIGITS = 11600 };

/* The value is 0.digits * 10^exponent, and a little more if `inexact`. Zero has no digits. */
typedef struct {
  int count, exponent;
  bool negative, inexact;
  char *digits;
  char storage[MAX_DIGITS + 40];
} pyf_decimal;

pyf_binary pyf_unpack_real(const pyf_item *item);
/* Enough digits of the value to round it to `count` significant digits, or to `count` decimals. */
void pyf_significant_digits(pyf_decimal *decimal, const pyf_binary *value, int count);
void pyf_fixed_digits(pyf_decimal *decimal, const pyf_binary *value, int count);
void pyf_round_decimal(pyf_decimal *decimal, int count, int mode);
/* Whether dropping a remainder, which is not zero and compares so with a half, adds one. */
bool pyf_rounds_away(int mode, bool negative, int versus_half, bool odd);

/* Writes the digits so that they end at `end`, and gives their start. Zero has none. */
char *pyf_unsigned_digits(char *end, uint128_t value);

static inline uint128_t pyf_magnitude(int128_t value) {
  return value < 0 ? -(uint128_t)value : (uint128_t)value;
}

/* `leading` is the value of the first 19 digits. */
void pyf_store_real(const pyf_item *item, pyf_decimal *decimal, uint64_t leading, int mode);
/* The same from text that C's strtod reads. */
void pyf_store_real_text(const pyf_item *item, const char *text, int mode);

#endif
