/* What the files of the device runtime share. */
#ifndef PYFLANG_DEVICE_INTERNAL_H
#define PYFLANG_DEVICE_INTERNAL_H

#include <pthread.h>

#include "core.h"
#include "device.h"
#include "reach.h"
#include "recovery.h"

typedef struct {
  char *start;
  int64_t size;
} pyf_range;

/* Work on one queue runs in order, as does one thread's work on PYF_QUEUE_NONE. A failure is fatal
 * at `where`. */
typedef struct {
  int32_t queue;
  const char *where;
} pyf_request;

typedef struct {
  pyf_range host;
  const char *device;
} pyf_piece;

/* Runs of `width` adjacent bytes, each `stride` bytes after the last. */
typedef struct {
  char *start;
  int64_t width, count, stride;
} pyf_rows;
enum { PYF_WIDEST_ROW = 1 << 18 };

/* What a kind of device with its own memory must provide. Copies may still be under way when they
 * return, but `to_device` has read the host's data. */
typedef struct {
  const char *name, *vendor;
  int32_t acc_type;
  int32_t requirements;  /* those that it can meet */
  bool runs_host_code;   /* kernels run on the host's cores, and the host can read its memory */
  void *(*allocate)(pyf_device *, int64_t size, pyf_request); /* null when memory is full */
  void (*release)(pyf_device *, void *address, int64_t size, pyf_request);
  void *(*allocate_managed)(pyf_device *, int64_t size); /* likewise */
  void (*release_managed)(pyf_device *, pyf_range);
  void (*to_device)(pyf_device *, void *to, const void *from, int64_t size, pyf_request);
  void (*to_host)(pyf_device *, void *to, const void *from, int64_t size, pyf_request);
  /* Copies pieces that are close together and in order to the host, in one transfer. It is null
   * where that would gain nothing. */
  void (*scatter)(pyf_device *, const pyf_piece *pieces, int64_t count, pyf_request);
  /* Likewise, copies rows that have the same stride on the device, either way. */
  void (*copy_rows)(pyf_device *, pyf_rows host, char *device, bool to_device, pyf_request);
  /* For a request without a queue, these wait until this thread's work is complete; the second
   * only if that has more than kernels in it. */
  void (*finish)(pyf_device *, pyf_request);
  void (*finish_copies)(pyf_device *, pyf_request);
  /* Waits for the copies that queues have yet to make to this memory. */
  void (*await_host_data)(pyf_device *, pyf_range host, const char *where);
  void (*zero)(pyf_device *, void *address, int64_t size, pyf_request);
  /* The storage of a declared variable, which holds its initial value. */
  void *(*global)(pyf_device *, void *host, int64_t size, const void *initial);
  /* Copies data to the host and waits. If a kernel allocated that data, this also frees it. */
  void (*reclaim)(pyf_device *, void *to, void *from, int64_t size, pyf_request);
  /* Whether memory that the host can read is yet, in part, the device's. */
  bool (*owns)(pyf_device *, pyf_range);
  void (*wait)(pyf_device *, int32_t awaited, pyf_request);
  bool (*is_idle)(pyf_device *, int32_t queue);
  int64_t (*memory)(pyf_device *, bool only_free);
  /* These two may be null. One makes it the device that the vendor's libraries use on this thread.
   * The other returns the memory that the driver has kept for reuse. */
  void (*make_current)(pyf_device *, const char *where);
  void (*trim)(pyf_device *, const char *where);
  /* Null, or they make copies of the host's memory faster for a time, if the answer is true. */
  bool (*pin)(pyf_device *, pyf_range host, const char *where);
  void (*unpin)(pyf_range host, const char *where);
  const struct pyf_cuda_backend *cuda; /* null if the host's cores stand in for CUDA's host API */
} pyf_driver;

extern const pyf_driver pyf_sim_driver;
void pyf_sim_poison(void *storage, int64_t size);
bool pyf_sim_is_poison(const void *storage, int64_t size);

/* Null if there are none, and then `obstacle` says why. It is a fault unless the machine simply
 * has no driver or no GPU. */
const pyf_driver *pyf_find_gpus(int32_t *count, const char **obstacle, bool *is_fault);

typedef struct pyf_pack pyf_pack;
enum { PYF_PACK_BUCKETS = 31 };

