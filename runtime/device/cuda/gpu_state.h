/* What the files of the `gpu` device share. */
#ifndef PYFLANG_GPU_STATE_H
#define PYFLANG_GPU_STATE_H

#include "../internal.h"
#include "api.h"
#include "gpu.h"

#define AS_CONSTANT(name, value) name = value,
enum { CUDA_CONSTANTS(AS_CONSTANT) };

#define AS_MEMBER(name, suffix, parameters) cuda_result(*name) parameters;
typedef struct {
  CUDA_FUNCTIONS(AS_MEMBER)
} cuda_library;
extern cuda_library pyf_cuda;

/* Copies that have been started, oldest first. */
typedef struct {
  struct pending_copy *first, *last;
  int64_t count, bytes;
} pending_copies;

typedef struct gpu_queue {
  struct gpu_queue *next;
  int32_t number;
  cuda_stream stream;
  uint64_t busy_since, latest; /* by the device's clock; the first is 0 when it is idle */
  const char *where;           /* of its latest work */
  pending_copies pending;
  bool is_shared;  /* the program has its stream, which may have work that we know nothing of */
  bool has_filled; /* of a thread's own: it has zeroed memory since it was last waited for */
} gpu_queue;

enum { MOST_GPUS = PYF_MAX_DEVICES, SIZE_CLASSES = 512 };

typedef struct {
  pthread_mutex_t lock; /* guards all of this, and is taken after the pyf_device's */
  int number, ordinal, processors;
  cuda_context context;
  uint64_t clock; /* counts the work that queues are given */
  gpu_queue *queues;
  cuda_event marker;
  struct pooled *pool[SIZE_CLASSES];
  int64_t pooled_bytes;
  struct staging_buffer *open_buffer, *spare_buffers;
  struct pending_copy *spare_copies;
  int64_t staged_bytes;
  struct loaded_module *modules;
  cuda_address streams;    /* of RANDOM_NUMBER */
  uint64_t seeding;        /* the number of the seed that they started from */
  cuda_function reclaimer; /* null until it is needed */
  bool has_cooperated;     /* a grid_global kernel has been launched, last on this queue */
  int32_t cooperating_queue;
  int64_t *log; /* pinned; null until some code needs it */
} gpu_state;

/* driver.c. Entering locks the state and makes its context current, which nearly all else needs.
 * Leaving restores the thread's own context, on which the user's CUDA libraries rely. */

gpu_state *pyf_gpu_enter(pyf_device *device, const char *where);
void pyf_gpu_leave(gpu_state *gpu);
int pyf_gpu_ordinal(int32_t number);
void pyf_gpu_check(gpu_state *gpu, cuda_result result, const char *call, const char *where);

#define CUDA(gpu, where, name, ...) pyf_gpu_check(gpu, pyf_cuda.name(__VA_ARGS__), #name, where)

/* queues.c */

gpu_queue *pyf_gpu_queue(gpu_state *gpu, pyf_request request);
gpu_queue *pyf_gpu_add_queue(gpu_state *gpu, int32_t number); /* without a stream */
const gpu_queue *pyf_gpu_own_queue(int32_t number); /* this thread's, on the GPU of that number */
cuda_stream pyf_gpu_stream(gpu_state *gpu, pyf_request request); /* for work about to be given */
void pyf_gpu_finish(gpu_state *gpu, pyf_request request);        /* waits, if it has no queue */
bool pyf_gpu_poll(gpu_state *gpu, gpu_queue *queue);             /* whether it is idle */
void pyf_gpu_synchronize(gpu_state *gpu, const char *where);
void pyf_gpu_wait(pyf_device *device, int32_t awaited, pyf_request request);
bool pyf_gpu_is_idle(pyf_device *device, int32_t queue);

/* pool.c */

cuda_address pyf_gpu_take(gpu_state *gpu, int64_t size, pyf_request request); /* 0 if it is full */
void pyf_gpu_give_back(gpu_state *gpu, cuda_address address, int64_t size, pyf_request request);
void pyf_gpu_empty_pool(gpu_state *gpu, const char *where);

/* pinning.c */

bool pyf_gpu_pin(pyf_device *device, pyf_range host, const char *where);
void pyf_gpu_unpin(pyf_range host, const char *where);
bool pyf_gpu_is_pinned(const gpu_state *gpu, pyf_range host); /* and worth a copy of its own */

/* transfers.c */

void pyf_gpu_start_upload(gpu_state *gpu, cuda_address to, const void *from, int64_t size,
                          pyf_request request);
void pyf_gpu_start_download(gpu_state *gpu, void *to, cuda_address from, int64_t size,
                            pyf_request request);
void pyf_gpu_start_scatter(gpu_state *gpu, const pyf_piece *pieces, int64_t count,
                           pyf_request request);
void pyf_gpu_start_rows(gpu_state *gpu, pyf_rows host, cuda_address device, bool is_upload,
                        pyf_request request);
void pyf_gpu_upload(gpu_state *gpu, cuda_address to, const void *from, int64_t size,
                    pyf_request request); /* and finishes */
void pyf_gpu_free_staging(gpu_state *gpu, const char *where); /* the buffers not in use */

/* Delivering a download writes it to the user's variable. These deliver: the oldest copies that
 * have events, waiting for each; those of an idle stream; whatever the queues have completed; and
 * those that all queues but one will make to some memory, waiting for them. */
void pyf_gpu_deliver_recorded(gpu_state *gpu, pending_copies *list, const char *where);
void pyf_gpu_deliver_all(gpu_state *gpu, pending_copies *list);
void pyf_gpu_deliver_arrived(gpu_state *gpu);
void pyf_gpu_await_downloads(gpu_state *gpu, pyf_range host, int32_t except);

/* images.c */

typedef struct pyf_function_handle {
  struct pyf_function_handle *next;
  gpu_state *gpu;
  struct loaded_module *module;
  cuda_function function;
  int most_threads;
  int dynamic_bytes; /* of shared memory, that the driver has agreed to */
  int threads, resident_blocks; /* how many blocks of that size the GPU holds at once */
} pyf_function_handle;

/* With the device's tables locked too. It also brings the module's variables up to date. */
pyf_function_handle *pyf_gpu_prepare(pyf_device *device, gpu_state *gpu, pyf_kernel *kernel);

/* heap.c */

void pyf_gpu_reclaim(pyf_device *device, void *to, void *from, int64_t size, pyf_request request);

/* requests.c */

cuda_address pyf_gpu_open_channel(gpu_state *gpu, const char *where);
void pyf_gpu_close_channels(void); /* before the driver unmaps them */

/* log.c */

cuda_address pyf_gpu_open_log(gpu_state *gpu, const char *where);
bool pyf_gpu_has_output(const gpu_state *gpu);
void pyf_gpu_replay(gpu_state *gpu); /* once no kernel is running; a failure does not return */

#endif
