/* READ and WRITE: their start, their items and their end. */
#include <unistd.h>

#include "statement.h"
#include "recovery.h"

enum { GATHERED_BYTES = 2048, LARGEST_GATHERED = 32 };

static bool check_access(pyf_io *io) {
  const pyf_choices *choices = &io->unit->choices;
  bool direct = choices->access == ACCESS_DIRECT;
  if (choices->action == (io->reading ? ACTION_WRITE : ACTION_READ))
    return pyf_io_fail(io, IO_BAD_ACTION, "The file is open only for %s",
                       io->reading ? "writing" : "reading");
  if ((choices->form == FORM_UNFORMATTED) != (io->style == PYF_UNFORMATTED))
    return pyf_io_fail(io, IO_CONFLICT, "The file is open for %s transfers",
                       choices->form == FORM_FORMATTED ? "formatted" : "unformatted");
  if (direct && !io->has_rec) return pyf_io_fail(io, IO_MISSING_OPTION, "Direct access needs REC=");
  if (!direct && io->has_rec) return pyf_io_fail(io, IO_CONFLICT, "REC= needs direct access");
  if (io->has_pos && choices->access != ACCESS_STREAM)
    return pyf_io_fail(io, IO_BAD_OPTION, "POS= needs stream access");
  if (io->given.advance && (direct || io->style == PYF_UNFORMATTED))
    return pyf_io_fail(io, IO_CONFLICT, "ADVANCE= needs formatted sequential or stream access");
  if (io->given.asynchronous == YES && choices->asynchronous != YES)
    return pyf_io_fail(io, IO_CONFLICT, "The file was not opened with ASYNCHRONOUS='YES'");
  return true;
}

/* Old programs append after reading to the end, and a terminal can go on after an end of file. */
static bool check_endfile(pyf_io *io) {
  pyf_unit *unit = io->unit;
  if (unit->endfile == WROTE_ENDFILE || (unit->endfile && io->reading && !unit->file.inherited))
    return pyf_io_fail(io, IO_CONFLICT,
                       "The position is past the end of the file; use BACKSPACE or REWIND first");
  unit->endfile = BEFORE_ENDFILE;
  return true;
}

static bool move_to_start(pyf_io *io) {
  pyf_unit *unit = io->unit;
  if (io->has_rec) {
    if (io->rec <= 0 || io->rec > UNLIMITED_RECORD / unit->record_limit)
      return pyf_io_fail(io, IO_BAD_OPTION, "REC=%ld is out of range", io->rec);
    unit->next_record = io->rec;
    unit->record.state = RECORD_NONE;
  }
  if (!io->has_pos || io->pos - 1 == pyf_unit_position(unit)) return true;
  if (io->pos <= 0 || io->pos > UNLIMITED_RECORD)
    return pyf_io_fail(io, IO_BAD_OPTION, "POS=%ld is out of range", io->pos);
  if (!unit->file.regular) return pyf_io_fail(io, IO_BAD_OPTION, "POS= needs a file that can seek");
  unit->record.state = RECORD_NONE;
  unit->at_end = false;
  return pyf_file_seek(&unit->file, io->pos - 1) || pyf_io_fail_system(io, "write");
}

static bool prepare_external(pyf_io *io) {
  pyf_unit *unit = pyf_acquire_unit(io, true);
  int form = io->style == PYF_UNFORMATTED ? FORM_UNFORMATTED : FORM_FORMATTED;
  if (!unit || (!unit->connected && !pyf_open_implicitly(io, form))) return false;
  if (!unit->choices.form) unit->choices.form = form; /* ENDFILE opened it */
  /* A prompt must show before its answer is read, and the two output streams keep their order. */
  if (unit->file.inherited && unit->file.fd != STDOUT_FILENO &&
      (!io->reading || !unit->file.regular))
    pyf_flush_standard_output();
  return (!io->outer || pyf_require_idle(io)) && check_access(io) && check_endfile(io) &&
         move_to_start(io);
}

static bool join_parent(pyf_io *io, pyf_io *parent) {
  if (parent->unit->is_internal) io->unit = parent->unit;
  else pyf_hold_unit(io, parent->unit);
  io->is_child = true;
  if (parent->reading != io->reading)
    return pyf_io_fail(io, IO_BAD_ACTION, "A child %s cannot be part of a %s",
                       io->reading ? "READ" : "WRITE", io->reading ? "WRITE" : "READ");
  if ((parent->style == PYF_UNFORMATTED) != (io->style == PYF_UNFORMATTED))
    return pyf_io_fail(io, IO_CONFLICT, "A child transfer must have the form of its parent");
  return true;
}

