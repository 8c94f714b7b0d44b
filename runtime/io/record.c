/* Formatted records, in external and internal files. */
#include "statement.h"

enum { SPILL_SIZE = 64 * 1024 };

static char *internal_record(const pyf_internal_file *file, int64_t index) {
  const pyf_descriptor *array = file->array;
  return array ? file->base + pyf_element_offset(array->dim, array->rank, index) : file->base;
}

static void use_line(pyf_unit *unit, int64_t needed) {
  pyf_record *record = &unit->record;
  if (!unit->line || needed > unit->line_capacity)
    unit->line = pyf_grow(unit->line, &unit->line_capacity, pyf_max(needed, 256), 1);
  record->text = unit->line;
  record->room = pyf_min(unit->line_capacity, unit->record_limit - record->spilled);
}

/* UCS-4 records are edited as bytes, beside a copy that holds the characters that do not fit one.
 */
static void narrow_record(pyf_io *io) {
  pyf_unit *unit = io->unit;
  pyf_record *record = &unit->record;
  int64_t length = unit->record_limit;
  char *characters = record->text;
  use_line(unit, length);
  if (io->reading) {
    record->wide = (uint32_t *)characters;
    for (int64_t i = 0; i < length; i++) pyf_store_character(record->text, i, 1, record->wide[i]);
    return;
  }
  while (&io->internal_unit != unit) io = io->outer;
  io->wide_line = pyf_grow(io->wide_line, &io->wide_line_capacity, length, 4);
  record->wide = memset(io->wide_line, 0, 4 * length);
}

/* Of a growing internal file: room for `needed` characters. */
static void grow_record(pyf_io *io, int64_t needed) {
  pyf_unit *unit = io->unit;
  use_line(unit, needed);
  if (unit->internal.kind != 4) return;
  while (&io->internal_unit != unit) io = io->outer;
  io->wide_line = pyf_grow(io->wide_line, &io->wide_line_capacity, unit->record.room, 4);
  unit->record.wide = io->wide_line;
  memset(io->wide_line + unit->record.length, 0, 4 * (unit->record.room - unit->record.length));
}

const void *pyf_io_final_text(pyf_io *io, int64_t *length) {
  if (io->status) return *length = strlen(io->message), io->message;
  pyf_record *record = &io->unit->record;
  for (int64_t i = 0; record->wide && i < record->length; i++)
    if (!record->wide[i]) record->wide[i] = (uint8_t)record->text[i];
  *length = record->length;
  return record->wide ? (void *)record->wide : record->text;
}

static bool open_internal_record(pyf_io *io) {
  pyf_unit *unit = io->unit;
  pyf_internal_file *file = &unit->internal;
  static char nothing[1];
  bool empty = io->reading && unit->record_limit == 0 && io->modes.pad == NO;
  if (file->next >= file->count || empty) return pyf_io_fail_at_end(io);
  if (file->grows) return file->next++, grow_record(io, 0), true;
  unit->record.text = unit->record_limit ? internal_record(file, file->next) : nothing;
  file->next++;
  unit->record.room = unit->record_limit;
  unit->record.length = io->reading ? unit->record_limit : 0;
  if (file->kind == 4) narrow_record(io);
  return true;
}

static void close_internal_record(pyf_unit *unit) {
  pyf_record *record = &unit->record;
  if (unit->internal.grows) return;
  memset(record->text + record->length, ' ', unit->record_limit - record->length);
  if (!record->wide) return;
  char *to = internal_record(&unit->internal, unit->internal.next - 1);
  for (int64_t i = 0; i < unit->record_limit; i++)
    pyf_store_character(to, i, 4, record->wide[i] ? record->wide[i] : (uint8_t)record->text[i]);
}

static bool seek_direct_record(pyf_io *io) {
  pyf_unit *unit = io->unit;
  return pyf_file_seek(&unit->file, (unit->next_record++ - 1) * unit->record_limit) ||
         pyf_io_fail_system(io, "write");
}

