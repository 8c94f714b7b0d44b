/* Running a format against the items of a list. */
#include "../statement.h"

/* The position some characters on, or back. In UTF-8 a character may be several bytes. */
static int64_t moved(const pyf_io *io, int64_t position, int64_t count) {
  const pyf_record *record = &io->unit->record;
  int step = count < 0 ? -1 : 1;
  while (io->modes.encoding == ENCODING_UTF8 && count != 0 && position + step >= 0 &&
         position + step <= record->length) {
    position += step;
    if (position == record->length || (record->text[position] & 0xc0) != 0x80) count -= step;
  }
  return pyf_max(position + count, record->left_limit);
}

static void no_descriptor(pyf_io *io) {
  pyf_io_fail(io, IO_BAD_FORMAT, "The format has no descriptor for item %ld", io->item_count);
}

static void run_control_edit(pyf_io *io, pyf_edit *edit) {
  pyf_record *record = &io->unit->record;
  switch (edit->kind) {
  case EDIT_TEXT:
    if (io->reading) record->position += edit->text_length;
    else pyf_put(io, io->format->strings + edit->text, edit->text_length);
    break;
  case EDIT_T: record->position = moved(io, record->left_limit, edit->width - 1); break;
  case EDIT_TL: record->position = moved(io, record->position, -edit->width); break;
  case EDIT_TR: record->position = moved(io, record->position, edit->width); break;
  case EDIT_SLASH:
    for (int64_t i = 0; i < edit->repeat && pyf_next_record(io);) i++;
    break;
  case EDIT_DOLLAR: io->saw_dollar = !io->reading; break;
  case EDIT_P: io->scale = edit->width; break;
  case EDIT_BLANK: io->modes.blank = edit->width; break;
  case EDIT_DECIMAL: io->modes.decimal = edit->width; break;
  case EDIT_ROUND: io->modes.round = edit->width; break;
  case EDIT_SIGN: io->modes.sign = edit->width; break;
  case EDIT_LZ: io->modes.leading_zero = edit->width; break;
  case EDIT_GROUP:
    if ((edit->passes_left = edit->repeat) > 0) break;
    while (io->next_edit->kind != EDIT_GROUP_END ||
           io->next_edit->width != edit - io->format->edits)
      io->next_edit++;
    break;
  case EDIT_GROUP_END: {
    pyf_edit *group = &io->format->edits[edit->width];
    if (--group->passes_left > 0) io->next_edit = group + 1;
    break;
  }
  case EDIT_END:
    io->next_edit = &io->format->edits[io->format->reversion];
    if (!io->format->reverts_to_data) no_descriptor(io);
    else if (!io->saw_dollar) pyf_next_record(io);
    break;
  default: break;
  }
}

static void take_variables(pyf_io *io, pyf_edit *edit) {
  int32_t least = edit->kind == EDIT_P ? INT32_MIN : 0;
#define TAKE(field) \
  if (edit->variables.field) edit->field = pyf_max(io->format_values[edit->variables.field - 1], least)
  TAKE(repeat);
  TAKE(width);
  TAKE(digits);
  TAKE(exponent_digits);
#undef TAKE
}

const pyf_edit *pyf_next_data_edit(pyf_io *io, bool has_item) {
  if (io->repeats_left > 0) {
    io->repeats_left--;
    if (io->repeated_edit->has_variables) take_variables(io, io->repeated_edit);
    return io->repeated_edit;
  }
  for (int reversions = 0; !io->status;) {
    pyf_edit *edit = io->next_edit++;
    if (edit->has_variables) take_variables(io, edit);
    if (edit->kind == EDIT_GROUP_END && io->format->edits[edit->width].repeat == INT64_MAX)
      reversions++;
    /* Counts of zero can leave a format with nothing to take the item. */
    if ((reversions += edit->kind == EDIT_END) > 2) return no_descriptor(io), NULL;
    if (edit->kind <= EDIT_DT) {
      if (edit->repeat == 0) continue;
      io->repeats_left = edit->repeat - 1;
      return io->repeated_edit = edit;
    }
    if (!has_item && (edit->kind == EDIT_COLON || edit->kind == EDIT_END)) break;
    if (io->unit->record.state != RECORD_NONE || pyf_begin_record(io)) run_control_edit(io, edit);
  }
  return NULL;
}

/* Any type goes with A, B, O and Z, where old programs keep Hollerith text and bit patterns.
 * They keep truth values in integers too. */
static bool suits(pyf_edit_kind kind, int category) {
  switch (kind) {
  case EDIT_I: case EDIT_Q: return category <= PYF_INTEGER;
  case EDIT_AT: return category == PYF_CHARACTER;
  case EDIT_L: return category == PYF_LOGICAL || category == PYF_INTEGER;
  case EDIT_A: case EDIT_B: case EDIT_O: case EDIT_Z: case EDIT_G: return true;
  case EDIT_DT: return false;
  default: return category == PYF_REAL;
  }
}

bool pyf_transfer_formatted(pyf_io *io, const pyf_item *item) {
  static const char *const type_names[] = {"unsigned", "an integer", "a logical",        "a real",
                                           "complex",  "a string",   "of a derived type"};
  if (item->category == PYF_COMPLEX) {
    pyf_item real = pyf_complex_part(item, 0), imaginary = pyf_complex_part(item, 1);
    return pyf_transfer_formatted(io, &real) && pyf_transfer_formatted(io, &imaginary);
  }
  const pyf_edit *edit = pyf_next_data_edit(io, true);
  if (!edit) return false;
  if (!suits(edit->kind, item->category))
    return pyf_io_fail(io, IO_BAD_FORMAT, "Item %ld is %s, which %s cannot edit in the format %.*s",
                       io->item_count, type_names[item->category], pyf_edit_name(edit->kind),
                       (int)pyf_min(io->format->source_length, 200), io->format->source);
  pyf_edit general;
  if (edit->kind == EDIT_G && item->category != PYF_REAL) {
    bool is_text = item->category == PYF_CHARACTER;
    general = (pyf_edit){.kind = is_text ? EDIT_A : item->category <= PYF_INTEGER ? EDIT_I : EDIT_L,
                         .width = is_text && edit->width == 0 ? ABSENT : edit->width,
                         .digits = ABSENT};
    edit = &general;
  }
  return io->reading ? pyf_read_field(io, edit, item) : pyf_write_field(io, edit, item);
}