static void start(pyf_io *io, bool reading, int style, const char *text, int64_t length) {
  if (io->status) return;
  io->reading = reading;
  io->style = style;
  pyf_io *parent = io->outer && !io->unit ? pyf_parent_statement(io) : NULL;
  if (parent ? !join_parent(io, parent) : !io->unit && !prepare_external(io)) return;
  io->modes = parent ? parent->modes : io->unit->choices;
  if (io->has_choices) pyf_override_choices(&io->modes, &io->given, true);
  io->modes.advance = io->given.advance == NO || parent ? NO : YES;
  if (style == PYF_UNFORMATTED) {
    io->transferring = parent || pyf_begin_unformatted(io);
    return;
  }
  if (style == PYF_FORMATTED) {
    if (!(io->format = pyf_parse_format(io, text, length))) return;
    io->next_edit = io->format->edits;
    io->repeats_left = 0;
  } else {
    io->value = (pyf_list_value){0};
    io->modes.blank = BLANK_NULL;
  }
  io->may_spill = !parent && (style != PYF_FORMATTED || !io->format->may_tab_left);
  io->transferring = true;
  if (!pyf_begin_record(io) || style != PYF_NAMELIST) return;
  io->group = text;
  io->group_length = length;
  (reading ? pyf_read_namelist : pyf_write_namelist)(io);
}

void pyf_io_read(pyf_io *io, int32_t style, const char *text, int64_t length) {
  start(io, true, style, text, length);
}

void pyf_io_write(pyf_io *io, int32_t style, const char *text, int64_t length) {
  start(io, false, style, text, length);
}

void pyf_io_iolength(pyf_io *io) { io->style = STYLE_LENGTH; }

void pyf_finish_transfer(pyf_io *io) {
  pyf_unit *unit = io->unit;
  if (io->style == PYF_FORMATTED && !io->status) pyf_next_data_edit(io, false);
  if (io->is_child) {
    io->outer->characters_read += io->characters_read;
    return;
  }
  bool stays = (io->modes.advance == NO || io->saw_dollar) && io->status >= 0 && !unit->is_internal;
  if (io->style == PYF_UNFORMATTED) pyf_end_unformatted(io);
  else if (stays) pyf_suspend_record(io);
  else pyf_end_record(io);
  bool is_diverted = unit->file.inherited && pyf_divert_output;
  if (!io->reading && (unit->is_unbuffered || is_diverted) && !pyf_file_flush(&unit->file))
    pyf_io_fail_system(io, "write");
}

bool pyf_io_items(pyf_io *io, void *first, int32_t type, int64_t size, int64_t count) {
  if (io->status) return false;
  pyf_item item = pyf_make_item(first, type, size);
  if (io->style == PYF_UNFORMATTED) return pyf_transfer_unformatted(io, &item, count);
  if (io->style == STYLE_LENGTH) return io->characters_read += size * count, true;
  /* A function in the list may have written records of its own to the unit. */
  if (io->unit->record.state == RECORD_NONE && !pyf_begin_record(io)) return false;
  bool (*transfer)(pyf_io *, const pyf_item *) = io->style == PYF_FORMATTED ? pyf_transfer_formatted
                                                 : io->reading              ? pyf_read_list_item
                                                                            : pyf_write_list_item;
  for (; count > 0; count--, item.address += size) {
    io->item_count++;
    if (!transfer(io, &item)) return false;
  }
  return true;
}

bool pyf_io_check_enumerator(pyf_io *io, int32_t number, int32_t count) {
  if (io->status || (number >= 1 && number <= count)) return !io->status;
  return pyf_io_fail(io, IO_BAD_VALUE,
                     "The enumeration type has values 1 to %d, but the input has %d", count, number);
}

static void copy_each(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                      int64_t count, int64_t size) {
  for (; count > 0; count--, to += to_stride, from += from_stride)
    if (size == 8) memcpy(to, from, 8);
    else if (size == 4) memcpy(to, from, 4);
    else memcpy(to, from, size);
}

/* Elements that lie apart go through a buffer, many to a call. */
static bool transfer_line(pyf_io *io, const pyf_descriptor *array, char *first) {
  _Alignas(16) char buffer[GATHERED_BYTES];
  int64_t size = array->element_size, stride = array->dim[0].stride, most = sizeof buffer / size;
  for (int64_t left = array->dim[0].extent; left > 0 && !io->status; left -= most) {
    int64_t count = pyf_min(left, most);
    char *part = first + (array->dim[0].extent - left) * stride;
    copy_each(buffer, size, part, stride, count, size); /* what is not read keeps its value */
    pyf_io_items(io, buffer, array->type, size, count);
    if (io->reading) copy_each(part, stride, buffer, size, count, size);
  }
  return !io->status;
}

