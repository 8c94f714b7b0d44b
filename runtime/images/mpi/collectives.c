/* The communicators of teams, and MPI's collective operations on them. */
#include "transport.h"

/* Made on first use, since an MPI has only some thousands. Ranks are in the team's order. */
MPI_Comm pyf_communicator(team *team, bool only_this_node) {
  if (!team->communicators) {
    MPI_Comm *both = team->communicators = pyf_allocate(2 * sizeof *both, NULL);
    MPI_Group world, members;
    MPI_Comm_group(pyf_world, &world);
    MPI_Group_incl(world, team->size, team->images, &members);
    MPI_Comm_create_group(pyf_world, members, GROUP_TAG, &both[0]);
    MPI_Group_free(&members);
    MPI_Group_free(&world);
    both[1] = both[0];
    if (!team->is_on_one_node)
      MPI_Comm_split(both[0], pyf_images.peers[pyf_images.me].node, team->index, &both[1]);
  }
  return ((MPI_Comm *)team->communicators)[only_this_node];
}

void pyf_broadcast(team *team, void *data, int64_t size, int32_t index) {
  for (int64_t done = 0; done < size; done += LARGEST_MESSAGE) {
    MPI_Request pending;
    int bytes = size - done < LARGEST_MESSAGE ? size - done : LARGEST_MESSAGE;
    MPI_Ibcast((char *)data + done, bytes, MPI_BYTE, index, pyf_communicator(team, false), &pending);
    pyf_wait_for(&pending);
  }
}

/* MPI gives an operation no context, but an image is in only one reduction at a time. */
static pyf_operands reducing;
static pyf_combiner *combiner;

static void apply_combiner(void *left, void *right, int *count, MPI_Datatype *type) {
  (void)type;
  combiner(&(pyf_operands){left, right, reducing.function, *count, reducing.size});
}

void pyf_reduce(team *team, pyf_operands data, pyf_combiner *combine) {
  MPI_Datatype element;
  MPI_Op operation;
  MPI_Type_contiguous(data.size, MPI_BYTE, &element);
  MPI_Type_commit(&element);
  MPI_Op_create(apply_combiner, !data.function, &operation); /* CO_REDUCE's need not commute */
  reducing = data, combiner = combine;
  for (int64_t done = 0, most = LARGEST_MESSAGE / data.size + 1; done < data.count; done += most) {
    MPI_Request pending;
    MPI_Iallreduce(MPI_IN_PLACE, (char *)data.right + done * data.size,
                   data.count - done < most ? data.count - done : most, element, operation,
                   pyf_communicator(team, false), &pending);
    pyf_wait_for(&pending);
  }
  MPI_Op_free(&operation);
  MPI_Type_free(&element);
}
