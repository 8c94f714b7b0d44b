#include "decimal.h"

#include <fenv.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_POWER = 27, MAX_LIMBS = 640 };

static const uint64_t powers_of_five[LARGEST_POWER + 1] = {
    1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625,
    1220703125, 6103515625, 30517578125, 152587890625, 762939453125, 3814697265625, 19073486328125,
    95367431640625, 476837158203125, 2384185791015625, 11920928955078125, 59604644775390625,
    298023223876953125, 1490116119384765625, 7450580596923828125};

static inline pyf_binary unpack(uint128_t bits, int fraction_bits, int exponent_bits, int stored) {
  int all_ones = (1 << exponent_bits) - 1, biased = (bits >> stored) & all_ones;
  uint128_t one = (uint128_t)1 << fraction_bits, fraction = bits & (one - 1);
  return (pyf_binary){
      .class = biased != all_ones ? REAL_FINITE : fraction ? REAL_NAN : REAL_INFINITE,
      .negative = (bits >> (stored + exponent_bits)) & 1,
      .exponent = (biased ? biased : 1) - all_ones / 2 - fraction_bits,
      .significand = biased ? fraction | one : fraction};
}

pyf_binary pyf_unpack_real(const pyf_item *item) {
  switch (item->kind) {
  case 4: return unpack(pyf_load_integer(item->address, 4), 23, 8, 23);
  case 8: return unpack(pyf_load_integer(item->address, 8), 52, 11, 52);
  case 10: return unpack(pyf_load_integer(item->address, 16), 63, 15, 64);
  default: return unpack(pyf_load_integer(item->address, 16), 112, 15, 112);
  }
}

static inline int bit_length(uint128_t value) {
  return value >> 64 ? 128 - __builtin_clzll(value >> 64) : 64 - __builtin_clzll(value);
}

static inline char *word_digits(char *end, uint64_t value) {
#define TEN(t) t "0" t "1" t "2" t "3" t "4" t "5" t "6" t "7" t "8" t "9"
  static const char pairs[] =
      TEN("0") TEN("1") TEN("2") TEN("3") TEN("4") TEN("5") TEN("6") TEN("7") TEN("8") TEN("9");
#undef TEN
  for (; value >= 10000; value /= 10000) {
    uint32_t four = value % 10000;
    memcpy(end -= 4, pairs + 2 * (four / 100), 2);
    memcpy(end + 2, pairs + 2 * (four % 100), 2);
  }
  uint32_t rest = value;
  for (; rest >= 10; rest /= 100) memcpy(end -= 2, pairs + 2 * (rest % 100), 2);
  if (rest) *--end = '0' + rest;
  return end;
}

typedef struct {
  int count;
  bool inexact; /* something was cut off below the units */
  uint64_t limbs[MAX_LIMBS];
} big;

static void trim(big *n) {
  while (n->count > 0 && n->limbs[n->count - 1] == 0) n->count--;
}

static void multiply(big *n, uint64_t factor) {
  uint128_t carry = 0;
  for (int i = 0; i < n->count; i++, carry >>= 64)
    n->limbs[i] = carry += (uint128_t)n->limbs[i] * factor;
  if (carry) n->limbs[n->count++] = carry;
}

static uint64_t divide(big *n, uint64_t divisor) {
  uint64_t remainder = 0;
  for (int i = n->count - 1; i >= 0; i--) {
    uint64_t limb = n->limbs[i];
    n->limbs[i] = ((uint128_t)remainder << 64 | limb) / divisor;
    remainder = limb - n->limbs[i] * divisor;
  }
  trim(n);
  return remainder;
}

static void shift(big *n, int bits) {
  int limbs = bits >> 6; /* rounded down, so that the rest is a shift to the left */
  multiply(n, (uint64_t)1 << (bits & 63));
  if (limbs >= 0) {
    memmove(n->limbs + limbs, n->limbs, 8 * n->count);
    memset(n->limbs, 0, 8 * limbs);
    n->count += limbs;
    return;
  }
  int dropped = pyf_min(-limbs, n->count);
  for (int i = 0; i < dropped; i++) n->inexact |= n->limbs[i] != 0;
  memmove(n->limbs, n->limbs + dropped, 8 * (n->count -= dropped));
}

