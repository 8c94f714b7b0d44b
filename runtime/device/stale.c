/* PYFLANG_TRACE=stale: finding the missing transfers of a program on the `sim` device.
 *
 * Each block keeps what its two copies held when a directive last touched it. Comparing with that
 * tells which side has written each byte since. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

enum { SAME, UNINITIALIZED, HOST_NEWER, RESULT, USED_RESULT, ATTACHED, STATE_COUNT };
enum { MAX_WRITERS = 64, WORD = 4 };
enum { NO_WRITER = -1, WRITER_TO_COME = -2 };

typedef struct {
  const char *name, *where;
  bool is_openmp;
} site;

struct pyf_history {
  const char *copied_at; /* the last transfer; null before the first */
  bool is_used_by_routine;
  int32_t writer_count;
  site writers[MAX_WRITERS];
  unsigned char *host, *device, *state, *writer; /* each has a byte for every byte of the block */
  unsigned char storage[];
};

typedef struct {
  int64_t first, end;
} span;

/* Messages. */

typedef enum { COPY_IN, COPY_OUT, UPDATE_DEVICE, UPDATE_HOST } remedy;

static const char *const REMEDIES[][2] = {
    {"copyin(", "map(to: "},
    {"copyout(", "map(from: "},
    {"update device(", "target update to("},
    {"update self(", "target update from("},
};

/* `count` bytes of `bytes` have the problem. The note is for the directive at `other`. */
static void warn(const pyf_block *block, site at, const char *problem, int64_t count, span bytes,
                 const char *other, const char *note, remedy fix) {
  static void *reported;
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  size_t length = strcspn(block->item.name, "%");
  bool is_alias = strcspn(at.name, "%") != length || strncmp(at.name, block->item.name, length);
  char *text, owner[128] = "";
  if (is_alias && !strchr(block->item.name, ' '))
    snprintf(owner, sizeof owner, ", mapped as '%s',", block->item.name);
  if (asprintf(&text, "%s: warning: '%s'%s %s (%lld of %lld bytes)\n%s: note: %s; add %s%s)\n",
               at.where, at.name, owner, problem, (long long)count,
               (long long)(bytes.end - bytes.first), other, note, REMEDIES[fix][at.is_openmp],
               at.name) < 0)
    return;
  pthread_mutex_lock(&lock);
  char **node = tsearch(text, &reported, (int (*)(const void *, const void *))strcmp);
  if (node && *node == text)
    fputs(text, stderr);
  else
    free(text);
  pthread_mutex_unlock(&lock);
}

static site site_of(const pyf_item *item) {
  return (site){item->name, item->where, item->is_openmp};
}

/* States. */

void pyf_stale_create(pyf_block *block) {
  int64_t size = block->host.size;
  pyf_history *history = block->history = pyf_device_realloc(NULL, sizeof *history + 4 * size);
  *history = (pyf_history){.host = memcpy(history->storage, block->host.start, size)};
  history->device = memcpy(history->storage + size, block->device, size);
  bool has_value = block->is_permanent && !pyf_sim_is_poison(block->device, size);
  history->state = memset(history->storage + 2 * size, has_value ? SAME : UNINITIALIZED, size);
  history->writer = history->storage + 3 * size;
  /* The host has had time to change a declared variable. */
  if (has_value) memcpy(history->host, block->device, size);
}

static span span_of(const pyf_block *block, pyf_range range) {
  int64_t first = range.start - block->host.start, end = first + range.size;
  return (span){first < 0 ? 0 : first, end > block->host.size ? block->host.size : end};
}

static void change_state(pyf_block *block, span bytes, int from, int to) {
  unsigned char *state = block->history->state;
  for (int64_t b = bytes.first; b < bytes.end; b++) state[b] = state[b] == from ? to : state[b];
}

/* Bytes by state, where the two copies differ; and the last kernel that has a result among them. */
typedef struct {
  int64_t in[STATE_COUNT], defined, overwritten;
  site result, overwritten_result;
} census;

