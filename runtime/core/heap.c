/* Heap storage. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"
#include "lingering.h"
#include "pins.h"
#include "recycling.h"
#include "storage.h"

/* From this size on, starting on a cache line is worth more than it costs. */
enum { CACHE_LINE = 64, ALIGNED_FROM = 4096 };

/* Such tools give exactly what is asked for. */
bool pyf_heap_is_checked(void) {
  void *probe = malloc(1);
  bool is_exact = malloc_usable_size(probe) == 1;
  free(probe);
  return is_exact;
}

static __attribute__((noinline)) void *allocate_slowly(int64_t size) {
  if (size < 0) return NULL;
  void *storage = size > LARGEST_SMALL ? reuse_large(size) : NULL;
  if (storage) return storage;
  if (size < ALIGNED_FROM) return malloc(size ? size : 1);
  if (size >= PYF_HUGE_FROM) pyf_end_lingering(); /* or they would add to the peak */
  if (posix_memalign(&storage, CACHE_LINE, size)) return NULL;
  pyf_watch_for_filling(storage, size);
  return storage;
}

static inline void *allocate(int64_t size) {
  void *storage = (uint64_t)size <= LARGEST_SMALL ? reuse_small(size) : NULL;
  return storage ? storage : allocate_slowly(size);
}

void *pyf_try_allocate(int64_t size) { return allocate(size); }

void *pyf_allocate(int64_t size, const char *where) {
  void *storage = allocate(size);
  if (storage) return storage;
  if (size < 0) pyf_fatal(where, "the size to allocate overflows");
  pyf_fatal(where, "cannot allocate %" PRId64 " bytes", size);
}

void (*pyf_before_release)(void *storage), (*pyf_unpin_freed)(void *storage, int64_t size);
const pyf_other_heap *pyf_managed_heap;
bool (*pyf_frees_for_cuda)(void *storage);
bool (*pyf_defers_release)(void *storage), (*pyf_is_device_storage)(void *storage);

void pyf_release(void *storage) {
  const pyf_other_heap *managed = __atomic_load_n(&pyf_managed_heap, __ATOMIC_RELAXED);
  if (__builtin_expect(managed != NULL, false) && managed->release(storage)) return;
  bool (*frees)(void *) = __atomic_load_n(&pyf_frees_for_cuda, __ATOMIC_RELAXED);
  if (__builtin_expect(frees != NULL, false) && frees(storage)) return;
  void (*notify)(void *) = __atomic_load_n(&pyf_before_release, __ATOMIC_RELAXED);
  if (__builtin_expect(notify != NULL, false)) notify(storage);
  bool (*defers)(void *) = __atomic_load_n(&pyf_defers_release, __ATOMIC_RELAXED);
  if (!storage || (__builtin_expect(defers != NULL, false) && defers(storage))) return;
  bool (*is_mapped)(void *) = __atomic_load_n(&pyf_is_device_storage, __ATOMIC_RELAXED);
  if (__builtin_expect(is_mapped != NULL, false) && is_mapped(storage)) return;
  keep_or_free(storage);
}

void *pyf_enlarge(void *storage, int64_t used, int64_t size, const char *where) {
  const pyf_other_heap *managed = __atomic_load_n(&pyf_managed_heap, __ATOMIC_RELAXED);
  int64_t room = managed ? managed->capacity(storage) : 0;
  if (storage && used && (room ? (size_t)room : malloc_usable_size(storage)) >= (size_t)size)
    return storage;
  int64_t ample = size + used / 2;
  void *larger = room ? managed->allocate(ample, where) : pyf_try_allocate(ample);
  if (!larger) larger = pyf_allocate(size, where);
  if (storage) memcpy(larger, storage, used);
  pyf_release(storage);
  return larger;
}

void *pyf_tape_reserve(pyf_tape *tape, int64_t size) {
  if (!tape->base || tape->used + size > tape->capacity) {
    tape->capacity = tape->used + tape->used / 2 + size + 256;
    tape->base = pyf_enlarge(tape->base, tape->used, tape->capacity, NULL);
  }
  tape->used += size;
  return tape->base + tape->used - size;
}

typedef struct {
  void *to;
  int64_t size;
  void (*release)(void *);
  _Alignas(16) char value[];
} deferred_store;

static int64_t record_size(int64_t size) { return sizeof(deferred_store) + ((size + 15) & -16); }

void *pyf_defer_store(pyf_tape *log, void *to, int64_t size, void (*release)(void *)) {
  deferred_store *store = pyf_tape_reserve(log, record_size(size));
  *store = (deferred_store){to, size, release};
  return store->value;
}

void pyf_commit_stores(pyf_tape *log) {
  for (int64_t position = 0; position < log->used;) {
    deferred_store *store = (deferred_store *)(log->base + position);
    if (store->release) store->release(store->to);
    memcpy(store->to, store->value, store->size);
    position += record_size(store->size);
  }
  log->used = 0;
}
