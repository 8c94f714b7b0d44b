/* Implicit mapping: lays the graphs of reach.h over the host's data, and adds a record for each
 * global variable and each component's data that a construct's kernels can reach. */
#include <errno.h>
#include <search.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal.h"
#include "storage.h"

/* Objects that are evenly spaced, and the node that applies to them. */
typedef struct {
  char *first;
  int64_t count;
  pyf_edge *node;
  const pyf_type *type;
  int64_t stride, lower, size;
  bool is_mapped; /* a record that has yet to be entered covers them */
} objects_at;

typedef struct {
  pyf_maps *maps;
  objects_at *pending; /* a stack, since a list may be longer than recursion could follow */
  int64_t count, capacity;
  void *visited, *holders; /* search trees */
  int64_t holder_count;
  bool is_settled;         /* all that it met was attached by data directives */
  bool met_host_code;
  bool is_checking; /* it maps nothing, and follows host code too */
} walk;

static int compare_objects(const void *left, const void *right) {
  return memcmp(left, right, offsetof(objects_at, stride));
}

static void push(walk *w, objects_at objects, pyf_edge *node) {
  objects.node = node;
  if (!node || tfind(&objects, &w->visited, compare_objects)) return;
  objects_at *key = memcpy(pyf_device_realloc(NULL, sizeof objects), &objects, sizeof objects);
  pyf_tree_insert(key, &w->visited, compare_objects);
  if (w->count == w->capacity) {
    w->capacity = 2 * w->capacity + 16;
    w->pending = pyf_device_realloc(w->pending, w->capacity * sizeof objects);
  }
  w->pending[w->count++] = objects;
}

/* Each run along the first dimension. */
static void push_array(walk *w, const pyf_descriptor *array, objects_at like, pyf_edge *node) {
  if (pyf_is_managed(array->base)) return; /* its pointers are the device's as they are */
  int64_t total = pyf_element_count(array);
  pyf_dim first = array->rank ? array->dim[0] : (pyf_dim){1, 1, 0};
  like.size = array->element_size;
  like.count = first.extent, like.stride = first.stride, like.lower = first.lower;
  for (int64_t i = 0; i < total && first.extent > 0; i += first.extent) {
    like.first = array->base + pyf_element_offset(array->dim, array->rank, i);
    push(w, like, node);
  }
}

void pyf_maps_follow(pyf_maps *maps, const pyf_descriptor *objects, pyf_edge *node,
                     const int64_t *subscripts) {
  maps->roots = pyf_device_realloc(maps->roots, (maps->root_count + 1) * sizeof(pyf_root));
  maps->roots[maps->root_count++] = (pyf_root){objects, node, subscripts};
}

const pyf_descriptor *pyf_held_by(const pyf_edge *edge, const char *holder, pyf_descriptor *bare) {
  char *address = *(char *const *)holder;
  *bare = (pyf_descriptor){.base = address, .element_size = address ? edge->element_size : 0};
  return address && edge->flags & PYF_EDGE_DESCRIBED ? (const pyf_descriptor *)holder : bare;
}

const pyf_type *pyf_type_held_by(const pyf_edge *edge, const char *holder) {
  const pyf_descriptor *data = (const pyf_descriptor *)holder;
  return edge->flags & PYF_EDGE_POLYMORPHIC && data->base ? pyf_dynamic_type(data) : edge->type;
}

/* Linux checks the address of this call's mask before it looks at the invalid request. */
static bool is_readable(const char *address) {
  int saved = errno;
  syscall(SYS_rt_sigprocmask, ~0, (uintptr_t)address & -8, NULL, 8);
  bool is_fault = errno == EFAULT;
  errno = saved;
  return !is_fault && (uintptr_t)address >= 8;
}

bool pyf_is_host_data(pyf_device *device, pyf_range range) {
  if (range.size < 0 || device->driver->owns(device, (pyf_range){range.start, 0})) return false;
  return !range.size || (is_readable(range.start) && is_readable(range.start + range.size - 1));
}

typedef struct {
  char *holder;
  int64_t record;
} recorded;

static int compare_holders(const void *left, const void *right) {
  const recorded *a = left, *b = right;
  return (a->holder > b->holder) - (a->holder < b->holder);
}

/* One for each holder, however many edges lead through it. Without `data` it only watches a pointer
 * that a kernel may set. */