static void set_big(big *n, uint128_t value) {
  n->count = 2;
  n->inexact = false;
  n->limbs[0] = value;
  n->limbs[1] = value >> 64;
  trim(n);
}

static char *big_digits(char *end, big *n) {
  while (n->count > 1) {
    char *start = word_digits(end, divide(n, 10000000000000000000u));
    end -= 19;
    memset(end, '0', start - end);
  }
  return word_digits(end, n->count ? n->limbs[0] : 0);
}

char *pyf_unsigned_digits(char *end, uint128_t value) {
  if (value >> 64 == 0) return word_digits(end, value);
  big n;
  set_big(&n, value);
  return big_digits(end, &n);
}

/* The digits of floor(value * 10^power). */
static void scaled_digits(pyf_decimal *decimal, const pyf_binary *value, int power) {
  char *end = decimal->storage + sizeof decimal->storage;
  power = pyf_min(power, pyf_max(-value->exponent, 0)); /* only zeros lie beyond */
  int bits = value->exponent + power;
  if (power >= 0 && power <= LARGEST_POWER && bits <= 0 && bits > -128 &&
      !(value->significand >> 64)) {
    uint128_t product = (uint128_t)(uint64_t)value->significand * powers_of_five[power];
    decimal->inexact = product >> -bits << -bits != product;
    decimal->digits = pyf_unsigned_digits(end, product >> -bits);
  } else {
    big n;
    set_big(&n, value->significand);
    for (int left = power; left > 0; left -= LARGEST_POWER)
      multiply(&n, powers_of_five[pyf_min(left, LARGEST_POWER)]);
    shift(&n, bits);
    trim(&n);
    for (int left = -power; left > 0 && n.count; left -= LARGEST_POWER)
      n.inexact |= divide(&n, powers_of_five[pyf_min(left, LARGEST_POWER)]) != 0;
    decimal->inexact = n.inexact;
    decimal->digits = big_digits(end, &n);
  }
  decimal->negative = value->negative;
  decimal->count = end - decimal->digits;
  decimal->exponent = value->significand ? decimal->count - power : 0;
}

void pyf_significant_digits(pyf_decimal *decimal, const pyf_binary *value, int count) {
  int64_t binary_log =
      value->significand ? bit_length(value->significand) - 1 + value->exponent : 0;
  int decimal_log = binary_log * 1292913986 >> 32; /* floor(log10(value)), or one less */
  scaled_digits(decimal, value, count - decimal_log);
}

void pyf_fixed_digits(pyf_decimal *decimal, const pyf_binary *value, int count) {
  scaled_digits(decimal, value, count + 1);
}

bool pyf_rounds_away(int mode, bool negative, int versus_half, bool odd) {
  switch (mode) {
  case ROUND_UP: return !negative;
  case ROUND_DOWN: return negative;
  case ROUND_ZERO: return false;
  case ROUND_COMPATIBLE: return versus_half >= 0;
  default: return versus_half > 0 || (versus_half == 0 && odd);
  }
}

void pyf_round_decimal(pyf_decimal *decimal, int count, int mode) {
  char *digits = decimal->digits;
  int first = count >= 0 && count < decimal->count ? digits[count] - '0' : 0;
  bool rest = decimal->inexact;
  for (int i = pyf_max(count + 1, 0); i < decimal->count && !rest; i++) rest = digits[i] != '0';
  decimal->count = pyf_max(pyf_min(count, decimal->count), 0);
  decimal->inexact = false;
  if (first == 0 && !rest) return;
  bool odd = count > 0 && digits[count - 1] & 1;
  if (!pyf_rounds_away(mode, decimal->negative, first == 5 ? rest : first - 5, odd)) return;
  while (decimal->count > 0 && digits[decimal->count - 1] == '9') decimal->count--;
  if (decimal->count > 0) {
    digits[decimal->count - 1]++;
    return;
  }
  *--decimal->digits = '1';
  decimal->count = 1;
  decimal->exponent += 1 - pyf_min(count, 0);
}

