/* The present table: blocks of host data that have a device copy, and the pointers inside them. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "storage.h"

/* Pinning costs about as much as copying a few times without it. */
enum { COPIES_BEFORE_PINNING = 3 };

/* Ranges that overlap compare equal. An empty range stands for the byte where it starts. */
int pyf_compare_ranges(const void *left, const void *right) {
  const pyf_range *a = left, *b = right;
  if (a->start < b->start) return b->start - a->start < a->size ? 0 : -1;
  return a->start - b->start < b->size || a->start == b->start ? 0 : 1;
}

void pyf_tree_insert(void *key, void **tree, int (*compare)(const void *, const void *)) {
  if (!tsearch(key, tree, compare)) pyf_fatal(NULL, "out of memory in the device runtime");
}

pyf_block *pyf_block_overlapping(pyf_device *device, pyf_range range) {
  pyf_block **node = tfind(&range, &device->blocks, pyf_compare_ranges);
  return node ? *node : NULL;
}

pyf_block *pyf_block_containing(pyf_device *device, pyf_range range) {
  pyf_block *block = pyf_block_overlapping(device, range);
  if (!block || range.start < block->host.start) return NULL;
  return range.start + range.size <= block->host.start + block->host.size ? block : NULL;
}

/* twalk passes no state along, and twalk_r needs glibc 2.30. */
static _Thread_local struct walk {
  void (*visit)(pyf_block *, void *);
  void *state;
} walk;

static void visit_node(const void *node, VISIT order, int depth) {
  (void)depth;
  if (order == postorder || order == leaf) walk.visit(*(pyf_block *const *)node, walk.state);
}

void pyf_for_each_block(pyf_device *device, void (*visit)(pyf_block *, void *), void *state) {
  struct walk outer = walk;
  walk = (struct walk){visit, state};
  twalk(device->blocks, visit_node);
  walk = outer;
}

typedef struct {
  const char *address;
  pyf_block *found;
} search;

static void match_device_address(pyf_block *block, void *state) {
  search *wanted = state;
  if (block->device <= wanted->address && wanted->address < block->device + block->host.size)
    wanted->found = block;
}

pyf_block *pyf_block_at_device_address(pyf_device *device, const char *address) {
  search wanted = {address, NULL};
  pyf_for_each_block(device, match_device_address, &wanted);
  return wanted.found;
}

pyf_block *pyf_block_insert(pyf_device *device, pyf_range range, void *storage, bool is_permanent,
                            const pyf_item *item) {
  pyf_block *block = pyf_device_realloc(NULL, sizeof *block);
  *block = (pyf_block){.host = range, .device = storage, .item = *item};
  block->is_permanent = block->is_exposed = is_permanent;
  if (pyf_tracing & PYF_TRACE_STALE) pyf_stale_create(block);
  pyf_tree_insert(block, &device->blocks, pyf_compare_ranges);
  return block;
}

void pyf_block_remove(pyf_device *device, pyf_block *block, pyf_request request) {
  tdelete(block, &device->blocks, pyf_compare_ranges);
  __atomic_fetch_add(&device->removals, 1, __ATOMIC_RELAXED);
  for (int64_t i = 0; i < block->attachment_count; i++)
    device->attachment_changes += block->attachments[i].is_lasting;
  if (block->is_pinned) device->driver->unpin(block->host, request.where);
  if (!block->is_permanent) {
    if (block->history) pyf_stale_discard(block, request.where);
    int64_t skew = (uintptr_t)block->host.start % PYF_BLOCK_ALIGNMENT;
    device->driver->release(device, block->device - skew, block->host.size + skew, request);
    if (pyf_tracing) pyf_trace(PYF_FREE, &block->item, NULL, block->host.size, request.where, 0);
  }
  for (int64_t i = 0; i < block->attachment_count; i++) free(block->attachments[i].image);
  free(block->attachments);
  free(block->history);
  free(block);
}

