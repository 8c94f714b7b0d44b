/* The dynamic types of other images' objects.
 *
 * Every image runs the same program with the same libraries, but has loaded each at another address. */
#include <link.h>

#include "internal.h"

typedef struct {
  const pyf_type *type;
  pyf_fetcher *fetch;
} fetcher;

static pyf_tape fetchers;

static int note_object(struct dl_phdr_info *object, size_t size, void *count) {
  (void)size;
  pyf_images.load_addresses[(*(int *)count)++] = object->dlpi_addr;
  return *(int *)count == MOST_OBJECTS;
}

void pyf_note_load_addresses(void) { dl_iterate_phdr(note_object, &(int){0}); }

static const uintptr_t *load_addresses_of(int32_t image) {
  uintptr_t **known = &pyf_images.tallies[image].load_addresses, *none = NULL;
  if (__atomic_load_n(known, __ATOMIC_ACQUIRE)) return *known;
  uintptr_t *read = pyf_allocate(sizeof pyf_images.load_addresses, NULL);
  char *there = (char *)pyf_images.peers[image].anchor + offsetof(image_state, load_addresses);
  pyf_get_bytes(read, image, there, true, sizeof pyf_images.load_addresses);
  if (!__atomic_compare_exchange_n(known, &none, read, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    free(read);
  return *known;
}

void *pyf_own_type(int32_t image, void *its_type) {
  if (!its_type || image == pyf_images.me) return its_type;
  const uintptr_t *theirs = load_addresses_of(image), address = (uintptr_t)its_type;
  int nearest = 0;
  for (int i = 1; i < MOST_OBJECTS; i++)
    if (address - theirs[i] < address - theirs[nearest]) nearest = i;
  return (void *)(address - theirs[nearest] + pyf_images.load_addresses[nearest]);
}

void pyf_register_fetcher(void *type, pyf_fetcher *fetch) {
  *(fetcher *)pyf_tape_reserve(&fetchers, sizeof(fetcher)) = (fetcher){type, fetch};
}

__attribute__((destructor)) static void forget_fetchers(void) { free(fetchers.base); }

void pyf_fetch_allocations(const char *where, pyf_descriptor *copies, int32_t image) {
  const pyf_type *type = pyf_dynamic_type(copies);
  if (!type->release) return;
  fetcher *found = (fetcher *)fetchers.base, *end = (fetcher *)(fetchers.base + fetchers.used);
  while (found < end && found->type != type) found++;
  if (found == end)
    pyf_fatal(where, "to broadcast a polymorphic component, compile the file that defines its "
                     "dynamic type with -fcoarray=lib");
  for (int64_t i = 0; i < pyf_element_count(copies); i++)
    found->fetch((char *)copies->base + i * copies->element_size, &image);
}
