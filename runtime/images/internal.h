/* What the parts of the coarray runtime share. None of it needs MPI: that lies behind `transport`,
 * which a program of one image does not have. */
#ifndef PYFLANG_IMAGES_INTERNAL_H
#define PYFLANG_IMAGES_INTERNAL_H

#include <stdlib.h>
#include <string.h>

#include "../intrinsics/arguments.h"
#include "core.h"
#include "images.h"
#include "storage.h"

#define STATUS_ARGUMENTS pyf_argument *stat, pyf_argument *errmsg

/* As in iso_fortran_env, whose stat_unlocked is zero; and as ALLOCATE gives. */
enum { STAT_UNLOCKED, STAT_LOCKED, STAT_LOCKED_OTHER_IMAGE, STAT_NO_MEMORY = 5020 };
enum { STOPPED = 6000, FAILED, STAT_UNLOCKED_FAILED_IMAGE, STAT_DEADLOCK, STAT_WRONG_IMAGES };

typedef struct {
  int64_t number, index; /* of a team, and in it from 1 */
} membership;

typedef struct team {
  struct team *parent, *children, *next_sibling;
  int64_t number;
  int32_t size, index; /* this image's, from 0 */
  int32_t *images;
  membership *formation; /* where FORM TEAM put each image of the parent */
  bool is_on_one_node;
  void *communicators; /* the transport's */
} team;

/* Memory that each image of a team has, with the same coarrays at the same offsets. */
typedef struct segment {
  struct segment *older;
  char *base;
  int64_t size;
  char **mapped, **remote; /* each image's base: in this process, or null; and in its own */
  team *team;
  struct block *blocks; /* by address */
  void *windows;        /* the transport's */
} segment;

typedef struct {
  int32_t image;
  char *mapped, *remote;
  const segment *segment; /* null for memory that is no coarray's */
} place;

/* Runs of `size` bytes. Dimensions that continue a run have been merged into it. */
typedef struct {
  int64_t size, rank;
  struct {
    int64_t extent, stride;
  } dim[PYF_MAX_RANK];
} section;

typedef struct {
  int32_t operation, is_wide; /* on 64 bits, or else 32 */
  int64_t value, compare;
} atomic_request;

typedef struct {
  /* Collective over the team. `create` fills in the addresses, or fails on every image. */
  bool (*create)(segment *segment);
  void (*destroy)(segment *segment);
  void (*broadcast)(team *team, void *data, int64_t size, int32_t index);
  void (*reduce)(team *team, pyf_operands data, pyf_combiner *combine);
  /* For memory that is not mapped. `post` does not wait, but keeps its order among the others. */
  void (*transfer)(place there, const section *section, char *packed, bool is_put);
  int64_t (*atomic)(place there, atomic_request request);
  void (*post)(place there, int64_t value);
  /* Answers other images' requests. The result is whether there were any. */
  bool (*serve)(void);
  void (*finish)(void);
  void (*abort)(int status);
} transport;

typedef struct {
  int32_t node, process;
  uintptr_t anchor; /* the address of its `pyf_images` */
  uint64_t nonce;
} peer;

/* What one image tells another. Only that image writes here. */
typedef struct {
  _Alignas(64) int64_t barriers[4];
  int64_t syncs, status;
} inbox;

enum { SCRATCH_BYTES = 64 << 10 };

/* It starts the first segment. */
typedef struct {
  int32_t is_asleep;
  _Alignas(64) char scratch[SCRATCH_BYTES];
  inbox from[];
} mailbox;

/* How many messages have gone to an image's inbox, and are due from it. */
typedef struct {
  int64_t barriers_sent, barriers_due, syncs, listed_in;
  uintptr_t *load_addresses; /* a copy of that image's, once they have been needed */
} tally;

enum { MOST_OBJECTS = 512 };

typedef struct {
  uint64_t nonce;
  int32_t me, count;
  team *current, initial;
  segment *newest, *first;
  const transport *transport;
  const peer *peers;
  tally *tallies;
  bool is_crowded;     /* the node has more images than processors */
  bool reaches_peers;  /* the kernel lets this process copy from and to the node's others */
  uintptr_t load_addresses[MOST_OBJECTS]; /* of the program and its shared libraries */
} image_state;

extern image_state pyf_images;

static inline mailbox *mailbox_of(int32_t image) {
  return (mailbox *)pyf_images.first->mapped[image];
}

/* Zero, STOPPED or FAILED, as far as this image has heard. */
static inline int status_of(int32_t image) {
  if (image == pyf_images.me) return 0;
  return __atomic_load_n(&mailbox_of(pyf_images.me)->from[image].status, __ATOMIC_ACQUIRE);
}

static inline void *zeroed(int64_t size) { return memset(pyf_allocate(size, NULL), 0, size); }

/* teams.c. An error goes to STAT, or else ends the program. The result is whether all is well. */
bool pyf_report(const char *where, int code, const char *message, STATUS_ARGUMENTS);
bool pyf_report_images(const char *where, int status, const team *team, STATUS_ARGUMENTS);
int32_t pyf_image_in(const char *where, const team *team, int64_t index);

/* launch.c */
void pyf_launch_images(const transport *transport, int32_t me, int32_t count, const peer *peers);
void pyf_check_peers(void);

/* memory.c */
void pyf_create_first_segment(void);
place pyf_find(int32_t image, void *address, bool is_foreign);
void pyf_end_coarrays_of(team *team);

/* views.c */
int64_t pyf_section_bytes(const section *section);
void pyf_copy_section(const section *section, char *strided, char *packed, bool to_strided);
bool pyf_copy_with_peer(place there, const section *section, char *packed, bool is_put);
void pyf_transfer_now(place there, const section *section, char *packed, bool is_put);

/* batches.c. Outside a batch, the transfer is made at once. */
void pyf_transfer_in_batch(place there, const section *section, char *packed, bool is_put);

/* types.c. It comes before MPI starts, and loads libraries of its own choice. */
void pyf_note_load_addresses(void);

/* waiting.c. A waiter calls `pyf_relax` until its condition holds. */
typedef struct {
  bool polls; /* nothing will wake it */
  int64_t since, checked;
} waiter;
void pyf_relax(waiter *waiter);
void pyf_notice_polling(void);
void pyf_wake(int32_t image);

/* barriers.c. A barrier gives zero, or the status of the images that cannot come. */
int pyf_barrier(team *team);
void pyf_tell(int32_t image, int64_t *word, int64_t value);

/* atomics.c */
int64_t pyf_apply_atomic(void *address, atomic_request request);

/* collectives.c. Each word becomes the greatest that any image has there. */
int pyf_agree(team *team, int64_t *words, int64_t count);

#endif
