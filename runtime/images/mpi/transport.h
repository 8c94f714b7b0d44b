/* The images as the ranks of MPI_COMM_WORLD. Only these files are built with the MPI's compiler. */
#ifndef PYFLANG_IMAGES_MPI_TRANSPORT_H
#define PYFLANG_IMAGES_MPI_TRANSPORT_H

#include <mpi.h>

#include "../internal.h"

/* MPI counts in ints. */
enum { LARGEST_MESSAGE = 1 << 30 };

/* Each reply has a tag of its own, for threads that ask at once. Open MPI sends the messages of
 * MPI_Comm_create_group as ordinary ones, so its tag too must differ from the others. */
enum { REQUEST_TAG, REPLY_TAGS = 32000, GROUP_TAG, FAREWELL_TAG };

/* A copy of MPI_COMM_WORLD, so that no message meets the program's own. */
extern MPI_Comm pyf_world;

/* requests.c */
void pyf_start_serving(bool has_threads);
void pyf_stop_serving(void);
bool pyf_serve(void);
void pyf_wait_for(MPI_Request *request);
void pyf_request_transfer(place there, const section *section, char *packed, bool is_put);
int64_t pyf_request_atomic(place there, atomic_request request);
void pyf_post(place there, int64_t value);

/* windows.c */
bool pyf_has_shared_memory(int64_t bytes_each, int images);
bool pyf_create_windows(segment *segment);
void pyf_destroy_windows(segment *segment);
void pyf_close_windows(segment *segment);
void pyf_transfer(place there, const section *section, char *packed, bool is_put);

/* collectives.c */
MPI_Comm pyf_communicator(team *team, bool only_this_node);
void pyf_broadcast(team *team, void *data, int64_t size, int32_t index);
void pyf_reduce(team *team, pyf_operands data, pyf_combiner *combine);

#endif
