/* --coverage. At exit, each object's counts are added to those that its data file holds. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "checks.h"

/* The format, its version, and a digest of the lines that are counted. */
enum { HEADER = 12 };

typedef struct object {
  const char *path, *empty;
  int64_t size, count, *counts;
  const int64_t *offsets;
  struct object *next;
} object;

static object *objects;

void pyf_cover(const char *path, const char *empty, int64_t size, int64_t *counts,
               const int64_t *offsets, int64_t count) {
  object *new = malloc(sizeof *new);
  if (!new) return;
  *new = (object){path, empty, size, count, counts, offsets, objects};
  objects = new;
  counts[0] = 1;
}

static bool add_counts(const object *self, int file, char *data) {
  flock(file, LOCK_EX); /* for the processes of an MPI job */
  if (pread(file, data, self->size, 0) != self->size || memcmp(data, self->empty, HEADER))
    memcpy(data, self->empty, self->size);
  for (int64_t i = 0, total; i < self->count; i++) {
    memcpy(&total, data + self->offsets[i], sizeof total);
    total += self->counts[i];
    memcpy(data + self->offsets[i], &total, sizeof total);
  }
  return pwrite(file, data, self->size, 0) == self->size && !ftruncate(file, self->size);
}

__attribute__((destructor(102))) static void write_data(void) {
  for (const object *each = objects; each; each = each->next) {
    int file = open(each->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    char *data = malloc(each->size);
    if (file < 0 || !data || !add_counts(each, file, data))
      fprintf(stderr, "warning: cannot write %s: %s\n", each->path, strerror(errno));
    free(data);
    if (file >= 0) close(file);
  }
}
