/* List-directed input, which also reads the values of a namelist. */
#include "../statement.h"

int pyf_skip_blanks(pyf_io *io) {
  pyf_record *record = &io->unit->record;
  do {
    for (int64_t at = record->position; at < record->length; at++) {
      uint8_t character = record->text[at];
      if (pyf_is_blank(character) || character == '\n') continue;
      if (character == '!' && io->style == PYF_NAMELIST) break;
      record->position = at;
      return character;
    }
  } while (pyf_next_record(io));
  return -1;
}

int pyf_find_value(pyf_io *io) {
  int character = pyf_skip_blanks(io);
  if (io->value.separator_due && character == pyf_separator(io)) {
    io->unit->record.position++;
    character = pyf_skip_blanks(io);
  }
  io->value.separator_due = false;
  return character;
}

static inline bool ends_value(const pyf_io *io, uint8_t character) {
  if (character > '/') return character == ';' && io->modes.decimal == DECIMAL_COMMA;
  if (character == '!' || character == '&' || character == '$') return io->style == PYF_NAMELIST;
  return pyf_is_blank(character) || character == '\n' || character == '/' ||
         character == pyf_separator(io);
}

static inline bool at_end_of_value(const pyf_io *io) {
  const pyf_record *record = &io->unit->record;
  return record->position >= record->length || ends_value(io, record->text[record->position]);
}

static bool fail_here(pyf_io *io, const char *expected) {
  const pyf_record *record = &io->unit->record;
  return pyf_fail_value(io, expected, record->text + record->position,
                        record->length - record->position);
}

static void append(pyf_io *io, uint32_t character, int kind) {
  int64_t needed = (io->value.length + 1) * kind;
  if (needed > io->scratch_capacity)
    io->scratch = pyf_grow(io->scratch, &io->scratch_capacity, needed, 1);
  pyf_store_character(io->scratch, io->value.length++, kind, character);
}

/* Strings are held as UCS-4, whatever the item's kind. */
static bool scan_string(pyf_io *io, bool wide) {
  pyf_record *record = &io->unit->record;
  char quote = record->text[record->position];
  io->value.form = VALUE_STRING;
  if (quote != '\'' && quote != '"') {
    while (!at_end_of_value(io)) append(io, pyf_take_character(io, wide), 4);
    return !io->status;
  }
  for (record->position++;; append(io, pyf_take_character(io, wide), 4)) {
    while (record->position >= record->length)
      if (!pyf_next_record(io)) return false;
    if (record->text[record->position] != quote) continue;
    if (++record->position == record->length || record->text[record->position] != quote) break;
  }
  return !io->status && (at_end_of_value(io) || fail_here(io, "a separator after its string"));
}

static bool scan_complex_part(pyf_io *io, char closer) {
  pyf_record *record = &io->unit->record;
  record->position++;
  if (pyf_skip_blanks(io) < 0) return false;
  for (int depth = 0; !at_end_of_value(io); record->position++) {
    char character = record->text[record->position];
    if ((depth += (character == '(') - (character == ')')) < 0) break;
    append(io, (uint8_t)character, 1);
  }
  int next = pyf_skip_blanks(io);
  return next == closer || (next >= 0 && fail_here(io, "a complex value"));
}

static bool scan_complex(pyf_io *io) {
  pyf_list_value *value = &io->value;
  value->form = VALUE_COMPLEX;
  if (!scan_complex_part(io, pyf_separator(io))) return false;
  value->split = value->length;
  if (!scan_complex_part(io, ')')) return false;
  if (value->split == 0 || value->split == value->length) return fail_here(io, "a complex value");
  io->unit->record.position++;
  return at_end_of_value(io) || fail_here(io, "a separator after its value");
}

static bool scan_repeat_count(pyf_io *io) {
  pyf_record *record = &io->unit->record;
  int64_t at = record->position, count = 0;
  while (at < record->length && pyf_is_digit(record->text[at])) at++;
  if (at == record->position || at == record->length || record->text[at] != '*') return true;
  for (int64_t i = record->position; i < at; i++)
    count = pyf_min(10 * count + record->text[i] - '0', INT64_MAX / 16);
  if (count == 0) return fail_here(io, "a positive repeat count");
  io->value.repeats_left = count - 1;
  record->position = at + 1;
  return true;
}

static bool scan_value(pyf_io *io, const pyf_item *item) {
  pyf_list_value *value = &io->value;
  pyf_record *record = &io->unit->record;
  int first = pyf_find_value(io);
  if (first < 0 || !scan_repeat_count(io)) return false;
  value->separator_due = true;
  value->finished = first == '/';
  value->form = VALUE_NULL;
  value->length = 0;
  if (at_end_of_value(io)) return true;
  if (item->category == PYF_CHARACTER) return scan_string(io, item->kind == 4);
  if (item->category == PYF_COMPLEX && record->text[record->position] == '(')
    return scan_complex(io);
  const char *start = record->text + record->position, *end = record->text + record->length;
  const char *at = start + 1;
  while (at < end && ((*at > '/' && *at != ';') || !ends_value(io, *at))) at++;
  value->form = VALUE_PLAIN;
  value->text = start;
  record->position += value->length = at - start;
  return true;
}

static bool store_string(pyf_io *io, const pyf_item *item) {
  const pyf_list_value *value = &io->value;
  bool plain = value->form == VALUE_PLAIN;
  int64_t length = item->size / item->kind, count = pyf_min(length, value->length);
  for (int64_t i = 0; i < count; i++)
    pyf_store_character(item->address, i, item->kind,
                        pyf_load_character(plain ? value->text : io->scratch, i, plain ? 1 : 4));
  if (item->kind == 1 && length > count) memset(item->address + count, ' ', length - count);
  else while (count < length) pyf_store_character(item->address, count++, 4, ' ');
  return true;
}

static bool store_complex(pyf_io *io, const pyf_item *item) {
  const pyf_list_value *value = &io->value;
  if (value->form == VALUE_PLAIN)
    return pyf_fail_value(io, "a complex value", value->text, value->length);
  pyf_item real = pyf_complex_part(item, 0), imaginary = pyf_complex_part(item, 1);
  return pyf_parse_real(io, io->scratch, value->split, 0, &real) &&
         pyf_parse_real(io, io->scratch + value->split, value->length - value->split, 0,
                        &imaginary);
}

bool pyf_read_list_item(pyf_io *io, const pyf_item *item) {
  pyf_list_value *value = &io->value;
  if (value->finished) return true;
  if (value->repeats_left > 0) value->repeats_left--;
  else if (!scan_value(io, item)) return false;
  if (value->form == VALUE_NULL) return true;
  if (value->form != VALUE_PLAIN &&
      item->category != (value->form == VALUE_STRING ? PYF_CHARACTER : PYF_COMPLEX))
    return pyf_io_fail(io, IO_BAD_VALUE, "A repeated value does not suit item %ld", io->item_count);
  switch (item->category) {
  case PYF_UNSIGNED:
  case PYF_INTEGER: return pyf_parse_integer(io, value->text, value->length, item);
  case PYF_REAL: return pyf_parse_real(io, value->text, value->length, 0, item);
  case PYF_LOGICAL: return pyf_parse_logical(io, value->text, value->length, item);
  case PYF_COMPLEX: return store_complex(io, item);
  default: return store_string(io, item);
  }
}
