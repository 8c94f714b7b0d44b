/* Output editing of reals. Each descriptor chooses a layout, and one routine writes it. */
#include <stdlib.h>

#include "decimal.h"

typedef struct {
  pyf_decimal decimal;
  char sign;
  int point; /* how many of the digits precede the decimal mark; negative if zeros follow it */
  int decimals, trailing_blanks;
  bool has_exponent, overflows;
  char letter; /* of the exponent, or none */
  int exponent, exponent_digits;
} layout;

/* The digits that tell all values of a kind apart, and the longest exponent. */
static int full_digits(int kind) { return kind == 4 ? 9 : kind == 8 ? 17 : kind == 10 ? 21 : 36; }
static int full_exponent_digits(int kind) { return kind == 4 ? 2 : kind == 8 ? 3 : 4; }

int pyf_list_real_width(int kind) { return full_digits(kind) + full_exponent_digits(kind) + 5; }

static char sign_of(const pyf_io *io, const pyf_binary *value) {
  return value->negative ? '-' : pyf_shows_plus(io) ? '+' : 0;
}

static void start_layout(layout *l, const pyf_io *io, const pyf_binary *value) {
  l->sign = sign_of(io, value);
  l->trailing_blanks = 0;
  l->has_exponent = l->overflows = false;
}

static bool zero_has_sign = true;

void pyf_io_drop_sign_of_zero(void) { zero_has_sign = false; }

/* Once the digits are rounded. */
static void finish_layout(layout *l, const pyf_io *io, const pyf_binary *value) {
  if (!zero_has_sign && (l->decimal.count == 0 || value->significand == 0))
    l->sign = pyf_shows_plus(io) ? '+' : 0;
}

static int digit_count(int value) {
  int count = 1;
  while (value /= 10) count++;
  return count;
}

static void set_exponent(layout *l, const pyf_edit *edit, char letter, int exponent) {
  int needed = digit_count(exponent), given = edit->exponent_digits;
  bool fixed_width = given == ABSENT && edit->width != 0;
  l->has_exponent = true;
  l->exponent = exponent;
  l->exponent_digits = given > 0 ? given : fixed_width ? pyf_max(needed, 2) : needed;
  l->letter = fixed_width && needed == 3 ? 0 : letter;
  l->overflows = needed > l->exponent_digits || (fixed_width && needed > 3);
}

static void round_significant(layout *l, const pyf_io *io, const pyf_binary *value, int count) {
  pyf_significant_digits(&l->decimal, value, count);
  pyf_round_decimal(&l->decimal, count, io->modes.round);
}

static void fixed(layout *l, const pyf_io *io, const pyf_binary *value, int decimals) {
  pyf_decimal *decimal = &l->decimal;
  pyf_fixed_digits(decimal, value, decimals + io->scale);
  pyf_round_decimal(decimal, decimal->exponent + decimals + io->scale, io->modes.round);
  l->point = decimal->count ? decimal->exponent + io->scale : 0;
  l->decimals = decimals;
}

static void place_point(layout *l, const pyf_edit *edit, int point, int decimals) {
  bool zero = l->decimal.count == 0;
  l->point = zero ? pyf_min(point, edit->kind == EDIT_ES || edit->kind == EDIT_EN) : point;
  l->decimals = decimals;
  set_exponent(l, edit, edit->kind == EDIT_D ? 'D' : 'E', zero ? 0 : l->decimal.exponent - point);
}

static bool exponential(layout *l, pyf_io *io, const pyf_binary *value, const pyf_edit *edit,
                        int scale) {
  int digits = edit->digits;
  if (scale <= -digits || scale > digits + 1)
    return pyf_io_fail(io, IO_BAD_FORMAT, "The scale factor %d does not go with %s%d.%d", scale,
                       pyf_edit_name(edit->kind), edit->width, digits);
  round_significant(l, io, value, scale > 0 ? digits + 1 : digits + scale);
  place_point(l, edit, scale, scale > 0 ? digits - scale + 1 : digits);
  return true;
}

