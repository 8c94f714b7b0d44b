/* The beginning, failure and end of a statement. */
#include "statement.h"
#include "thread_exit.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core.h"
#include "recovery.h"

/* Each thread has a chain of states, one for each depth of nesting that it has reached. */
static _Thread_local pyf_io *outermost, *running;

static void at_thread_exit(void *first) {
  for (pyf_io *io = first, *inner; io; io = inner) {
    inner = io->inner;
    for (int i = 0; i < FORMAT_CACHE_SIZE; i++) pyf_free_format(&io->formats[i]);
    free(io->internal_unit.line);
    free(io->members);
    free(io->scratch);
    free(io->path);
    free(io->wide_line);
    free(io);
  }
  outermost = running = NULL;
}

static pyf_io *extend_chain(void) {
  int64_t capacity = 0;
  pyf_io *io = memset(pyf_grow(NULL, &capacity, sizeof *io, 1), 0, sizeof *io);
  io->internal_unit.number = INTERNAL_UNIT;
  io->internal_unit.connected = io->internal_unit.is_internal = true;
  io->internal_unit.choices = pyf_default_choices;
  io->outer = running;
  if (running) return running->inner = io;
  watch_thread_exit(io);
  return outermost = io;
}

static void leave(pyf_io *io) {
  if (io->unit && !io->unit->is_internal) pthread_mutex_unlock(&io->unit->lock);
  running = io->outer;
}

/* Half a record would pass for data. */
static void drop_record(pyf_unit *unit) {
  if (unit && unit->record.state == RECORD_WRITING) unit->record.length = 0;
  if (unit && unit->record.spilled == 0) unit->record.state = RECORD_NONE;
}

static void abandon(void *statement) {
  pyf_io *io = statement;
  drop_record(io->unit);
  if (io->unit) io->unit->record.position = io->unit->record.length;
  leave(io);
}

pyf_io *pyf_io_begin(const char *where, int32_t handled, int64_t unit) {
  pyf_io *io = running ? running->inner : outermost;
  if (!io) io = extend_chain();
  memset(io, 0, offsetof(pyf_io, modes));
  io->where = where;
  io->handled = handled;
  io->number = unit;
  io->member_count = 0;
  pyf_undo_on_failure(abandon, io);
  return running = io;
}

int32_t pyf_io_end(pyf_io *io, char *message, int64_t length) {
  if (io->transferring) pyf_finish_transfer(io);
  pyf_cancel_undo(io);
  leave(io);
  if (io->status && message) pyf_copy_padded(message, length, io->message, strlen(io->message));
  return io->status;
}

static NORETURN void stop_program(pyf_io *io) {
  pyf_unit *unit = io->unit;
  drop_record(unit);
  if (unit && unit->is_internal) pyf_fatal(io->where, "%s (internal file)", io->message);
  if (unit && unit->connected)
    pyf_fatal(io->where, "%s (unit %d, file '%s')", io->message, unit->number, unit->path);
  if (io->wants_new_unit) pyf_fatal(io->where, "%s", io->message);
  pyf_fatal(io->where, "%s (unit %ld)", io->message, io->number);
}

bool pyf_io_fail(pyf_io *io, int status, const char *format, ...) {
  if (io->status) return false;
  io->status = status;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(io->message, sizeof io->message, format, arguments);
  va_end(arguments);
  int handler = status == IO_END   ? PYF_HANDLES_END
                : status == IO_EOR ? PYF_HANDLES_EOR
                                   : PYF_HANDLES_ERROR;
  if (!(io->handled & handler)) stop_program(io);
  return false;
}

bool pyf_io_fail_system(pyf_io *io, const char *attempt) {
  return pyf_io_fail(io, errno, "Cannot %s: %s", attempt, strerror(errno));
}

bool pyf_io_fail_at_end(pyf_io *io) {
  pyf_unit *unit = io->unit;
  /* Programs look for one optional namelist group after another, without a REWIND between. */
  if (!unit->is_internal && unit->choices.access == ACCESS_SEQUENTIAL && io->style != PYF_NAMELIST)
    unit->endfile = READ_ENDFILE;
  return pyf_io_fail(io, IO_END, "End of file");
}

void pyf_hold_unit(pyf_io *io, pyf_unit *unit) {
  pthread_mutex_lock(&unit->lock);
  io->unit = unit;
}

pyf_unit *pyf_acquire_unit(pyf_io *io, bool create) {
  if (io->status) return NULL;
  bool in_range = io->number == (int32_t)io->number;
  pyf_unit *unit = in_range ? pyf_find_unit(io->number, create && io->number >= 0) : NULL;
  if (unit) pyf_hold_unit(io, unit);
  if (!create || (unit && (unit->connected || io->number >= 0))) return unit;
  pyf_io_fail(io, in_range ? IO_BAD_OPTION : IO_BAD_UNIT,
              in_range ? "A negative unit number must come from NEWUNIT= and still be open"
                       : "The unit number is out of range");
  return NULL;
}

static bool writes_text(const pyf_io *io) { return !io->reading && io->style != PYF_UNFORMATTED; }

bool pyf_require_idle(pyf_io *io) {
  for (pyf_io *outer = io->outer; outer; outer = outer->outer)
    if (outer->unit == io->unit && !(writes_text(outer) && writes_text(io) && !io->has_rec))
      return pyf_io_fail(io, IO_CONFLICT, "The statement at %s is still using the unit",
                         outer->where);
  return true;
}

pyf_io *pyf_parent_statement(pyf_io *io) {
  for (pyf_io *outer = io->outer; outer; outer = outer->outer)
    if (outer->in_defined_io && outer->unit->number == io->number) return outer;
  return NULL;
}
