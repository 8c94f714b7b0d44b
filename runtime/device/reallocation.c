/* What kernels have allocated, or pointed to, reaches the host when their construct ends.
 *
 *     do concurrent (i = 1:n)
 *       rows(i) = make(i)          ! the old rows(i)%c is gone, and the new is on the device's heap
 *     end do
 *
 * Data of the same size goes back into the block that it replaces, so a data region around the
 * construct sees no change. Otherwise the host's variable is reallocated as well. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "storage.h"

typedef struct {
  pyf_maps *maps;
  pyf_range *discarded; /* host storage, which is freed last so that no address is used twice */
  int64_t count;
} collection;

static pyf_request now(const pyf_maps *maps) {
  return (pyf_request){PYF_QUEUE_NONE, maps->request.where};
}

static pyf_range data_of(const pyf_edge *edge, const char *holder) {
  pyf_descriptor bare;
  return pyf_range_of(pyf_held_by(edge, holder, &bare));
}

/* A family's key has a node for each ancestor, and that of the dynamic type covers the others. */
void pyf_each_component(void *c, pyf_edge *node, char *object, const pyf_type *type,
                        pyf_holder_action *act) {
  EACH_EDGE(edge, node) {
    pyf_edge *other;
    if (edge->kind == PYF_EDGE_HOLDER) act(c, edge, object + pyf_place_of(edge, object).offset);
    if (edge->kind == PYF_EDGE_INCLUDE && (!edge->type || edge->type == type))
      pyf_each_component(c, edge + edge->child, object, type, act);
    for (int64_t n = 0; edge->kind == PYF_EDGE_KEY && (other = pyf_exported(edge, n)); n++)
      pyf_each_component(c, other, object, type, act);
    if (edge->kind != PYF_EDGE_PART) continue;
    pyf_component_place at = pyf_place_of(edge, object);
    for (int64_t i = 0; i < at.count; i++)
      pyf_each_component(c, edge + edge->child, object + at.offset + i * at.element_size,
                         edge->type, act);
  }
}

static void each_inside(collection *c, pyf_edge *edge, char *holder, pyf_holder_action *act) {
  pyf_descriptor bare;
  pyf_range data = data_of(edge, holder);
  int64_t step = pyf_held_by(edge, holder, &bare)->element_size;
  for (int64_t at = 0; edge->whole && at < data.size; at += step)
    pyf_each_component(c, edge + edge->whole, data.start + at, pyf_type_held_by(edge, holder),
                       act);
}

/* A pointer that was never attached holds a host address on the device too. */
static void translate(pyf_maps *maps, const pyf_edge *edge, char *holder) {
  char *there = *(char **)holder;
  pyf_block *target = there ? pyf_block_at_device_address(maps->device, there) : NULL;
  if (target) *(char **)holder = target->host.start + (there - target->device);
  if ((uintptr_t)there == PYF_EMPTY_ADDRESS || !there || target) return;
  if (!pyf_is_host_data(maps->device, (pyf_range){there, 1}))
    pyf_fatal(maps->request.where,
              "the host cannot be given '%s', whose target is only on the device", edge->name);
}

/* Turns a copy of a device's holder into one whose data, at any depth, is on the host. */
static void fetch(void *state, pyf_edge *edge, char *holder) {
  collection *c = state;
  pyf_device *device = c->maps->device;
  if (edge->flags & PYF_EDGE_POINTER) translate(c->maps, edge, holder);
  if (edge->flags & PYF_EDGE_POINTER || !*(char **)holder) return;
  pyf_range there = data_of(edge, holder);
  char *here = pyf_allocate(there.size, c->maps->request.where);
  device->driver->reclaim(device, here, *(char **)holder, there.size, now(c->maps));
  *(char **)holder = here;
  each_inside(c, edge, holder, fetch);
}

static void discard(void *state, pyf_edge *edge, char *holder) {
  collection *c = state;
  if (edge->flags & PYF_EDGE_POINTER || !*(char **)holder) return;
  each_inside(c, edge, holder, discard);
  pyf_range data = {*(char **)holder, data_of(edge, holder).size};
  pyf_block *block = data.size ? pyf_block_overlapping(c->maps->device, data) : NULL;
  if (block) block->is_replaced = true;
  if (!(c->count & (c->count - 1)))
    c->discarded = pyf_device_realloc(c->discarded, (2 * c->count + 1) * sizeof data);
  c->discarded[c->count++] = data;
}

static void set_on_device(pyf_maps *maps, pyf_block *parent, pyf_range holder, const char *image) {
  memcpy(pyf_attachment_at(parent, holder)->image, image, holder.size);
  char *copy = pyf_on_device(parent, holder.start);
  maps->device->driver->to_device(maps->device, copy, image, holder.size, now(maps));
}

/* Whether the host will never see its device copy. */
static bool is_lost(const pyf_maps *maps, const pyf_block *block) {
  return pyf_is_unreferenced(block) && block->copied_by != maps->serial;
}