bool pyf_io_array(pyf_io *io, const pyf_descriptor *array) {
  int64_t size = array->element_size, count = pyf_element_count(array), run = 1;
  int d = 0;
  while (d < array->rank && array->dim[d].stride == run * size) run *= array->dim[d++].extent;
  bool gathers = d == 0 && array->rank > 0 && size > 0 && size <= LARGEST_GATHERED;
  if (gathers) run = array->dim[d++].extent;
  for (int64_t i = 0; i * run < count; i++) {
    char *first = array->base + pyf_element_offset(array->dim + d, array->rank - d, i);
    if (!(gathers ? transfer_line(io, array, first)
                  : pyf_io_items(io, first, array->type, size, run)))
      break;
  }
  return !io->status;
}

typedef void formatted_procedure(void *object, int64_t *unit, const char *iotype,
                                 pyf_descriptor *values, int64_t *status, char *message,
                                 int64_t iotype_length, int64_t message_length);
typedef void unformatted_procedure(void *object, int64_t *unit, int64_t *status, char *message,
                                   int64_t message_length);

bool pyf_call_defined(pyf_io *io, void *object, int64_t size, const pyf_type *type, void *procedure,
                      const char *iotype, int64_t iotype_length, int32_t *values, int32_t count) {
  union {
    pyf_descriptor descriptor;
    char room[sizeof(pyf_descriptor) + sizeof(pyf_dim)];
  } polymorphic, list;
  if (type) {
    polymorphic.descriptor = (pyf_descriptor){object, size, 1, 0, PYF_OTHER, PYF_DERIVED};
    memcpy(polymorphic.room + sizeof(pyf_descriptor), &type, sizeof type);
    object = &polymorphic;
  }
  int64_t wide[count + 1]; /* with this stride, it suits any default integer */
  for (int32_t i = 0; i < count; i++) wide[i] = values[i];
  list.descriptor = (pyf_descriptor){(char *)wide, 4, 1, 1, PYF_OTHER, PYF_INTEGER | 4 << 8};
  list.descriptor.dim[0] = (pyf_dim){1, count, sizeof *wide};

  char message[MESSAGE_SIZE / 2];
  int length = sizeof message;
  memset(message, ' ', length);
  int64_t unit = io->unit->number, status = 0; /* wide enough for any default integer */
  int64_t left_limit = io->unit->record.left_limit;
  io->in_defined_io = true;
  if (iotype)
    ((formatted_procedure *)procedure)(object, &unit, iotype, &list.descriptor, &status, message,
                                       iotype_length, length);
  else
    ((unformatted_procedure *)procedure)(object, &unit, &status, message, length);
  io->in_defined_io = false;
  io->unit->record.left_limit = pyf_min(left_limit, io->unit->record.position);
  if ((int32_t)status == 0) return true;
  while (length > 0 && message[length - 1] == ' ') length--;
  if (length == 0) return pyf_io_fail(io, status, "A defined I/O procedure failed");
  return pyf_io_fail(io, status, "%.*s", length, message);
}

bool pyf_io_defined(pyf_io *io, void *object, int64_t size, const pyf_type *type, void *procedure) {
  static int32_t none[1];
  if (io->status) return false;
  io->item_count++;
  if (io->style == PYF_UNFORMATTED)
    return pyf_call_defined(io, object, size, type, procedure, NULL, 0, none, 0);
  if (io->style == PYF_LIST) {
    if (io->reading ? !io->value.finished && pyf_find_value(io) < 0
                    : !pyf_separate_list_item(io, 0))
      return false;
    io->value.separator_due = true;
    io->after_string = false;
    return io->value.finished ||
           pyf_call_defined(io, object, size, type, procedure, "LISTDIRECTED", 12, none, 0);
  }
  const pyf_edit *edit = pyf_next_data_edit(io, true);
  if (!edit) return false;
  if (edit->kind != EDIT_DT)
    return pyf_io_fail(io, IO_BAD_FORMAT, "Item %ld has defined I/O and needs DT, not %s",
                       io->item_count, pyf_edit_name(edit->kind));
  return pyf_call_defined(io, object, size, type, procedure, io->format->strings + edit->text,
                          edit->text_length,
                          edit->value_count ? io->format->values + edit->values : none,
                          edit->value_count);
}