static pyf_map *record_of(walk *w, pyf_edge *edge, char *holder, const pyf_descriptor *data) {
  pyf_maps *maps = w->maps;
  recorded key = {holder, maps->count}, **found = tfind(&key, &w->holders, compare_holders);
  int64_t position = found ? (*found)->record : maps->count;
  if (!found || (data && maps->records[position].flags & PYF_MAP_POINTER)) {
    int32_t flags = PYF_MAP_IMPLICIT | PYF_MAP_KERNEL | (data ? 0 : PYF_MAP_POINTER);
    static const pyf_descriptor nothing;
    pyf_maps_add(maps, data ? data : &nothing, flags, edge->name, NULL, holder, edge->size);
    if (found) {
      maps->records[--maps->count].edge = maps->records[position].edge;
      maps->records[position] = maps->records[maps->count];
    } else {
      void *kept = memcpy(pyf_device_realloc(NULL, sizeof key), &key, sizeof key);
      pyf_tree_insert(kept, &w->holders, compare_holders);
    }
  }
  if (edge->flags & PYF_EDGE_MOVES) maps->records[position].edge = edge;
  return &maps->records[position];
}

/* A pointer that the kernel will not follow may be undefined, or hold a device address. */
static bool is_followed(pyf_device *device, const pyf_edge *edge, const pyf_descriptor *data) {
  if (!data->base || !(edge->flags & PYF_EDGE_READS)) return false;
  if (edge->flags & PYF_EDGE_DESCRIBED && (data->rank != edge->count || data->version != 1))
    return false;
  pyf_range range = pyf_range_of(data);
  return pyf_block_overlapping(device, range) || pyf_is_host_data(device, range);
}

static void visit_holder(walk *w, objects_at owner, pyf_edge *edge, char *holder) {
  pyf_device *device = w->maps->device;
  pyf_range place = {holder, edge->size};
  pyf_block *parent = pyf_block_containing(device, place);
  pyf_attachment *attachment = parent ? pyf_attachment_at(parent, place) : NULL;
  bool is_attached = attachment && attachment->count, moves = edge->flags & PYF_EDGE_MOVES;
  w->is_settled &= is_attached && attachment->is_lasting && !moves;
  w->holder_count++;
  if (!parent && !owner.is_mapped) return;
  if (edge->flags & PYF_EDGE_VARIABLE && parent->created_by != w->maps->serial) return;
  pyf_descriptor bare;
  const pyf_descriptor *data = pyf_held_by(edge, holder, &bare);
  if (edge->flags & PYF_EDGE_POINTER && !is_attached && !is_followed(device, edge, data)) {
    if (moves) record_of(w, edge, holder, NULL);
    return;
  }
  if (!data->base && !moves) return;
  pyf_block *block = data->base ? pyf_block_overlapping(device, pyf_range_of(data)) : NULL;
  /* Another thread's construct might end meanwhile, and take its attachment with it. */
  bool is_own = is_attached && (attachment->is_lasting || attachment->made_by == w->maps->serial);
  if (moves || !is_own) {
    pyf_map *map = record_of(w, edge, holder, data);
    if (!is_own && !(block && block->stated_by == w->maps->serial))
      map->flags |= PYF_MAP_TO | (edge->flags & PYF_EDGE_WRITES ? PYF_MAP_FROM : 0);
  }
  objects_at like = {.type = pyf_type_held_by(edge, holder), .is_mapped = !block};
  if (data->base && edge->child) push_array(w, data, like, edge + edge->child);
}

static void visit_global(walk *w, pyf_edge *edge) {
  pyf_maps *maps = w->maps;
  pyf_range range = {edge->address + edge->offset, edge->size};
  int32_t motion = PYF_MAP_TO | (edge->flags & PYF_EDGE_WRITES ? PYF_MAP_FROM : 0);
  pyf_map *same = NULL;
  EACH_MAP(map, maps) {
    if (!map->range.size || pyf_compare_ranges(&range, &map->range)) continue;
    if (map->flags & (PYF_MAP_PRIVATE | PYF_MAP_POINTER)) continue;
    if (!(map->flags & PYF_MAP_IMPLICIT)) motion = 0;
    if (map->whole.start && !memcmp(&map->range, &range, sizeof range)) same = map;
  }
  if (!same && range.size) {
    pyf_descriptor bytes = {.base = range.start, .element_size = range.size};
    pyf_maps_add(maps, &bytes, PYF_MAP_IMPLICIT | PYF_MAP_KERNEL, edge->name, NULL, NULL, 0);
    same = &maps->records[maps->count - 1];
    same->whole = (pyf_range){edge->address, edge->count};
  }
  if (same) same->flags |= motion;
  if (edge->child) pyf_maps_follow(maps, NULL, edge, NULL);
}

