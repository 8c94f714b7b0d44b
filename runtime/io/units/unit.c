#include "unit.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "environment.h"
#include "io.h"

enum { BUCKETS = 256 };

const pyf_choices pyf_default_choices = {
    .blank = BLANK_NULL,      .decimal = DECIMAL_POINT,     .pad = YES,
    .round = ROUND_PROCESSOR, .sign = SIGN_PROCESSOR,       .access = ACCESS_SEQUENTIAL,
    .advance = YES,           .action = ACTION_READWRITE,   .asynchronous = NO,
    .form = FORM_FORMATTED,   .encoding = ENCODING_DEFAULT, .position = POSITION_ASIS,
    .status = STATUS_UNKNOWN,
};

static pyf_unit *_Atomic buckets[BUCKETS];
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t preconnected = PTHREAD_ONCE_INIT;
static atomic_bool ready;

#define FOR_EACH_UNIT(unit)                        \
  for (int bucket = 0; bucket < BUCKETS; bucket++) \
    for (pyf_unit *unit = buckets[bucket]; unit; unit = unit->next)

static pyf_unit *search(int32_t number) {
  pyf_unit *unit = buckets[(uint32_t)number % BUCKETS];
  while (unit && unit->number != number) unit = unit->next;
  return unit;
}

/* The caller holds the table's lock. */
static pyf_unit *search_or_add(int32_t number) {
  pyf_unit *unit = search(number);
  if (unit) return unit;
  int64_t capacity = 0;
  unit = pyf_grow(NULL, &capacity, sizeof *unit, 1);
  *unit = (pyf_unit){.number = number,
                     .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                     .next = buckets[(uint32_t)number % BUCKETS]};
  buckets[(uint32_t)number % BUCKETS] = unit;
  return unit;
}

static void preconnect(void) {
  static const char *const names[] = {"stdin", "stdout", "stderr"};
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
    int32_t number = pyf_io_environment.standard_units[fd];
    if (number < 0 || search(number)) continue;
    pyf_choices choices = pyf_default_choices;
    choices.action = fd == STDIN_FILENO ? ACTION_READ : ACTION_WRITE;
    pyf_connect(search_or_add(number), fd, true, strdup(names[fd]), choices);
  }
  ready = true;
}

pyf_unit *pyf_find_unit(int32_t number, bool create) {
  if (!ready) pthread_once(&preconnected, preconnect);
  pyf_unit *unit = search(number);
  if (unit || !create) return unit;
  pthread_mutex_lock(&table_lock);
  unit = search_or_add(number);
  pthread_mutex_unlock(&table_lock);
  return unit;
}

pyf_unit *pyf_reserve_new_unit(void) {
  pthread_once(&preconnected, preconnect);
  pthread_mutex_lock(&table_lock);
  pyf_unit *unit = search_or_add(FIRST_NEW_UNIT);
  while (unit->reserved) unit = search_or_add(unit->number - 1);
  unit->reserved = true;
  pthread_mutex_unlock(&table_lock);
  return unit;
}

void pyf_release_number(pyf_unit *unit) {
  pthread_mutex_lock(&table_lock);
  unit->reserved = false;
  pthread_mutex_unlock(&table_lock);
}

pyf_unit *pyf_unit_of_file(const struct stat *file) {
  pthread_once(&preconnected, preconnect);
  pyf_unit *found = NULL;
  pthread_mutex_lock(&table_lock);
  FOR_EACH_UNIT(unit)
    if (unit->inode && unit->inode == file->st_ino && unit->device == file->st_dev) found = unit;
  pthread_mutex_unlock(&table_lock);
  return found;
}

static void set_identity(pyf_unit *unit, dev_t device, ino_t inode) {
  pthread_mutex_lock(&table_lock);
  unit->device = device;
  unit->inode = inode;
  pthread_mutex_unlock(&table_lock);
}

void pyf_connect(pyf_unit *unit, int fd, bool inherited, char *path, pyf_choices choices) {
  pyf_file_attach(&unit->file, fd, inherited);
  unit->connected = true;
  unit->path = path;
  unit->choices = choices;
  unit->at_end = unit->swap_bytes = false;
  /* Whoever reads a terminal or a pipe is waiting. */
  unit->is_unbuffered = !unit->file.regular || fd == STDERR_FILENO ||
                        pyf_io_environment.unbuffered_all ||
                        (inherited && pyf_io_environment.unbuffered_preconnected);
  unit->endfile = BEFORE_ENDFILE;
  unit->record_limit = UNLIMITED_RECORD;
  unit->next_record = 1;
  unit->record = (pyf_record){0};
  struct stat status;
  if (fstat(fd, &status) == 0) set_identity(unit, status.st_dev, status.st_ino);
}

bool pyf_leave_record(pyf_unit *unit) {
  pyf_record *record = &unit->record;
  bool writing = record->state == RECORD_WRITING;
  record->state = RECORD_NONE;
  if (!writing) return true;
  if (!pyf_file_write(&unit->file, record->text, record->length)) return false;
  if (unit->file.inherited) return true;
  char end = pyf_file_line_end(&unit->file);
  return pyf_file_write(&unit->file, &end, 1) && pyf_file_truncate(&unit->file);
}

bool pyf_disconnect(pyf_unit *unit) {
  int error = pyf_leave_record(unit) ? 0 : errno;
  if (!pyf_file_close(&unit->file) && !error) error = errno;
  unit->connected = false;
  free(unit->line);
  unit->line = NULL;
  unit->line_capacity = 0;
  set_identity(unit, 0, 0);
  errno = error;
  return !error;
}

int64_t pyf_unit_position(const pyf_unit *unit) {
  const pyf_record *record = &unit->record;
  if (record->state == RECORD_READING)
    return record->start + pyf_min(record->position, record->length);
  return pyf_file_tell(&unit->file) + (record->state == RECORD_WRITING ? record->position : 0);
}

/* Another thread may be waiting for input, or for us; its unit is then left alone. */
static bool lock_soon(pyf_unit *unit) {
  if (pthread_mutex_trylock(&unit->lock) == 0) return true;
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += 1;
  return pthread_mutex_timedlock(&unit->lock, &deadline) == 0;
}

static bool flush_or_complain(pyf_unit *unit, bool exiting) {
  if (!lock_soon(unit)) return true;
  bool written = !unit->connected ||
                 ((!exiting || pyf_leave_record(unit)) && pyf_file_flush(&unit->file));
  if (!written)
    fprintf(stderr, "error: cannot write: %s (unit %d, file '%s')\n", strerror(errno), unit->number,
            unit->path);
  pthread_mutex_unlock(&unit->lock);
  return written;
}

static atomic_bool lost_output;

void pyf_io_flush_all(void) {
  FOR_EACH_UNIT(unit)
    if (!flush_or_complain(unit, false)) lost_output = true;
}

void pyf_flush_standard_output(void) {
  pyf_unit *unit = search(pyf_io_environment.standard_units[STDOUT_FILENO]);
  if (!unit || pthread_mutex_trylock(&unit->lock) != 0) return;
  if (!flush_or_complain(unit, false)) lost_output = true;
  pthread_mutex_unlock(&unit->lock);
}

/* A late destructor, so that exit handlers and other destructors may still print. */
__attribute__((destructor(101))) static void flush_at_exit(void) {
  FOR_EACH_UNIT(unit)
    if (!flush_or_complain(unit, true)) lost_output = true;
  if (!lost_output) return;
  fflush(NULL);
  _exit(2);
}