static bool load_record(pyf_io *io) {
  pyf_unit *unit = io->unit;
  pyf_file *file = &unit->file;
  pyf_record *record = &unit->record;
  bool direct = unit->choices.access == ACCESS_DIRECT;
  if (direct && !seek_direct_record(io)) return false;
  int64_t size = direct ? pyf_file_fill(file, unit->record_limit) : pyf_file_fill_line(file);
  if (size < 0) return pyf_io_fail_system(io, "read");
  if (size == 0 && direct)
    return pyf_io_fail(io, IO_CONFLICT, "Record %ld does not exist", unit->next_record - 1);
  if (size == 0) return pyf_io_fail_at_end(io);
  record->start = pyf_file_tell(file);
  record->text = file->buffer + file->cursor;
  file->cursor += size;
  unit->at_end = false;
  if (!direct) {
    size -= record->text[size - 1] == '\n';
    size -= size > 0 && record->text[size - 1] == '\r';
    if (record->start == 0 && size >= 3 && memcmp(record->text, "\xef\xbb\xbf", 3) == 0)
      record->start += 3, record->text += 3, size -= 3;
  }
  record->length = size;
  return true;
}

static bool open_record(pyf_io *io) {
  pyf_unit *unit = io->unit;
  unit->record = (pyf_record){0};
  if (unit->is_internal) {
    if (!open_internal_record(io)) return false;
  } else if (io->reading) {
    if (!load_record(io)) return false;
  } else {
    if (unit->choices.access == ACCESS_DIRECT && !seek_direct_record(io)) return false;
    use_line(unit, 0);
  }
  unit->record.state = io->reading ? RECORD_READING : RECORD_WRITING;
  return true;
}

/* Output after non-advancing input goes on from where that stopped. */
static bool turn_to_writing(pyf_io *io) {
  pyf_unit *unit = io->unit;
  int64_t column = pyf_min(unit->record.position, unit->record.length);
  if (!pyf_file_seek(&unit->file, pyf_unit_position(unit))) return pyf_io_fail_system(io, "write");
  unit->record = (pyf_record){.state = RECORD_WRITING, .spilled = column};
  use_line(unit, 0);
  return true;
}

bool pyf_begin_record(pyf_io *io) {
  pyf_unit *unit = io->unit;
  pyf_record *record = &unit->record;
  if (record->state == RECORD_NONE) return open_record(io);
  if (record->state == RECORD_READING && !io->reading) return turn_to_writing(io);
  if (record->state == RECORD_WRITING && io->reading) {
    if (unit->choices.access == ACCESS_SEQUENTIAL && !pyf_leave_record(unit))
      return pyf_io_fail_system(io, "write");
    return open_record(io);
  }
  record->left_limit = record->position;
  return true;
}

/* The first `count` characters that the record holds. A line printer took the very first as an
 * order to move the paper. */
static bool write_text(pyf_unit *unit, int64_t count) {
  pyf_record *record = &unit->record;
  if (unit->choices.carriagecontrol != CARRIAGE_FORTRAN || record->spilled > 0 || count == 0)
    return pyf_file_write(&unit->file, record->text, count);
  char control = record->control = record->text[0];
  const char *motion = control == '0' ? "\n\n" : control == '1' ? "\f" : "\n";
  if (control == '+' || control == '\0') motion = "";
  return pyf_file_write(&unit->file, motion, strlen(motion)) &&
         pyf_file_write(&unit->file, record->text + 1, count - 1);
}

static bool write_controlled_line(pyf_unit *unit) {
  pyf_record *record = &unit->record;
  if (!write_text(unit, record->length)) return false;
  if (unit->choices.carriagecontrol == CARRIAGE_NONE) return true;
  if (record->spilled + record->length == 0) return pyf_file_write(&unit->file, "\n\r", 2);
  return record->control == '$' || record->control == '\0' || pyf_file_write(&unit->file, "\r", 1);
}

/* Hands the file what precedes the position. */
static bool spill(pyf_io *io) {
  pyf_unit *unit = io->unit;
  pyf_record *record = &unit->record;
  int64_t count = pyf_min(record->position, record->length);
  bool written = write_text(unit, count);
  memmove(record->text, record->text + count, record->length - count);
  record->spilled += count;
  record->length -= count, record->position -= count, record->left_limit -= count;
  use_line(unit, 0);
  return written || pyf_io_fail_system(io, "write");
}