static void hide_attachments(pyf_block *block) {
  pyf_history *history = block->history;
  for (int64_t i = 0; i < block->attachment_count; i++) {
    span holder = span_of(block, block->attachments[i].holder);
    for (int64_t b = holder.first; b < holder.end; b++) {
      history->host[b] = block->host.start[b];
      history->device[b] = block->device[b];
      history->state[b] = ATTACHED;
    }
  }
}

/* Takes in what has been written since the last time. What the device wrote is a RESULT of
 * `writer`, if that is not negative; WRITER_TO_COME leaves it for the next time. A write may leave
 * some bytes of a number as they were, so whole words take the new state. */
static census refresh(pyf_block *block, span bytes, int writer) {
  pyf_history *history = block->history;
  const unsigned char *host = (void *)block->host.start, *device = (void *)block->device;
  hide_attachments(block);
  census found = {0};
  for (int64_t b = bytes.first, size; b < bytes.end; b += size) {
    size = bytes.end - b < WORD ? bytes.end - b : WORD;
    unsigned char *state = history->state + b;
    if (memcmp(history->device + b, device + b, size)) {
      if (writer == WRITER_TO_COME) {
        found.defined += size;
        continue;
      }
      if (*state == RESULT) {
        found.overwritten += size;
        found.overwritten_result = history->writers[history->writer[b]];
      }
      memset(state, writer < 0 ? USED_RESULT : RESULT, size);
      memset(history->writer + b, writer, size);
    } else if (memcmp(history->host + b, host + b, size) && *state != UNINITIALIZED) {
      memset(state, HOST_NEWER, size);
    }
    memcpy(history->host + b, host + b, size);
    memcpy(history->device + b, device + b, size);
    if (*state != UNINITIALIZED && *state != ATTACHED) found.defined += size;
    if (!memcmp(host + b, device + b, size)) continue;
    found.in[*state] += size;
    if (*state == RESULT) found.result = history->writers[history->writer[b]];
  }
  return found;
}

static const char *last_copy(const pyf_block *block) {
  return block->history->copied_at ? block->history->copied_at : block->item.where;
}

/* Events. */

void pyf_stale_transfer(pyf_block *block, pyf_range range, bool to_device, const pyf_map *map) {
  pyf_history *history = block->history;
  span bytes = span_of(block, range);
  if (bytes.first >= bytes.end) return;
  census found = refresh(block, bytes, NO_WRITER);
  site at = site_of(&map->item);
  if (to_device && found.in[RESULT])
    warn(block, at, "has results on the device that this copy overwrites", found.in[RESULT], bytes,
         found.result.where, "they were computed here", UPDATE_HOST);
  if (!to_device && found.in[HOST_NEWER])
    warn(block, at, "is newer on the host, and this copy overwrites it", found.in[HOST_NEWER],
         bytes, last_copy(block), "it was last copied here", UPDATE_DEVICE);
  else if (!to_device && found.in[UNINITIALIZED])
    warn(block, at, "is copied to the host, but was never initialized", found.in[UNINITIALIZED],
         bytes, block->item.where, "the device copy was made here", COPY_IN);
  int64_t size = bytes.end - bytes.first;
  if (to_device)
    memcpy(history->device + bytes.first, history->host + bytes.first, size);
  else
    memcpy(history->host + bytes.first, history->device + bytes.first, size);
  memset(history->state + bytes.first, SAME, size);
  history->copied_at = at.where;
}

/* Of a structure whose parts are read, the host may well have changed other parts. */
static void check_input(pyf_block *block, span bytes, site at, bool is_whole, int writer) {
  census found = refresh(block, bytes, writer);
  if (is_whole && found.in[HOST_NEWER])
    warn(block, at, "is read here, but the device copy is older than the host's",
         found.in[HOST_NEWER], bytes, last_copy(block), "the host has changed it since this",
         UPDATE_DEVICE);
  else if (!found.defined && found.in[UNINITIALIZED])
    warn(block, at, "is read here, but the device copy was never initialized",
         found.in[UNINITIALIZED], bytes, block->item.where, "that copy was made here",
         block->is_declared ? UPDATE_DEVICE : COPY_IN);
  if (is_whole) change_state(block, bytes, RESULT, USED_RESULT);
}

