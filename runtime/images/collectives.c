/* The collective subroutines: through the mailboxes on one node, and by MPI's between nodes.
 *
 * Each starts with a barrier, since an image that has stopped would never join one of MPI's. */
#include "internal.h"

static char *scratch_of(const team *team, int32_t index) {
  return mailbox_of(team->images[index])->scratch;
}

static int broadcast(team *team, char *data, int64_t size, int32_t source) {
  int status = 0;
  if (!team->is_on_one_node) {
    if (!(status = pyf_barrier(team))) pyf_images.transport->broadcast(team, data, size, source);
    return status;
  }
  for (int64_t done = 0; done < size && !status; done += SCRATCH_BYTES) {
    int64_t bytes = size - done < SCRATCH_BYTES ? size - done : SCRATCH_BYTES;
    if (team->index == source) memcpy(scratch_of(team, source), data + done, bytes);
    if ((status = pyf_barrier(team))) break;
    if (team->index != source) memcpy(data + done, scratch_of(team, source), bytes);
    status = pyf_barrier(team);
  }
  return status;
}

/* Each image combines a slice, into the last image's scratch, so that all get the same bits. */
static int reduce_chunk(team *team, pyf_operands data, pyf_combiner *combine, bool wants_result) {
  int32_t last = team->size - 1;
  memcpy(scratch_of(team, team->index), data.right, data.count * data.size);
  int status = pyf_barrier(team);
  if (status) return status;
  int64_t first = data.count * team->index / team->size, offset = first * data.size;
  pyf_operands slice = data;
  slice.count = data.count * (team->index + 1) / team->size - first;
  slice.right = scratch_of(team, last) + offset;
  for (int32_t i = last; i-- && slice.count;) slice.left = scratch_of(team, i) + offset, combine(&slice);
  pyf_barrier(team);
  if (wants_result) memcpy(data.right, scratch_of(team, last), data.count * data.size);
  return pyf_barrier(team);
}

/* The data is `right`. */
static int reduce(team *team, pyf_operands data, pyf_combiner *combine, bool wants_result) {
  int status = 0;
  if (team->size == 1 || !data.size) return 0;
  if (!team->is_on_one_node || data.size > SCRATCH_BYTES) {
    if (!(status = pyf_barrier(team))) pyf_images.transport->reduce(team, data, combine);
    return status;
  }
  for (int64_t left = data.count; left && !status; left -= data.count) {
    data.count = left < SCRATCH_BYTES / data.size ? left : SCRATCH_BYTES / data.size;
    status = reduce_chunk(team, data, combine, wants_result);
    data.right = (char *)data.right + data.count * data.size;
  }
  return status;
}

static void keep_greater(const pyf_operands *operands) {
  int64_t *left = operands->left, *right = operands->right;
  for (int64_t i = 0; i < operands->count; i++)
    if (left[i] > right[i]) right[i] = left[i];
}

int pyf_agree(team *team, int64_t *words, int64_t count) {
  return reduce(team, (pyf_operands){NULL, words, NULL, count, sizeof *words}, keep_greater, true);
}

typedef union {
  pyf_descriptor array;
  char room[sizeof(pyf_descriptor) + PYF_MAX_RANK * sizeof(pyf_dim)];
} any_descriptor;

int32_t pyf_co_broadcast(const char *where, pyf_argument *a, pyf_argument *source_image,
                         STATUS_ARGUMENTS) {
  team *team = pyf_images.current;
  int64_t index = get_integer(source_image), size = pyf_element_count(a) * a->element_size;
  int32_t source = pyf_image_in(where, team, index), status = 0;
  if (team->size > 1) {
    any_descriptor packed;
    pyf_pack_descriptor(&packed.array, a, false);
    status = broadcast(team, packed.array.base, size, index - 1);
    pyf_unpack_descriptor(&packed.array, a, source != pyf_images.me);
  }
  return pyf_report_images(where, status, team, stat, errmsg) && source != pyf_images.me ? source : -1;
}

void pyf_co_reduce(const char *where, pyf_argument *a, pyf_combiner *combine, void *function,
                   pyf_argument *result_image, STATUS_ARGUMENTS) {
  team *team = pyf_images.current;
  int32_t receiver = pyf_image_in(where, team, get_integer_or(result_image, team->index + 1));
  any_descriptor packed;
  pyf_pack_descriptor(&packed.array, a, false);
  pyf_operands data = {NULL, packed.array.base, function, pyf_element_count(a), a->element_size};
  int status = reduce(team, data, combine, receiver == pyf_images.me);
  pyf_unpack_descriptor(&packed.array, a, true);
  pyf_report_images(where, status, team, stat, errmsg);
}