/* The first attachment that ends after `address`. */
static int64_t attachment_after(const pyf_block *block, const char *address) {
  int64_t low = 0, high = block->attachment_count;
  while (low < high) {
    int64_t middle = (low + high) / 2;
    pyf_range holder = block->attachments[middle].holder;
    if (holder.start + holder.size <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void pin_if_busy(pyf_device *device, pyf_block *block, int64_t size, const char *where) {
  if (!device->driver->pin || block->is_pinned || size < PYF_PINNED_FROM) return;
  if ((block->bytes_copied += size) <= COPIES_BEFORE_PINNING * block->host.size) return;
  block->is_pinned = device->driver->pin(device, block->host, where);
  block->bytes_copied = 0;
}

static void transfer(pyf_device *device, pyf_block *block, char *start, char *end, bool to_device,
                     pyf_request request) {
  if (start >= end) return;
  pin_if_busy(device, block, end - start, request.where);
  char *copy = pyf_on_device(block, start);
  if (to_device)
    device->driver->to_device(device, copy, start, end - start, request);
  else
    device->driver->to_host(device, start, copy, end - start, request);
}

/* Attached pointers are skipped: each side keeps the address that is valid there. */
void pyf_block_transfer(pyf_device *device, pyf_block *block, pyf_range range, bool to_device,
                        pyf_request request) {
  char *start = range.start, *end = start + range.size;
  block->was_copied |= !to_device;
  for (int64_t i = attachment_after(block, start); i < block->attachment_count; i++) {
    const pyf_attachment *attachment = &block->attachments[i];
    if (attachment->holder.start >= end) break;
    if (!attachment->count) continue;
    transfer(device, block, start, attachment->holder.start, to_device, request);
    start = attachment->holder.start + attachment->holder.size;
  }
  transfer(device, block, start, end, to_device, request);
  if (!to_device) return;
  bool is_small = block->host.size <= (int64_t)sizeof block->value;
  block->is_value_known = is_small && range.size == block->host.size;
  if (block->is_value_known) memcpy(block->value, range.start, range.size);
}

static pyf_attachment *find_attachment(pyf_block *block, pyf_range holder, bool create) {
  int64_t i = attachment_after(block, holder.start), count = block->attachment_count;
  if (i < count && block->attachments[i].holder.start == holder.start)
    return &block->attachments[i];
  if (!create) return NULL;
  if (!(count & (count - 1)))
    block->attachments =
        pyf_device_realloc(block->attachments, (2 * count + 1) * sizeof(pyf_attachment));
  pyf_attachment *place = &block->attachments[i];
  memmove(place + 1, place, (count - i) * sizeof *place);
  *place = (pyf_attachment){.holder = holder, .image = pyf_device_realloc(NULL, holder.size)};
  block->attachment_count++;
  return place;
}

pyf_attachment *pyf_attachment_at(pyf_block *block, pyf_range holder) {
  return find_attachment(block, holder, false);
}

/* `displacement` is the target's device address less its host address. */
pyf_attachment *pyf_attach(pyf_device *device, pyf_range holder, int64_t displacement,
                           pyf_request request) {
  pyf_block *block = pyf_block_containing(device, holder);
  if (!block) return NULL;
  uintptr_t image[holder.size / sizeof(uintptr_t)];
  memcpy(image, holder.start, holder.size);
  image[0] += displacement;
  pyf_attachment *attachment = find_attachment(block, holder, true);
  if (attachment->count && !memcmp(attachment->image, image, holder.size)) {
    attachment->count++;
    return attachment;
  }
  attachment->count = 1;
  attachment->is_lasting = false;
  memcpy(attachment->image, image, holder.size);
  char *copy = pyf_on_device(block, holder.start);
  device->driver->to_device(device, copy, attachment->image, holder.size, request);
  return attachment;
}

void pyf_detach(pyf_device *device, pyf_range holder, bool entirely, pyf_request request) {
  pyf_block *block = pyf_block_containing(device, holder);
  pyf_attachment *attachment = block ? find_attachment(block, holder, false) : NULL;
  if (!attachment || !attachment->count) return;
  attachment->count = entirely ? 0 : attachment->count - 1;
  if (attachment->count) return;
  device->attachment_changes += attachment->is_lasting;
  pyf_block_transfer(device, block, holder, true, request);
}
