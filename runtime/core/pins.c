/* Pinned addresses are a search tree. Counts by region of memory spare most releases its lock. */
#include <malloc.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "pins.h"
#include "storage.h"

enum { REGION_BITS = 10, REGIONS = 8192, MOST_REGIONS_TESTED = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static int32_t pins_in_region[REGIONS];

static int32_t *region_count(uintptr_t region) { return &pins_in_region[region % REGIONS]; }

static bool may_have_pins(const char *start, size_t size) {
  uintptr_t first = (uintptr_t)start >> REGION_BITS;
  uintptr_t last = (uintptr_t)(start + size) >> REGION_BITS;
  if (last - first > MOST_REGIONS_TESTED) return true;
  while (first <= last)
    if (__atomic_load_n(region_count(first++), __ATOMIC_RELAXED)) return true;
  return false;
}

/* The tree is searched for any pin in a range. */
typedef struct {
  char *start, *end;
} range;

static int compare_range(const void *key, const void *node) {
  const range *sought = key;
  const char *address = ((const pyf_pin *)node)->address;
  return address < sought->start ? 1 : address >= sought->end ? -1 : 0;
}

static int compare_pins(const void *left, const void *right) {
  const char *a = ((const pyf_pin *)left)->address, *b = ((const pyf_pin *)right)->address;
  return (a > b) - (a < b);
}

static pyf_pin *pin_within(char *start, char *end) {
  pyf_pin **node = start < end ? tfind(&(range){start, end}, &tree, compare_range) : NULL;
  return node ? *node : NULL;
}

/* Whether there were any. The recursion is as deep as the tree. */
static bool mark_released(char *start, char *end, void *block) {
  pyf_pin *pin = pin_within(start, end);
  if (!pin) return false;
  __atomic_store_n(&pin->released, block, __ATOMIC_RELEASE);
  mark_released(start, pin->address, block);
  mark_released(pin->address + 1, end, block);
  return true;
}

static bool is_foreign(char *address) {
  pthread_mutex_lock(&lock);
  pyf_pin *pin = pin_within(address, address + 1);
  bool answer = pin && pin->is_foreign;
  pthread_mutex_unlock(&lock);
  return answer;
}

static bool defers_release(void *storage) {
  if (may_have_pins(storage, 0) && is_foreign(storage)) return true;
  size_t size = malloc_usable_size(storage);
  if (!may_have_pins(storage, size)) return false;
  pthread_mutex_lock(&lock);
  bool is_pinned = mark_released(storage, (char *)storage + size, storage);
  pthread_mutex_unlock(&lock);
  return is_pinned;
}

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void leave_lock(void) { pthread_mutex_unlock(&lock); }

pyf_pin *pyf_pin_address(void *address, bool is_foreign) {
  pyf_pin *pin = malloc(sizeof *pin);
  if (!pin) return NULL;
  *pin = (pyf_pin){.address = address, .is_foreign = is_foreign};
  take_lock();
  if (!pyf_defers_release) {
    pthread_atfork(take_lock, leave_lock, leave_lock);
    __atomic_store_n(&pyf_defers_release, defers_release, __ATOMIC_RELEASE);
  }
  pyf_pin **node = tsearch(pin, &tree, compare_pins), *found = node ? *node : NULL;
  if (found && !found->count++)
    __atomic_add_fetch(region_count((uintptr_t)address >> REGION_BITS), 1, __ATOMIC_RELAXED);
  leave_lock();
  if (found != pin) free(pin);
  return found;
}

void pyf_unpin(pyf_pin *pin) {
  take_lock();
  bool is_last = !--pin->count;
  char *block = is_last ? pin->released : NULL;
  if (is_last) {
    tdelete(pin, &tree, compare_pins);
    __atomic_sub_fetch(region_count((uintptr_t)pin->address >> REGION_BITS), 1, __ATOMIC_RELAXED);
  }
  /* The last pin of a block frees it. One made since the release has yet to learn of that. */
  pyf_pin *other = block ? pin_within(block, block + malloc_usable_size(block)) : NULL;
  if (other) __atomic_store_n(&other->released, block, __ATOMIC_RELEASE);
  leave_lock();
  if (block && !other) free(block);
  if (is_last) free(pin);
}