struct pyf_device {
  const pyf_driver *driver;
  int32_t number;
  bool is_open, was_shut_down;
  bool shares_memory;
  bool has_users_storage; /* some block's does, and the host might be able to read that */
  pthread_mutex_t lock; /* guards the tables */
  void *blocks;         /* the present table: a search tree of pyf_block */
  void *allocations;    /* what the user allocated: a search tree of pyf_range */
  uint64_t attachment_changes; /* counts those that outlast a compute construct */
  uint64_t removals;           /* of blocks */
  void *state;          /* the driver's */
  pyf_pack *packs[PYF_PACK_BUCKETS], *packs_in_use;
  pthread_cond_t pack_released;
};

/* For a lock under which the program may fail. */
static inline void pyf_unlock_after_failure(void *lock) { pthread_mutex_unlock(lock); }

static inline void pyf_lock(pthread_mutex_t *lock) {
  pthread_mutex_lock(lock);
  pyf_undo_on_failure(pyf_unlock_after_failure, lock);
}

static inline void pyf_unlock(pthread_mutex_t *lock) {
  pyf_cancel_undo(lock);
  pthread_mutex_unlock(lock);
}

/* Unlike `pthread_once`, it tries again after a failure. */
typedef struct {
  pthread_mutex_t lock;
  bool is_done;
} pyf_once;

static inline void pyf_do_once(pyf_once *once, void (*action)(void)) {
  if (__atomic_load_n(&once->is_done, __ATOMIC_ACQUIRE)) return;
  pyf_lock(&once->lock);
  if (!once->is_done) action();
  __atomic_store_n(&once->is_done, true, __ATOMIC_RELEASE);
  pyf_unlock(&once->lock);
}

/* devices.c */

enum { PYF_MAX_DEVICES = 64 };

int32_t pyf_device_count(void);
int32_t pyf_omp_target_is_accessible(const void *host, size_t size, int32_t number);
const pyf_driver *pyf_device_driver(void); /* null when there is only the host */
pyf_device *pyf_device_open(int32_t number, const char *where);
pyf_device *pyf_device_make_current(pyf_device *device, const char *where); /* or the host */
void pyf_device_finish_later(const pyf_device *device);
void pyf_device_close(int32_t number);
pyf_device *pyf_device_executing(void);
bool pyf_cores_stand_in(void); /* for the GPU that the program was built for, on request */
bool pyf_has_gpu_code(void);
bool pyf_offload_is_mandatory(void);
bool pyf_offload_is_disabled(void);

static inline bool pyf_has_own_memory(const pyf_device *device) {
  return device && !device->shares_memory;
}

/* target_tasks.c. Its queues have numbers that OpenACC leaves free. */

enum { PYF_FIRST_TARGET_QUEUE = -64, PYF_TARGET_QUEUES = 8 };

void pyf_await_serial_target_tasks(pyf_device *device);

/* A trace on `sim` looks at each result as soon as it is asked for. */
extern int pyf_tracing;
static inline bool pyf_has_queues(const pyf_device *device) {
  return pyf_has_own_memory(device) && !(device->driver->runs_host_code && pyf_tracing);
}

/* foreign_openmp.c */

bool pyf_has_foreign_openmp(void);

/* sim_queues.c */

/* `run` is given a copy of the arguments, followed by one of `data`. It writes to `host`. */
typedef struct {
  void (*run)(void *);
  const void *arguments;
  int64_t size;
  pyf_range data, host;
} pyf_job;

bool pyf_sim_defers(const pyf_device *device, int32_t queue);
void pyf_sim_defer(pyf_device *device, int32_t queue, pyf_job job);
void pyf_sim_wait(pyf_device *device, int32_t awaited, pyf_request request);
void pyf_sim_await_downloads(pyf_range host, int32_t except);
void pyf_sim_free_when_idle(void *storage);
void pyf_sim_merge_queue(pyf_device *device, int32_t queue, int32_t into); /* while both are idle */

/* cudafor/streams.c. A CUDA stream, to which the program may give work of its own. */

enum { PYF_LEGACY_QUEUE = -1000 }; /* that of a GPU's null stream; other streams' lie below it */

int64_t pyf_cuda_stream_of(pyf_device *device, int32_t queue);

/* downloads.c */

void pyf_note_download(pyf_device *device);

/* memory.c. These also take the host. */

void *pyf_device_malloc(pyf_device *device, int64_t size, const char *where);
void pyf_device_free(pyf_device *device, void *address, const char *where);
void pyf_device_free_all(pyf_device *device, pyf_request request); /* with its lock held */
void pyf_device_copy(pyf_device *to_device, void *to, pyf_device *from_device, const void *from,
                     int64_t size, pyf_request request);

/* managed.c */

