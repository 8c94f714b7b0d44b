/* Automatic arrays and temporaries that are too large for the stack.
 *
 * Each thread has a second stack, in chunks from the heap, so taking storage only moves a pointer:
 *
 *     chunk | block | storage ... | block | storage ... | free
 *                                 ^ top                 ^ next        ^ limit
 *
 * Storage that is released out of turn is marked, and goes when all above it has gone. */
#include <inttypes.h>
#include <stdlib.h>

#include "core.h"
#include "lingering.h"
#include "storage.h"
#include "thread_exit.h"

/* An ordinary chunk is just too small to be watched for huge pages. */
enum { CACHE_LINE = 64, ORDINARY_CHUNK = PYF_HUGE_FROM - 4096, BYTES_KEPT = 16 << 20 };

typedef struct chunk {
  _Alignas(CACHE_LINE) pyf_spare spare;
  char *next_before, *limit_before; /* in the chunk below */
} chunk;

typedef struct block {
  _Alignas(CACHE_LINE) struct block *below;
  bool opens_chunk, is_released;
} block;

typedef struct {
  char *next, *limit;
  block *top;
  pyf_spare *spares; /* empty chunks */
  int64_t spare_bytes;
  enum { NEW, IN_CHUNKS, ONE_BY_ONE } mode;
} stack;

static _Thread_local stack own;

static inline int64_t room_for(int64_t size) {
  return sizeof(block) + ((size + CACHE_LINE - 1) & -CACHE_LINE);
}

static inline void *place(stack *s, int64_t size, bool opens_chunk) {
  block *new = (block *)s->next;
  new->below = s->top, new->opens_chunk = opens_chunk, new->is_released = false;
  s->top = new, s->next += room_for(size);
  return new + 1;
}

static chunk *empty_chunk(stack *s, int64_t size) {
  pyf_spare *found = take_spare(&s->spares, size);
  if (found) s->spare_bytes -= found->size;
  if (!found) found = pyf_take_lingering(size);
  if (found) return (chunk *)found;
  size = size < ORDINARY_CHUNK ? ORDINARY_CHUNK : size;
  if ((found = pyf_try_allocate(size))) found->size = size;
  return (chunk *)found;
}

static __attribute__((noinline)) void *push_slowly(stack *s, int64_t size, const char *where) {
  if (s->mode == NEW)
    s->mode = pyf_heap_is_checked() || !watch_thread_exit(s) ? ONE_BY_ONE : IN_CHUNKS;
  if (s->mode == ONE_BY_ONE || (uint64_t)size > INT64_MAX / 2) return pyf_allocate(size, where);
  chunk *new = empty_chunk(s, sizeof *new + room_for(size));
  if (!new) pyf_fatal(where, "cannot allocate %" PRId64 " bytes", size);
  new->next_before = s->next, new->limit_before = s->limit;
  s->next = (char *)(new + 1), s->limit = (char *)new + new->spare.size;
  return place(s, size, true);
}

void *pyf_push_scratch(int64_t size, const char *where) {
  stack *s = &own;
  /* What is left is a whole number of cache lines, so the rounding fits as well. */
  int64_t left = s->limit - s->next - sizeof(block);
  return 0 <= size && size <= left ? place(s, size, false) : push_slowly(s, size, where);
}

static void remove_top(stack *s) {
  block *old = s->top;
  s->top = old->below, s->next = (char *)old;
  if (!old->opens_chunk) return;
  chunk *emptied = (chunk *)old - 1;
  s->next = emptied->next_before, s->limit = emptied->limit_before;
  if (s->spare_bytes + emptied->spare.size > BYTES_KEPT) return pyf_let_linger(&emptied->spare);
  s->spare_bytes += emptied->spare.size;
  add_spare(&s->spares, &emptied->spare);
}

void pyf_pop_scratch(void *storage) {
  stack *s = &own;
  if (__builtin_expect(s->mode == ONE_BY_ONE, false)) return pyf_release(storage);
  ((block *)storage - 1)->is_released = true;
  while (s->top && s->top->is_released) remove_top(s);
}

void *pyf_scratch_top(void) { return own.top; }

void pyf_unwind_scratch(void *top) {
  while (own.top && own.top != top) remove_top(&own);
}

/* The thread may have been cancelled, or have left by `pthread_exit`, with storage in use. */
static void at_thread_exit(void *unused) {
  (void)unused;
  pyf_unwind_scratch(NULL);
  release_spares(own.spares);
  own = (stack){.mode = NEW};
}
