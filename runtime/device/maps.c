/* Data directives: lists of map records, applied to the present table.
 *
 * A directive counts as one reference to a block, however many of its records fall inside it. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

int32_t omp_get_level(void);

pyf_maps *pyf_maps_new(pyf_device *device, int32_t queue, bool is_openmp, const char *where) {
  /* A routine that a kernel calls has its data where it runs. */
  if (!pyf_has_own_memory(device) || pyf_device_executing()) return NULL;
  if (queue == PYF_QUEUE_DEFAULT) queue = pyf_acc_get_default_async();
  pyf_maps *maps = pyf_device_realloc(NULL, sizeof *maps);
  *maps = (pyf_maps){.device = device, .request = {queue, where}, .is_openmp = is_openmp};
  return maps;
}

void pyf_maps_add(pyf_maps *maps, const pyf_descriptor *section, int32_t flags, const char *name,
                  void **base, void *holder, int64_t holder_size) {
  if (flags & PYF_MAP_TRACED && !(pyf_tracing & PYF_TRACE_STALE)) return;
  if (maps->count == maps->capacity) {
    maps->capacity = 2 * maps->capacity + 8;
    maps->records = pyf_device_realloc(maps->records, maps->capacity * sizeof(pyf_map));
  }
  pyf_map *map = &maps->records[maps->count++];
  map->range = pyf_range_of(section);
  map->flags = flags;
  map->base = base;
  map->holder = (pyf_range){holder, holder_size};
  map->whole = (pyf_range){0};
  map->edge = NULL;
  map->first = section->base;
  map->run = section->element_size;
  map->rank = 0;
  map->device = NULL;
  map->block = NULL;
  map->is_packed = map->is_attached = false;
  map->is_managed = !(flags & PYF_MAP_PRIVATE) && pyf_is_managed(map->range.start);
  map->item.name = name;
  map->item.where = maps->request.where;
  map->item.is_openmp = maps->is_openmp;
  map->item.rank = section->base ? section->rank : 0;
  for (int d = 0; d < map->item.rank; d++) {
    pyf_dim dim = section->dim[d];
    map->item.lower[d] = dim.lower;
    map->item.upper[d] = dim.lower + dim.extent - 1;
    if (!map->rank && dim.stride == map->run) {
      map->run *= dim.extent;
    } else if (map->rank && dim.stride == map->stride[map->rank - 1] * map->extent[map->rank - 1]) {
      map->extent[map->rank - 1] *= dim.extent;
    } else if (dim.extent != 1) {
      map->extent[map->rank] = dim.extent;
      map->stride[map->rank++] = dim.stride;
    }
  }
  if (flags & PYF_MAP_SELF && map->range.size && !map->is_managed)
    pyf_fatal(map->item.where, "'%s' is mapped with 'self', but the device has its own memory",
              pyf_label_of(&map->item).text);
}

static uint64_t begin(pyf_maps *maps) {
  static uint64_t serial;
  pyf_lock(&maps->device->lock);
  if (maps->pack) pyf_pack_release(maps);
  pyf_await_packs(maps);
  return maps->serial = __atomic_add_fetch(&serial, 1, __ATOMIC_RELAXED);
}

/* One wait serves all the copies of a directive. */
static void complete_copies(const pyf_maps *maps) {
  maps->device->driver->finish_copies(maps->device, maps->request);
}

static void finish(pyf_maps *maps, bool keep) {
  pyf_unlock(&maps->device->lock);
  if (keep) return;
  free(maps->records);
  free(maps->roots);
  free(maps);
}

static pyf_range intersection(pyf_range a, pyf_range b) {
  char *start = a.start > b.start ? a.start : b.start;
  char *end = a.start + a.size < b.start + b.size ? a.start + a.size : b.start + b.size;
  return (pyf_range){start, end - start};
}

static pyf_range hull(pyf_range a, pyf_range b) {
  char *start = a.start < b.start ? a.start : b.start;
  char *end = a.start + a.size > b.start + b.size ? a.start + a.size : b.start + b.size;
  return (pyf_range){start, end - start};
}

