/* Starting and finishing MPI, for the images and for the program's own calls alike. */
#include <sched.h>

#include "helper_thread.h"
#include "transport.h"

enum { LEAST_SHARED_BYTES = 4 << 20 };

MPI_Comm pyf_world;

static bool is_ours_to_finish;
static int thread_level = -1;

static void finish_mpi(void) {
  if (is_ours_to_finish) PMPI_Finalize();
}

/* MPICH before 4.2 can hang in MPI_Finalize over TCP: each process waits for an answer from those
 * that it has sent to, and then answers no one. It is safe if all have sent to all, and all have left
 * MPI before any enters MPI_Finalize. */
static void prepare_to_finalize(void) {
#if defined MPICH_NUMVERSION && MPICH_NUMVERSION < 40200000
  enum { MOST_IMAGES = 1024, PAUSE_US = 200000 };
  int me = pyf_images.me, count = pyf_images.count;
  if (pyf_images.initial.is_on_one_node || count > MOST_IMAGES) return;
  for (int step = 1; step < count; step++) {
    MPI_Request sending, receiving;
    MPI_Irecv(NULL, 0, MPI_BYTE, (me + count - step) % count, FAREWELL_TAG, pyf_world, &receiving);
    MPI_Isend(NULL, 0, MPI_BYTE, (me + step) % count, FAREWELL_TAG, pyf_world, &sending);
    pyf_wait_for(&sending);
    pyf_wait_for(&receiving);
  }
  usleep(PAUSE_US);
#endif
}

static void finish(void) {
  pyf_stop_serving();
  for (segment *each = pyf_images.newest; each; each = each->older) pyf_close_windows(each);
  pyf_images.first = NULL; /* the mailboxes are gone */
  prepare_to_finalize();
  finish_mpi();
}

static void abort_job(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

static const transport over_mpi = {
    pyf_create_windows, pyf_destroy_windows, pyf_broadcast, pyf_reduce, pyf_transfer,
    pyf_request_atomic, pyf_post,            pyf_serve,     finish,     abort_job,
};

/* Those that any of its images may run on. */
static int processors_of(MPI_Comm machine) {
  cpu_set_t allowed[8] = {0};
  if (sched_getaffinity(0, sizeof allowed, allowed)) memset(allowed, -1, sizeof allowed);
  MPI_Allreduce(MPI_IN_PLACE, allowed, sizeof allowed, MPI_BYTE, MPI_BOR, machine);
  return CPU_COUNT_S(sizeof allowed, allowed);
}

/* The first of the images that this one shares memory with. */
static int32_t find_node(int me) {
  MPI_Comm machine;
  int count, rank;
  MPI_Comm_split_type(pyf_world, MPI_COMM_TYPE_SHARED, me, MPI_INFO_NULL, &machine);
  MPI_Comm_size(machine, &count);
  MPI_Comm_rank(machine, &rank);
  pyf_images.is_crowded = count > processors_of(machine);
  const char *setting = getenv("PYFLANG_IMAGES_PER_NODE");
  int most = setting ? atoi(setting) : count, *images = pyf_allocate(count * sizeof(int), NULL);
  if (most < 1) pyf_fatal(NULL, "PYFLANG_IMAGES_PER_NODE must be a positive number");
  if (!pyf_has_shared_memory(LEAST_SHARED_BYTES, count)) most = 1;
  MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT, MPI_MIN, machine);
  MPI_Allgather(&me, 1, MPI_INT, images, 1, MPI_INT, machine);
  int32_t first = images[rank / most * most];
  free(images);
  MPI_Comm_free(&machine);
  return first;
}

/* Under another MPI's launcher, each process would take itself for the only image. */
static void check_launcher(void) {
  const char *size = getenv("OMPI_COMM_WORLD_SIZE") ?: getenv("PMI_SIZE");
  if (size && atoi(size) > 1)
    pyf_fatal(NULL, "%s processes were started, but not by the MPI that this program was linked "
                    "with; use its launcher, or link again with PYFLANG_MPICC set", size);
}

void pyf_start_images(void) {
  int is_started, me, count;
  if (thread_level >= 0) return;
  pyf_note_load_addresses();
  MPI_Initialized(&is_started);
  is_ours_to_finish = !is_started;
  if (is_started) MPI_Query_thread(&thread_level);
  else PMPI_Init_thread(&pyf_argc, &pyf_argv, MPI_THREAD_MULTIPLE, &thread_level);
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  if (count == 1) return check_launcher(), (void)atexit(finish_mpi);
  MPI_Comm_dup(MPI_COMM_WORLD, &pyf_world);
  pyf_images.nonce = nanoseconds_of(CLOCK_REALTIME) ^ (uint64_t)getpid() << 40;
  peer own = {find_node(me), getpid(), (uintptr_t)&pyf_images, pyf_images.nonce};
  peer *peers = pyf_allocate(count * sizeof own, NULL);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, peers, sizeof own, MPI_BYTE, pyf_world);
  pyf_launch_images(&over_mpi, me, count, peers);
  pyf_start_serving(thread_level == MPI_THREAD_MULTIPLE);
  pyf_barrier(&pyf_images.initial); /* every static coarray now has its initial value */
}

/* The images need MPI from before the program's first statement until after its last. So these take
 * the place of the library's routines, as MPI's profiling interface allows. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  (void)argc, (void)argv, (void)required;
  pyf_start_images();
  *provided = thread_level;
  return MPI_SUCCESS;
}

int MPI_Init(int *argc, char ***argv) { return MPI_Init_thread(argc, argv, 0, &(int){0}); }

int MPI_Finalize(void) { return MPI_SUCCESS; }

/* In mpi_f08 the error code is optional. */
void mpi_finalize_(MPI_Fint *error) {
  if (error) *error = MPI_SUCCESS;
}

void mpi_init_thread_(const MPI_Fint *required, MPI_Fint *provided, MPI_Fint *error) {
  MPI_Init_thread(NULL, NULL, *required, provided);
  mpi_finalize_(error);
}

void mpi_init_(MPI_Fint *error) { mpi_init_thread_(&(MPI_Fint){0}, &(MPI_Fint){0}, error); }

void mpi_finalize_f08_(MPI_Fint *) __attribute__((alias("mpi_finalize_")));
void mpi_init_f08_(MPI_Fint *) __attribute__((alias("mpi_init_")));
void mpi_init_thread_f08_(const MPI_Fint *, MPI_Fint *, MPI_Fint *)
    __attribute__((alias("mpi_init_thread_")));
