/* Carries out what device code has asked for in gpu/log.f90: output statements, and stopping.
 *
 * The log is pinned host memory, so looking at it costs nothing and it outlasts a trap. */
#include <inttypes.h>
#include <string.h>

#include "gpu_state.h"
#include "io.h"
#include "threads.h"

enum { LOG_BYTES = 32 << 20, FAILURE = 8, FIRST_RECORD = 512 };
enum { USED, CAPACITY };
enum { BEGIN = 1, END, TEXT, INTEGER, WRITE, ITEMS, STOP, MESSAGE, BOUNDS, SHAPES, NO_MEMORY };
enum { FLUSH = NO_MEMORY + 1, ERROR_DIRECTIVE };
enum { IS_ERROR = 1, HAS_CODE = 2, IS_QUIET = 4, HAS_TEXT = 8 };

/* A name and data follow, each padded to 16 bytes. In a statement, `a` is the position of its
 * first record. */
typedef struct record {
  int64_t kind, a, b, c, d, name_size, size;
  struct record *next; /* the host's */
  char name[];
} record;

static int64_t padded(int64_t size) { return (size + 15) & -16; }

static char *data_of(record *r) { return r->name + padded(r->name_size); }

/* A string that was too long has lost its end. */
static const char *text_of(char *text, int64_t size) {
  if (size) text[size - 1] = 0;
  return size ? text : NULL;
}

cuda_address pyf_gpu_open_log(gpu_state *gpu, const char *where) {
  cuda_address address;
  if (!gpu->log) {
    void *log;
    CUDA(gpu, where, cuMemHostAlloc, &log, LOG_BYTES, CU_MEMHOSTALLOC_DEVICEMAP);
    gpu->log = memset(log, 0, LOG_BYTES);
    gpu->log[CAPACITY] = LOG_BYTES / 8 - FIRST_RECORD;
  }
  CUDA(gpu, where, cuMemHostGetDevicePointer, &address, gpu->log, 0);
  return address;
}

bool pyf_gpu_has_output(const gpu_state *gpu) {
  return gpu->log && __atomic_load_n(&gpu->log[USED], __ATOMIC_RELAXED);
}

static void carry_out(record *r) {
  pyf_io *io = pyf_io_begin(text_of(r->name, r->name_size), r->c, r->b);
  for (r = r->next; r->kind != END; r = r->next) {
    if (r->kind == TEXT) pyf_io_set_text(io, r->name, data_of(r), r->size);
    if (r->kind == INTEGER) pyf_io_set_integer(io, r->name, r->b);
    if (r->kind == WRITE) pyf_io_write(io, r->b, data_of(r), r->size);
    if (r->kind == FLUSH) pyf_io_flush(io);
    if (r->kind == ITEMS) pyf_io_items(io, data_of(r), r->b, r->c, r->d);
  }
  pyf_io_end(io, NULL, 0);
}

NORETURN static void fail(record *r) {
  const char *where = text_of(r->name, r->name_size);
  if (r->kind == STOP)
    pyf_stop(r->a & IS_ERROR, r->a & HAS_CODE, r->b, r->a & HAS_TEXT ? data_of(r) : NULL, r->size,
             r->a & IS_QUIET, where);
  if (r->kind == ERROR_DIRECTIVE) pyf_error_directive(where, data_of(r), r->size, true);
  const char *text = text_of(data_of(r), r->size);
  if (r->kind == BOUNDS) pyf_fail_bounds(where, text, r->a, r->b, r->c, r->d);
  if (r->kind == SHAPES) pyf_fail_shapes(where, text, r->a, r->b, r->c);
  if (r->kind == MESSAGE) pyf_fail(where, text);
  pyf_fatal(where, "cannot allocate %" PRId64 " bytes on the GPU; PYFLANG_GPU_HEAP_MB sets the "
                   "size of its heap", r->a);
}

/* Threads' records are mingled. Each joins its statement, whose first remembers its last in `d`. */
void pyf_gpu_replay(gpu_state *gpu) {
  int64_t *log = gpu->log;
  if (!log) return;
  char *first = (char *)(log + FIRST_RECORD), *at = first;
  bool has_overflowed = log[USED] > log[CAPACITY];
  char *end = first + 8 * log[has_overflowed ? CAPACITY : USED];
  const char *where = NULL;
  for (record *r; at + sizeof *r <= end && (r = (record *)at)->kind;) {
    if (r->kind == ERROR_DIRECTIVE) pyf_error_directive(r->name, data_of(r), r->size, false);
    record *start = r->kind == BEGIN || r->kind == ERROR_DIRECTIVE ? r : (record *)(first + 8 * r->a);
    if (r != start) ((record *)start->d)->next = r;
    start->d = (int64_t)r;
    where = start->name;
    if (r->kind == END) carry_out(start);
    at = data_of(r) + padded(r->size);
  }
  if (log[FAILURE]) fail((record *)(log + FAILURE));
  if (has_overflowed)
    pyf_fatal(where, "kernels have printed more than the %d MiB that can wait for the host",
              LOG_BYTES >> 20);
  if (at > first) pyf_io_flush_all();
  memset(first, 0, end - first);
  log[USED] = 0;
}
