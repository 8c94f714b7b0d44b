/* Each thread keeps some of the blocks that it frees, to hand them out again sooner than malloc
 * would. They are malloc's own blocks, so either side may free what the other allocated. */
#ifndef PYFLANG_RECYCLING_H
#define PYFLANG_RECYCLING_H

#include <malloc.h>
#include <stdlib.h>

#include "core.h"
#include "storage.h"
#include "thread_exit.h"

/* A small block of class c has room for 16 c + 8 bytes, as glibc's do. */
enum { CLASSES = 65, LARGEST_SMALL = 16 * CLASSES - 8, SMALL_BYTES_KEPT = 1 << 20 };
enum { LARGE_KEPT = 8, LARGEST_KEPT = 256 << 10 };

typedef struct spare {
  struct spare *next;
  const void *mark; /* its keeper, which tells that it has been freed */
} spare;

typedef struct {
  int64_t room; /* for more small blocks, in bytes */
  enum { NEW, OPEN, CLOSED } state;
  spare *small[CLASSES];
  size_t sizes[LARGE_KEPT]; /* zero where there is none */
  void *large[LARGE_KEPT];
  unsigned evictions;
} spares;

static _Thread_local spares kept;

static void at_thread_exit(void *unused) {
  (void)unused;
  for (int c = 0; c < CLASSES; c++)
    for (spare *block = kept.small[c], *next; block; block = next) next = block->next, free(block);
  for (int i = 0; i < LARGE_KEPT; i++) free(kept.large[i]);
  kept = (spares){.state = CLOSED};
}

/* A library that hides its symbols can be unloaded. Other threads' blocks are out of reach then. */
__attribute__((destructor(102))) static void at_unloading(void) { at_thread_exit(NULL); }

static void open_spares(void) {
  kept.state = !pyf_heap_is_checked() && watch_thread_exit(&kept) ? OPEN : CLOSED;
  kept.room = kept.state == OPEN ? SMALL_BYTES_KEPT : 0;
}

static inline void *reuse_small(size_t size) {
  size_t class = size <= 8 ? 1 : (size + 7) / 16;
  spare *block = kept.small[class];
  if (!block) return NULL;
  kept.small[class] = block->next;
  kept.room += 16 * class;
  block->mark = NULL;
  return block;
}

static inline void *reuse_large(size_t size) {
  for (int i = 0; i < LARGE_KEPT; i++)
    if (kept.sizes[i] - size <= size / 4) {
      void *block = kept.large[i];
      kept.sizes[i] = 0, kept.large[i] = NULL;
      return block;
    }
  return NULL;
}

static NORETURN void fail_freed_twice(void) { pyf_fatal(NULL, "storage is deallocated twice"); }

static __attribute__((noinline)) void keep_large_or_free(void *block, size_t size) {
  if (kept.state == NEW) open_spares();
  void (*unpin)(void *, int64_t) = __atomic_load_n(&pyf_unpin_freed, __ATOMIC_ACQUIRE);
  if (unpin && size >= PYF_PINNED_FROM) unpin(block, size);
  if (size >= PYF_HUGE_FROM) pyf_stop_watching(block, size);
  if (size <= LARGEST_SMALL || size > LARGEST_KEPT || kept.state != OPEN) return free(block);
  int slot = -1;
  for (int i = 0; i < LARGE_KEPT; i++) {
    if (kept.large[i] == block) fail_freed_twice();
    if (!kept.large[i]) slot = i;
  }
  if (slot < 0) free(kept.large[slot = kept.evictions++ % LARGE_KEPT]);
  kept.sizes[slot] = size, kept.large[slot] = block;
}

static inline void keep_or_free(void *storage) {
  size_t size = malloc_usable_size(storage), class = (size - 8) / 16;
  spares *own = &kept;
  spare *block = storage;
  if (class - 1 >= CLASSES - 1 || own->room <= 0) return keep_large_or_free(storage, size);
  if (__builtin_expect(block->mark == own, false))
    for (spare *other = own->small[class]; other; other = other->next)
      if (other == block) fail_freed_twice();
  *block = (spare){own->small[class], own};
  own->small[class] = block;
  own->room -= 16 * class;
}

#endif
