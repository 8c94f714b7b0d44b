/* -fcheck=dangling. Released storage waits in a queue, and is marked in shadow memory meanwhile. As
 * nothing can reuse it, a pointer into it is certain to dangle. */
#include <malloc.h>
#include <pthread.h>
#include <string.h>

#include "checks.h"
#include "pins.h"
#include "shadow.h"
#include "storage.h"

/* `malloc` starts each block on a multiple of the grain. */
enum { GRAIN = 16, MOST_BLOCKS = 1 << 20, MOST_BYTES = 256 << 20 };

typedef struct {
  char *start;
  size_t size;
  const char *where;
  bool is_out_of_scope;
} retired;

static void **shadow;
static retired *queue;
static size_t oldest, newest, bytes; /* the first two count without wrapping around */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static inline char *mark_of(uintptr_t address) {
  return (char *)shadow_chunk(&shadow, address, CHUNK_BYTES / GRAIN) + address % CHUNK_BYTES / GRAIN;
}

static void mark(const retired *block, bool is_retired) {
  uintptr_t at = (uintptr_t)block->start, end = at + block->size;
  for (uintptr_t next; at < end; at = next) {
    next = (at | (CHUNK_BYTES - 1)) + 1;
    memset(mark_of(at), is_retired, ((next < end ? next : end) - at + GRAIN - 1) / GRAIN);
  }
}

void pyf_retire(void *storage, const char *where, bool is_out_of_scope) {
  /* With these, some storage is not `malloc`'s, or others must hear of its release at once. */
  bool is_special = pyf_before_release || pyf_defers_release || pyf_is_device_storage ||
                    pyf_managed_heap;
  if (!storage || is_special || (uintptr_t)storage % GRAIN) return pyf_release(storage);
  retired block = {storage, malloc_usable_size(storage), where, is_out_of_scope};
  pthread_mutex_lock(&lock);
  if (!queue) map_once(&queue, MOST_BLOCKS * sizeof *queue);
  while (oldest < newest && (newest - oldest == MOST_BLOCKS || bytes > MOST_BYTES)) {
    retired *old = queue + oldest++ % MOST_BLOCKS;
    mark(old, false);
    bytes -= old->size;
    pyf_release(old->start);
  }
  mark(&block, true);
  queue[newest++ % MOST_BLOCKS] = block;
  bytes += block.size;
  pthread_mutex_unlock(&lock);
}

void pyf_check_target(const char *where, const char *name, const void *target) {
  if (__builtin_expect(!*mark_of((uintptr_t)target), true)) return;
  retired found = {0};
  pthread_mutex_lock(&lock);
  for (size_t i = oldest; i < newest; i++)
    if ((size_t)((const char *)target - queue[i % MOST_BLOCKS].start) < queue[i % MOST_BLOCKS].size)
      found = queue[i % MOST_BLOCKS];
  pthread_mutex_unlock(&lock);
  if (found.is_out_of_scope)
    pyf_fatal(where, "'%s' is dangling: its target, declared at %s, has gone out of scope", name,
              found.where);
  if (found.start)
    pyf_fatal(where, "'%s' is dangling: its target was deallocated %s%s", name,
              found.where ? "at " : "with the structure that held it", found.where ?: "");
}
