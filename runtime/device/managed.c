/* Managed memory, which the host and the devices reach at one address.
 *
 * The driver takes long to allocate it, and waits for the GPU to free it. So small blocks are cut
 * from slabs, one size to a slab, and a few large ones are kept for reuse. All records are in the
 * host's own memory: touching a managed page would move it. */
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "internal.h"
#include "storage.h"

/* Sizes are powers of two. Device code tells its own heap's blocks by bit 4 of their addresses. */
enum { SMALLEST_CLASS = 5, LARGEST_CLASS = 18, SLAB_BYTES = 2 << 20, LARGE_KEPT = 8 };

typedef struct {
  pyf_range range;
  int size_class; /* 0 if it is one large block */
  pyf_device *device;
} slab;

static struct {
  pthread_mutex_t lock;
  void *slabs; /* a search tree */
  struct stock {
    void **freed;
    int64_t count, room;
    pyf_range uncut;
  } small[LARGEST_CLASS + 1];
  slab *large[LARGE_KEPT];
  unsigned evictions;
  uint64_t queued_on; /* a bit for each device whose queues may be using some */
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

static slab *slab_at(const void *address) {
  slab **node = tfind(&(pyf_range){(char *)address, 0}, &heap.slabs, pyf_compare_ranges);
  return node ? *node : NULL;
}

/* The size of the block that holds the address, or 0 if that is not managed. */
static int64_t capacity(const void *address) {
  pthread_mutex_lock(&heap.lock);
  const slab *found = slab_at(address);
  int64_t size = !found ? 0 : found->size_class ? 1 << found->size_class : found->range.size;
  pthread_mutex_unlock(&heap.lock);
  return size;
}

bool pyf_has_managed_memory(void) { return __atomic_load_n(&pyf_managed_heap, __ATOMIC_ACQUIRE); }

bool pyf_is_managed(const void *address) { return pyf_has_managed_memory() && capacity(address); }

void pyf_note_queued_work(const pyf_device *device) {
  __atomic_fetch_or(&heap.queued_on, 1ull << device->number, __ATOMIC_RELAXED);
}

void pyf_await_managed_memory(const char *where) {
  uint64_t busy = __atomic_exchange_n(&heap.queued_on, 0, __ATOMIC_RELAXED);
  for (; busy; busy &= busy - 1)
    pyf_device_wait(pyf_device_open(__builtin_ctzll(busy), where), PYF_QUEUE_ALL, PYF_QUEUE_NONE,
                    where);
}

static void give_back(slab *large) {
  if (!large) return;
  large->device->driver->release_managed(large->device, large->range);
  free(large);
}

static void keep_small(struct stock *stock, void *storage) {
  if (stock->count == stock->room) {
    stock->room = 2 * stock->room + 64;
    stock->freed = pyf_device_realloc(stock->freed, stock->room * sizeof storage);
  }
  stock->freed[stock->count++] = storage;
}

/* The slab that makes way for it is no longer in the tree. */
static slab *keep_large(slab *freed) {
  int slot = -1;
  for (int i = 0; i < LARGE_KEPT; i++)
    if (!heap.large[i]) slot = i;
  if (slot < 0) slot = heap.evictions++ % LARGE_KEPT;
  slab *evicted = heap.large[slot];
  if (evicted) tdelete(evicted, &heap.slabs, pyf_compare_ranges);
  heap.large[slot] = freed;
  return evicted;
}

static bool release(void *storage) {
  if (!capacity(storage)) return false;
  if (pyf_device_executing()) return true; /* the host's variable still has it */
  pyf_await_managed_memory(NULL);
  pthread_mutex_lock(&heap.lock);
  slab *owner = slab_at(storage), *evicted = NULL;
  if (owner->size_class)
    keep_small(&heap.small[owner->size_class], storage);
  else
    evicted = keep_large(owner);
  pthread_mutex_unlock(&heap.lock);
  give_back(evicted);
  return true;
}

static void *reuse(int size_class, int64_t size) {
  struct stock *stock = &heap.small[size_class];
  if (stock->count) return stock->freed[--stock->count];
  if (stock->uncut.size) return stock->uncut.start + (stock->uncut.size -= 1 << size_class);
  for (int i = 0; !size_class && i < LARGE_KEPT; i++) {
    slab *kept = heap.large[i];
    if (!kept || kept->range.size < size || kept->range.size - size > size / 4) continue;
    heap.large[i] = NULL;
    return kept->range.start;
  }
  return NULL;
}

/* Blocks that suit no request would otherwise add to the program's peak. */
static void give_back_large(void) {
  for (int i = 0; i < LARGE_KEPT; i++) {
    pthread_mutex_lock(&heap.lock);
    slab *kept = heap.large[i];
    if (kept) tdelete(kept, &heap.slabs, pyf_compare_ranges);
    heap.large[i] = NULL;
    pthread_mutex_unlock(&heap.lock);
    give_back(kept);
  }
}

static void *add_slab(pyf_device *device, int size_class, int64_t size) {
  static const pyf_other_heap interface = {capacity, pyf_allocate_managed, release};
  if (size_class) size = SLAB_BYTES;
  if (size > SLAB_BYTES * 32) give_back_large();
  char *start = device->driver->allocate_managed(device, size);
  if (!start) return NULL;
  slab *added = pyf_device_realloc(NULL, sizeof *added);
  *added = (slab){{start, size}, size_class, device};
  pthread_mutex_lock(&heap.lock);
  pyf_tree_insert(added, &heap.slabs, pyf_compare_ranges);
  if (size_class) heap.small[size_class].uncut = added->range;
  void *storage = size_class ? reuse(size_class, 0) : start;
  pthread_mutex_unlock(&heap.lock);
  __atomic_store_n(&pyf_managed_heap, &interface, __ATOMIC_RELEASE);
  return storage;
}

void *pyf_try_allocate_managed(int64_t size) {
  if (size < 0 || !pyf_device_driver() || pyf_device_executing()) return pyf_try_allocate(size);
  int size_class = SMALLEST_CLASS;
  while (size_class && size > 1 << size_class) size_class = (size_class + 1) % (LARGEST_CLASS + 1);
  pthread_mutex_lock(&heap.lock);
  void *storage = reuse(size_class, size);
  pthread_mutex_unlock(&heap.lock);
  if (storage) return storage;
  pyf_device *device = pyf_acc_device(-1, NULL);
  return add_slab(device ? device : pyf_device_open(0, NULL), size_class, size);
}

void *pyf_allocate_managed(int64_t size, const char *where) {
  void *storage = size < 0 ? pyf_allocate(size, where) : pyf_try_allocate_managed(size);
  if (!storage) pyf_fatal(where, "cannot allocate %" PRId64 " bytes of managed memory", size);
  return storage;
}
