/* Messages by which an image asks another to do what no window allows: atomic operations, and
 * transfers of memory that is no coarray's or that MPI could not make a window of.
 *
 * An image answers whenever it waits. While it computes, a helper thread does. */
#include "helper_thread.h"
#include "transport.h"

enum { GET, PUT, ATOMIC, POST };
enum { SHORTEST_NAP_NS = 20000, LONGEST_NAP_NS = 1000000, LONGEST_NAP_ON_ONE_NODE_NS = 20000000 };

typedef struct {
  int32_t kind, reply_tag;
  char *address;
  atomic_request atomic;
  section section;
  char data[]; /* of a PUT */
} request;

/* Held from receiving a request to answering it, so that each image's are carried out in order. */
static pthread_mutex_t serving = PTHREAD_MUTEX_INITIALIZER;
static helper_thread server;

static void answer(const request *asked, int image) {
  int64_t bytes = 0, old;
  char *reply = NULL, *buffer = NULL;
  if (asked->kind == GET) {
    bytes = pyf_section_bytes(&asked->section), reply = asked->address;
    if (asked->section.rank) {
      reply = buffer = pyf_allocate(bytes, NULL);
      pyf_copy_section(&asked->section, asked->address, buffer, false);
    }
  } else if (asked->kind == PUT) {
    pyf_copy_section(&asked->section, asked->address, (char *)asked->data, true);
  } else {
    old = pyf_apply_atomic(asked->address, asked->atomic);
    bytes = sizeof old, reply = (char *)&old;
    pyf_wake(pyf_images.me);
  }
  if (asked->kind != POST) MPI_Send(reply, bytes, MPI_BYTE, image, asked->reply_tag, pyf_world);
  free(buffer);
}

bool pyf_serve(void) {
  if (pthread_mutex_trylock(&serving)) return false;
  int is_pending, bytes;
  MPI_Status status;
  bool has_served = false;
  while (MPI_Iprobe(MPI_ANY_SOURCE, REQUEST_TAG, pyf_world, &is_pending, &status), is_pending) {
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    request *asked = pyf_allocate(sizeof *asked + bytes, NULL);
    MPI_Recv(asked, bytes, MPI_BYTE, status.MPI_SOURCE, REQUEST_TAG, pyf_world, MPI_STATUS_IGNORE);
    answer(asked, status.MPI_SOURCE);
    free(asked);
    has_served = true;
  }
  pthread_mutex_unlock(&serving);
  return has_served;
}

static void *serve_in_background(void *unused) {
  int64_t longest = pyf_images.initial.is_on_one_node ? LONGEST_NAP_ON_ONE_NODE_NS : LONGEST_NAP_NS;
  for (int64_t nap = longest; !helper_is_dismissed(&server);) {
    nap = pyf_serve() ? SHORTEST_NAP_NS : nap + nap / 4 < longest ? nap + nap / 4 : longest;
    helper_sleep(&server, nap);
  }
  return unused;
}

void pyf_start_serving(bool has_threads) {
  if (has_threads) helper_start(&server, serve_in_background);
}

void pyf_stop_serving(void) { helper_dismiss(&server); }

/* MPI_Wait would spin, and answer no requests. */
void pyf_wait_for(MPI_Request *pending) {
  int is_done;
  for (waiter waiter = {.polls = true}; MPI_Test(pending, &is_done, MPI_STATUS_IGNORE), !is_done;)
    pyf_relax(&waiter);
}

static void ask(int image, request *asked, int64_t size, void *reply, int64_t reply_size) {
  static unsigned count;
  MPI_Request sending, receiving = MPI_REQUEST_NULL;
  asked->reply_tag = 1 + __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED) % REPLY_TAGS;
  if (asked->kind != POST)
    MPI_Irecv(reply, reply_size, MPI_BYTE, image, asked->reply_tag, pyf_world, &receiving);
  MPI_Isend(asked, size, MPI_BYTE, image, REQUEST_TAG, pyf_world, &sending);
  if (asked->kind != POST) pyf_wake(image); /* if it is on this node */
  pyf_wait_for(&sending);
  pyf_wait_for(&receiving);
}

void pyf_request_transfer(place there, const section *section, char *packed, bool is_put) {
  int64_t bytes = pyf_section_bytes(section), size = sizeof(request) + is_put * bytes;
  request *asked = pyf_allocate(size, NULL);
  *asked = (request){is_put ? PUT : GET, .address = there.remote, .section = *section};
  if (is_put) memcpy(asked->data, packed, bytes);
  ask(there.image, asked, size, packed, is_put ? 0 : bytes);
  free(asked);
}

int64_t pyf_request_atomic(place there, atomic_request atomic) {
  int64_t old;
  request asked = {ATOMIC, .address = there.remote, .atomic = atomic};
  ask(there.image, &asked, offsetof(request, section), &old, sizeof old);
  return old;
}

void pyf_post(place there, int64_t value) {
  request asked = {POST, .address = there.remote, .atomic = {PYF_DEFINE, true, value, 0}};
  ask(there.image, &asked, offsetof(request, section), NULL, 0);
}