/* Whether the runs along its first dimension, as in a face of a halo, can go in one transfer. */
static bool has_rows(const pyf_maps *maps, const pyf_map *map, const pyf_block *block) {
  bool is_inside = intersection(map->range, block->host).size == map->range.size;
  return maps->device->driver->copy_rows && is_inside && !block->attachment_count && map->rank &&
         map->stride[0] > map->run && map->run > 0 && map->run <= PYF_WIDEST_ROW;
}

/* Copies the elements of a section, as far as they are in the block. */
static void transfer(pyf_maps *maps, const pyf_map *map, pyf_block *block, bool to_device) {
  if (!map->range.size) return;
  if (!to_device) pyf_note_download(maps->device);
  double started = pyf_tracing ? pyf_trace_clock() : 0;
  int64_t index[PYF_MAX_RANK] = {0}, moved = 0;
  char *run = map->first;
  for (int d, by_rows = has_rows(maps, map, block);;) {
    if (by_rows) {
      pyf_rows rows = {run, map->run, map->extent[0], map->stride[0]};
      char *there = pyf_on_device(block, run);
      maps->device->driver->copy_rows(maps->device, rows, there, to_device, maps->request);
      block->is_value_known = false;
      moved += rows.count * rows.width;
    } else {
      pyf_range range = intersection((pyf_range){run, map->run}, block->host);
      if (block->history) pyf_stale_transfer(block, range, to_device, map);
      pyf_block_transfer(maps->device, block, range, to_device, maps->request);
      moved += range.size > 0 ? range.size : 0;
    }
    for (d = by_rows; d < map->rank && ++index[d] == map->extent[d]; index[d++] = 0)
      run -= (map->extent[d] - 1) * map->stride[d];
    if (d == map->rank) break;
    run += map->stride[d];
  }
  if (pyf_tracing) {
    pyf_trace_wait(maps->device, maps->request);
    pyf_event event = to_device ? PYF_TO_DEVICE : PYF_TO_HOST;
    bool is_whole = moved == map->range.size;
    pyf_trace(event, &map->item, is_whole ? map->first : NULL, moved, map->item.where, started);
  }
}

NORETURN static void fail_absent(pyf_maps *maps, const pyf_map *map) {
  finish(maps, true);
  pyf_fatal(map->item.where, "'%s' is not present on the device", pyf_label_of(&map->item).text);
}

NORETURN static void fail_partly_present(pyf_maps *maps, const pyf_map *map,
                                         const pyf_block *block) {
  finish(maps, true);
  pyf_fatal(map->item.where,
            "'%s' is only partly present on the device\n%s: note: '%s' was put there by this",
            pyf_label_of(&map->item).text, block->item.where, pyf_label_of(&block->item).text);
}

/* The block that a record refers to. Null if there is none and the record allows that. */
static pyf_block *look_up(pyf_maps *maps, const pyf_map *map) {
  if (!map->range.start) return NULL;
  pyf_block *block = pyf_block_containing(maps->device, map->range);
  if (block) return block;
  block = pyf_block_overlapping(maps->device, map->range);
  if (!block && map->is_managed) return NULL;
  if (!block && map->flags & PYF_MAP_PRESENT && map->range.size) fail_absent(maps, map);
  if (block && !(map->flags & (PYF_MAP_IMPLICIT | PYF_MAP_POINTER)))
    fail_partly_present(maps, map, block);
  return block;
}

static bool may_create(const pyf_map *map) {
  int32_t only_looks = PYF_MAP_PRESENT | PYF_MAP_IF_PRESENT | PYF_MAP_POINTER | PYF_MAP_PRIVATE;
  bool is_elsewhere = map->is_packed || map->is_managed;
  return map->range.size && !(map->flags & (only_looks | PYF_MAP_PARAMETER)) && !is_elsewhere;
}

static char *allocate(pyf_maps *maps, const pyf_map *map, pyf_range range) {
  pyf_device *device = maps->device;
  int64_t skew = (uintptr_t)range.start % PYF_BLOCK_ALIGNMENT;
  char *storage = device->driver->allocate(device, range.size + skew, maps->request);
  if (!storage) {
    finish(maps, true);
    pyf_fatal(map->item.where, "the device has no room for the %lld bytes of '%s'",
              (long long)range.size, pyf_label_of(&map->item).text);
  }
  if (pyf_tracing) pyf_trace(PYF_ALLOCATE, &map->item, NULL, range.size, map->item.where, 0);
  return storage + skew;
}

