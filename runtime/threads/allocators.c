/* Memory allocators. The runtimes do not tell an allocator's alignment, so we remember it. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"
#include "openmp_api.h"
#include "storage.h"

enum { TRAIT_ALIGNMENT = 2 };

typedef struct aligning {
  struct aligning *next;
  uintptr_t allocator;
  int64_t align;
} aligning;

static aligning *known;
static pthread_mutex_t known_lock = PTHREAD_MUTEX_INITIALIZER;

static aligning **find(uintptr_t allocator) {
  aligning **place = &known;
  while (*place && (*place)->allocator != allocator) place = &(*place)->next;
  return place;
}

/* libomp tells its number for the default space, which was once 0, as ours and libgomp's is. */
extern const uintptr_t omp_default_mem_space __attribute__((weak));

uintptr_t omp_init_allocator_(const uintptr_t *space, const int32_t *count,
                              const omp_trait traits[]) {
  uintptr_t theirs = !*space && &omp_default_mem_space ? omp_default_mem_space : *space;
  uintptr_t allocator = omp_init_allocator(theirs, *count, traits);
  for (int32_t i = 0; allocator && i < *count; i++) {
    if (traits[i].key != TRAIT_ALIGNMENT) continue;
    aligning *entry = pyf_allocate(sizeof *entry, NULL);
    pthread_mutex_lock(&known_lock);
    *entry = (aligning){known, allocator, traits[i].value};
    known = entry;
    pthread_mutex_unlock(&known_lock);
    break;
  }
  return allocator;
}

uintptr_t omp_init_allocator_8_(const uintptr_t *space, const int64_t *count,
                                const omp_trait traits[]) {
  return omp_init_allocator_(space, &(int32_t){*count}, traits);
}

void omp_destroy_allocator_(const uintptr_t *allocator) {
  pthread_mutex_lock(&known_lock);
  aligning **place = find(*allocator), *entry = *place;
  if (entry) *place = entry->next;
  pthread_mutex_unlock(&known_lock);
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

bool pyf_allocator_has_room(int64_t size, int64_t allocator) {
  void *trial = omp_aligned_alloc(1, size ? size : 1, allocator);
  omp_free(trial, allocator);
  return trial != NULL;
}

void pyf_realign(void **storage, int64_t size, int64_t align, int64_t allocator) {
  pthread_mutex_lock(&known_lock);
  const aligning *entry = *find(allocator ? (uintptr_t)allocator : omp_get_default_allocator());
  if (entry && entry->align > align) align = entry->align;
  pthread_mutex_unlock(&known_lock);
  if (align < 1 || (uintptr_t)*storage % align == 0) return;
  void *moved;
  if (posix_memalign(&moved, align, size ? size : 1))
    pyf_fatal(NULL, "out of memory for %lld aligned bytes", (long long)size);
  memcpy(moved, *storage, size);
  free(*storage);
  *storage = moved;
}