static bool has_device_copy(pyf_maps *maps, pyf_range range) {
  if (!range.size || pyf_is_managed(range.start)) return false;
  EACH_MAP(map, maps) {
    if (!map->range.size || map->flags & (PYF_MAP_PRIVATE | PYF_MAP_POINTER)) continue;
    if (!pyf_compare_ranges(&range, &map->range)) return true;
  }
  return pyf_block_overlapping(maps->device, range);
}

/* On `sim`, a kernel can call a procedure that has no device code. */
static void check_host_global(pyf_maps *maps, const pyf_edge *edge) {
  if (!edge->address)
    pyf_fatal(maps->request.where,
              "this may call '%s', which uses global variables and has no device code; compile its "
              "file with the same flags as this one",
              edge->name);
  pyf_range range = {edge->address + edge->offset, edge->size};
  bool is_missed = has_device_copy(maps, range);
  if (edge->flags & PYF_EDGE_READS) {
    pyf_descriptor bare;
    const pyf_descriptor *data = pyf_held_by(edge, range.start, &bare);
    is_missed |= is_followed(maps->device, edge, data) && has_device_copy(maps, pyf_range_of(data));
  }
  if (is_missed)
    pyf_fatal(maps->request.where,
              "a procedure that this calls has no device code, and would miss the device's copy of "
              "'%s'; give it a 'declare target' directive",
              edge->name);
}

static void visit_part(walk *w, objects_at objects, pyf_edge *edge) {
  if (objects.count == 0) return;
  pyf_component_place at = pyf_place_of(edge, objects.first);
  int64_t size = edge->kind == PYF_EDGE_PART ? at.count * at.element_size : edge->size;
  if (at.offset + size > objects.size) return;
  for (int64_t i = 0; i < objects.count; i++) {
    char *place = objects.first + i * objects.stride + at.offset;
    if (edge->kind == PYF_EDGE_HOLDER) {
      visit_holder(w, objects, edge, place);
      continue;
    }
    objects_at part = {.first = place, .count = at.count, .stride = at.element_size};
    part.size = part.stride, part.type = edge->type, part.is_mapped = objects.is_mapped;
    part.lower = edge->size;
    push(w, part, edge + edge->child);
  }
}

static void visit_element(walk *w, objects_at objects, pyf_edge *edge, const int64_t *subscripts) {
  int64_t position = subscripts[edge->offset] - objects.lower;
  if (position < 0 || position >= objects.count) return;
  objects.first += position * objects.stride;
  objects.count = 1;
  push(w, objects, edge + edge->child);
}

static void run(walk *w, const int64_t *subscripts) {
  while (w->count) {
    objects_at objects = w->pending[--w->count];
    EACH_EDGE(edge, objects.node) {
      pyf_edge *other;
      switch (edge->kind) {
        case PYF_EDGE_INCLUDE:
          if (!edge->type || pyf_extends(objects.type, edge->type))
            push(w, objects, edge + edge->child);
          break;
        case PYF_EDGE_KEY:
          for (int64_t n = 0; (other = pyf_exported(edge, n)); n++) push(w, objects, other);
          break;
        case PYF_EDGE_GLOBAL:
          if (!w->is_checking) visit_global(w, edge);
          break;
        case PYF_EDGE_HOST_CODE:
          w->met_host_code = true;
          if (w->is_checking) push(w, objects, edge + edge->child);
          break;
        case PYF_EDGE_HOST_GLOBAL: check_host_global(w->maps, edge); break;
        case PYF_EDGE_ELEMENT: visit_element(w, objects, edge, subscripts); break;
        default: visit_part(w, objects, edge);
      }
    }
  }
  tdestroy(w->visited, free);
  w->visited = NULL;
}

