/* List-directed output, laid out as gfortran does it. */
#include "../editing/decimal.h"

static int64_t room_left(const pyf_unit *unit) {
  return unit->record_limit - unit->record.spilled - unit->record.position;
}

static bool has_next_record(const pyf_unit *unit) {
  return !unit->is_internal || unit->internal.next < unit->internal.count;
}

bool pyf_separate_list_item(pyf_io *io, int64_t width) {
  pyf_unit *unit = io->unit;
  const char *separator = io->item_count > 1 ? pyf_io_environment.list_separator : " ";
  int64_t length = separator[1] ? strlen(separator) : 1;
  bool wraps = room_left(unit) < length + width && room_left(unit) < unit->record_limit;
  if (wraps && has_next_record(unit)) return pyf_next_record(io) && pyf_put(io, " ", 1);
  return pyf_put(io, separator, length);
}

int64_t pyf_list_value_width(const pyf_item *item) {
  switch (item->category) {
  case PYF_INTEGER: case PYF_UNSIGNED: return pyf_integer_width(item);
  case PYF_REAL: return pyf_list_real_width(item->kind);
  case PYF_COMPLEX: return 2 * pyf_list_real_width(item->kind) + 3;
  case PYF_CHARACTER: return item->size / item->kind;
  default: return 1;
  }
}

/* A string that is longer than the record goes on in the next. */
static bool put_wrapped(pyf_io *io, const char *text, int64_t count, int kind) {
  for (int64_t room; (room = room_left(io->unit)) < count && has_next_record(io->unit);) {
    if (io->unit->record_limit < 2) break;
    if (!pyf_put_characters(io, text, room, kind) || !pyf_next_record(io)) return false;
    if (io->modes.delim <= DELIM_NONE && !pyf_put(io, " ", 1)) return false;
    text += room * kind, count -= room;
  }
  return pyf_put_characters(io, text, count, kind);
}

static bool write_string(pyf_io *io, const pyf_item *item) {
  int kind = item->kind;
  int64_t length = item->size / kind, start = 0;
  if (io->modes.delim <= DELIM_NONE) return put_wrapped(io, item->address, length, kind);
  const char *quote = io->modes.delim == DELIM_QUOTE ? "\"" : "'";
  if (!put_wrapped(io, quote, 1, 1)) return false;
  for (int64_t i = 0; i < length; i++) {
    if (pyf_load_character(item->address, i, kind) != (uint8_t)*quote) continue;
    if (!put_wrapped(io, item->address + start * kind, i + 1 - start, kind)) return false;
    start = i; /* the quote goes out a second time */
  }
  return put_wrapped(io, item->address + start * kind, length - start, kind) &&
         put_wrapped(io, quote, 1, 1);
}

static int complex_text(pyf_io *io, const pyf_item *item, char *text) {
  int length = 0;
  for (int i = 0; i < 2; i++) {
    pyf_item part = pyf_complex_part(item, i);
    text[length++] = i ? pyf_separator(io) : '(';
    length += pyf_list_real_text(io, &part, true, text + length);
  }
  text[length] = ')';
  return length + 1;
}

bool pyf_write_list_value(pyf_io *io, const pyf_item *item, bool left_justified) {
  char buffer[2 * REAL_TEXT_SIZE], *text = buffer;
  int length;
  switch (item->category) {
  case PYF_CHARACTER: return write_string(io, item);
  case PYF_REAL: length = pyf_list_real_text(io, item, false, text); break;
  case PYF_COMPLEX: length = complex_text(io, item, text); break;
  case PYF_LOGICAL: return pyf_put(io, pyf_load_integer(item->address, item->size) ? "T" : "F", 1);
  default: {
    bool is_negative;
    uint128_t value = pyf_load_magnitude(item, &is_negative);
    text = pyf_unsigned_digits(buffer + sizeof buffer, value);
    if (value == 0) *--text = '0';
    if (is_negative || pyf_shows_plus(io)) *--text = is_negative ? '-' : '+';
    length = buffer + sizeof buffer - text;
  }
  }
  bool padded = io->style != PYF_NAMELIST || item->category != PYF_COMPLEX;
  int width = padded ? pyf_max(pyf_list_value_width(item), length) : length;
  char *to = pyf_reserve(io, width);
  if (!to) return false;
  memset(to, ' ', width);
  memcpy(left_justified ? to : to + width - length, text, length);
  return true;
}

bool pyf_write_list_item(pyf_io *io, const pyf_item *item) {
  bool bare_string = item->category == PYF_CHARACTER && io->modes.delim <= DELIM_NONE;
  bool joined = bare_string && io->after_string;
  io->after_string = bare_string;
  return (joined || pyf_separate_list_item(io, pyf_list_value_width(item))) &&
         pyf_write_list_value(io, item, false);
}