void pyf_stale_launch(pyf_device *device, pyf_block *block, const pyf_map *map) {
  (void)device;
  span bytes = span_of(block, map->range);
  if (map->flags & (PYF_MAP_READS | PYF_MAP_READS_PART)) {
    check_input(block, bytes, site_of(&map->item), map->flags & PYF_MAP_READS, NO_WRITER);
  } else {
    refresh(block, bytes, NO_WRITER);
    change_state(block, bytes, HOST_NEWER, SAME);
  }
}

static int writer_number(pyf_history *history, site at) {
  for (int i = 0; i < history->writer_count; i++)
    if (history->writers[i].where == at.where && history->writers[i].name == at.name) return i;
  if (history->writer_count == MAX_WRITERS) return NO_WRITER;
  history->writers[history->writer_count] = at;
  return history->writer_count++;
}

static void note_results(pyf_block *block, span bytes, site at) {
  census found = refresh(block, bytes, writer_number(block->history, at));
  if (found.overwritten)
    warn(block, at, "has results that nothing has used, and this overwrites them",
         found.overwritten, bytes, found.overwritten_result.where, "they were computed here",
         UPDATE_HOST);
}

static pyf_block *attached_block(pyf_device *device, const pyf_attachment *attachment) {
  pyf_range data = {*(char **)attachment->holder.start, 1};
  return attachment->count ? pyf_block_overlapping(device, data) : NULL;
}

void pyf_stale_result(pyf_device *device, pyf_block *block, const pyf_map *map) {
  site at = site_of(&map->item);
  if (map->flags & PYF_MAP_WRITES) note_results(block, span_of(block, map->range), at);
  for (int64_t i = 0; map->flags & PYF_MAP_WRITES_PART && i < block->attachment_count; i++) {
    pyf_block *target = attached_block(device, &block->attachments[i]);
    if (!target) continue;
    at.name = target->item.name;
    note_results(target, (span){0, target->host.size}, at);
  }
}

/* A routine may read or write a declared variable, or what that points to. So it is judged when the
 * kernel has ended, by what the kernel has not overwritten. */
void pyf_stale_note_routine(pyf_device *device, pyf_block *block) {
  if (block->history->is_used_by_routine) return;
  block->history->is_used_by_routine = true;
  for (int64_t i = 0; i < block->attachment_count; i++) {
    pyf_block *target = attached_block(device, &block->attachments[i]);
    if (target) target->history->is_used_by_routine = true;
  }
}

static void check_routine_input(pyf_block *block, void *kernel) {
  if (!block->history->is_used_by_routine) return;
  block->history->is_used_by_routine = false;
  site at = *(site *)kernel;
  at.name = block->item.name;
  check_input(block, (span){0, block->host.size}, at, true, WRITER_TO_COME);
}

void pyf_stale_check_routines(pyf_device *device, bool is_openmp, const char *where) {
  pthread_mutex_lock(&device->lock);
  pyf_for_each_block(device, check_routine_input, &(site){NULL, where, is_openmp});
  pthread_mutex_unlock(&device->lock);
}

/* The host's copy may be gone by now, so it is not read. */
void pyf_stale_discard(pyf_block *block, const char *where) {
  const pyf_history *history = block->history;
  int64_t lost[MAX_WRITERS] = {0};
  span bytes = {0, block->host.size};
  for (int64_t b = 0, size; b < bytes.end; b += size) {
    size = bytes.end - b < WORD ? bytes.end - b : WORD;
    if (history->state[b] == RESULT && memcmp(history->host + b, history->device + b, size))
      lost[history->writer[b]] += size;
  }
  for (int i = 0; i < history->writer_count; i++) {
    site writer = history->writers[i], at = {writer.name, where, writer.is_openmp};
    if (lost[i] && where)
      warn(block, at, "leaves the device with results that never reached the host", lost[i], bytes,
           writer.where, "they were computed here", COPY_OUT);
    else if (lost[i])
      warn(block, writer, "gets results here that never reach the host", lost[i], bytes,
           block->item.where, "the device copy was made here", UPDATE_HOST);
  }
}

static void discard_at_exit(pyf_block *block, void *unused) {
  (void)unused;
  pyf_stale_discard(block, NULL);
}

void pyf_stale_finish(pyf_device *device) { pyf_for_each_block(device, discard_at_exit, NULL); }