static locale_t c_locale;
static void make_c_locale(void) { c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); }

void pyf_store_real_text(const pyf_item *item, const char *text, int mode) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static const int directions[] = {[ROUND_UP] = FE_UPWARD, [ROUND_DOWN] = FE_DOWNWARD,
                                   [ROUND_ZERO] = FE_TOWARDZERO, [ROUND_COMPATIBLE] = FE_TONEAREST};
  pthread_once(&once, make_c_locale);
  fenv_t environment;
  feholdexcept(&environment);
  fesetround(directions[mode]);
  union {
    float kind4;
    double kind8;
    long double kind10;
    _Float128 kind16;
  } value = {.kind16 = 0};
  switch (item->kind) {
  case 4: value.kind4 = strtof_l(text, NULL, c_locale); break;
  case 8: value.kind8 = strtod_l(text, NULL, c_locale); break;
  case 10: value.kind10 = strtold_l(text, NULL, c_locale); break;
  default: value.kind16 = strtof128_l(text, NULL, c_locale);
  }
  memcpy(item->address, &value, item->kind);
  fesetenv(&environment);
}

/* Rounds digits * 10^power, in integers alone. False if it is not a normal real(4) or real(8). */
static inline bool store_short_real(const pyf_item *item, bool negative, uint64_t digits, int power,
                                    int mode) {
  int precision = item->kind == 4 ? 24 : 53, bias = item->kind == 4 ? 127 : 1023;
  int exponent = power, spare = __builtin_clzll(digits);
  uint128_t value = digits << spare;
  bool inexact = false;
  exponent -= spare;
  if (power >= 0) {
    value *= powers_of_five[power];
  } else {
    uint64_t divisor = powers_of_five[-power];
    int room = 63 - __builtin_clzll(divisor); /* the quotient fits 64 bits */
    uint64_t quotient = (value << room) / divisor;
    inexact = (uint128_t)quotient * divisor != value << room;
    value = quotient;
    exponent -= room;
  }
  int dropped = bit_length(value) - precision, biased = exponent + dropped + precision - 1 + bias;
  if (biased < 1 || biased >= 2 * bias) return false;
  uint64_t significand = value >> dropped;
  uint128_t half = (uint128_t)1 << (dropped - 1), rest = value & (2 * half - 1);
  if (rest || inexact)
    significand += pyf_rounds_away(mode, negative, rest == half ? inexact : rest > half ? 1 : -1,
                                   significand & 1);
  uint64_t bits = ((uint64_t)(biased - 1) << (precision - 1)) + significand;
  pyf_store_integer(item->address, item->kind, bits | (uint64_t)negative << (8 * item->kind - 1));
  return true;
}

void pyf_store_real(const pyf_item *item, pyf_decimal *decimal, uint64_t leading, int mode) {
  int count = decimal->count, power = decimal->exponent - count;
  if (count == 0) {
    pyf_store_integer(item->address, item->size,
                      (uint128_t)decimal->negative << (8 * item->kind - 1));
    return;
  }
  if (item->kind <= 8 && count <= 19 && abs(power) <= LARGEST_POWER &&
      store_short_real(item, decimal->negative, leading, power, mode))
    return;
  /* A last digit far out stands for those that were cut, or tips a tie away from zero. */
  if (decimal->inexact || mode == ROUND_COMPATIBLE) {
    memset(decimal->digits + count, '0', MAX_DIGITS - count);
    decimal->digits[MAX_DIGITS] = '1';
    count = MAX_DIGITS + 1;
  }
  sprintf(decimal->digits + count, "e%d", decimal->exponent - count);
  decimal->digits[-1] = decimal->negative ? '-' : '+';
  pyf_store_real_text(item, decimal->digits - 1, mode);
}
