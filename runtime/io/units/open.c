/* OPEN and CLOSE. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "../statement.h"

static int default_convert = CONVERT_NATIVE;

void pyf_io_set_default_convert(const char *name) {
  default_convert = name[0] == 'b'   ? CONVERT_BIG
                    : name[0] == 'l' ? CONVERT_LITTLE
                    : name[0] == 's' ? CONVERT_SWAP
                                     : CONVERT_NATIVE;
}

static bool swaps_bytes(int convert) {
  int foreign = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? CONVERT_BIG : CONVERT_LITTLE;
  return convert == CONVERT_SWAP || convert == foreign;
}

static bool check_form(pyf_io *io, int form) {
  const pyf_choices *given = &io->given;
  bool has_modes = given->blank || given->decimal || given->delim || given->pad || given->round ||
                   given->sign || given->encoding || given->leading_zero;
  if (form == FORM_FORMATTED || !has_modes) return true;
  return pyf_io_fail(io, IO_CONFLICT,
                     "BLANK=, DECIMAL=, DELIM=, ENCODING=, LEADING_ZERO=, PAD=, ROUND= and SIGN= "
                     "need a formatted file");
}

static bool check_connection(pyf_io *io, const pyf_choices *choices) {
  if (choices->access == ACCESS_DIRECT && !io->has_recl)
    return pyf_io_fail(io, IO_MISSING_OPTION, "Direct access needs RECL=");
  if (choices->access == ACCESS_DIRECT && io->given.position)
    return pyf_io_fail(io, IO_BAD_OPTION, "POSITION= does not go with direct access");
  if (choices->access == ACCESS_STREAM && io->has_recl)
    return pyf_io_fail(io, IO_CONFLICT, "RECL= does not go with stream access");
  if (io->has_recl && io->recl <= 0)
    return pyf_io_fail(io, IO_BAD_OPTION, "RECL= must be positive");
  if (choices->status == STATUS_SCRATCH && io->has_file)
    return pyf_io_fail(io, IO_BAD_OPTION, "A scratch file cannot have FILE=");
  return check_form(io, choices->form);
}

static int open_scratch(char **path) {
  const char *directory = secure_getenv("TMPDIR");
  if (asprintf(path, "%s/pyflangXXXXXX", directory && *directory ? directory : "/tmp") < 0) abort();
  int fd = mkostemp(*path, O_CLOEXEC);
  if (fd >= 0) unlink(*path);
  return fd;
}

/* Without ACTION=, takes as much access as the file allows. */
static int open_named(const char *path, pyf_choices *choices, bool action_given) {
  static const int access_flags[] = {
      [ACTION_READWRITE] = O_RDWR, [ACTION_READ] = O_RDONLY, [ACTION_WRITE] = O_WRONLY};
  static const int status_flags[] = {[STATUS_UNKNOWN] = O_CREAT,
                                     [STATUS_OLD] = 0,
                                     [STATUS_NEW] = O_CREAT | O_EXCL,
                                     [STATUS_REPLACE] = O_CREAT | O_TRUNC};
  for (;; choices->action++) {
    int flags = access_flags[choices->action] | status_flags[choices->status] | O_CLOEXEC;
    if (choices->action == ACTION_READ && choices->status == STATUS_UNKNOWN) flags &= ~O_CREAT;
    int fd = open(path, flags, 0666);
    bool refused = errno == EACCES || errno == EPERM || errno == EROFS;
    if (fd >= 0 || action_given || choices->action == ACTION_WRITE) return fd;
    if (!refused && !(errno == ENOENT && choices->action == ACTION_READ)) return fd;
  }
}

/* The lock is advisory: it binds only those who ask with SHARE= too. */
static bool take_share(int fd, int share) {
  if (share <= SHARE_NODENY) return true;
  return flock(fd, LOCK_NB | (share == SHARE_DENYRW ? LOCK_EX : LOCK_SH)) == 0 ||
         errno != EWOULDBLOCK;
}

