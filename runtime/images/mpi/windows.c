/* A segment is a shared-memory window on each node, and an ordinary window between nodes. */
#include <sys/statvfs.h>

#include "transport.h"

enum { LINE = 64 };

typedef struct {
  MPI_Win shared, remote;
  void *private; /* where the memory is not shared */
  int ranks[];   /* each image's, in `remote` */
} windows;

static int64_t shared_bytes; /* of this image */

/* Both MPIs keep such windows there. A page that does not fit would be a bus error when touched. */
bool pyf_has_shared_memory(int64_t bytes_each, int images) {
  struct statvfs space;
  if (statvfs("/dev/shm", &space)) return false;
  double unit = 0.9 * space.f_frsize / images;
  return bytes_each < space.f_bavail * unit && shared_bytes + bytes_each < space.f_blocks * unit;
}

static bool all_agree(bool own, MPI_Comm images) {
  int all = own;
  MPI_Request pending;
  MPI_Iallreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, images, &pending);
  pyf_wait_for(&pending);
  return all;
}

static char *aligned(void *address) { return (char *)(((uintptr_t)address + LINE - 1) & -LINE); }

static bool share(segment *segment, windows *own) {
  MPI_Comm node = pyf_communicator(segment->team, true);
  int count, unit;
  MPI_Comm_size(node, &count);
  bool has_room = !pyf_images.first || pyf_has_shared_memory(segment->size, count);
  if (count == 1 || !all_agree(has_room, node)) return false;
  MPI_Info hints;
  MPI_Aint size;
  void *base;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "alloc_shared_noncontig", "true"); /* each part near its own processor */
  MPI_Win_allocate_shared(segment->size + LINE, 1, hints, node, &base, &own->shared);
  MPI_Info_free(&hints);
  for (int32_t i = 0, rank = 0; i < segment->team->size; i++) {
    int32_t image = segment->team->images[i];
    if (pyf_images.peers[image].node != pyf_images.peers[pyf_images.me].node) continue;
    MPI_Win_shared_query(own->shared, rank++, &size, &unit, &base);
    segment->mapped[image] = aligned(base);
  }
  shared_bytes += segment->size;
  return true;
}

/* Some networks have no windows, as Open MPI 4 with threads has none over TCP. */
static void expose(segment *segment, windows *own, MPI_Comm all) {
  MPI_Comm_set_errhandler(all, MPI_ERRORS_RETURN);
  int failure = MPI_Win_create(segment->base, segment->size, 1, MPI_INFO_NULL, all, &own->remote);
  MPI_Comm_set_errhandler(all, MPI_ERRORS_ARE_FATAL);
  if (all_agree(!failure, all)) MPI_Win_lock_all(MPI_MODE_NOCHECK, own->remote);
  else own->remote = MPI_WIN_NULL;
}

bool pyf_create_windows(segment *segment) {
  team *team = segment->team;
  MPI_Comm all = pyf_communicator(team, false);
  windows *own = segment->windows = zeroed(sizeof *own + pyf_images.count * sizeof(int));
  own->shared = own->remote = MPI_WIN_NULL;
  if (!share(segment, own) && (own->private = pyf_try_allocate(segment->size + LINE)))
    segment->mapped[pyf_images.me] = aligned(own->private);
  segment->base = segment->mapped[pyf_images.me];
  if (!all_agree(segment->base, all)) return pyf_destroy_windows(segment), false;
  if (!pyf_images.first) memset(segment->base, 0, sizeof(mailbox) + pyf_images.count * sizeof(inbox));
  char **bases = pyf_allocate(team->size * sizeof *bases, NULL);
  MPI_Request pending;
  MPI_Iallgather(&segment->base, sizeof *bases, MPI_BYTE, bases, sizeof *bases, MPI_BYTE, all,
                 &pending);
  pyf_wait_for(&pending);
  for (int32_t i = 0; i < team->size; i++)
    segment->remote[team->images[i]] = bases[i], own->ranks[team->images[i]] = i;
  free(bases);
  if (!team->is_on_one_node) expose(segment, own, all);
  return true;
}

void pyf_close_windows(segment *segment) {
  windows *own = segment->windows;
  if (own->remote != MPI_WIN_NULL) MPI_Win_unlock_all(own->remote), MPI_Win_free(&own->remote);
  if (own->shared != MPI_WIN_NULL) MPI_Win_free(&own->shared), shared_bytes -= segment->size;
}

void pyf_destroy_windows(segment *segment) {
  windows *own = segment->windows;
  pyf_close_windows(segment);
  pyf_release(own->private);
  free(own);
}

static MPI_Datatype datatype_of(const section *section) {
  MPI_Datatype type, inner;
  MPI_Type_contiguous(section->size, MPI_BYTE, &type);
  for (int d = 0; d < section->rank; d++) {
    inner = type;
    MPI_Type_create_hvector(section->dim[d].extent, 1, section->dim[d].stride, inner, &type);
    MPI_Type_free(&inner);
  }
  MPI_Type_commit(&type);
  return type;
}

static void transfer_in_window(place there, const section *section, char *packed, bool is_put) {
  const windows *own = there.segment->windows;
  int rank = own->ranks[there.image], bytes = pyf_section_bytes(section);
  MPI_Aint offset = there.remote - there.segment->remote[there.image];
  MPI_Datatype type = section->rank ? datatype_of(section) : MPI_BYTE;
  int count = section->rank ? 1 : bytes;
  if (is_put) {
    MPI_Put(packed, bytes, MPI_BYTE, rank, offset, count, type, own->remote);
    MPI_Win_flush(rank, own->remote); /* nothing else tells that the data has arrived */
  } else {
    MPI_Request pending;
    MPI_Rget(packed, bytes, MPI_BYTE, rank, offset, count, type, own->remote, &pending);
    pyf_wait_for(&pending);
    MPI_Win_flush_local(rank, own->remote); /* MPICH 4.0 ends a strided request too soon */
  }
  if (section->rank) MPI_Type_free(&type);
}

static void transfer_in_halves(place there, section part, char *packed, bool is_put) {
  int64_t *extent = part.rank ? &part.dim[part.rank - 1].extent : &part.size, whole = *extent;
  if (whole == 1) return part.rank--, pyf_transfer(there, &part, packed, is_put);
  *extent = whole / 2;
  pyf_transfer(there, &part, packed, is_put);
  packed += pyf_section_bytes(&part);
  there.remote += *extent * (part.rank ? part.dim[part.rank - 1].stride : 1);
  *extent = whole - *extent;
  pyf_transfer(there, &part, packed, is_put);
}

void pyf_transfer(place there, const section *section, char *packed, bool is_put) {
  if (pyf_section_bytes(section) > LARGEST_MESSAGE)
    return transfer_in_halves(there, *section, packed, is_put);
  bool has_window = there.segment && ((windows *)there.segment->windows)->remote != MPI_WIN_NULL;
  has_window &= !pyf_images.is_crowded; /* MPI_Win_flush spins */
  for (int d = 0; d < section->rank; d++) has_window &= section->dim[d].stride > 0;
  (has_window ? transfer_in_window : pyf_request_transfer)(there, section, packed, is_put);
}