/* One block for a record, and for the others that are parts of the same variable or share storage
 * with it. The many records of a mapper have no base, and are spared the search. */
static pyf_block *create(pyf_maps *maps, const pyf_map *map) {
  bool is_joined = map->whole.start && !pyf_block_overlapping(maps->device, map->whole);
  pyf_range range = is_joined ? map->whole : map->range;
  for (int64_t size = 0; map->base && size < range.size;) {
    size = range.size;
    EACH_MAP(other, maps) {
      if (!may_create(other)) continue;
      if (other->base != map->base && pyf_compare_ranges(&range, &other->range)) continue;
      pyf_range joined = hull(range, other->range);
      if (!pyf_block_overlapping(maps->device, joined)) range = joined;
    }
  }
  return pyf_block_insert(maps->device, range, allocate(maps, map, range), false, &map->item);
}

static void enter_private(pyf_maps *maps, pyf_map *map) {
  if (!map->range.size) return;
  pyf_block copy = {.host = map->range, .device = allocate(maps, map, map->range)};
  if (map->flags & PYF_MAP_TO) transfer(maps, map, &copy, true);
  map->device = copy.device;
}

/* OpenMP has only one count. */
static int64_t *count_of(pyf_block *block, const pyf_map *map, bool structured) {
  return structured && !map->item.is_openmp ? &block->structured : &block->dynamic;
}

/* OpenMP makes mapping atomic: what one target task has put on the device is there for any other,
 * with no dependence between them. The last bit stands for work without a queue. */
static void order_after_creation(pyf_maps *maps, pyf_block *block, bool is_new) {
  int32_t queue = maps->request.queue;
  bool is_queued = queue != PYF_QUEUE_NONE;
  uint32_t bit = 1u << (is_queued ? queue - PYF_FIRST_TARGET_QUEUE : PYF_TARGET_QUEUES);
  if (is_new) {
    block->made_on = queue;
    block->unordered_queues = is_queued ? ~bit : 0;
  } else if (block->unordered_queues & bit) {
    maps->device->driver->wait(maps->device, block->made_on, maps->request);
    block->unordered_queues &= is_queued ? ~bit : 0;
  }
}

static void enter(pyf_maps *maps, pyf_map *map, bool structured, uint64_t serial) {
  pyf_block *block = look_up(maps, map);
  if (!block && map->is_managed) {
    map->device = map->range.start;
    return;
  }
  if (!block && may_create(map)) {
    block = create(maps, map);
    block->created_by = serial;
  }
  if (!block && map->flags & PYF_MAP_PARAMETER) {
    maps->device->driver->await_host_data(maps->device, map->range, map->item.where);
    *map->base = NULL;
  }
  if (!block) return;
  map->device = pyf_on_device(block, map->range.start);
  map->block = block;
  if (!(map->flags & PYF_MAP_IMPLICIT)) block->stated_by = serial;
  if (map->holder.start) block->is_exposed = true;
  if (!map->range.size || map->flags & PYF_MAP_POINTER) return;
  if (block->counted_by != serial) ++*count_of(block, map, structured);
  block->counted_by = serial;
  if (maps->request.queue != PYF_QUEUE_NONE) {
    bool is_only = !block->was_queued || block->queue == maps->request.queue;
    block->queue = is_only ? maps->request.queue : PYF_QUEUE_ALL;
    block->was_queued = true;
  }
  bool is_new = block->created_by == serial;
  if (maps->is_openmp) order_after_creation(maps, block, is_new);
  if (map->flags & PYF_MAP_TO && (is_new || map->flags & PYF_MAP_ALWAYS)) {
    transfer(maps, map, block, true);
  } else if (map->flags & PYF_MAP_ZERO && is_new) {
    pyf_range range = intersection(map->range, block->host);
    char *copy = pyf_on_device(block, range.start);
    maps->device->driver->zero(maps->device, copy, range.size, maps->request);
  }
}

/* After all of a directive's uploads. */
static void forget_values(pyf_maps *maps) {
  EACH_MAP(map, maps) {
    bool may_change = (map->flags & (PYF_MAP_KERNEL | PYF_MAP_PARAMETER)) == PYF_MAP_KERNEL;
    if (map->block && may_change) map->block->is_value_known = false;
  }
}