static bool is_directory(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* The unit's own descriptor may be open only for writing. */
static char last_byte(const char *path, int64_t size) {
  char byte = 0;
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return 0;
  if (pread(fd, &byte, 1, size - 1) != 1) byte = 0;
  close(fd);
  return byte;
}

static bool apply_position(pyf_io *io, int position) {
  pyf_unit *unit = io->unit;
  if (position != POSITION_REWIND && position != POSITION_APPEND) return true;
  unit->choices.position = position;
  if (!unit->file.regular || unit->file.inherited) return true;
  if (!pyf_leave_record(unit)) return pyf_io_fail_system(io, "write");
  unit->at_end = position == POSITION_APPEND;
  unit->endfile = BEFORE_ENDFILE;
  int64_t place = unit->at_end ? pyf_file_size(&unit->file) : 0;
  if (place > 0 && unit->choices.form == FORM_FORMATTED && last_byte(unit->path, place) == '\r')
    unit->file.returns_from = pyf_min(unit->file.returns_from, place - 1);
  return (place >= 0 && pyf_file_seek(&unit->file, place)) || pyf_io_fail_system(io, "write");
}

static bool connect_file(pyf_io *io, pyf_choices choices, const char *name, bool action_given) {
  pyf_unit *unit = io->unit;
  char numbered[32], *path;
  snprintf(numbered, sizeof numbered, "fort.%d", unit->number);
  char variable[VARIABLE_NAME_SIZE];
  int fd, convert = pyf_imposed_convert(unit->number, name ? name : "", variable);
  if (convert < 0 && choices.form != FORM_FORMATTED)
    return pyf_io_fail(io, IO_BAD_OPTION, "'%s' in %s does not name a byte order", getenv(variable),
                       variable);
  if (convert <= 0) convert = choices.convert ? choices.convert : default_convert;
  if (choices.status == STATUS_SCRATCH) {
    fd = open_scratch(&path);
  } else {
    path = strdup(name ? name : numbered);
    fd = is_directory(path) ? (errno = EISDIR, -1) : open_named(path, &choices, action_given);
  }
  if (fd >= 0 && !take_share(fd, choices.share)) close(fd), fd = -1, errno = EBUSY;
  if (fd < 0) {
    pyf_io_fail(io, errno, "Cannot open file '%s': %s", path, strerror(errno));
    free(path);
    return false;
  }
  free(unit->path);
  pyf_connect(unit, fd, false, path, choices);
  unit->swap_bytes = swaps_bytes(convert);
  if (io->has_recl) unit->record_limit = pyf_min(io->recl, UNLIMITED_RECORD);
  return apply_position(io, choices.position);
}

bool pyf_open_implicitly(pyf_io *io, int form) {
  pyf_choices choices = pyf_default_choices;
  choices.form = form;
  return connect_file(io, choices, NULL, false);
}

static bool names_own_file(pyf_io *io) {
  struct stat status;
  if (!io->has_file) return io->given.status != STATUS_SCRATCH || !io->unit->file.inherited;
  return stat(io->path, &status) == 0 && status.st_ino == io->unit->inode &&
         status.st_dev == io->unit->device;
}

static void change_modes(pyf_io *io) {
  pyf_unit *unit = io->unit;
  const pyf_choices *given = &io->given;
  pyf_choices *choices = &unit->choices;
#define DIFFERS(name) (given->name && given->name != choices->name)
  bool new_recl = io->has_recl && io->recl != unit->record_limit && !unit->file.inherited;
  bool new_status = DIFFERS(status) && given->status > STATUS_OLD;
  if (DIFFERS(access) || DIFFERS(form) || DIFFERS(action) || new_recl || new_status) {
    pyf_io_fail(io, IO_BAD_OPTION,
                "ACCESS=, ACTION=, FORM=, RECL= and STATUS= cannot change while the file is open");
    return;
  }
#undef DIFFERS
  if (!check_form(io, choices->form)) return;
  pyf_override_choices(choices, given, true);
  if (given->encoding) choices->encoding = given->encoding;
  if (io->has_recl && io->recl > 0) unit->record_limit = pyf_min(io->recl, UNLIMITED_RECORD);
  apply_position(io, given->position);
}

static bool check_open(pyf_io *io) {
  pyf_choices *given = &io->given;
  if (given->status > STATUS_SCRATCH)
    return pyf_io_fail(io, IO_BAD_OPTION, "STATUS='KEEP' and 'DELETE' belong to CLOSE");
  if (io->wants_new_unit && !io->has_file && given->status != STATUS_SCRATCH)
    return pyf_io_fail(io, IO_MISSING_OPTION, "NEWUNIT= needs FILE= or STATUS='SCRATCH'");
  if (given->readonly == YES && given->action && given->action != ACTION_READ)
    return pyf_io_fail(io, IO_CONFLICT, "ACTION= contradicts READONLY");
  if (given->readonly == YES) given->action = ACTION_READ;
  if (given->access != ACCESS_APPEND) return !io->status;
  if (given->position && given->position != POSITION_APPEND)
    return pyf_io_fail(io, IO_BAD_OPTION, "POSITION= contradicts ACCESS='APPEND'");
  given->access = ACCESS_SEQUENTIAL;
  given->position = POSITION_APPEND;
  return !io->status;
}

void pyf_io_open(pyf_io *io) {
  if (!check_open(io)) return;
  if (io->wants_new_unit) pyf_hold_unit(io, pyf_reserve_new_unit());
  else if (!pyf_acquire_unit(io, true) || !pyf_require_idle(io)) return;
  pyf_unit *unit = io->unit;
  if (unit->connected && names_own_file(io)) {
    change_modes(io);
    return;
  }
  pyf_choices choices = pyf_default_choices;
  pyf_override_choices(&choices, &io->given, false);
  if (!io->given.form && choices.access != ACCESS_SEQUENTIAL) choices.form = FORM_UNFORMATTED;
  if (check_connection(io, &choices) &&
      (!unit->connected || pyf_disconnect(unit) || pyf_io_fail_system(io, "write")))
    connect_file(io, choices, io->has_file ? io->path : NULL, io->given.action);
  if (!unit->connected) pyf_release_number(unit);
}

void pyf_io_close(pyf_io *io) {
  int status = io->given.status;
  if (status && status < STATUS_KEEP)
    pyf_io_fail(io, IO_BAD_OPTION, "STATUS= of CLOSE must be 'KEEP' or 'DELETE'");
  bool is_invalid = io->number > INT32_MAX || (io->number < 0 && io->number > FIRST_NEW_UNIT);
  if (is_invalid) pyf_io_fail(io, IO_BAD_UNIT, "No unit can have this number");
  pyf_unit *unit = pyf_acquire_unit(io, false);
  if (!unit || !unit->connected || !pyf_require_idle(io)) return;
  bool scratch = unit->choices.status == STATUS_SCRATCH, named = !scratch && !unit->file.inherited;
  bool is_protected = unit->choices.readonly == YES;
  if (scratch && status == STATUS_KEEP)
    pyf_io_fail(io, IO_BAD_OPTION, "A scratch file cannot be kept");
  if (!pyf_disconnect(unit))
    pyf_io_fail(io, errno, "Cannot write file '%s': %s", unit->path, strerror(errno));
  if (named && status == STATUS_DELETE && !is_protected && unlink(unit->path) != 0)
    pyf_io_fail(io, errno, "Cannot delete file '%s': %s", unit->path, strerror(errno));
  pyf_release_number(unit);
}