char *pyf_make_room(pyf_io *io, int64_t count) {
  pyf_unit *unit = io->unit;
  pyf_record *record = &unit->record;
  if (count == 0) return record->text;
  if (record->spilled + record->position + count > unit->record_limit) {
    bool direct = unit->choices.access == ACCESS_DIRECT;
    pyf_io_fail(io, direct ? IO_RECORD_TOO_LONG : IO_EOR, "End of record");
    return NULL;
  }
  if (!unit->is_internal) {
    if (io->may_spill && record->length >= SPILL_SIZE / 2 && !spill(io)) return NULL;
    use_line(unit, record->position + count);
  } else if (unit->internal.grows && record->position + count > record->room) {
    grow_record(io, record->position + count);
  }
  if (record->position > record->length)
    memset(record->text + record->length, ' ', record->position - record->length);
  if (record->wide) memset(record->wide + record->position, 0, 4 * count);
  record->position += count;
  record->length = pyf_max(record->length, record->position);
  return record->text + record->position - count;
}

bool pyf_suspend_record(pyf_io *io) {
  pyf_record *record = &io->unit->record;
  if (record->state != RECORD_WRITING) return true;
  int64_t skipped = record->position - record->length;
  if (skipped > 0) {
    record->position = record->length;
    if (!pyf_put_repeated(io, ' ', skipped)) return false;
  }
  return spill(io);
}

static bool write_record(pyf_io *io) {
  pyf_unit *unit = io->unit;
  pyf_record *record = &unit->record;
  int64_t length = record->length;
  if (unit->choices.access == ACCESS_DIRECT) {
    int64_t whole = unit->record_limit - record->spilled;
    use_line(unit, whole);
    memset(record->text + length, ' ', whole - length);
    return pyf_file_write(&unit->file, record->text, whole);
  }
  if (unit->choices.carriagecontrol > CARRIAGE_LIST) {
    if (!write_controlled_line(unit)) return false;
  } else {
    use_line(unit, length + 1);
    record->text[length] = pyf_file_line_end(&unit->file);
    if (!pyf_file_write(&unit->file, record->text, length + 1)) return false;
  }
  if (unit->at_end) return true;
  unit->at_end = true;
  return pyf_file_truncate(&unit->file);
}

bool pyf_end_record(pyf_io *io) {
  pyf_unit *unit = io->unit;
  bool writing = unit->record.state == RECORD_WRITING;
  unit->record.state = RECORD_NONE;
  if (!writing) return true;
  if (!unit->is_internal) return write_record(io) || pyf_io_fail_system(io, "write");
  close_internal_record(unit);
  return true;
}

bool pyf_next_record(pyf_io *io) { return pyf_end_record(io) && open_record(io); }

static bool put_utf8(pyf_io *io, uint32_t character) {
  char bytes[6];
  int count = 1;
  if (character >= 0x80)
    for (count = 2; count < 6 && character >> (5 * count + 1);) count++;
  for (int i = count - 1; i > 0; i--, character >>= 6) bytes[i] = 0x80 | (character & 0x3f);
  bytes[0] = count == 1 ? character : (0xff00 >> count | character) & 0xff;
  return pyf_put(io, bytes, count);
}

bool pyf_put_characters(pyf_io *io, const char *text, int64_t count, int kind) {
  if (kind != 4) return count == 0 || pyf_put(io, text, count);
  pyf_record *record = &io->unit->record;
  for (int64_t i = 0; i < count; i++) {
    uint32_t character = pyf_load_character(text, i, 4);
    if (io->modes.encoding == ENCODING_UTF8) {
      if (!put_utf8(io, character)) return false;
      continue;
    }
    if (!pyf_put_repeated(io, character > 255 ? '?' : character, 1)) return false;
    if (record->wide) record->wide[record->position - 1] = character;
  }
  return true;
}

uint32_t pyf_take_character(pyf_io *io, bool wide) {
  pyf_record *record = &io->unit->record;
  if (record->wide) return record->wide[record->position++];
  uint32_t character = (uint8_t)record->text[record->position++];
  if (character < 0x80 || !wide || io->modes.encoding != ENCODING_UTF8) return character;
  int count = __builtin_clz(~(character << 24));
  bool valid = count >= 2 && count <= 6 && record->position + count - 1 <= record->length;
  character &= 0xff >> count;
  for (int i = 1; valid && i < count; i++) {
    uint8_t byte = record->text[record->position++];
    valid = byte >> 6 == 2;
    character = character << 6 | (byte & 0x3f);
  }
  if (!valid) pyf_io_fail(io, IO_BAD_VALUE, "Item %ld is not valid UTF-8", io->item_count);
  return valid ? character : '?';
}
