/* A cache for loops that read or write another image's unmapped memory an element at a time.
 *
 * A batch is a statement that calls nothing and synchronizes with no one. So no other image may
 * change what it reads, or look at what it writes, before it ends. */
#include "internal.h"

enum { LINE_BYTES = 2048, LINES = 256, LARGEST_CACHED = 256 }; /* a line lies within a page */

typedef struct {
  place start;
  int32_t dirty_from, dirty_to; /* only these bytes are written back */
  bool is_read;
} line;

typedef struct {
  line lines[LINES];
  char data[LINES][LINE_BYTES];
} cache;

static _Thread_local struct {
  int depth;
  cache *cache;
} batch;

static void move(int index, int64_t from, int64_t to, bool is_put) {
  place there = batch.cache->lines[index].start;
  there.remote += from;
  pyf_transfer_now(there, &(section){.size = to - from}, batch.cache->data[index] + from, is_put);
}

static void write_back(int index) {
  line *each = &batch.cache->lines[index];
  if (each->dirty_to) move(index, each->dirty_from, each->dirty_to, true);
  each->dirty_to = 0;
}

static void drop_cache(void) {
  for (int index = 0; index < LINES; index++) write_back(index);
  pyf_release(batch.cache);
  batch.cache = NULL;
}

/* A window ends where its segment does. */
static void fill(int index) {
  line *each = &batch.cache->lines[index];
  const segment *segment = each->start.segment;
  int64_t from = segment ? segment->remote[each->start.image] - each->start.remote : 0;
  int64_t to = segment ? from + segment->size : LINE_BYTES;
  write_back(index);
  move(index, from > 0 ? from : 0, to < LINE_BYTES ? to : LINE_BYTES, false);
  each->is_read = true;
}

static void use_line(place start, int32_t from, int32_t to, char *packed, bool is_put) {
  uint64_t number = (uintptr_t)start.remote / LINE_BYTES;
  int index = (number + number / LINES * 37 + start.image * 101) % LINES;
  line *each = &batch.cache->lines[index];
  char *data = batch.cache->data[index] + from;
  if (each->start.remote != start.remote || each->start.image != start.image ||
      each->start.segment != start.segment)
    write_back(index), *each = (line){.start = start};
  if (!is_put) {
    if (!each->is_read) fill(index);
    memcpy(packed, data, to - from);
    return;
  }
  if (from > each->dirty_to || to < each->dirty_from) write_back(index);
  if (!each->dirty_to || from < each->dirty_from) each->dirty_from = from;
  if (to > each->dirty_to) each->dirty_to = to;
  memcpy(data, packed, to - from);
}

void pyf_transfer_in_batch(place there, const section *section, char *packed, bool is_put) {
  if (!batch.depth || section->rank || section->size > LARGEST_CACHED) {
    if (batch.cache) drop_cache();
    return pyf_transfer_now(there, section, packed, is_put);
  }
  if (!batch.cache) {
    batch.cache = pyf_allocate(sizeof(cache), NULL);
    memset(batch.cache->lines, 0, sizeof batch.cache->lines);
  }
  int64_t from = (uintptr_t)there.remote % LINE_BYTES, to = from + section->size;
  there.remote -= from;
  use_line(there, from, to < LINE_BYTES ? to : LINE_BYTES, packed, is_put);
  there.remote += LINE_BYTES;
  if (to > LINE_BYTES) use_line(there, 0, to - LINE_BYTES, packed + LINE_BYTES - from, is_put);
}

void pyf_begin_batch(void) { batch.depth++; }

void pyf_end_batch(void) {
  if (!--batch.depth && batch.cache) drop_cache();
}
