#include "file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core.h"
#include "recovery.h"

enum { BUFFER_SIZE = 128 * 1024, FIRST_READ_AHEAD = 4096 };

void *pyf_grow(void *storage, int64_t *capacity, int64_t needed, int64_t element_size) {
  if (storage && needed <= *capacity) return storage;
  int64_t larger = pyf_max(pyf_max(needed, 16), 2 * *capacity);
  storage = realloc(storage, larger * element_size);
  if (!storage) pyf_fatal(NULL, "out of memory for input or output");
  *capacity = larger;
  return storage;
}

void pyf_file_attach(pyf_file *file, int fd, bool inherited) {
  struct stat status;
  *file = (pyf_file){.fd = fd, .inherited = inherited, .read_ahead = FIRST_READ_AHEAD};
  file->returns_from = INT64_MAX;
  file->regular = fstat(fd, &status) == 0 && (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode));
  if (file->regular && inherited) file->origin = file->fd_position = lseek(fd, 0, SEEK_CUR);
  file->buffer = pyf_grow(NULL, &file->capacity, BUFFER_SIZE, 1);
}

static bool move_descriptor(pyf_file *file, int64_t position) {
  if (file->regular && position != file->fd_position && lseek(file->fd, position, SEEK_SET) < 0)
    return false;
  file->fd_position = position;
  return true;
}

static bool write_at(pyf_file *file, int64_t position, const char *data, int64_t size) {
  if (file->fd == STDOUT_FILENO) fflush(stdout); /* what C code printed came first */
  if (file->inherited && pyf_divert_output && pyf_divert_output(file->fd, data, size)) {
    file->fd_position = position + size;
    return true;
  }
  if (!move_descriptor(file, position)) return false;
  while (size > 0) {
    ssize_t written = write(file->fd, data, size);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    data += written, size -= written, file->fd_position += written;
  }
  return true;
}

static int64_t read_at(pyf_file *file, int64_t position, char *data, int64_t size) {
  if (!move_descriptor(file, position)) return -1;
  ssize_t got;
  do got = read(file->fd, data, size);
  while (got < 0 && errno == EINTR);
  if (got > 0) file->fd_position += got;
  return got;
}

static void empty_buffer(pyf_file *file) {
  file->origin += file->cursor;
  file->used = file->cursor = 0;
}

bool pyf_file_flush(pyf_file *file) {
  int64_t from = file->dirty_from, size = file->dirty_to - from;
  if (size == 0) return true;
  file->dirty_from = file->dirty_to = 0; /* a failure is reported once */
  bool written = write_at(file, file->origin + from, file->buffer + from, size);
  if (!file->regular) empty_buffer(file);
  return written;
}

bool pyf_file_sync(pyf_file *file) {
  bool written = pyf_file_flush(file);
  if (file->regular) empty_buffer(file);
  return written;
}

bool pyf_file_close(pyf_file *file) {
  int error = pyf_file_flush(file) ? 0 : errno;
  if (!file->inherited && close(file->fd) != 0 && !error) error = errno;
  free(file->buffer);
  *file = (pyf_file){.fd = -1};
  errno = error;
  return !error;
}

bool pyf_file_seek(pyf_file *file, int64_t position) {
  if (position >= file->origin && position <= file->origin + file->used) {
    file->cursor = position - file->origin;
    return true;
  }
  bool written = pyf_file_flush(file);
  empty_buffer(file);
  file->origin = position;
  file->read_ahead = FIRST_READ_AHEAD;
  return written;
}

int64_t pyf_file_size(pyf_file *file) {
  struct stat status;
  if (!pyf_file_flush(file) || fstat(file->fd, &status) != 0) return -1;
  return status.st_size;
}

bool pyf_file_truncate(pyf_file *file) {
  if (!file->regular || file->inherited) return true;
  file->used = file->cursor;
  file->dirty_to = pyf_min(file->dirty_to, file->used);
  file->dirty_from = pyf_min(file->dirty_from, file->dirty_to);
  struct stat status;
  if (fstat(file->fd, &status) != 0) return false;
  return status.st_size <= pyf_file_tell(file) || ftruncate(file->fd, pyf_file_tell(file)) == 0;
}

