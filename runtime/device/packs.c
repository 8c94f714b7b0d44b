/* The scalars and small arrays that a compute construct maps, where they are not yet present.
 *
 * A transfer costs microseconds whatever its size, so these are packed into one record on the
 * device, and come back in one transfer. They mostly start with the same values each time that the
 * construct runs, as a sum starts at zero. So one upload writes many records, and later runs each
 * take the next of them, with no upload at all.
 *
 * Packed data is not in the present table. A directive that names it waits for the construct to
 * end, so that two host threads never have separate copies of one variable. */
#include <string.h>

#include "internal.h"

enum { LARGEST_ITEM = 256, LARGEST_RECORD = 1024, BATCH_BYTES = 4096, MOST_RECORDS = 64 };

/* The records of one construct, for one thread and queue. */
struct pyf_pack {
  pyf_pack *next, *next_in_use;
  pyf_request request;
  pyf_maps *user; /* null between runs */
  pthread_t thread;
  char *batch;  /* on the device */
  int64_t size; /* of each record */
  int64_t records_left;
  char initial[LARGEST_RECORD];
};

static bool overlap(const pyf_map *a, const pyf_map *b) {
  return a->range.size && b->range.size && !pyf_compare_ranges(&a->range, &b->range);
}

static bool is_own(const pyf_pack *pack) { return pthread_equal(pack->thread, pthread_self()); }

static bool holds_any_of(const pyf_pack *pack, const pyf_maps *maps) {
  if (is_own(pack)) return false;
  EACH_MAP(held, pack->user) {
    if (!held->is_packed || held->flags & PYF_MAP_PRIVATE) continue;
    EACH_MAP(map, maps) if (overlap(held, map)) return true;
  }
  return false;
}

void pyf_await_packs(pyf_maps *maps) {
  pyf_device *device = maps->device;
  for (pyf_pack *pack = device->packs_in_use; pack;) {
    bool must_wait = holds_any_of(pack, maps);
    if (must_wait) pthread_cond_wait(&device->pack_released, &device->lock);
    pack = must_wait ? device->packs_in_use : pack->next_in_use;
  }
}

static bool is_packable(const pyf_maps *maps, const pyf_map *map) {
  if (!(map->flags & PYF_MAP_PACKABLE) || map->rank || map->holder.start) return false;
  if (!map->range.size || map->range.size > LARGEST_ITEM) return false;
  if (map->flags & PYF_MAP_PRIVATE) return true;
  if (map->is_managed || map->whole.size > map->range.size) return false;
  if (pyf_block_overlapping(maps->device, map->range)) return false;
  EACH_MAP(other, maps) {
    if (other != map && (overlap(other, map) || other->base == map->base)) return false;
  }
  return true;
}

/* Where an item goes in a record that has `used` bytes so far. */
static int64_t offset_after(int64_t used, const pyf_map *map) {
  int64_t alignment = map->range.size & -map->range.size;
  if (alignment > PYF_BLOCK_ALIGNMENT) alignment = PYF_BLOCK_ALIGNMENT;
  return (used + alignment - 1) & -alignment;
}

void pyf_choose_packed(pyf_maps *maps) {
  if (!maps->device->driver->scatter) return;
  int64_t used = 0;
  EACH_MAP(map, maps) {
    int64_t end = is_packable(maps, map) ? offset_after(used, map) + map->range.size : 0;
    map->is_packed = end && end <= LARGEST_RECORD;
    if (map->is_packed) used = end;
  }
  maps->packed_bytes = (used + PYF_BLOCK_ALIGNMENT - 1) & -PYF_BLOCK_ALIGNMENT;
}

static pyf_pack *acquire(pyf_maps *maps) {
  pyf_device *device = maps->device;
  pyf_request request = maps->request;
  pyf_pack **bucket = &device->packs[(uintptr_t)request.where % PYF_PACK_BUCKETS], *pack = *bucket;
  while (pack && (pack->user || pack->request.where != request.where ||
                  pack->request.queue != request.queue || !is_own(pack)))
    pack = pack->next;
  if (!pack) {
    pack = pyf_device_realloc(NULL, sizeof *pack);
    *pack = (pyf_pack){.next = *bucket, .request = request, .thread = pthread_self()};
    *bucket = pack;
  }
  pack->user = maps;
  pack->next_in_use = device->packs_in_use;
  return device->packs_in_use = pack;
}

