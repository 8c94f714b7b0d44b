/* Carries out device code's statements on internal files, while its thread waits.
 *
 * A channel is pinned memory, in which a thread of the host and one of the GPU (gpu/requests.f90)
 * take turns. The GPU's gives a step of a statement, with the arguments that it has in io.h. The
 * host's cannot reach a kernel's stack, so it asks for each load and store, and then says DONE. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "gpu_state.h"
#include "io.h"
#include "scalars.h"

/* The compiler reads these from here. */
enum {
  REQUEST_BEGIN = 1,
  REQUEST_END = 2,
  REQUEST_SET_TEXT = 3,
  REQUEST_SET_INTERNAL = 4,
  REQUEST_SET_INTERNAL_ARRAY = 5,
  REQUEST_READ = 6,
  REQUEST_WRITE = 7,
  REQUEST_ITEMS = 8,
  REQUEST_ARRAY = 9,
  REQUEST_ASK = 10
};
enum { DONE = 1, LOAD, LOAD_TEXT, STORE, FAIL };
enum { CAPACITY = 65536, LONGEST_MESSAGE = 512, EAGER_LOOKS = 2000, LONGEST_NAP = 1000000 };
enum { HANDLES_ALL = PYF_HANDLES_END | PYF_HANDLES_EOR | PYF_HANDLES_ERROR };

typedef struct {
  int64_t is_hosts_turn, kind, words[4];
  char data[CAPACITY];
} channel;

/* Data of the device's, and a contiguous copy of it. */
typedef struct {
  int64_t address, size, count;
  int rank;
  int32_t type;
  pyf_dim dim[PYF_MAX_RANK];
  char *copy;
} remote;

typedef struct statement {
  struct statement *outer;
  pyf_io *io; /* null once it has ended */
  int64_t where, handled, status;
  bool is_input;
  remote file, format;
  pyf_descriptor *records;
  char message[LONGEST_MESSAGE];
} statement;

typedef struct server {
  struct server *next;
  pthread_t thread;
  channel *line;
  statement *current;
} server;

static server *servers;
static bool must_stop;

/* Requests come in bursts, so it naps only after many looks in vain. */
static void await_turn(channel *line) {
  for (int64_t looks = 0; !__atomic_load_n(&line->is_hosts_turn, __ATOMIC_ACQUIRE); looks++) {
    if (__atomic_load_n(&must_stop, __ATOMIC_RELAXED)) pthread_exit(NULL);
    long nap = looks < EAGER_LOOKS + LONGEST_NAP / 1000 ? (looks - EAGER_LOOKS) * 1000 : LONGEST_NAP;
    nap > 0 ? nanosleep(&(struct timespec){0, nap}, NULL) : sched_yield();
  }
}

static void order(channel *line, int64_t kind, int64_t word, int64_t count) {
  line->kind = kind, line->words[0] = word, line->words[1] = count;
  __atomic_store_n(&line->is_hosts_turn, 0, __ATOMIC_RELEASE);
  await_turn(line);
}

static void move(channel *line, int64_t kind, int64_t address, void *copy, int64_t size) {
  for (int64_t at = 0; at < size; at += CAPACITY) {
    int64_t count = size - at < CAPACITY ? size - at : CAPACITY;
    if (kind == STORE) memcpy(line->data, (char *)copy + at, count);
    order(line, kind, address + at, count);
    if (kind == LOAD) memcpy((char *)copy + at, line->data, count);
  }
}

static void move_elements(channel *line, int64_t kind, const remote *r) {
  if (!r->rank) move(line, kind, r->address, r->copy, r->size * r->count);
  for (int64_t i = 0; r->rank && i < r->count; i++)
    move(line, kind, r->address + pyf_element_offset(r->dim, r->rank, i), r->copy + i * r->size,
         r->size);
}

static remote fetched(channel *line, remote r) {
  r.copy = pyf_device_realloc(NULL, r.size * r.count);
  move_elements(line, LOAD, &r);
  return r;
}

static remote fetch_bytes(channel *line, int64_t address, int64_t size) {
  return fetched(line, (remote){address, size, 1});
}

static remote fetch_array(channel *line, int64_t descriptor) {
  pyf_descriptor head;
  move(line, LOAD, descriptor, &head, sizeof head);
  remote r = {(int64_t)head.base, head.element_size, 1, head.rank, head.type};
  move(line, LOAD, descriptor + sizeof head, r.dim, r.rank * sizeof *r.dim);
  for (int d = 0; d < r.rank; d++) r.count *= r.dim[d].extent > 0 ? r.dim[d].extent : 0;
  return fetched(line, r);
}

/* It lasts until the next order. */
static const char *fetch_name(channel *line, int64_t address) {
  order(line, LOAD_TEXT, address, CAPACITY);
  return line->data;
}

static void release(channel *line, remote r, bool is_changed) {
  if (is_changed) move_elements(line, STORE, &r);
  free(r.copy);
}