bool pyf_file_write(pyf_file *file, const void *data, int64_t size) {
  if (size == 0) return true;
  if (pyf_file_tell(file) <= file->returns_from) file->returns_from = INT64_MAX;
  /* Bytes that were only read must not be written back: another process may own them. */
  bool is_apart = file->cursor > file->dirty_to || file->cursor + size < file->dirty_from;
  if (is_apart && file->regular && !pyf_file_flush(file)) return false;
  if (file->cursor + size > file->capacity) {
    if (!file->regular) {
      /* A pipe cannot go back to fill in a record's length, so it waits for a flush. */
      file->buffer = pyf_grow(file->buffer, &file->capacity, file->cursor + size, 1);
    } else if (!pyf_file_sync(file)) {
      return false;
    } else if (size > file->capacity / 2) {
      file->origin += size;
      return write_at(file, file->origin - size, data, size);
    }
  }
  memcpy(file->buffer + file->cursor, data, size);
  if (file->dirty_from == file->dirty_to || file->cursor < file->dirty_from)
    file->dirty_from = file->cursor;
  file->cursor += size;
  file->dirty_to = pyf_max(file->dirty_to, file->cursor);
  file->used = pyf_max(file->used, file->cursor);
  return true;
}

int64_t pyf_file_fill(pyf_file *file, int64_t size) {
  while (file->used - file->cursor < size) {
    if (!pyf_file_flush(file)) return -1;
    if (file->used + FIRST_READ_AHEAD > file->capacity) {
      file->used -= file->cursor;
      memmove(file->buffer, file->buffer + file->cursor, file->used);
      file->origin += file->cursor;
      file->cursor = 0;
      file->buffer = pyf_grow(file->buffer, &file->capacity, file->used + FIRST_READ_AHEAD, 1);
    }
    int64_t wanted = pyf_max(size - (file->used - file->cursor), file->read_ahead);
    int64_t got = read_at(file, file->origin + file->used, file->buffer + file->used,
                          pyf_min(wanted, file->capacity - file->used));
    if (got <= 0) return got < 0 ? -1 : file->used - file->cursor;
    file->used += got;
    file->read_ahead = pyf_min(2 * file->read_ahead, BUFFER_SIZE);
  }
  return size;
}

static int64_t fill_through(pyf_file *file, char last) {
  for (int64_t searched = 0;;) {
    const char *line = file->buffer + file->cursor;
    int64_t available = file->used - file->cursor;
    const char *end = memchr(line + searched, last, available - searched);
    if (end) return end - line + 1;
    searched = available;
    int64_t got = pyf_file_fill(file, available + 1);
    if (got <= available) return got;
  }
}

int64_t pyf_file_fill_line(pyf_file *file) {
  if (pyf_file_tell(file) < file->returns_from) {
    int64_t size = fill_through(file, '\n');
    const char *line = file->buffer + file->cursor;
    if (size <= 0 || line[size - 1] == '\n' || !memchr(line, '\r', size)) return size;
    file->returns_from = pyf_file_tell(file);
  }
  return fill_through(file, '\r');
}

int64_t pyf_file_read(pyf_file *file, void *data, int64_t size) {
  if (size == 0) return 0;
  int64_t done = pyf_min(size, file->used - file->cursor);
  if (done < size && size < BUFFER_SIZE / 2) done = pyf_file_fill(file, size);
  if (done < 0) return -1;
  memcpy(data, file->buffer + file->cursor, done);
  file->cursor += done;
  if (done == size || size < BUFFER_SIZE / 2) return done;
  if (!pyf_file_flush(file)) return -1;
  empty_buffer(file);
  while (done < size) {
    int64_t got = read_at(file, file->origin, (char *)data + done, size - done);
    if (got <= 0) return got < 0 ? -1 : done;
    done += got, file->origin += got;
  }
  return done;
}
