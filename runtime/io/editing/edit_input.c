/* Input editing. List-directed input shares the routines that turn text into values. */
#include <endian.h>

#include "decimal.h"

enum { END_OF_FIELD = -1, EXPONENT_LIMIT = 100000000 };

typedef struct {
  const char *at, *end;
  bool blank_is_zero;
} scanner;

static inline scanner scan(const pyf_io *io, const char *text, int64_t length) {
  scanner s = {text, text + length, io->modes.blank == BLANK_ZERO};
  while (s.at < s.end && pyf_is_blank(*s.at)) s.at++;
  return s;
}

static inline int next(scanner *s) {
  while (s->at < s->end) {
    uint8_t character = *s->at++;
    if (character > ' ' || !pyf_is_blank(character)) return character;
    if (s->blank_is_zero) return '0';
  }
  return END_OF_FIELD;
}

static inline bool take_sign(scanner *s) {
  return s->at < s->end && (*s->at == '-' || *s->at == '+') && *s->at++ == '-';
}

bool pyf_fail_value(pyf_io *io, const char *expected, const char *text, int64_t length) {
  if (io->item_name)
    return pyf_io_fail(io, IO_BAD_VALUE, "'%s' in namelist '%s' needs %s, but the input has '%.*s'",
                       io->item_name, io->group, expected, (int)pyf_min(length, 60), text);
  return pyf_io_fail(io, IO_BAD_VALUE, "Item %ld needs %s, but the input has '%.*s'",
                     io->item_count, expected, (int)pyf_min(length, 60), text);
}

static bool overflow(pyf_io *io, const char *text, int64_t length) {
  if (io->item_name) return pyf_fail_value(io, "a smaller integer", text, length);
  return pyf_io_fail(io, io->style == PYF_FORMATTED ? IO_OVERFLOW : IO_BAD_VALUE,
                     "'%.*s' is too large for item %ld", (int)pyf_min(length, 60), text,
                     io->item_count);
}

bool pyf_parse_integer(pyf_io *io, const char *text, int64_t length, const pyf_item *item) {
  scanner s = scan(io, text, length);
  const char *start = s.at;
  bool negative = take_sign(&s);
  if (s.at > start && s.at == s.end) return pyf_fail_value(io, "an integer", text, length);
  uint128_t value = 0, limit = ((uint128_t)1 << (8 * item->size - 1)) - !negative;
  if (item->category == PYF_UNSIGNED) limit = ~(uint128_t)0 >> (128 - 8 * item->size);
  for (int c; (c = next(&s)) != END_OF_FIELD;) {
    if (!pyf_is_digit(c)) return pyf_fail_value(io, "an integer", text, length);
    bool wraps = value >> 124 && value > (~(uint128_t)0 - (c - '0')) / 10;
    if (wraps || (value = 10 * value + (c - '0')) > limit) return overflow(io, text, length);
  }
  pyf_store_integer(item->address, item->size, negative ? -value : value);
  return true;
}

static int hexadecimal_digit(int c) {
  c = pyf_upper(c);
  return pyf_is_digit(c) ? c - '0' : c >= 'A' && c <= 'F' ? c - 'A' + 10 : 16;
}

static bool parse_bits(pyf_io *io, const char *text, int64_t length, int step,
                       const pyf_item *item) {
  scanner s = scan(io, text, length);
  bool negative = take_sign(&s);
  uint128_t value = 0;
  int64_t size = pyf_min(item->size, 16);
  for (int c; (c = next(&s)) != END_OF_FIELD;) {
    if (hexadecimal_digit(c) >> step) return pyf_fail_value(io, "digits of its base", text, length);
    if (size == 0 || value >> (8 * size - step)) return overflow(io, text, length);
    value = value << step | hexadecimal_digit(c);
  }
  if (negative) value = -value;
  memcpy(memset(item->address, 0, item->size), &value, size);
  return true;
}

bool pyf_parse_logical(pyf_io *io, const char *text, int64_t length, const pyf_item *item) {
  scanner s = scan(io, text, length);
  s.at += s.at < s.end && *s.at == '.';
  int letter = s.at < s.end ? pyf_upper(*s.at) : 0;
  if (letter != 'T' && letter != 'F') return pyf_fail_value(io, "a logical", text, length);
  pyf_store_integer(item->address, item->size, letter == 'T');
  return true;
}