static int engineering_point(const pyf_decimal *decimal) {
  return ((decimal->exponent - 1) % 3 + 3) % 3 + 1;
}

static void engineering(layout *l, const pyf_io *io, const pyf_binary *value,
                        const pyf_edit *edit) {
  pyf_significant_digits(&l->decimal, value, edit->digits + 3);
  pyf_round_decimal(&l->decimal, engineering_point(&l->decimal) + edit->digits, io->modes.round);
  place_point(l, edit, engineering_point(&l->decimal), edit->digits);
}

/* False if the rounded value is out of the range in which G does without an exponent. */
static bool general_as_fixed(layout *l, const pyf_io *io, const pyf_binary *value,
                             const pyf_edit *edit) {
  if (edit->digits == 0) return false;
  round_significant(l, io, value, edit->digits);
  int exponent = l->decimal.count ? l->decimal.exponent : 1;
  if (exponent < 0 || exponent > edit->digits) return false;
  l->point = l->decimal.count ? exponent : 0;
  l->decimals = edit->digits - exponent;
  if (edit->width) l->trailing_blanks = edit->exponent_digits > 0 ? edit->exponent_digits + 2 : 4;
  return true;
}

static void hexadecimal(layout *l, const pyf_io *io, const pyf_binary *value,
                        const pyf_edit *edit) {
  enum { FRACTION_DIGITS = 28 };
  const uint128_t one = (uint128_t)1 << 4 * FRACTION_DIGITS;
  uint128_t bits = value->significand;
  int exponent = bits ? value->exponent + 4 * FRACTION_DIGITS : 0;
  for (; bits && bits < one; exponent--) bits <<= 1;
  if (edit->digits > 0 && edit->digits < FRACTION_DIGITS) {
    uint128_t unit = one >> 4 * edit->digits, rest = bits & (unit - 1);
    int versus_half = (2 * rest > unit) - (2 * rest < unit);
    bits -= rest;
    if (rest && pyf_rounds_away(io->modes.round, value->negative, versus_half, bits & unit))
      bits += unit;
    if (bits == 2 * one) bits = one, exponent++;
  }
  pyf_decimal *decimal = &l->decimal;
  decimal->digits = memcpy(decimal->storage, "0X0", 3);
  decimal->count = 2;
  for (; bits; bits = (bits & (one - 1)) << 4)
    decimal->digits[decimal->count++] = "0123456789ABCDEF"[bits / one];
  l->point = 3;
  l->decimals = edit->digits ? edit->digits : pyf_max(decimal->count - 3, 0);
  pyf_edit exponent_form = {.exponent_digits = pyf_max(edit->exponent_digits, 0)};
  set_exponent(l, &exponent_form, 'P', exponent);
}

/* Without the zero that may stand before the decimal mark. */
static int64_t length_of(const layout *l) {
  int64_t exponent = l->has_exponent ? (l->letter != 0) + 1 + l->exponent_digits : 0;
  return (l->sign != 0) + pyf_max(l->point, 0) + 1 + l->decimals + exponent + l->trailing_blanks;
}

static char *copy_digits(char *to, const pyf_decimal *decimal, int64_t from, int64_t count) {
  int64_t zeros = pyf_min(pyf_max(-from, 0), count);
  int64_t known = pyf_max(pyf_min(decimal->count - from, count) - zeros, 0);
  if (known < count) memset(to, '0', count);
  if (known) memcpy(to + zeros, decimal->digits + from + zeros, known);
  return to + count;
}

static char *render(char *to, const layout *l, bool leading_zero, char mark) {
  if (l->sign) *to++ = l->sign;
  if (leading_zero) *to++ = '0';
  if (l->point > 0) to = copy_digits(to, &l->decimal, 0, l->point);
  *to++ = mark;
  to = copy_digits(to, &l->decimal, l->point, l->decimals);
  if (l->has_exponent) {
    if (l->letter) *to++ = l->letter;
    *to++ = l->exponent < 0 ? '-' : '+';
    for (int i = l->exponent_digits, rest = abs(l->exponent); i-- > 0; rest /= 10)
      to[i] = '0' + rest % 10;
    to += l->exponent_digits;
  }
  for (int i = 0; i < l->trailing_blanks; i++) *to++ = ' ';
  return to;
}