bool pyf_has_managed_memory(void);
bool pyf_is_managed(const void *address);
/* The second waits for the queues of the devices that the first was told of. */
void pyf_note_queued_work(const pyf_device *device);
void pyf_await_managed_memory(const char *where);

/* table.c. The caller holds the device's lock. */

/* A pointer or descriptor inside a block, whose device copy points to device memory. */
typedef struct {
  pyf_range holder;
  int64_t count;
  char *image;     /* what the device copy holds */
  bool is_lasting; /* a data directive made it, and not a compute construct */
  uint64_t made_by;
} pyf_attachment;

/* An item of a clause, for messages. */
typedef struct {
  const char *name, *where;
  bool is_openmp;
  int32_t rank;
  int64_t lower[PYF_MAX_RANK], upper[PYF_MAX_RANK];
} pyf_item;

typedef struct pyf_history pyf_history;

/* A device copy is aligned as the host data is, up to this. */
enum { PYF_BLOCK_ALIGNMENT = 16 };

typedef struct {
  pyf_range host;
  char *device;
  int64_t structured, dynamic;
  bool is_permanent; /* declared or associated: no count ends it, and its storage is not ours */
  bool is_declared;
  bool was_copied; /* to the host, in whole or in part */
  bool is_pinned;
  int64_t bytes_copied; /* in large pieces, since pinning was last tried */
  bool was_queued; /* then `queue` has used it, or several have */
  int32_t queue;
  /* Of one that a target task made: its queue, and a bit for each queue yet to wait for that. */
  int32_t made_on;
  uint32_t unordered_queues;
  /* A scalar's value on the device, from its last upload until a kernel may have changed it. It is
   * never known of one that is exposed: whose device address may be kept and used at any time. */
  bool is_value_known, is_exposed;
  char value[16];
  bool is_replaced; /* a kernel has given its allocatable other data */
  /* Directives, by serial number: a clause named it; it is copied out; a kernel deallocated it. */
  uint64_t stated_by, copied_by, emptied_by;
  uint64_t created_by, counted_by;
  pyf_attachment *attachments;     /* in order of address */
  int64_t attachment_count;
  pyf_history *history;
  pyf_item item;
} pyf_block;

void pyf_tree_insert(void *key, void **tree, int (*compare)(const void *, const void *));
int pyf_compare_ranges(const void *left, const void *right);
pyf_block *pyf_block_overlapping(pyf_device *device, pyf_range range);
pyf_block *pyf_block_containing(pyf_device *device, pyf_range range);
/* In the order of their host addresses. */
void pyf_for_each_block(pyf_device *device, void (*visit)(pyf_block *, void *), void *state);
pyf_block *pyf_block_at_device_address(pyf_device *device, const char *address);
pyf_block *pyf_block_insert(pyf_device *device, pyf_range range, void *storage, bool is_permanent,
                            const pyf_item *item);
void pyf_block_remove(pyf_device *device, pyf_block *block, pyf_request request);
void pyf_block_transfer(pyf_device *device, pyf_block *block, pyf_range range, bool to_device,
                        pyf_request request);
pyf_attachment *pyf_attachment_at(pyf_block *block, pyf_range holder); /* or null */
pyf_attachment *pyf_attach(pyf_device *device, pyf_range holder, int64_t displacement,
                           pyf_request request); /* null if the holder is not present */
void pyf_detach(pyf_device *device, pyf_range holder, bool entirely, pyf_request request);

static inline char *pyf_on_device(const pyf_block *block, const char *host) {
  return (char *)((uintptr_t)block->device + ((uintptr_t)host - (uintptr_t)block->host.start));
}

static inline bool pyf_is_unreferenced(const pyf_block *block) {
  return !block->structured && !block->dynamic && !block->is_permanent;
}

/* maps.c */

/* The device address of an empty allocation. No allocator owns it, so a kernel may free it. */
enum { PYF_EMPTY_ADDRESS = 32 };

typedef struct {
  pyf_range range; /* from the first byte of the section to its last */
  int32_t flags;
  void **base, *origin; /* `origin` is what `base` held on the host */
  pyf_range holder;
  pyf_range whole; /* if it has a start: what a new block for the record must cover */
  pyf_edge *edge;  /* of a holder that a kernel may give other data */
  bool is_attached, is_packed, is_copied_out;
  bool is_managed; /* it is its own device copy, unless the program has given it another */
  int64_t packed_at;
  pyf_item item;
  /* The section, as runs of adjacent bytes. */
  char *first;
  int64_t run;
  int32_t rank;
  int64_t extent[PYF_MAX_RANK], stride[PYF_MAX_RANK];
  char *device; /* of range.start, once it has been entered */
  pyf_block *block; /* valid only while entering */
} pyf_map;

