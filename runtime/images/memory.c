/* The storage of coarrays.
 *
 * The images of a team allocate the same coarrays in the same order, and END TEAM frees what the
 * team allocated. So first fit gives a coarray the same offset in the same segment on each image,
 * and its address there follows from its address here. */
#include <inttypes.h>
#include <stdio.h>

#include "internal.h"

enum { LINE = 64, LEAST_SEGMENT = 2 << 20, LARGEST_SPARE_SEGMENT = 32 << 20 };
static const int64_t LARGEST_COARRAY = 1LL << 56;

/* It stands just below the data. */
typedef struct block {
  struct block *next; /* in its segment, or among those that have none */
  int64_t size;       /* its own included */
  segment *segment;
  team *team;   /* that allocated it; null for a temporary's copy */
  void **owner; /* null for a static coarray */
  void (*end)(void *owner);
  _Alignas(16) int64_t cobounds[17][2]; /* compiled code reads them, from the end */
} block;

_Static_assert(sizeof(block) % LINE == 0, "the data starts on a cache line");

static block *unshared;

typedef struct {
  void **pointer;
  int64_t size;
} registration;

static pyf_tape statics;

void pyf_register_coarray(void **pointer, int64_t size) {
  if (pyf_images.first)
    pyf_fatal(NULL, "a library with static coarrays cannot be loaded once the images have started");
  *(registration *)pyf_tape_reserve(&statics, sizeof(registration)) = (registration){pointer, size};
}

__attribute__((destructor)) static void forget_statics(void) { free(statics.base); }

static int64_t rounded(int64_t size, int64_t unit) { return (size + unit - 1) / unit * unit; }

static int64_t mailbox_size(void) { return sizeof(mailbox) + pyf_images.count * sizeof(inbox); }

static segment *add_segment(int64_t size) {
  segment *new = zeroed(sizeof *new + 2 * pyf_images.count * sizeof(char *));
  new->older = pyf_images.newest, new->team = pyf_images.current;
  new->size = rounded(size, LEAST_SEGMENT);
  new->mapped = (char **)(new + 1), new->remote = new->mapped + pyf_images.count;
  if (!pyf_images.transport->create(new)) return free(new), NULL;
  __atomic_store_n(&pyf_images.newest, new, __ATOMIC_RELEASE);
  return new;
}

static void drop_empty_segments(int64_t larger_than) {
  for (segment **link = &pyf_images.newest, *each; (each = *link) != pyf_images.first;) {
    if (each->blocks || each->team != pyf_images.current || each->size <= larger_than) {
      link = &each->older;
      continue;
    }
    *link = each->older;
    pyf_images.transport->destroy(each);
    free(each);
  }
}

static block *fit_in(segment *segment, int64_t size) {
  char *start = segment->base + (segment == pyf_images.first ? mailbox_size() : 0);
  for (block **link = &segment->blocks;; link = &(*link)->next) {
    char *end = *link ? (char *)*link : segment->base + segment->size;
    if (end - start >= size) {
      *(block *)start = (block){.next = *link, .size = size, .segment = segment};
      return *link = (block *)start;
    }
    if (!*link) return NULL;
    start = (char *)*link + (*link)->size;
  }
}

/* An empty coarray has a byte too, so that its address is in its segment. */
static block *allocate_shared(int64_t bytes) {
  int64_t size = sizeof(block) + rounded(bytes + 1, LINE);
  block *found = NULL;
  for (segment *each = pyf_images.newest; each && !found; each = each->older)
    found = fit_in(each, size);
  if (found) return found;
  drop_empty_segments(0);
  segment *new = add_segment(size);
  return new ? fit_in(new, size) : NULL;
}

static block *allocate_unshared(int64_t bytes, bool is_listed) {
  block *new = pyf_try_allocate(sizeof(block) + bytes);
  if (!new) return NULL;
  *new = (block){.next = is_listed ? unshared : NULL};
  if (is_listed) unshared = new;
  return new;
}

void pyf_create_first_segment(void) {
  pyf_images.first = add_segment(mailbox_size());
  if (!pyf_images.first) pyf_fatal(NULL, "there is no memory for the images to share");
  for (int64_t at = 0; at < statics.used; at += sizeof(registration)) {
    registration *each = (registration *)(statics.base + at);
    block *home = allocate_shared(each->size);
    if (!home) pyf_fatal(NULL, "cannot allocate a static coarray of %" PRId64 " bytes", each->size);
    *each->pointer = memcpy(home + 1, *each->pointer, each->size);
  }
}