static bool write_layout(pyf_io *io, const pyf_edit *edit, const layout *l) {
  int64_t length = length_of(l), width = edit->width;
  bool wanted = width ? length < width : edit->kind != EDIT_F;
  if (io->modes.leading_zero > LEADING_ZERO_PROCESSOR)
    wanted = io->modes.leading_zero == LEADING_ZERO_PRINT;
  bool leading_zero = l->point <= 0 && (wanted || l->decimals == 0);
  length += leading_zero;
  if (width == 0) width = length;
  char *to = pyf_reserve(io, width);
  if (!to) return false;
  if (length > width || l->overflows) return memset(to, '*', width);
  if (width > length) memset(to, ' ', width - length);
  return render(to + width - length, l, leading_zero, pyf_decimal_mark(io));
}

static const char *special_text(const pyf_io *io, const pyf_binary *value, int width) {
  if (value->class == REAL_NAN) return "NaN";
  char sign = sign_of(io, value);
  if (width >= 8 + (sign != 0)) return sign == '-' ? "-Infinity" : sign ? "+Infinity" : "Infinity";
  return sign == '-' ? "-Inf" : sign && width != 3 ? "+Inf" : "Inf";
}

static bool write_special(pyf_io *io, const pyf_binary *value, int width) {
  const char *text = special_text(io, value, width);
  int length = strlen(text);
  if (width && length > width) return pyf_put_repeated(io, '*', width);
  return pyf_put_repeated(io, ' ', pyf_max(width - length, 0)) && pyf_put(io, text, length);
}

bool pyf_write_real(pyf_io *io, const pyf_edit *edit, const pyf_item *item) {
  pyf_binary value = pyf_unpack_real(item);
  if (value.class != REAL_FINITE) return write_special(io, &value, edit->width);
  pyf_edit full;
  if (edit->digits == ABSENT) {
    full = (pyf_edit){EDIT_G, 0, full_digits(item->kind), .exponent_digits = ABSENT};
    edit = &full;
  }
  layout l;
  start_layout(&l, io, &value);
  switch (edit->kind) {
  case EDIT_F: fixed(&l, io, &value, edit->digits); break;
  case EDIT_EN: engineering(&l, io, &value, edit); break;
  case EDIT_EX: hexadecimal(&l, io, &value, edit); break;
  case EDIT_ES: exponential(&l, io, &value, edit, 1); break;
  default:
    if (edit->kind == EDIT_G && general_as_fixed(&l, io, &value, edit)) break;
    if (!exponential(&l, io, &value, edit, io->scale)) return false;
  }
  finish_layout(&l, io, &value);
  return write_layout(io, edit, &l);
}

int pyf_list_real_text(pyf_io *io, const pyf_item *item, bool in_complex, char *text) {
  pyf_binary value = pyf_unpack_real(item);
  int width = in_complex ? 0 : pyf_list_real_width(item->kind);
  if (value.class != REAL_FINITE) return strlen(strcpy(text, special_text(io, &value, width)));
  pyf_edit edit = {EDIT_ES, width, full_digits(item->kind),
                   .exponent_digits = full_exponent_digits(item->kind)};
  layout l;
  start_layout(&l, io, &value);
  if (!general_as_fixed(&l, io, &value, &edit)) {
    if (in_complex) exponential(&l, io, &value, &edit, 1);
    else place_point(&l, &edit, 1, edit.digits - 1);
  }
  finish_layout(&l, io, &value);
  bool leading_zero = l.point <= 0 && io->modes.leading_zero != LEADING_ZERO_SUPPRESS;
  return render(text, &l, leading_zero, pyf_decimal_mark(io)) - text;
}