static void adopt_allocation(collection *c, pyf_map *map, pyf_block *parent, char *image) {
  pyf_maps *maps = c->maps;
  pyf_device *device = maps->device;
  pyf_range holder = map->holder, data = data_of(map->edge, image);
  pyf_block *old = map->range.size ? pyf_block_containing(device, map->range) : NULL;
  if (old && data.size == map->range.size && !map->edge->whole) {
    device->driver->to_device(device, map->device, data.start, data.size, now(maps));
    discard(c, map->edge, image);
    *(char **)image = map->device;
    set_on_device(maps, parent, holder, image);
    if (!is_lost(maps, parent)) memcpy(holder.start + 8, image + 8, holder.size - 8);
  } else if (is_lost(maps, parent)) {
    discard(c, map->edge, image);
  } else {
    discard(c, map->edge, holder.start);
    memcpy(holder.start, image, holder.size);
    set_on_device(maps, parent, holder, image);
    pyf_attachment_at(parent, holder)->count = 0;
    device->attachment_changes++;
  }
}

/* A pointer that stays on the device with its target is left as the kernel set it. */
static void adopt_association(pyf_maps *maps, pyf_map *map, pyf_block *parent, char *image) {
  char *there = *(char **)image;
  pyf_block *target = there ? pyf_block_at_device_address(maps->device, there) : NULL;
  pyf_attachment *attachment = pyf_attachment_at(parent, map->holder);
  if (is_lost(maps, parent)) return;
  if (!pyf_is_unreferenced(parent) && !(target && pyf_is_unreferenced(target))) {
    attachment->count += attachment->count == 1;
    attachment->is_lasting = true;
    return;
  }
  translate(maps, map->edge, image);
  memcpy(map->holder.start, image, map->holder.size);
}

static bool may_have_moved(const pyf_map *map) { return map->edge && map->is_attached; }

static pyf_block *parent_of(const pyf_maps *maps, const pyf_map *map) {
  return pyf_block_containing(maps->device, map->holder);
}

/* Each holder's copy on the device, or null where that is as the host left it. */
static char **changed_images(pyf_maps *maps) {
  pyf_device *device = maps->device;
  int64_t size = maps->count * sizeof(char *);
  char **images = memset(pyf_device_realloc(NULL, size), 0, size);
  if (maps->request.queue != PYF_QUEUE_NONE)
    device->driver->wait(device, maps->request.queue, now(maps));
  EACH_MAP(map, maps) {
    if (!may_have_moved(map)) continue;
    char *image = images[map - maps->records] = pyf_device_realloc(NULL, map->holder.size);
    char *copy = pyf_on_device(parent_of(maps, map), map->holder.start);
    device->driver->to_host(device, image, copy, map->holder.size, now(maps));
  }
  device->driver->finish(device, now(maps));
  EACH_MAP(map, maps) {
    char **image = &images[map - maps->records];
    if (!*image) continue;
    const char *before = pyf_attachment_at(parent_of(maps, map), map->holder)->image;
    int64_t compared = *(char **)*image ? map->holder.size : 8;
    if (memcmp(*image, before, compared)) continue;
    free(*image);
    *image = NULL;
  }
  return images;
}

static void remove_replaced(collection *c) {
  pyf_maps *maps = c->maps;
  EACH_MAP(map, maps) {
    pyf_block *block = map->range.size ? pyf_block_overlapping(maps->device, map->range) : NULL;
    if (block && block->is_replaced) map->range.size = 0;
  }
  for (pyf_range *data = c->discarded; data < c->discarded + c->count; data++) {
    pyf_block *block = data->size ? pyf_block_overlapping(maps->device, *data) : NULL;
    if (block) pyf_block_remove(maps->device, block, now(maps));
    pyf_release(data->start);
  }
  free(c->discarded);
}

void pyf_adopt_reallocations(pyf_maps *maps) {
  bool is_needed = false;
  EACH_MAP(map, maps) is_needed |= may_have_moved(map);
  if (!is_needed) return;
  collection c = {maps, NULL, 0};
  char **images = changed_images(maps);
  EACH_MAP(map, maps) {
    pyf_block *block = map->range.size ? pyf_block_overlapping(maps->device, map->range) : NULL;
    if (block && map->flags & PYF_MAP_FROM) block->copied_by = maps->serial;
    if (may_have_moved(map) && map->edge->flags & PYF_EDGE_VARIABLE)
      parent_of(maps, map)->copied_by = maps->serial;
  }
  /* All is fetched before anything is put back, since two components may have been swapped. What
   * lies inside data that has gone went with it. */
  EACH_MAP(map, maps) {
    char **image = &images[map - maps->records];
    pyf_block *parent = map->holder.start ? parent_of(maps, map) : NULL;
    if (*image && parent->emptied_by == maps->serial) free(*image), *image = NULL;
    bool is_owner = map->edge && !(map->edge->flags & PYF_EDGE_POINTER);
    bool has_moved = *image && is_owner;
    if (has_moved) fetch(&c, map->edge, *image);
    pyf_block *block = map->range.size ? pyf_block_overlapping(maps->device, map->range) : NULL;
    bool is_inside_moved = is_owner && parent && parent->emptied_by == maps->serial;
    if (block && (has_moved || is_inside_moved)) block->emptied_by = maps->serial;
  }
  EACH_MAP(map, maps) {
    char *image = images[map - maps->records];
    if (image && map->edge->flags & PYF_EDGE_POINTER)
      adopt_association(maps, map, parent_of(maps, map), image);
    else if (image)
      adopt_allocation(&c, map, parent_of(maps, map), image);
    free(image);
  }
  free(images);
  maps->device->driver->finish(maps->device, now(maps));
  remove_replaced(&c);
}