static bool parse_special(pyf_io *io, scanner s, bool negative, const pyf_item *item) {
  while (s.end > s.at && pyf_is_blank(s.end[-1])) s.end--;
  int64_t length = s.end - s.at;
  bool infinite = pyf_same_word(s.at, length, "INF") || pyf_same_word(s.at, length, "INFINITY");
  bool has_payload = length > 4 && s.at[3] == '(' && s.end[-1] == ')';
  if (!infinite && !pyf_same_word(s.at, has_payload ? 3 : length, "NAN")) return false;
  pyf_store_real_text(item, &(infinite ? "-inf" : "-nan")[!negative], io->modes.round);
  return true;
}

static bool parse_hexadecimal(pyf_io *io, scanner s, bool negative, const pyf_item *item) {
  char text[256] = "-0X", *to = text + 3;
  int c, marks = 0;
  s.at += 2;
  s.blank_is_zero = false;
  if (s.end - s.at > 250) return false;
  for (c = next(&s); hexadecimal_digit(c) < 16 || (c == pyf_decimal_mark(io) && !marks++);
       c = next(&s))
    *to++ = c == ',' ? '.' : c;
  if (to == text + 3 + marks || pyf_upper(c) != 'P') return false;
  *to++ = 'P';
  if ((c = next(&s)) == '+' || c == '-') *to++ = c, c = next(&s);
  for (; pyf_is_digit(c); c = next(&s)) *to++ = c;
  if (c != END_OF_FIELD || !pyf_is_digit(to[-1])) return false;
  pyf_store_real_text(item, text + !negative, io->modes.round);
  return true;
}

/* `c` is the first character after the digits. */
static inline bool parse_exponent(const pyf_io *io, scanner *s, int c, int64_t *exponent) {
  int letter = pyf_upper(c);
  if (letter == 'E' || letter == 'D' || letter == 'Q') {
    while (s->at < s->end && pyf_is_blank(*s->at)) s->at++;
    c = next(s);
  } else if (c != '+' && c != '-') {
    return false;
  }
  bool negative = c == '-';
  if (c == '+' || c == '-') c = next(s);
  if (c == END_OF_FIELD && io->style != PYF_FORMATTED && !io->takes_empty_exponent) return false;
  for (*exponent = 0; pyf_is_digit(c); c = next(s))
    *exponent = pyf_min(10 * *exponent + c - '0', EXPONENT_LIMIT);
  if (negative) *exponent = -*exponent;
  return c == END_OF_FIELD;
}

/* The value of the next eight characters, if all are digits. */
static inline bool eight_digits(const scanner *s, uint64_t *value) {
  const uint64_t each = 0x0101010101010101;
  if (s->end - s->at < 8) return false;
  uint64_t word = le64toh(pyf_load_integer(s->at, 8)) - '0' * each;
  if ((word | (word + 0x76 * each)) & 0x80 * each) return false;
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  *value = (uint32_t)(word * 10000 + (word >> 32));
  return true;
}

bool pyf_parse_real(pyf_io *io, const char *text, int64_t length, int implied_decimals,
                    const pyf_item *item) {
  scanner s = scan(io, text, length);
  pyf_decimal decimal;
  decimal.negative = take_sign(&s);
  decimal.inexact = false;
  char *digits = decimal.digits = decimal.storage + 1;
  if (s.end - s.at > 2 && s.at[0] == '0' && pyf_upper(s.at[1]) == 'X')
    return parse_hexadecimal(io, s, decimal.negative, item) ||
           pyf_fail_value(io, "a real", text, length);

  scanner after_sign = s;
  int64_t count = 0, seen = 0, before_mark = ABSENT, exponent = -io->scale;
  uint64_t leading = 0;
  int c, mark = pyf_decimal_mark(io);
  while (pyf_is_digit(c = next(&s)) || (c == mark && before_mark == ABSENT)) {
    if (c == mark) {
      before_mark = seen;
      continue;
    }
    seen++;
    if (count == 0 && c == '0') continue;
    leading = 10 * leading + (c - '0');
    if (count < MAX_DIGITS) digits[count] = c;
    else decimal.inexact |= c != '0';
    count++;
    for (uint64_t value; count + 8 <= MAX_DIGITS && eight_digits(&s, &value); s.at += 8) {
      memcpy(digits + count, s.at, 8);
      leading = 100000000 * leading + value;
      count += 8, seen += 8;
    }
  }
  bool valid = (c == END_OF_FIELD || parse_exponent(io, &s, c, &exponent)) &&
               (seen > 0 || io->style == PYF_FORMATTED);
  if (!valid)
    return parse_special(io, scan(io, after_sign.at, s.end - after_sign.at), decimal.negative,
                         item) ||
           pyf_fail_value(io, "a real", text, length);
  exponent += count - (before_mark == ABSENT ? implied_decimals : seen - before_mark);
  decimal.count = pyf_min(count, MAX_DIGITS);
  decimal.exponent = pyf_max(pyf_min(exponent, EXPONENT_LIMIT), -EXPONENT_LIMIT);
  pyf_store_real(item, &decimal, leading, io->modes.round);
  return true;
}