/* The arguments of pyf_maps_follow. Without objects, `node` may also be a global's edge. */
typedef struct {
  const pyf_descriptor *objects;
  pyf_edge *node;
  const int64_t *subscripts;
} pyf_root;

struct pyf_maps {
  pyf_device *device;
  pyf_request request;
  bool is_openmp;
  int64_t count, capacity;
  pyf_map *records;
  int64_t packed_bytes;
  pyf_pack *pack;
  pyf_root *roots;
  int64_t root_count;
  uint64_t serial; /* of the entry or exit that is under way */
};

#define EACH_MAP(map, maps) \
  for (pyf_map *map = (maps)->records; map < (maps)->records + (maps)->count; map++)

/* reach.c. The first adds records before any is entered, and the second after. */

void pyf_reach_globals(pyf_maps *maps);
void pyf_reach_components(pyf_maps *maps);
bool pyf_is_host_data(pyf_device *device, pyf_range range);
pyf_edge *pyf_exported(const pyf_edge *key, int64_t number); /* null after the last */

/* What a pointer or allocatable holds: its own descriptor, or else `bare`, which is filled in. */
const pyf_descriptor *pyf_held_by(const pyf_edge *edge, const char *holder, pyf_descriptor *bare);
const pyf_type *pyf_type_held_by(const pyf_edge *edge, const char *holder);

#define EACH_EDGE(edge, node) for (pyf_edge *edge = (node); edge->kind != PYF_EDGE_END; edge++)

/* reallocation.c. Once a construct's references have been dropped, and before it copies out. */

void pyf_adopt_reallocations(pyf_maps *maps);

/* For each pointer and allocatable that lies in an object. */
typedef void pyf_holder_action(void *state, pyf_edge *edge, char *holder);
void pyf_each_component(void *state, pyf_edge *node, char *object, const pyf_type *type,
                        pyf_holder_action *act);

/* plain_code.c */

void pyf_export_plain_code(void);

/* packs.c, in the order of a construct's calls. Only copying out is done without the lock. */

void pyf_await_packs(pyf_maps *maps);
void pyf_choose_packed(pyf_maps *maps);
void pyf_pack_enter(pyf_maps *maps);
void pyf_pack_copy_out(pyf_maps *maps);
void pyf_pack_release(pyf_maps *maps);
void pyf_free_packs(pyf_device *device, pyf_request request);

/* queries.c. These also take the host, and take the lock themselves. */

bool pyf_is_present(pyf_device *device, pyf_range range);
void *pyf_device_address(pyf_device *device, const void *host);
void *pyf_host_address(pyf_device *device, const void *address);
bool pyf_associate(pyf_device *device, pyf_range range, void *storage, const char *where);
bool pyf_disassociate(pyf_device *device, void *host);
pyf_range pyf_range_of(const pyf_descriptor *section);

/* trace.c */

enum { PYF_TRACE_DATA = 1, PYF_TRACE_PROFILE = 2, PYF_TRACE_STALE = 4 };
typedef enum { PYF_ALLOCATE, PYF_FREE, PYF_TO_DEVICE, PYF_TO_HOST, PYF_LAUNCH } pyf_event;

void pyf_trace_start(void);
double pyf_trace_clock(void);
/* Under a profile, waits for the work just given, so that its time is charged to its own line. */
void pyf_trace_wait(pyf_device *device, pyf_request request);
/* `host` is the data that was moved, or null. */
void pyf_trace(pyf_event event, const pyf_item *item, const void *host, int64_t size,
               const char *where, double started);

/* stale.c. A block has a history only while that is traced. A null `where` is the program's end. */

void pyf_stale_create(pyf_block *block);
void pyf_stale_transfer(pyf_block *block, pyf_range range, bool to_device, const pyf_map *map);
void pyf_stale_launch(pyf_device *device, pyf_block *block, const pyf_map *map);
void pyf_stale_result(pyf_device *device, pyf_block *block, const pyf_map *map);
void pyf_stale_note_routine(pyf_device *device, pyf_block *block);
void pyf_stale_check_routines(pyf_device *device, bool is_openmp, const char *where);
void pyf_stale_discard(pyf_block *block, const char *where);
void pyf_stale_finish(pyf_device *device);

/* "a(1:10,0:4)", in a buffer of the caller's. */
typedef struct {
  char text[256];
} pyf_label;
pyf_label pyf_label_of(const pyf_item *item);

void *pyf_device_realloc(void *old, int64_t size); /* of host memory; never fails */

#endif