/* The queue's order keeps this from overwriting a record that an earlier kernel still uses. */
static void refill(pyf_device *device, pyf_pack *pack, const char *initial, int64_t size) {
  char records[BATCH_BYTES];
  int64_t count = BATCH_BYTES / size < MOST_RECORDS ? BATCH_BYTES / size : MOST_RECORDS;
  for (int64_t i = 0; i < count; i++) memcpy(records + i * size, initial, size);
  device->driver->to_device(device, pack->batch, records, count * size, pack->request);
  memcpy(pack->initial, initial, size);
  pack->size = size;
  pack->records_left = count;
}

static void trace_packed(const pyf_maps *maps, int32_t direction, double started) {
  pyf_trace_wait(maps->device, maps->request);
  EACH_MAP(map, maps) {
    if (!map->is_packed || !(map->flags & direction)) continue;
    pyf_event event = direction == PYF_MAP_TO ? PYF_TO_DEVICE : PYF_TO_HOST;
    pyf_trace(event, &map->item, map->first, map->range.size, map->item.where, started);
    started = pyf_trace_clock(); /* the first item bears the cost of them all */
  }
}

void pyf_pack_enter(pyf_maps *maps) {
  pyf_device *device = maps->device;
  double started = pyf_tracing ? pyf_trace_clock() : 0;
  int64_t size = maps->packed_bytes, used = 0;
  char initial[size];
  memset(initial, 0, size);
  EACH_MAP(map, maps) {
    if (!map->is_packed) continue;
    map->packed_at = offset_after(used, map);
    used = map->packed_at + map->range.size;
    if (!(map->flags & PYF_MAP_TO)) continue;
    device->driver->await_host_data(device, map->range, maps->request.where);
    memcpy(initial + map->packed_at, map->range.start, map->range.size);
  }
  pyf_pack *pack = maps->pack = acquire(maps);
  if (!pack->batch) pack->batch = device->driver->allocate(device, BATCH_BYTES, maps->request);
  if (!pack->batch) pyf_fatal(maps->request.where, "the device has no room for the scalars");
  if (!pack->records_left || pack->size != size || memcmp(pack->initial, initial, size))
    refill(device, pack, initial, size);
  char *record = pack->batch + --pack->records_left * size;
  EACH_MAP(map, maps) if (map->is_packed) map->device = record + map->packed_at;
  if (pyf_tracing) trace_packed(maps, PYF_MAP_TO, started);
}

void pyf_pack_copy_out(pyf_maps *maps) {
  double started = pyf_tracing ? pyf_trace_clock() : 0;
  pyf_piece pieces[maps->count];
  int64_t count = 0;
  EACH_MAP(map, maps) {
    if (map->is_packed && map->flags & PYF_MAP_FROM)
      pieces[count++] = (pyf_piece){map->range, map->device};
  }
  if (count) pyf_note_download(maps->device);
  if (count) maps->device->driver->scatter(maps->device, pieces, count, maps->request);
  if (pyf_tracing) trace_packed(maps, PYF_MAP_FROM, started);
}

void pyf_pack_release(pyf_maps *maps) {
  pyf_device *device = maps->device;
  pyf_pack **link = &device->packs_in_use;
  while (*link != maps->pack) link = &(*link)->next_in_use;
  *link = maps->pack->next_in_use;
  maps->pack->user = NULL;
  pthread_cond_broadcast(&device->pack_released);
}

void pyf_free_packs(pyf_device *device, pyf_request request) {
  for (int bucket = 0; bucket < PYF_PACK_BUCKETS; bucket++) {
    for (pyf_pack *pack = device->packs[bucket]; pack; pack = pack->next) {
      if (pack->user || !pack->batch) continue;
      device->driver->release(device, pack->batch, BATCH_BYTES, request);
      pack->batch = NULL;
      pack->records_left = 0;
    }
  }
}