place pyf_find(int32_t image, void *address, bool is_foreign) {
  if (image < 0 || image == pyf_images.me) return (place){pyf_images.me, address, address, NULL};
  for (const segment *each = pyf_images.newest; each; each = each->older) {
    char *remote = each->remote[image], *mapped = each->mapped[image];
    uintptr_t offset = (uintptr_t)address - (uintptr_t)(is_foreign ? remote : each->base);
    if (offset < (uintptr_t)each->size && remote)
      return (place){image, mapped ? mapped + offset : NULL, remote + offset, each};
  }
  if (!is_foreign) pyf_fatal(NULL, "what is coindexed is not a coarray on image %d", image + 1);
  return (place){image, NULL, address, NULL};
}

void *pyf_allocate_coarray(const char *where, int64_t size, int32_t corank, const int64_t *cobounds,
                           void **owner, void (*end)(void *), STATUS_ARGUMENTS) {
  team *team = pyf_images.current;
  for (int32_t i = 0; i < corank; i++)
    if (cobounds[2 * i + 1] < 1) pyf_fatal(where, "an upper cobound is less than its lower one");
  if (size < 0) size = LARGEST_COARRAY;
  /* Old programs give each image another size, and each then gets the greatest. */
  int status = pyf_agree(team, &size, 1);
  if (status) return pyf_report_images(where, status, team, stat, errmsg), NULL;
  block *new = size >= LARGEST_COARRAY ? NULL
               : pyf_images.first      ? allocate_shared(size)
                                       : allocate_unshared(size, true);
  if (!new) {
    pyf_report(where, STAT_NO_MEMORY, "there is not enough memory for the coarray", stat, errmsg);
    return NULL;
  }
  new->team = team, new->owner = owner, new->end = end;
  for (int32_t i = 0; i < corank; i++)
    memcpy((char *)(new + 1) - (i + 1) * sizeof *new->cobounds, cobounds + 2 * i, 16);
  return new + 1;
}

/* STAT may have an earlier error already. */
static bool synchronize(const char *where, STATUS_ARGUMENTS) {
  int status = pyf_barrier(pyf_images.current);
  return !status || pyf_report_images(where, status, pyf_images.current, stat, errmsg);
}

void pyf_end_allocation(const char *where, STATUS_ARGUMENTS) { synchronize(where, stat, errmsg); }

bool pyf_may_deallocate(const char *where, STATUS_ARGUMENTS) {
  return synchronize(where, stat, errmsg);
}

void *pyf_allocate_coarray_copy(int64_t size, const char *where) {
  block *new = allocate_unshared(size, false);
  if (!new) pyf_fatal(where, "cannot allocate %" PRId64 " bytes", size);
  return new + 1;
}

void pyf_leave_coarray(const char *where, void *data) {
  const team *team = ((block *)data - 1)->team;
  if (!team) return;
  if (team != pyf_images.current)
    pyf_fatal(where, "a coarray can be deallocated only in the team that allocated it");
  synchronize(where, NULL, NULL);
}

static void release(block *old) {
  block **link = old->segment ? &old->segment->blocks : &unshared;
  while (old->team && *link != old) link = &(*link)->next;
  if (old->team) *link = old->next;
  if (!old->segment) pyf_release(old);
}

void pyf_free_coarray(void *data) {
  block *old = (block *)data - 1;
  bool is_shared = old->segment;
  release(old);
  if (is_shared) drop_empty_segments(LARGEST_SPARE_SEGMENT);
}

void pyf_move_coarray(const char *where, void **owner, STATUS_ARGUMENTS) {
  if (*owner) ((block *)*owner - 1)->owner = owner;
  pyf_sync_all(where, stat, errmsg);
}

static block *any_block_of(const team *team) {
  for (block *each = unshared; each; each = each->next)
    if (each->team == team) return each;
  for (segment *segment = pyf_images.newest; segment; segment = segment->older)
    for (block *each = segment->blocks; each; each = each->next)
      if (each->team == team) return each;
  return NULL;
}

void pyf_end_coarrays_of(team *team) {
  for (block *each; (each = any_block_of(team));) {
    if (each->end) each->end(each->owner);
    *each->owner = NULL;
    release(each);
  }
  drop_empty_segments(0);
}
