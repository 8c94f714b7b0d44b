/* BACKSPACE, REWIND, ENDFILE, FLUSH and WAIT, and the vendor intrinsics that work on units. */
#include <errno.h>
#include <unistd.h>

#include "../statement.h"

static pyf_unit *connected_unit(pyf_io *io) {
  pyf_unit *unit = pyf_acquire_unit(io, false);
  if (unit && unit->connected) return unit;
  pyf_io_fail(io, IO_BAD_UNIT, "The unit is not open");
  return NULL;
}

static bool can_position(pyf_io *io, const char *statement) {
  if (io->unit->choices.access != ACCESS_DIRECT) return pyf_require_idle(io);
  return pyf_io_fail(io, IO_CONFLICT, "%s does not go with direct access", statement);
}

/* Moves to the start of the line that ends at the position. */
static bool backspace_line(pyf_file *file) {
  enum { STEP = 512 };
  char line_end = pyf_file_line_end(file);
  for (int64_t end = pyf_file_tell(file) - 1; end > 0;) {
    int64_t start = pyf_max(end - STEP, end > file->origin ? file->origin : 0);
    if (!file->regular && start < file->origin) return errno = ESPIPE, false;
    if (!pyf_file_seek(file, start)) return false;
    int64_t count = pyf_file_fill(file, end - start);
    if (count < 0) return false;
    for (; count > 0; count--)
      if (file->buffer[file->cursor + count - 1] == '\n' ||
          file->buffer[file->cursor + count - 1] == line_end)
        return pyf_file_seek(file, start + count);
    end = start;
  }
  return pyf_file_seek(file, 0);
}

void pyf_io_backspace(pyf_io *io) {
  pyf_unit *unit = connected_unit(io);
  if (!unit || !can_position(io, "BACKSPACE")) return;
  bool formatted = unit->choices.form == FORM_FORMATTED;
  if (!formatted && unit->choices.access == ACCESS_STREAM) {
    pyf_io_fail(io, IO_CONFLICT, "An unformatted stream has no records to BACKSPACE over");
  } else if (unit->endfile != BEFORE_ENDFILE) {
    unit->endfile = BEFORE_ENDFILE;
  } else {
    unit->at_end = false;
    if (!formatted) pyf_backspace_unformatted(io);
    else if (!pyf_leave_record(unit) || !backspace_line(&unit->file))
      pyf_io_fail_system(io, "backspace");
  }
}

void pyf_io_rewind(pyf_io *io) {
  pyf_unit *unit = pyf_acquire_unit(io, false);
  if (!unit || !unit->connected || !can_position(io, "REWIND")) return;
  pyf_file *file = &unit->file;
  if (!pyf_leave_record(unit) || !pyf_file_seek(file, file->regular ? 0 : pyf_file_tell(file)) ||
      !pyf_file_sync(file))
    pyf_io_fail_system(io, "write");
  /* A pipe can go back only as far as its buffer does. */
  if (!file->regular && file->origin == 0) file->cursor = 0;
  unit->at_end = false;
  unit->endfile = BEFORE_ENDFILE;
  unit->choices.position = POSITION_REWIND;
}

/* Makes the file's position that of the next character of a record being read. */
static bool settle(pyf_unit *unit) {
  int64_t position = pyf_unit_position(unit);
  pyf_record *record = &unit->record;
  bool written =
      record->state != RECORD_WRITING || pyf_file_write(&unit->file, record->text, record->length);
  record->state = RECORD_NONE;
  return written && pyf_file_seek(&unit->file, position);
}

void pyf_io_endfile(pyf_io *io) {
  pyf_unit *unit = pyf_acquire_unit(io, true);
  if (!unit || (!unit->connected && !pyf_open_implicitly(io, 0))) return;
  if (!can_position(io, "ENDFILE")) return;
  bool stream = unit->choices.access == ACCESS_STREAM;
  if (unit->choices.action == ACTION_READ)
    pyf_io_fail(io, IO_BAD_ACTION, "The file is open only for reading");
  else if (unit->endfile != BEFORE_ENDFILE)
    pyf_io_fail(io, IO_CONFLICT, "The position is already past the end of the file");
  else if (!(stream ? settle(unit) : pyf_leave_record(unit)) || !pyf_file_truncate(&unit->file) ||
           !pyf_file_flush(&unit->file))
    pyf_io_fail_system(io, "write");
  else if (!stream)
    unit->endfile = WROTE_ENDFILE;
}