static int compare_starts(const void *left, const void *right) {
  const char *a = (*(pyf_map *const *)left)->whole.start;
  const char *b = (*(pyf_map *const *)right)->whole.start;
  return (a > b) - (a < b);
}

/* Records from `first` on that overlap, as a pointer and its target may, get one block. */
static void join_overlapping(pyf_maps *maps, int64_t first) {
  pyf_map **sorted = pyf_device_realloc(NULL, (maps->count - first) * sizeof *sorted);
  int64_t count = 0;
  for (pyf_map *map = maps->records + first; map < maps->records + maps->count; map++) {
    if (!map->range.size || map->flags & (PYF_MAP_PRIVATE | PYF_MAP_POINTER)) continue;
    if (!map->whole.start) map->whole = map->range;
    sorted[count++] = map;
  }
  qsort(sorted, count, sizeof *sorted, compare_starts);
  for (int64_t from = 0, to; from < count; from = to) {
    char *start = sorted[from]->whole.start, *end = start + 1;
    for (to = from; to < count && sorted[to]->whole.start < end; to++) {
      pyf_range range = sorted[to]->whole;
      if (range.start + range.size > end) end = range.start + range.size;
    }
    for (int64_t i = from; i < to; i++) sorted[i]->whole = (pyf_range){start, end - start};
  }
  free(sorted);
}

void pyf_reach_globals(pyf_maps *maps) {
  if (!maps->root_count || maps->roots[0].objects) return;
  int64_t before = maps->count;
  walk w = {.maps = maps};
  if (maps->device->driver->runs_host_code) pyf_export_plain_code();
  push(&w, (objects_at){0}, maps->roots[0].node);
  run(&w, NULL);
  if (w.met_host_code && maps->device->driver->runs_host_code) {
    w.is_checking = true;
    push(&w, (objects_at){0}, maps->roots[0].node);
    run(&w, NULL);
  }
  free(w.pending);
  /* A routine finds all of a common block from where it starts. */
  for (pyf_map *map = maps->records + before; map < maps->records + maps->count; map++) {
    pyf_block *block = pyf_block_overlapping(maps->device, map->whole);
    bool is_common = map->whole.size != map->range.size;
    if (block && is_common && !pyf_block_containing(maps->device, map->whole))
      pyf_fatal(map->item.where,
                "a procedure that this calls uses '%s', and only a part of its common block is "
                "present on the device\n%s: note: '%s' was put there by this",
                map->item.name, block->item.where, pyf_label_of(&block->item).text);
  }
  if (maps->count > before) join_overlapping(maps, 0);
}

/* Differs whenever a walk from the root might find something else to do. */
static uint64_t stamp_of(const pyf_device *device, const pyf_root *root) {
  const pyf_descriptor *objects = root->objects;
  uint64_t words[] = {(uintptr_t)device, device->attachment_changes,
                      objects ? (uintptr_t)objects->base : 0,
                      objects ? pyf_element_count(objects) : 0};
  uint64_t stamp = 1;
  for (int i = 0; i < 4; i++) stamp = ((stamp ^ stamp >> 32) + words[i]) * 0x9e3779b97f4a7c15;
  return stamp;
}

/* Data that was put on the device by hand is walked once, and not at each launch. */
void pyf_reach_components(pyf_maps *maps) {
  int64_t before = maps->count;
  walk w = {.maps = maps};
  for (pyf_root *root = maps->roots; root < maps->roots + maps->root_count; root++) {
    pyf_edge *node = root->node;
    uint64_t stamp = stamp_of(maps->device, root);
    if (__atomic_load_n(&node->memo, __ATOMIC_RELAXED) == stamp) continue;
    if (root->objects) {
      push_array(&w, root->objects, (objects_at){.type = pyf_dynamic_type(root->objects)}, node);
    } else if (node->kind == PYF_EDGE_GLOBAL) {
      objects_at variable = {.first = node->address + node->offset, .count = 1, .size = node->size};
      push(&w, variable, node + node->child);
    }
    w.is_settled = !root->subscripts;
    w.holder_count = 0;
    run(&w, root->subscripts);
    if (w.is_settled && w.holder_count) __atomic_store_n(&node->memo, stamp, __ATOMIC_RELAXED);
  }
  free(w.pending);
  tdestroy(w.holders, free);
  if (maps->count > before) join_overlapping(maps, before);
}