static int64_t displacement(const pyf_map *map) {
  return (uintptr_t)map->device - (uintptr_t)map->range.start;
}

/* Where records share a base, the first one decides. */
static void translate_bases(pyf_maps *maps) {
  EACH_MAP(map, maps) map->origin = map->base ? *map->base : NULL;
  for (pyf_map *map = maps->records + maps->count; map-- > maps->records;)
    if (map->base && map->device) *map->base = (void *)((uintptr_t)map->origin + displacement(map));
}

static void visit_kernel_data(pyf_maps *maps,
                              void (*visit)(pyf_device *, pyf_block *, const pyf_map *)) {
  EACH_MAP(map, maps) {
    int32_t uses = PYF_MAP_READS | PYF_MAP_READS_PART | PYF_MAP_WRITES | PYF_MAP_WRITES_PART;
    bool is_used = map->flags & uses && !(map->flags & PYF_MAP_PRIVATE);
    pyf_block *block = is_used ? pyf_block_overlapping(maps->device, map->range) : NULL;
    if (block && map->device) visit(maps->device, block, map);
  }
}

/* A region that a failure leaves must not keep its data present. */
static void abandon(void *records) {
  pyf_maps *maps = records;
  EACH_MAP(map, maps) map->flags &= ~PYF_MAP_FROM;
  pyf_data_exit(maps, true);
}

/* An empty target has no device copy, but its bounds must arrive. */
static void attach(pyf_maps *maps, pyf_map *map) {
  if (!map->holder.start || (!map->device && map->range.size)) return;
  int64_t shift = map->device ? displacement(map) : 0;
  uintptr_t address = *(uintptr_t *)map->holder.start;
  if (!map->range.size && !map->device && address && !(map->flags & PYF_MAP_POINTER))
    shift = PYF_EMPTY_ADDRESS - address;
  pyf_attachment *attachment = pyf_attach(maps->device, map->holder, shift, maps->request);
  if (!(map->is_attached = attachment)) return;
  attachment->made_by = maps->serial;
  if (map->flags & PYF_MAP_KERNEL || attachment->is_lasting) return;
  attachment->is_lasting = true;
  maps->device->attachment_changes++;
}

static bool is_own_choice(const pyf_maps *maps, const pyf_block *block) {
  return block && block->created_by == maps->serial && block->stated_by != maps->serial;
}

/* What the construct names may turn out to be a part of what its components or callees reach, as
 * `x` is after `associate (x => self%u(:, 1))`. The first `named` records then get a larger block. */
static bool make_room(pyf_maps *maps, int64_t named, pyf_range wanted) {
  pyf_device *device = maps->device;
  if (!is_own_choice(maps, pyf_block_overlapping(device, wanted))) return false;
  if (pyf_block_containing(device, wanted)) return false;
  pyf_map *first = maps->records, *end = first + named;
  for (pyf_map *map = first; map < end; map++) {
    if (map->is_attached) pyf_detach(device, map->holder, false, maps->request);
    map->is_attached = false;
  }
  for (pyf_block *block; is_own_choice(maps, block = pyf_block_overlapping(device, wanted));) {
    wanted = hull(wanted, block->host);
    for (pyf_map *map = first; map < end; map++)
      if (map->block == block) map->block = NULL;
    pyf_block_remove(device, block, maps->request);
  }
  for (int looks = 0; looks < 2; looks++) {
    for (pyf_map *map = first; map < end; map++) {
      bool has_lost_block = map->device && !map->block && !map->is_managed;
      if (!has_lost_block || map->flags & PYF_MAP_PRIVATE || may_create(map) == looks) continue;
      map->whole = wanted;
      enter(maps, map, true, maps->serial);
    }
  }
  for (pyf_map *map = first; map < end; map++) attach(maps, map);
  return pyf_block_containing(device, wanted);
}

static void enter_reached(pyf_maps *maps) {
  int64_t first = maps->count;
  /* The walk goes only through what is present, so it finds more in a larger block. */
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    maps->count = first;
    pyf_reach_components(maps);
    for (pyf_map *map = maps->records + first; map < maps->records + maps->count; map++)
      has_grown |= map->whole.size && make_room(maps, first, map->whole);
  }
  for (int64_t i = first; i < maps->count; i++) {
    pyf_map *map = &maps->records[i];
    enter(maps, map, true, maps->serial);
    /* A clause may name a section, but what the construct chose to map must all be there. */
    const pyf_block *block = map->block;
    if (is_own_choice(maps, block) && map->flags & PYF_MAP_TO &&
        !pyf_block_containing(maps->device, map->range))
      fail_partly_present(maps, map, block);
  }
  for (int64_t i = first; i < maps->count; i++) attach(maps, &maps->records[i]);
}

