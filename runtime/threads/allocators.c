/* Memory allocators. The runtimes do not tell an allocator's traits, so we remember them. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"
#include "newer_routines.h"
#include "omp_routines.h"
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

enum { BUCKETS = 1021, NO_ALLOCATOR = 0, DEFAULT_ALLOCATOR = 1 };

static traits *known;
static charge *charges[BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* libgomp 8 to 10 have no allocators, so every one is the heap. */
static bool has_allocators(void) { return NEWER(omp_alloc); }

size_t pyf_omp_get_default_allocator_(void) {
  return has_allocators() ? REQUIRED(omp_get_default_allocator)() : DEFAULT_ALLOCATOR;
}

/* libgomp 11 has them, but cannot be asked for an alignment. Then the block's own address is kept
 * just before what is given out. */
static void *allocate_with(uintptr_t allocator, int64_t size, int64_t align) {
  if (NEWER(omp_aligned_alloc)) return NEWER(omp_aligned_alloc)(align, size ? size : 1, allocator);
  if (align < (int64_t)sizeof(void *)) align = sizeof(void *);
  char *block = has_allocators() ? NEWER(omp_alloc)(size + align, allocator) : malloc(size + align);
  if (!block) return NULL;
  void **aligned = (void **)((uintptr_t)(block + align) & -align);
  aligned[-1] = block;
  return aligned;
}

void pyf_free_private(void *storage, int64_t allocator) {
  if (!NEWER(omp_aligned_alloc)) storage = ((void **)storage)[-1];
  if (has_allocators())
    REQUIRED(omp_free)(storage, allocator);
  else
    free(storage);
}

static traits **find(uintptr_t allocator) {
  traits **place = &known;
  while (*place && (*place)->allocator != allocator) place = &(*place)->next;
  return place;
}

static const traits *traits_of(uintptr_t allocator) {
  return *find(allocator ? allocator : pyf_omp_get_default_allocator_());
}

static void settle(charge **place) {
  charge *settled = *place;
  *place = settled->next;
  pyf_free_private(settled->stand_in, settled->of->allocator);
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

size_t pyf_omp_init_allocator_(const uintptr_t *space, const int32_t *count, const void *list) {
  if (!has_allocators() || (intptr_t)*space == PYF_NULL_MEMORY_SPACE) return NO_ALLOCATOR;
  const omp_trait *given = list;
  uintptr_t theirs = !*space && &omp_default_mem_space ? omp_default_mem_space : *space;
  uintptr_t allocator = REQUIRED(omp_init_allocator)(theirs, *count, given);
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

size_t pyf_omp_init_allocator_8_(const uintptr_t *space, const int64_t *count, const void *list) {
  return pyf_omp_init_allocator_(space, &(int32_t){*count}, list);
}

void pyf_omp_destroy_allocator_(const uintptr_t *allocator) {
  pthread_mutex_lock(&lock);
  refund_all(*allocator);
  traits **place = find(*allocator), *entry = *place;
  if (entry) *place = entry->next;
  pthread_mutex_unlock(&lock);
  free(entry);
  if (has_allocators()) REQUIRED(omp_destroy_allocator)(*allocator);
}

void pyf_omp_set_default_allocator_(const uintptr_t *allocator) {
  REQUIRED(omp_set_default_allocator)(*allocator);
}

static int64_t alignment_under(uintptr_t allocator, int64_t align) {
  pthread_mutex_lock(&lock);
  const traits *entry = traits_of(allocator);
  if (entry && entry->align > align) align = entry->align;
  pthread_mutex_unlock(&lock);
  return align;
}

void *pyf_allocate_private(int64_t size, int64_t align, int64_t allocator, const char *where) {
  if (!NEWER(omp_aligned_alloc)) align = alignment_under(allocator, align);
  void *storage = allocate_with(allocator, size, align);
  if (!storage) pyf_fatal(where, "the allocator has no room for %lld bytes", (long long)size);
  return storage;
}

bool pyf_charge_allocator(void *storage, int64_t size, int64_t allocator) {
  void *stand_in = allocate_with(allocator, size, 1);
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
    pyf_free_private(stand_in, allocator);
  }
  pthread_mutex_unlock(&lock);
  return true;
}

void pyf_realign(void **storage, int64_t size, int64_t align, int64_t allocator) {
  align = alignment_under(allocator, align);
  if (align < 1 || (uintptr_t)*storage % align == 0) return;
  void *moved;
  if (posix_memalign(&moved, align, size ? size : 1))
    pyf_fatal(NULL, "out of memory for %lld aligned bytes", (long long)size);
  memcpy(moved, *storage, size);
  free(*storage);
  *storage = moved;
}