/* The item has its value, padded if that is allowed, before the record's end is reported. */
static bool report_short_field(pyf_io *io) {
  bool allowed = io->modes.advance == YES && io->modes.pad == YES;
  return allowed || pyf_io_fail(io, IO_EOR, "End of record");
}

static bool read_characters(pyf_io *io, int64_t width, const pyf_item *item) {
  pyf_record *record = &io->unit->record;
  int kind = item->category == PYF_CHARACTER ? item->kind : 1;
  int64_t length = item->size / kind, taken = 0;
  if (width == ABSENT) width = length;
  int64_t skipped = pyf_max(width - length, 0),
          left = pyf_max(record->length - record->position, 0);
  if (left < width && io->modes.pad == NO) return report_short_field(io);
  if (kind == 1) {
    taken = pyf_min(width, left);
    const char *from = taken > skipped ? record->text + record->position + skipped : "";
    if (length) pyf_copy_padded(item->address, length, from, pyf_max(taken - skipped, 0));
    record->position += taken;
  } else {
    for (int64_t i = 0; i < length; i++) pyf_store_character(item->address, i, kind, ' ');
    for (; taken < width && record->position < record->length; taken++) {
      uint32_t character = pyf_take_character(io, true);
      if (taken >= skipped) pyf_store_character(item->address, taken - skipped, kind, character);
    }
  }
  io->characters_read += taken;
  record->position += width - taken;
  return (taken == width || report_short_field(io)) && !io->status;
}

static bool parse_field(pyf_io *io, const pyf_edit *edit, const char *text, int64_t length,
                        const pyf_item *item) {
  switch (edit->kind) {
  case EDIT_I: return pyf_parse_integer(io, text, length, item);
  case EDIT_B: return parse_bits(io, text, length, 1, item);
  case EDIT_O: return parse_bits(io, text, length, 3, item);
  case EDIT_Z: return parse_bits(io, text, length, 4, item);
  case EDIT_L: return pyf_parse_logical(io, text, length, item);
  default: return pyf_parse_real(io, text, length, pyf_max(edit->digits, 0), item);
  }
}

bool pyf_read_field(pyf_io *io, const pyf_edit *edit, const pyf_item *item) {
  if (edit->kind == EDIT_A) return read_characters(io, edit->width, item);
  if (edit->kind == EDIT_AT) return pyf_io_fail(io, IO_BAD_FORMAT, "AT is only for output");
  pyf_record *record = &io->unit->record;
  if (edit->kind == EDIT_Q) {
    pyf_store_integer(item->address, item->size, pyf_max(record->length - record->position, 0));
    return true;
  }
  int64_t width = edit->width == ABSENT ? pyf_default_width(edit, item) : edit->width;
  if (width == 0)
    return pyf_io_fail(io, IO_BAD_FORMAT, "Input needs a positive width for %s",
                       pyf_edit_name(edit->kind));
  const char *text = record->text + pyf_min(record->position, record->length);
  int64_t length = pyf_min(width, record->text + record->length - text);
  /* By an old extension, a comma ends a field early. */
  const char *comma = memchr(text, pyf_separator(io), length);
  if (comma) length = comma - text, width = length + 1;
  record->position += width;
  bool is_short = !comma && length < width;
  if (is_short && io->modes.pad == NO) return report_short_field(io);
  io->characters_read += length;
  if (is_short && length == 0 && edit->kind == EDIT_L && !report_short_field(io)) return false;
  if (is_short && io->modes.blank == BLANK_ZERO) { /* the padding counts as zeros too */
    io->scratch = pyf_grow(io->scratch, &io->scratch_capacity, width, 1);
    pyf_copy_padded(io->scratch, width, text, length);
    text = io->scratch, length = width;
  }
  return parse_field(io, edit, text, length, item) && (!is_short || report_short_field(io));
}