void pyf_data_enter(pyf_maps *maps, bool structured) {
  if (!maps) return;
  if (structured) pyf_undo_on_failure(abandon, maps);
  uint64_t serial = begin(maps);
  pyf_reach_globals(maps);
  pyf_choose_packed(maps);
  if (maps->request.queue != PYF_QUEUE_NONE) pyf_note_queued_work(maps->device);
  /* What only looks comes last, to find what the same directive creates. */
  EACH_MAP(map, maps) if (may_create(map)) enter(maps, map, structured, serial);
  EACH_MAP(map, maps) {
    if (map->is_packed) continue;
    if (map->flags & PYF_MAP_PRIVATE)
      enter_private(maps, map);
    else if (!may_create(map))
      enter(maps, map, structured, serial);
  }
  EACH_MAP(map, maps) attach(maps, map);
  if (maps->root_count) enter_reached(maps);
  forget_values(maps);
  /* Any thread may use what is in the table. Only this one's kernels use the pack. */
  complete_copies(maps);
  if (maps->packed_bytes) pyf_pack_enter(maps);
  translate_bases(maps);
  if (pyf_tracing & PYF_TRACE_STALE) visit_kernel_data(maps, pyf_stale_launch);
  finish(maps, structured);
}

static pyf_block *counted_block(pyf_maps *maps, const pyf_map *map, bool structured) {
  if (!map->range.size || map->is_packed) return NULL;
  if (map->flags & (PYF_MAP_POINTER | PYF_MAP_PRIVATE)) return NULL;
  if (!structured) return look_up(maps, map);
  return map->device ? pyf_block_overlapping(maps->device, map->range) : NULL;
}

/* A program need not know that a variable is copied implicitly, and may free it without waiting. */
static void await_implicit_copies(const pyf_maps *maps) {
  EACH_MAP(map, maps) {
    int32_t kind = map->flags & (PYF_MAP_FROM | PYF_MAP_IMPLICIT | PYF_MAP_RESULT);
    if (map->is_copied_out && kind == (PYF_MAP_FROM | PYF_MAP_IMPLICIT))
      maps->device->driver->await_host_data(maps->device, map->range, maps->request.where);
  }
}

/* A construct's kernels may outlast it, unless another thread might then copy back or free their
 * data, or unless they might be using memory that the host can read. */
static void leave_kernels(const pyf_maps *maps) {
  pyf_device *device = maps->device;
  bool must_end =
      omp_get_level() > 0 || __atomic_load_n(&device->has_users_storage, __ATOMIC_RELAXED);
  must_end |= pyf_has_managed_memory();
  EACH_MAP(map, maps)
    must_end |= map->range.size && !map->device && !(map->flags & PYF_MAP_PARAMETER);
  if (must_end)
    device->driver->finish(device, maps->request);
  else
    pyf_device_finish_later(device);
}

/* A data directive that asks for managed data has nothing to copy, but the values must be there. */
static void await_managed_results(const pyf_maps *maps) {
  if (maps->request.queue != PYF_QUEUE_NONE) return;
  EACH_MAP(map, maps) {
    bool is_asked_for = (map->flags & (PYF_MAP_FROM | PYF_MAP_KERNEL)) == PYF_MAP_FROM;
    if (map->is_managed && is_asked_for) return pyf_await_managed_memory(maps->request.where);
  }
}

