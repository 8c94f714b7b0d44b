/* Reading and writing other images' data. */
#include <sys/uio.h>

#include "internal.h"

typedef struct view {
  struct view *next;
  place there;
  section section;
  int64_t element_size, bytes;
  int32_t flags;
  _Alignas(16) char buffer[]; /* for an update, a copy of what was read follows */
} view;

static _Thread_local struct {
  int depth;
  view *first, *last;
} held;

int64_t pyf_section_bytes(const section *section) {
  int64_t bytes = section->size;
  for (int d = 0; d < section->rank; d++) bytes *= section->dim[d].extent;
  return bytes;
}

static section section_of(const pyf_descriptor *data) {
  section result = {.size = data->element_size};
  for (int d = 0; d < data->rank; d++) {
    pyf_dim dim = data->dim[d];
    if (dim.extent == 1) continue;
    if (!result.rank && dim.stride == result.size) result.size *= dim.extent;
    else result.dim[result.rank].extent = dim.extent, result.dim[result.rank++].stride = dim.stride;
  }
  return result;
}

/* Moves on to the next run. The result is whether there is one. */
static inline bool advance(const section *section, int64_t *index, char **run) {
  for (int d = 0; d < section->rank; d++) {
    *run += section->dim[d].stride;
    if (++index[d] < section->dim[d].extent) return true;
    *run -= index[d] * section->dim[d].stride;
    index[d] = 0;
  }
  return false;
}

void pyf_copy_section(const section *section, char *strided, char *packed, bool to_strided) {
  int64_t index[PYF_MAX_RANK] = {0}, size = section->size;
  do {
    char *to = to_strided ? strided : packed, *from = to_strided ? packed : strided;
    size == 8 ? memcpy(to, from, 8) : memcpy(to, from, size);
    packed += size;
  } while (advance(section, index, &strided));
}

/* The kernel copies, from memory that the images of a node do not share. */
bool pyf_copy_with_peer(place there, const section *section, char *packed, bool is_put) {
  enum { MOST_RUNS = 256, MOST_BYTES = 1 << 30 };
  int64_t index[PYF_MAX_RANK] = {0}, done = 0; /* of the run at hand */
  for (bool has_more = true; has_more;) {
    struct iovec runs[MOST_RUNS], own = {packed, 0};
    int count = 0;
    while (has_more && count < MOST_RUNS && own.iov_len < MOST_BYTES) {
      int64_t left = section->size - done, room = MOST_BYTES - own.iov_len;
      int64_t size = left < room ? left : room;
      runs[count++] = (struct iovec){there.remote + done, size};
      own.iov_len += size;
      done = size == left ? 0 : done + size;
      has_more = done || advance(section, index, &there.remote);
    }
    pid_t process = pyf_images.peers[there.image].process;
    ssize_t copied = (is_put ? process_vm_writev : process_vm_readv)(process, &own, 1, runs, count, 0);
    if (copied != (ssize_t)own.iov_len) return false;
    packed += copied;
  }
  return true;
}

void pyf_transfer_now(place there, const section *section, char *packed, bool is_put) {
  if (!pyf_images.reaches_peers || !mailbox_of(there.image))
    return pyf_images.transport->transfer(there, section, packed, is_put);
  if (!pyf_copy_with_peer(there, section, packed, is_put))
    pyf_fatal(NULL, "a coindexed object is not in the memory of image %d", there.image + 1);
}

static void transfer(place there, const section *section, char *packed, bool is_put) {
  if (there.mapped) pyf_copy_section(section, there.mapped, packed, is_put);
  else pyf_transfer_in_batch(there, section, packed, is_put);
}

void pyf_get_bytes(void *to, int32_t image, void *address, bool is_foreign, int64_t size) {
  if (!size) return;
  place there = pyf_find(image, address, is_foreign);
  if (there.mapped) memcpy(to, there.mapped, size);
  else transfer(there, &(section){.size = size}, to, false);
}

static __attribute__((noinline)) view *open_buffer(pyf_descriptor *data, place there, int flags) {
  int64_t bytes = data->element_size * pyf_element_count(data), stride = data->element_size;
  bool is_update = flags & PYF_READS && flags & PYF_WRITES;
  view *new = pyf_allocate(sizeof *new + (bytes << is_update), NULL);
  *new = (view){NULL, there, section_of(data), data->element_size, bytes, flags};
  if (flags & PYF_READS) transfer(there, &new->section, new->buffer, false);
  if (is_update) memcpy(new->buffer + bytes, new->buffer, bytes);
  data->base = new->buffer;
  for (int d = 0; d < data->rank; stride *= data->dim[d++].extent) data->dim[d].stride = stride;
  return new;
}

void *pyf_open_view(pyf_descriptor *data, int32_t image, int32_t flags) {
  if (!data->element_size || !pyf_element_count(data)) return NULL;
  place there = pyf_find(image, data->base, flags & PYF_FOREIGN);
  if (!there.mapped || flags & PYF_COPIES) return open_buffer(data, there, flags);
  data->base = there.mapped;
  return NULL;
}

static bool is_changed(const view *view, int64_t at) {
  return memcmp(view->buffer + at, view->buffer + view->bytes + at, view->element_size);
}

/* Other images may be storing to the elements that this one has left alone. */
static void put_changes(view *view) {
  int64_t at = 0, index[PYF_MAX_RANK] = {0};
  while (at < view->bytes && is_changed(view, at)) at += view->element_size;
  if (at == view->bytes) return transfer(view->there, &view->section, view->buffer, true);
  char *run = view->there.remote;
  at = 0;
  do {
    for (int64_t first = at, end = at + view->section.size; at < end;) {
      int64_t start = at;
      while (at < end && is_changed(view, at)) at += view->element_size;
      place piece = view->there;
      piece.remote = run + (start - first);
      if (at > start) transfer(piece, &(section){.size = at - start}, view->buffer + start, true);
      else at += view->element_size;
    }
  } while (advance(&view->section, index, &run));
}

void pyf_close_view(void *handle) {
  view *old = handle;
  if (old->flags & PYF_WRITES) {
    if (held.depth) {
      *(held.first ? &held.last->next : &held.first) = old;
      held.last = old;
      return;
    }
    if (old->flags & PYF_READS) put_changes(old);
    else transfer(old->there, &old->section, old->buffer, true);
  }
  pyf_release(old);
}

void pyf_hold_views(void) { held.depth++; }

void pyf_release_views(void) {
  if (--held.depth) return;
  for (view *each; (each = held.first);) held.first = each->next, pyf_close_view(each);
}
