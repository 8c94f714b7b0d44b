/* INQUIRE, and the results of other statements. */
#include <unistd.h>

#include "../statement.h"

void pyf_io_inquire(pyf_io *io) {
  struct stat status;
  if (io->has_file) {
    pyf_unit *unit = stat(io->path, &status) == 0 ? pyf_unit_of_file(&status) : NULL;
    if (unit) pyf_hold_unit(io, unit);
  } else if (io->number == -1 || io->number == INTERNAL_UNIT) {
    pyf_io_fail(io, IO_INQUIRE_INTERNAL, "INQUIRE cannot ask about an internal file");
  } else {
    pyf_acquire_unit(io, false);
  }
}

static const char *yes_or_no(bool answer) { return answer ? "YES" : "NO"; }

#define ASKED(name) (strcmp(specifier, name) == 0)

static const char *text_when_closed(pyf_io *io, const char *specifier) {
  if (ASKED("name")) return io->has_file ? io->path : NULL;
  int mode = ASKED("read") ? R_OK : ASKED("write") ? W_OK : ASKED("readwrite") ? R_OK | W_OK : 0;
  if (mode && io->has_file && access(io->path, F_OK) == 0)
    return yes_or_no(access(io->path, mode) == 0);
  bool is_mode = pyf_choice_name(specifier, &pyf_default_choices);
  return is_mode && !ASKED("encoding") && !ASKED("convert") ? "UNDEFINED" : "UNKNOWN";
}

static const char *position_name(pyf_unit *unit) {
  if (unit->choices.access == ACCESS_DIRECT) return "UNDEFINED";
  int64_t position = pyf_unit_position(unit);
  if (position == 0 && unit->choices.position == POSITION_ASIS) return "ASIS";
  bool at_end = unit->file.regular && position >= pyf_file_size(&unit->file);
  if (at_end && (position > 0 || unit->choices.position == POSITION_APPEND)) return "APPEND";
  return position == 0 ? "REWIND" : "ASIS";
}

static const char *text_when_open(pyf_unit *unit, const char *specifier) {
  const pyf_choices *choices = &unit->choices;
  bool formatted = choices->form != FORM_UNFORMATTED;
  if (ASKED("name")) {
    const char *terminal = unit->file.inherited ? ttyname(unit->file.fd) : NULL;
    return terminal ? terminal : choices->status == STATUS_SCRATCH ? NULL : unit->path;
  }
  if (ASKED("sequential")) return yes_or_no(choices->access == ACCESS_SEQUENTIAL);
  if (ASKED("direct")) return yes_or_no(choices->access == ACCESS_DIRECT);
  if (ASKED("stream")) return yes_or_no(choices->access == ACCESS_STREAM);
  if (ASKED("formatted")) return yes_or_no(formatted);
  if (ASKED("unformatted")) return yes_or_no(!formatted);
  if (ASKED("read")) return yes_or_no(choices->action != ACTION_WRITE);
  if (ASKED("write")) return yes_or_no(choices->action != ACTION_READ);
  if (ASKED("readwrite")) return yes_or_no(choices->action == ACTION_READWRITE);
  if (ASKED("position")) return position_name(unit);
  if (ASKED("convert"))
    return unit->swap_bytes == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) ? "LITTLE_ENDIAN"
                                                                        : "BIG_ENDIAN";
  bool always = ASKED("access") || ASKED("action") || ASKED("asynchronous") ||
                ASKED("form") || ASKED("share");
  if (!formatted && !always) return "UNDEFINED";
  if (ASKED("encoding") && choices->encoding != ENCODING_UTF8) return "UNKNOWN";
  return pyf_choice_name(specifier, choices);
}

static int64_t record_length(const pyf_unit *unit) {
  return unit->choices.access == ACCESS_STREAM ? -2 : unit->record_limit;
}

static int64_t file_size(pyf_io *io, pyf_unit *unit) {
  struct stat status;
  if (unit) return unit->file.regular ? pyf_file_size(&unit->file) : -1;
  return io->has_file && stat(io->path, &status) == 0 ? status.st_size : -1;
}

/* Integers and logicals. False if the specifier is neither. */
static bool find_number(pyf_io *io, pyf_unit *unit, const char *specifier, int64_t *answer) {
  if (ASKED("size")) *answer = io->transferring ? io->characters_read : file_size(io, unit);
  else if (ASKED("iolength")) *answer = io->characters_read;
  else if (ASKED("newunit") || ASKED("number")) *answer = unit ? unit->number : -1;
  else if (ASKED("id") || ASKED("pending")) *answer = 0;
  else if (ASKED("opened")) *answer = unit != NULL;
  else if (ASKED("exist"))
    *answer = io->has_file ? access(io->path, F_OK) == 0
                           : unit || (io->number >= 0 && io->number <= INT32_MAX);
  else if (ASKED("named")) *answer = unit ? unit->choices.status != STATUS_SCRATCH : io->has_file;
  else if (ASKED("recl")) *answer = unit ? record_length(unit) : -1;
  else if (ASKED("pos")) *answer = unit ? pyf_unit_position(unit) + 1 : -1;
  else if (ASKED("nextrec"))
    *answer = unit && unit->choices.access == ACCESS_DIRECT ? unit->next_record : 0;
  else return false;
  return true;
}

void pyf_io_ask(pyf_io *io, const char *specifier, void *result, int64_t size) {
  if (io->status && !io->transferring && !ASKED("exist")) return;
  pyf_unit *unit = io->unit && io->unit->connected ? io->unit : NULL;
  int64_t number;
  if (find_number(io, unit, specifier, &number)) {
    if (ASKED("recl") && size < 8) number = pyf_min(number, ((int64_t)1 << (8 * size - 1)) - 1);
    pyf_store_integer(result, size, number);
    return;
  }
  const char *text = unit ? text_when_open(unit, specifier) : text_when_closed(io, specifier);
  if (text) pyf_copy_padded(result, size, text, strlen(text));
}