void pyf_data_exit(pyf_maps *maps, bool structured) {
  if (!maps) return;
  await_managed_results(maps);
  pyf_cancel_undo(maps);
  pyf_device *device = maps->device;
  if (maps->pack) pyf_pack_copy_out(maps);
  /* Before the lock, so that other threads' kernels run meanwhile. */
  if (structured) leave_kernels(maps);
  complete_copies(maps);
  uint64_t serial = begin(maps);
  if (pyf_tracing & PYF_TRACE_STALE) visit_kernel_data(maps, pyf_stale_result);
  EACH_MAP(map, maps) {
    pyf_block *block = counted_block(maps, map, structured);
    map->flags &= ~PYF_MAP_PRESENT;
    if (!block) continue;
    int64_t *count = count_of(block, map, structured);
    if (map->flags & PYF_MAP_DELETE)
      *count = 0;
    else if (*count && block->counted_by != serial)
      --*count;
    block->counted_by = serial;
  }
  pyf_adopt_reallocations(maps);
  /* Copying precedes detaching, so that the host's own pointers are never overwritten. */
  EACH_MAP(map, maps) {
    pyf_block *block = map->flags & PYF_MAP_FROM ? counted_block(maps, map, structured) : NULL;
    /* Programs often leave out this wait, and without it the results would be lost for good. */
    if (block && pyf_is_unreferenced(block) && block->was_queued)
      device->driver->wait(device, block->queue, maps->request);
    bool is_copied = block && (pyf_is_unreferenced(block) || map->flags & PYF_MAP_ALWAYS);
    if (is_copied) transfer(maps, map, block, false);
    map->is_copied_out = is_copied || map->is_packed;
  }
  EACH_MAP(map, maps) if (structured ? map->is_attached : map->holder.start != NULL)
    pyf_detach(device, map->holder, map->flags & PYF_MAP_DELETE, maps->request);
  complete_copies(maps);
  if (maps->request.queue != PYF_QUEUE_NONE) await_implicit_copies(maps);
  EACH_MAP(map, maps) {
    pyf_block *block = counted_block(maps, map, structured);
    if (block && pyf_is_unreferenced(block)) {
      /* Another target task may still be using it. */
      if (maps->is_openmp && maps->request.queue != PYF_QUEUE_NONE && block->was_queued)
        device->driver->wait(device, block->queue, maps->request);
      pyf_block_remove(device, block, maps->request);
    }
    if (map->flags & PYF_MAP_PRIVATE && map->device && !map->is_packed) {
      int64_t skew = (uintptr_t)map->range.start % PYF_BLOCK_ALIGNMENT;
      device->driver->release(device, map->device - skew, map->range.size + skew, maps->request);
    }
  }
  finish(maps, false);
}

void pyf_data_update(pyf_maps *maps) {
  if (!maps) return;
  begin(maps);
  EACH_MAP(map, maps) {
    bool moves = map->range.size && map->flags & (PYF_MAP_TO | PYF_MAP_FROM);
    pyf_block *block = moves ? look_up(maps, map) : NULL;
    if (block) transfer(maps, map, block, map->flags & PYF_MAP_TO);
  }
  complete_copies(maps);
  finish(maps, false);
}

void *pyf_device_value(pyf_device *device, int32_t queue, void *host, int64_t size, void *buffer,
                       const char *name, const char *where) {
  if (!pyf_has_own_memory(device)) return host;
  pyf_map map = {.range = {host, size}, .flags = PYF_MAP_READS, .item = {name, where}};
  pthread_mutex_lock(&device->lock);
  pyf_block *block = pyf_block_containing(device, map.range);
  char *copy = block ? pyf_on_device(block, host) : NULL;
  if (block && block->history) pyf_stale_launch(device, block, &map);
  bool is_known = block && block->is_value_known && !block->is_exposed && pyf_has_queues(device);
  if (is_known) memcpy(buffer, block->value + ((char *)host - block->host.start), size);
  pthread_mutex_unlock(&device->lock);
  if (is_known) return buffer;
  if (!copy) {
    if (pyf_is_managed(host)) pyf_device_wait(device, queue, PYF_QUEUE_NONE, where);
    device->driver->await_host_data(device, map.range, where);
    return host;
  }
  pyf_device_wait(device, queue, PYF_QUEUE_NONE, where);
  pyf_device_copy(NULL, buffer, device, copy, size, (pyf_request){PYF_QUEUE_NONE, where});
  return buffer;
}

void pyf_data_translate(pyf_maps *maps) {
  if (!maps) return;
  begin(maps);
  EACH_MAP(map, maps) {
    pyf_block *block = look_up(maps, map);
    if (!block) continue;
    map->device = pyf_on_device(block, map->range.start);
    block->is_exposed = true;
  }
  translate_bases(maps);
  finish(maps, false);
}