static bool flush_unit(pyf_unit *unit) {
  /* A record being read lies in the buffer. */
  return unit->record.state == RECORD_READING || pyf_file_sync(&unit->file);
}

void pyf_io_flush(pyf_io *io) {
  pyf_io *parent = pyf_parent_statement(io);
  if (parent && parent->unit->is_internal) return;
  pyf_unit *unit = pyf_acquire_unit(io, false);
  if (!unit || !unit->connected) pyf_io_fail(io, -IO_BAD_UNIT, "The unit is not open");
  else if (!flush_unit(unit)) pyf_io_fail_system(io, "write");
}

/* Asynchronous transfers are complete when their statement ends, and their ID= is zero. */
void pyf_io_wait(pyf_io *io) {
  if (io->has_id && connected_unit(io) && io->id != 0)
    pyf_io_fail(io, IO_BAD_WAIT_ID, "No transfer has this ID=");
}

static pyf_unit *lock_connected(int32_t number) {
  pyf_unit *unit = pyf_find_unit(number, false);
  if (!unit) return NULL;
  pthread_mutex_lock(&unit->lock);
  if (unit->connected) return unit;
  pthread_mutex_unlock(&unit->lock);
  return NULL;
}

static int64_t unlock(pyf_unit *unit, int64_t result) {
  pthread_mutex_unlock(&unit->lock);
  return result;
}

int32_t pyf_unit_flush(int32_t number) {
  if (!pyf_find_unit(number, false)) return EBADF;
  pyf_io *io = pyf_io_begin(NULL, 0, number);
  pyf_unit *unit = pyf_acquire_unit(io, false);
  if (unit->connected && !flush_unit(unit)) pyf_io_fail_system(io, "write");
  return pyf_io_end(io, NULL, 0);
}

int32_t pyf_unit_seek(int32_t number, int64_t offset, int32_t whence) {
  pyf_unit *unit = lock_connected(number);
  if (!unit) return EBADF;
  if (!unit->file.regular) return unlock(unit, ESPIPE);
  if (!settle(unit)) return unlock(unit, errno);
  if (whence == SEEK_CUR) offset += pyf_file_tell(&unit->file);
  if (whence == SEEK_END) offset += pyf_file_size(&unit->file);
  if (offset < 0) return unlock(unit, EINVAL);
  unit->at_end = false;
  unit->endfile = BEFORE_ENDFILE;
  return unlock(unit, pyf_file_seek(&unit->file, offset) ? 0 : errno);
}

int64_t pyf_unit_tell(int32_t number) {
  pyf_unit *unit = lock_connected(number);
  return unit ? unlock(unit, pyf_unit_position(unit)) : -1;
}

int32_t pyf_unit_descriptor(int32_t number) {
  pyf_unit_flush(number);
  pyf_unit *unit = lock_connected(number);
  return unit ? unlock(unit, unit->file.fd) : -1;
}

bool pyf_unit_is_terminal(int32_t number) { return isatty(pyf_unit_descriptor(number)); }

int32_t pyf_unit_get(int32_t number, char *character, int64_t length) {
  memset(character, ' ', length);
  pyf_unit *unit = lock_connected(number);
  if (!unit) return -1;
  int64_t got = settle(unit) ? pyf_file_read(&unit->file, character, pyf_min(length, 1)) : -1;
  return unlock(unit, got < 0 ? errno : got - 1);
}

int32_t pyf_unit_put(int32_t number, const char *character) {
  pyf_unit *unit = lock_connected(number);
  if (!unit) return -1;
  bool written = settle(unit) && pyf_file_write(&unit->file, character, 1) &&
                 (!unit->is_unbuffered || pyf_file_flush(&unit->file));
  return unlock(unit, written ? 0 : errno);
}
