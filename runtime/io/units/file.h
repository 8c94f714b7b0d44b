/* A buffered window on an open file. The cause of a failure is left in errno. */
#ifndef PYFLANG_IO_FILE_H
#define PYFLANG_IO_FILE_H

#include "entry.h"

typedef struct {
  int fd;
  bool regular;   /* it can seek and be truncated */
  bool inherited; /* a standard stream, which other processes may share */
  char *buffer;
  int64_t capacity, used, cursor;
  int64_t dirty_from, dirty_to; /* the part of the buffer not yet written */
  int64_t origin;               /* where in the file the buffer starts */
  int64_t fd_position, read_ahead;
  /* A line ends at a line feed, and may hold carriage returns. Where no line feed follows, which
   * is known to be so from this position on, it ends at a carriage return. */
  int64_t returns_from;
} pyf_file;

void pyf_file_attach(pyf_file *file, int fd, bool inherited);
bool pyf_file_close(pyf_file *file);
bool pyf_file_flush(pyf_file *file);
/* Flushes, and forgets what was read ahead, so that others' changes to the file show. */
bool pyf_file_sync(pyf_file *file);
bool pyf_file_seek(pyf_file *file, int64_t position);
bool pyf_file_truncate(pyf_file *file);
bool pyf_file_write(pyf_file *file, const void *data, int64_t size);

/* These give -1 on failure, and less than was asked for at the end of the file. */
int64_t pyf_file_size(pyf_file *file);
int64_t pyf_file_read(pyf_file *file, void *data, int64_t size);
/* Makes bytes available at the cursor, without moving it. */
int64_t pyf_file_fill(pyf_file *file, int64_t size);
/* The same for a whole line; the count includes the byte that ends it. */
int64_t pyf_file_fill_line(pyf_file *file);

static inline int64_t pyf_file_tell(const pyf_file *file) { return file->origin + file->cursor; }

/* What a line that is written now must end with, so that those before it stay apart. */
static inline char pyf_file_line_end(const pyf_file *file) {
  return pyf_file_tell(file) > file->returns_from ? '\r' : '\n';
}

/* Storage with room for `needed` elements, at least doubled if it had to move. */
void *pyf_grow(void *storage, int64_t *capacity, int64_t needed, int64_t element_size);

static inline int64_t pyf_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t pyf_max(int64_t a, int64_t b) { return a > b ? a : b; }

#endif
