/* Memory allocators. The runtimes do not tell an allocator's traits, so we remember them. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"
#include "openmp_api.h"
#include "storage.h"

enum { TRAIT_ALIGNMENT = 2, TRAIT_POOL_SIZE = 4, TRAIT_FALLBACK_ALLOCATOR = 6 };

typedef struct traits {
  struct traits *next;
  uintptr_t allocator, fallback;
  int64_t align;
  bool has_pool;
} traits;

/* A block of the allocator's own, never touched, stands in its pool for each ALLOCATE. */
typedef struct charge {
  struct charge *next;
  void *storage, *stand_in;
  const traits *of;
} charge;

enum { BUCKETS = 1021 };

static traits *known;
static charge *charges[BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static traits **find(uintptr_t allocator) {
  traits **place = &known;
  while (*place && (*place)->allocator != allocator) place = &(*place)->next;
  return place;
}

static const traits *traits_of(uintptr_t allocator) {
  return *find(allocator ? allocator : omp_get_default_allocator());
}

static void settle(charge **place) {
  charge *settled = *place;
  *place = settled->next;
  omp_free(settled->stand_in, settled->of->allocator);
  free(settled);
}

static void refund(void *storage) {
  pthread_mutex_lock(&lock);
  charge **place = &charges[(uintptr_t)storage % BUCKETS];
  while (*place && (*place)->storage != storage) place = &(*place)->next;
  if (*place) settle(place);
  pthread_mutex_unlock(&lock);
}

/* An allocatable may outlive its allocator, which a stand-in must not. */
static void refund_all(uintptr_t allocator) {
  for (charge **bucket = charges; bucket < charges + BUCKETS; bucket++)
    for (charge **place = bucket; *place;) {
      const traits *each = (*place)->of;
      while (each && each->allocator != allocator) each = *find(each->fallback);
      if (each)
        settle(place);
      else
        place = &(*place)->next;
    }
}

/* libomp tells its number for the default space, which was once 0, as ours and libgomp's is. */
extern const uintptr_t omp_default_mem_space __attribute__((weak));

uintptr_t omp_init_allocator_(const uintptr_t *space, const int32_t *count,
                              const omp_trait given[]) {
  uintptr_t theirs = !*space && &omp_default_mem_space ? omp_default_mem_space : *space;
  uintptr_t allocator = omp_init_allocator(theirs, *count, given);
  if (!allocator) return allocator;
  traits *entry = pyf_allocate(sizeof *entry, NULL);
  *entry = (traits){.allocator = allocator};
  for (const omp_trait *trait = given; trait < given + *count; trait++) {
    if (trait->key == TRAIT_ALIGNMENT) entry->align = trait->value;
    if (trait->key == TRAIT_FALLBACK_ALLOCATOR) entry->fallback = trait->value;
    entry->has_pool |= trait->key == TRAIT_POOL_SIZE;
  }
  pthread_mutex_lock(&lock);
  entry->next = known;
  known = entry;
  pthread_mutex_unlock(&lock);
  return allocator;
}

uintptr_t omp_init_allocator_8_(const uintptr_t *space, const int64_t *count,
                                const omp_trait given[]) {
  return omp_init_allocator_(space, &(int32_t){*count}, given);
}

void omp_destroy_allocator_(const uintptr_t *allocator) {
  pthread_mutex_lock(&lock);
  refund_all(*allocator);
  traits **place = find(*allocator), *entry = *place;
  if (entry) *place = entry->next;
  pthread_mutex_unlock(&lock);
  free(entry);
  omp_destroy_allocator(*allocator);
}

void omp_set_default_allocator_(const uintptr_t *allocator) {
  omp_set_default_allocator(*allocator);
}

void *pyf_allocate_private(int64_t size, int64_t align, int64_t allocator, const char *where) {
  void *storage = omp_aligned_alloc(align, size ? size : 1, allocator);
  if (!storage) pyf_fatal(where, "the allocator has no room for %lld bytes", (long long)size);
  return storage;
}

void pyf_free_private(void *storage, int64_t allocator) { omp_free(storage, allocator); }

bool pyf_charge_allocator(void *storage, int64_t size, int64_t allocator) {
  void *stand_in = omp_aligned_alloc(1, size ? size : 1, allocator);
  if (!stand_in) return false;
  pthread_mutex_lock(&lock);
  const traits *entry = traits_of(allocator);
  if (entry && entry->has_pool) {
    charge **bucket = &charges[(uintptr_t)storage % BUCKETS];
    charge *added = pyf_allocate(sizeof *added, NULL);
    *added = (charge){*bucket, storage, stand_in, entry};
    *bucket = added;
    __atomic_store_n(&pyf_before_release, refund, __ATOMIC_RELAXED);
  } else {
    omp_free(stand_in, allocator);
  }
  pthread_mutex_unlock(&lock);
  return true;
}

void pyf_realign(void **storage, int64_t size, int64_t align, int64_t allocator) {
  pthread_mutex_lock(&lock);
  const traits *entry = traits_of(allocator);
  if (entry && entry->align > align) align = entry->align;
  pthread_mutex_unlock(&lock);
  if (align < 1 || (uintptr_t)*storage % align == 0) return;
  void *moved;
  if (posix_memalign(&moved, align, size ? size : 1))
    pyf_fatal(NULL, "out of memory for %lld aligned bytes", (long long)size);
  memcpy(moved, *storage, size);
  free(*storage);
  *storage = moved;
}
