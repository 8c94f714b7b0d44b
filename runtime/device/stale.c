/* PYFLANG_TRACE=stale: finding the missing transfers of a program on the `sim` device.
 *
 * Each block keeps what its two copies held when a directive last touched it. Comparing with that
 * tells which side has written each byte since. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

enum { SAME, UNINITIALIZED, HOST_NEWER, RESULT, USED_RESULT, STATE_COUNT };

struct pyf_history {
  const char *copied_at, *written_at; /* the last transfer or creation, and the last kernel */
  const char *name;
  unsigned char *host, *device, *state;
  unsigned char storage[];
};

static void warn(const char *where, const char *name, const char *problem, const char *other,
                 const char *note, const char *openacc, const char *openmp) {
  static void *reported;
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  char *text;
  if (asprintf(&text,
               "%s: warning: '%s' %s\n%s: note: %s; add %s(%s), or in OpenMP %s%s)\n", where, name,
               problem, other, note, openacc, name, openmp, name) < 0)
    return;
  pthread_mutex_lock(&lock);
  char **node = tsearch(text, &reported, (int (*)(const void *, const void *))strcmp);
  if (node && *node == text)
    fputs(text, stderr);
  else
    free(text);
  pthread_mutex_unlock(&lock);
}

void pyf_stale_create(pyf_block *block) {
  int64_t size = block->host.size;
  pyf_history *history = block->history = pyf_device_realloc(NULL, sizeof *history + 3 * size);
  *history = (pyf_history){.copied_at = block->item.where, .name = block->item.name};
  history->host = memcpy(history->storage, block->host.start, size);
  history->device = memcpy(history->storage + size, block->device, size);
  bool has_value = block->is_permanent && !memcmp(history->host, history->device, size);
  history->state = memset(history->storage + 2 * size, has_value ? SAME : UNINITIALIZED, size);
}

typedef struct {
  int64_t first, end;
} span;

static span span_of(const pyf_block *block, pyf_range range) {
  int64_t first = range.start - block->host.start, end = first + range.size;
  return (span){first < 0 ? 0 : first, end > block->host.size ? block->host.size : end};
}

/* How many bytes were in each state, of those in which the two copies differ. */
typedef struct {
  int64_t in[STATE_COUNT], results_overwritten;
} census;

/* Takes in what has been written since the last time. Device writes get `device_state`. */
static census refresh(pyf_block *block, span bytes, int device_state) {
  pyf_history *history = block->history;
  const unsigned char *host = (void *)block->host.start, *device = (void *)block->device;
  for (int64_t i = 0; i < block->attachment_count; i++) {
    span holder = span_of(block, block->attachments[i].holder);
    for (int64_t b = holder.first; b < holder.end; b++)
      history->host[b] = host[b], history->device[b] = device[b], history->state[b] = SAME;
  }
  /* A write may leave some bytes of a number as they were, so whole words take the new state. */
  census found = {0};
  for (int64_t b = bytes.first, size; b < bytes.end; b += size) {
    size = bytes.end - b < 4 ? bytes.end - b : 4;
    if (memcmp(history->device + b, device + b, size)) {
      found.results_overwritten += history->state[b] == RESULT;
      memset(history->state + b, device_state, size);
    } else if (memcmp(history->host + b, host + b, size)) {
      memset(history->state + b, HOST_NEWER, size);
    }
    memcpy(history->host + b, host + b, size);
    memcpy(history->device + b, device + b, size);
    if (memcmp(host + b, device + b, size)) found.in[history->state[b]] += size;
  }
  return found;
}

static void change_state(pyf_block *block, span bytes, int from, int to) {
  unsigned char *state = block->history->state;
  for (int64_t b = bytes.first; b < bytes.end; b++) state[b] = state[b] == from ? to : state[b];
}

void pyf_stale_transfer(pyf_block *block, pyf_range range, bool to_device, const pyf_item *item) {
  pyf_history *history = block->history;
  span bytes = span_of(block, range);
  if (bytes.first >= bytes.end) return;
  census found = refresh(block, bytes, USED_RESULT);
  if (to_device && found.in[RESULT])
    warn(item->where, item->name, "has results on the device that this copy overwrites",
         history->written_at, "they were computed here", "update self", "target update from(");
  if (!to_device && found.in[HOST_NEWER])
    warn(item->where, item->name, "is newer on the host, and this copy overwrites it",
         history->copied_at, "it was last copied here", "update device", "target update to(");
  else if (!to_device && found.in[UNINITIALIZED])
    warn(item->where, item->name, "is copied to the host, but not all of it was ever initialized",
         block->item.where, "the device copy was made here", "copyin", "map(to: ");
  int64_t size = bytes.end - bytes.first;
  if (to_device)
    memcpy(history->device + bytes.first, history->host + bytes.first, size);
  else
    memcpy(history->host + bytes.first, history->device + bytes.first, size);
  memset(history->state + bytes.first, SAME, size);
  history->copied_at = item->where;
}

void pyf_stale_launch(pyf_block *block, const pyf_map *map) {
  const pyf_item *item = &map->item;
  span bytes = span_of(block, map->range);
  census found = refresh(block, bytes, USED_RESULT);
  if (!(map->flags & PYF_MAP_READS)) {
    if (map->flags & PYF_MAP_WRITES) change_state(block, bytes, HOST_NEWER, SAME);
    return;
  }
  if (found.in[HOST_NEWER])
    warn(item->where, item->name, "is read here, but the device copy is older than the host's",
         block->history->copied_at, "the host has changed it since this", "update device",
         "target update to(");
  else if (found.in[UNINITIALIZED] == bytes.end - bytes.first)
    warn(item->where, item->name, "is read here, but the device copy was never initialized",
         block->item.where, "that copy was made here", "copyin", "map(to: ");
  change_state(block, bytes, RESULT, USED_RESULT);
}

void pyf_stale_result(pyf_block *block, const pyf_map *map) {
  pyf_history *history = block->history;
  bool is_result = map->flags & PYF_MAP_WRITES;
  census found = refresh(block, span_of(block, map->range), is_result ? RESULT : USED_RESULT);
  if (!is_result) return;
  if (found.results_overwritten)
    warn(map->item.where, map->item.name, "has results that nothing has used, and this overwrites",
         history->written_at, "they were computed here", "update self", "target update from(");
  history->written_at = map->item.where;
  history->name = map->item.name;
}

/* The host's copy may be gone by now, so it is not read. */
void pyf_stale_discard(pyf_block *block, const char *where) {
  const pyf_history *history = block->history;
  for (int64_t b = 0; b < block->host.size; b++) {
    if (history->state[b] != RESULT || history->host[b] == history->device[b]) continue;
    if (where)
      warn(where, history->name, "leaves the device with results that never reached the host",
           history->written_at, "they were computed here", "copyout", "map(from: ");
    else
      warn(history->written_at, history->name, "gets results here that never reach the host",
           block->item.where, "the device copy was made here", "update self",
           "target update from(");
    return;
  }
}

static void discard_at_exit(const void *node, VISIT visit, int depth) {
  (void)depth;
  if (visit == postorder || visit == leaf) pyf_stale_discard(*(pyf_block *const *)node, NULL);
}

void pyf_stale_finish(pyf_device *device) { twalk(device->blocks, discard_at_exit); }
