/* Output editing of integers, bit patterns, logicals and characters. */
#include "decimal.h"
#include "intrinsics.h"

int pyf_integer_width(const pyf_item *item) {
  int kind = item->kind;
  if (item->category == PYF_UNSIGNED && kind == 8) return 21;
  return kind == 1 ? 4 : kind == 2 ? 6 : kind == 4 ? 11 : kind == 8 ? 20 : 40;
}

uint128_t pyf_load_magnitude(const pyf_item *item, bool *is_negative) {
  int128_t value = pyf_load_integer(item->address, item->size);
  *is_negative = value < 0 && item->category != PYF_UNSIGNED;
  return *is_negative ? pyf_magnitude(value) : value & ~(uint128_t)0 >> (128 - 8 * item->size);
}

int pyf_default_width(const pyf_edit *edit, const pyf_item *item) {
  if (edit->kind == EDIT_L) return 2;
  if (item->category == PYF_REAL) return item->kind == 4 ? 15 : item->kind == 8 ? 25 : 42;
  return item->size <= 2 ? 7 : item->size == 4 ? 12 : item->size == 8 ? 23 : 44;
}

/* The place for `count` digits, after the blanks, sign and zeros; null if there is none. */
static char *digit_field(pyf_io *io, const pyf_edit *edit, int64_t width, char sign,
                         int64_t count) {
  int64_t digits = pyf_max(count, edit->digits == ABSENT ? 1 : edit->digits);
  int64_t length = digits ? digits + (sign != 0) : 0;
  if (width == 0) width = pyf_max(length, 1);
  char *to = pyf_reserve(io, width);
  if (!to) return NULL;
  if (length > width) return memset(to, '*', width), NULL;
  if (width > length) memset(to, ' ', width - length);
  if (sign && length) to[width - length] = sign;
  if (digits > count) memset(to + width - digits, '0', digits - count);
  return to + width - count;
}

static bool write_integer(pyf_io *io, const pyf_edit *edit, int64_t width, const pyf_item *item) {
  bool is_negative;
  char text[40], *end = text + sizeof text;
  char *digits = pyf_unsigned_digits(end, pyf_load_magnitude(item, &is_negative));
  char sign = is_negative ? '-' : pyf_shows_plus(io) ? '+' : 0;
  char *to = digit_field(io, edit, width, sign, end - digits);
  if (to) memcpy(to, digits, end - digits);
  return !io->status;
}

static bool write_bits(pyf_io *io, const pyf_edit *edit, int64_t width, const pyf_item *item) {
  const uint8_t *bytes = (const uint8_t *)item->address;
  int step = edit->kind == EDIT_B ? 1 : edit->kind == EDIT_O ? 3 : 4;
  int64_t size = item->kind == 10 ? 10 : item->size;
  while (size > 0 && bytes[size - 1] == 0) size--;
  int64_t bits = size ? 8 * size + 24 - __builtin_clz(bytes[size - 1]) : 0;
  int64_t count = (bits + step - 1) / step;
  char *to = digit_field(io, edit, width, 0, count);
  for (int64_t i = 0; to && i < count; i++) {
    int64_t byte = i * step / 8;
    int window = bytes[byte] | (byte + 1 < size ? bytes[byte + 1] << 8 : 0);
    to[count - 1 - i] = "0123456789ABCDEF"[(window >> i * step % 8) & ((1 << step) - 1)];
  }
  return !io->status;
}

static bool write_characters(pyf_io *io, int64_t width, const pyf_item *item) {
  int kind = item->category == PYF_CHARACTER ? item->kind : 1;
  int64_t length = kind == 4 ? item->size / 4 : item->size;
  if (width == ABSENT) width = length;
  return (width <= length || pyf_put_repeated(io, ' ', width - length)) &&
         pyf_put_characters(io, item->address, pyf_min(width, length), kind);
}

bool pyf_write_field(pyf_io *io, const pyf_edit *edit, const pyf_item *item) {
  if (edit->kind == EDIT_A) return write_characters(io, edit->width, item);
  if (edit->kind == EDIT_AT)
    return write_characters(io, pyf_len_trim(item->address, item->size / item->kind, item->kind),
                            item);
  if (edit->kind == EDIT_Q) return true;
  int width = edit->width == ABSENT ? pyf_default_width(edit, item) : edit->width;
  switch (edit->kind) {
  case EDIT_I: return write_integer(io, edit, width, item);
  case EDIT_B: case EDIT_O: case EDIT_Z: return write_bits(io, edit, width, item);
  case EDIT_L:
    return pyf_put_repeated(io, ' ', pyf_max(width - 1, 0)) &&
           pyf_put(io, pyf_load_integer(item->address, item->size) ? "T" : "F", 1);
  default: break;
  }
  if (edit->width != ABSENT) return pyf_write_real(io, edit, item);
  pyf_edit whole = {edit->kind, width, item->kind == 4 ? 7 : width - 9, .exponent_digits = ABSENT};
  return pyf_write_real(io, &whole, item);
}