/* A failure that the statement does not handle stops the kernel, and so the program. */
static void finish(channel *line, statement *s) {
  if (!s->io) return;
  s->status = pyf_io_end(s->io, s->message, sizeof s->message);
  s->io = NULL;
  int handler = s->status == -1   ? PYF_HANDLES_END
                : s->status == -2 ? PYF_HANDLES_EOR
                                  : PYF_HANDLES_ERROR;
  if (!s->status || s->handled & handler) return;
  int64_t length = sizeof s->message;
  while (length && s->message[length - 1] == ' ') length--;
  strcpy((char *)memcpy(line->data, s->message, length) + length, " (internal file)");
  order(line, FAIL, s->where, 0);
}

static int64_t end(server *self, int64_t message, int64_t length) {
  statement *s = self->current;
  finish(self->line, s);
  release(self->line, s->file, !s->is_input);
  release(self->line, s->format, false);
  int64_t status = s->status;
  if (status && message) {
    remote text = fetch_bytes(self->line, message, length);
    pyf_copy_padded(text.copy, length, s->message, sizeof s->message);
    release(self->line, text, true);
  }
  self->current = s->outer;
  free(s->records), free(s);
  return status;
}

static bool transfer(channel *line, statement *s, remote items) {
  bool succeeded = pyf_io_items(s->io, items.copy, items.type, items.size, items.count);
  release(line, items, s->is_input);
  if (!succeeded) finish(line, s);
  return succeeded;
}

static int64_t carry_out(server *self, int64_t kind, int64_t a, int64_t b, int64_t c, int64_t d) {
  channel *line = self->line;
  statement *s = self->current;
  if (kind == REQUEST_BEGIN) {
    self->current = pyf_device_realloc(NULL, sizeof *s);
    *self->current = (statement){s, pyf_io_begin(NULL, HANDLES_ALL, 0), a, b};
    return 1;
  }
  if (kind == REQUEST_END) return end(self, a, b);
  if (!s->io) return 0;
  remote r;
  switch (kind) {
    case REQUEST_SET_TEXT:
      r = fetch_bytes(line, b, c);
      pyf_io_set_text(s->io, fetch_name(line, a), r.copy, c);
      release(line, r, false);
      break;
    case REQUEST_SET_INTERNAL:
      s->file = fetch_bytes(line, a, b * c);
      pyf_io_set_internal(s->io, s->file.copy, b, c);
      break;
    case REQUEST_SET_INTERNAL_ARRAY:
      r = s->file = fetch_array(line, a);
      s->records = pyf_device_realloc(NULL, sizeof *s->records + sizeof(pyf_dim));
      *s->records = (pyf_descriptor){r.copy, r.size, .rank = 1, .type = r.type};
      s->records->dim[0] = (pyf_dim){1, r.count, r.size};
      pyf_io_set_internal_array(s->io, s->records);
      break;
    case REQUEST_READ:
    case REQUEST_WRITE:
      s->is_input = kind == REQUEST_READ;
      s->format = fetch_bytes(line, b, c);
      (s->is_input ? pyf_io_read : pyf_io_write)(s->io, a, s->format.copy, c);
      break;
    case REQUEST_ITEMS: return transfer(line, s, fetched(line, (remote){a, c, d, .type = b}));
    case REQUEST_ARRAY: return transfer(line, s, fetch_array(line, a));
    case REQUEST_ASK:
      r = fetch_bytes(line, b, c);
      pyf_io_ask(s->io, fetch_name(line, a), r.copy, c);
      release(line, r, true);
  }
  return 0;
}

static void *serve(void *argument) {
  server *self = argument;
  const int64_t *w = self->line->words;
  await_turn(self->line);
  for (;;) order(self->line, DONE, carry_out(self, self->line->kind, w[0], w[1], w[2], w[3]), 0);
  return NULL;
}

cuda_address pyf_gpu_open_channel(gpu_state *gpu, const char *where) {
  void *line;
  cuda_address address;
  CUDA(gpu, where, cuMemHostAlloc, &line, sizeof(channel), CU_MEMHOSTALLOC_DEVICEMAP);
  CUDA(gpu, where, cuMemHostGetDevicePointer, &address, line, 0);
  server *self = pyf_device_realloc(NULL, sizeof *self);
  *self = (server){.line = memset(line, 0, sizeof(channel))};
  if (pthread_create(&self->thread, NULL, serve, self))
    pyf_fatal(where, "cannot start the thread that serves the internal files of kernels");
  self->next = __atomic_exchange_n(&servers, self, __ATOMIC_ACQ_REL);
  return address;
}

void pyf_gpu_close_channels(void) {
  __atomic_store_n(&must_stop, true, __ATOMIC_RELAXED);
  for (; servers; servers = servers->next) pthread_join(servers->thread, NULL);
}
