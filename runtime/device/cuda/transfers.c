/* Copies go through pinned buffers: the host fills or empties one while others travel.
 *
 * An upload has read the host's data when the call returns. A download only reaches its buffer.
 * It is delivered to the user's variable later, by the thread that next waits for it.
 * Large copies of memory that is itself pinned need no buffer. */
#include <stdlib.h>
#include <string.h>

#include "gpu_state.h"

enum {
  BUFFER_BYTES = 2 << 20,
  PIECE_ALIGNMENT = 64,
  /* Beyond these, a new copy waits for an old one. A few buffers keep the bus busy; queues get
   * more, so that the host can run ahead of them. */
  SYNCHRONOUS_BYTES = 4 * BUFFER_BYTES,
  QUEUED_BYTES = 128 * BUFFER_BYTES,
  MOST_PENDING = 512,
  LARGEST_RELAY = 16 * BUFFER_BYTES,
};

/* Small copies share a buffer. */
typedef struct staging_buffer {
  struct staging_buffer *next;
  char *bytes;
  int64_t used, users;
} staging_buffer;

typedef struct pending_copy {
  struct pending_copy *next;
  staging_buffer *buffer; /* this and the next are null for pinned memory */
  char *staged;
  pyf_rows destination; /* on the host; an upload's has no start */
  int64_t size;
  cuda_event event;
  bool is_recorded; /* without its event, it ends with the copy before it or with the directive */
} pending_copy;

static pyf_rows one_row(void *start, int64_t size) { return (pyf_rows){start, size, 1, size}; }

static pyf_range span_of(pyf_rows rows) {
  return (pyf_range){rows.start, (rows.count - 1) * rows.stride + rows.width};
}

static pending_copies *pending_of(gpu_state *gpu, pyf_request request) {
  return &pyf_gpu_queue(gpu, request)->pending;
}

/* The oldest copy of the list, which is known to be complete. */
static void retire(gpu_state *gpu, pending_copies *list) {
  pending_copy *copy = list->first;
  staging_buffer *buffer = copy->buffer;
  pyf_rows rows = copy->destination;
  for (int64_t i = 0; buffer && rows.start && i < rows.count; i++)
    memcpy(rows.start + i * rows.stride, copy->staged + i * rows.width, rows.width);
  list->first = copy->next;
  list->count--;
  list->bytes -= copy->size;
  gpu->staged_bytes -= copy->size;
  copy->next = gpu->spare_copies;
  gpu->spare_copies = copy;
  if (!buffer || --buffer->users) return;
  buffer->used = 0;
  if (buffer == gpu->open_buffer) return;
  buffer->next = gpu->spare_buffers;
  gpu->spare_buffers = buffer;
}

static void await_oldest(gpu_state *gpu, pending_copies *list, const char *where) {
  if (list->first->is_recorded) CUDA(gpu, where, cuEventSynchronize, list->first->event);
  retire(gpu, list);
}

void pyf_gpu_deliver_recorded(gpu_state *gpu, pending_copies *list, const char *where) {
  while (list->first && list->first->is_recorded) await_oldest(gpu, list, where);
}

void pyf_gpu_deliver_all(gpu_state *gpu, pending_copies *list) {
  while (list->first) retire(gpu, list);
}

void pyf_gpu_deliver_arrived(gpu_state *gpu) {
  for (gpu_queue *queue = gpu->queues; queue; queue = queue->next) {
    for (pending_copy *copy; (copy = queue->pending.first); retire(gpu, &queue->pending)) {
      cuda_result result = copy->is_recorded ? pyf_cuda.cuEventQuery(copy->event) : 0;
      if (result == CUDA_ERROR_NOT_READY) break;
      pyf_gpu_check(gpu, result, "cuEventQuery", queue->where);
    }
  }
}

static void await_writes(gpu_state *gpu, gpu_queue *queue, pyf_range host, bool only_staged) {
  int64_t position = 0, needed = 0;
  for (pending_copy *copy = queue->pending.first; copy; copy = copy->next) {
    position++;
    pyf_range written = span_of(copy->destination);
    if (written.start && (copy->buffer || !only_staged) && !pyf_compare_ranges(&written, &host))
      needed = position;
  }
  while (needed--) await_oldest(gpu, &queue->pending, queue->where);
}

void pyf_gpu_await_downloads(gpu_state *gpu, pyf_range host, int32_t except) {
  for (gpu_queue *queue = gpu->queues; queue; queue = queue->next)
    if (queue->number != except) await_writes(gpu, queue, host, false);
}

static void limit_pending(gpu_state *gpu, pyf_request request) {
  pending_copies *list = pending_of(gpu, request);
  bool is_queued = request.queue != PYF_QUEUE_NONE;
  while (list->count >= MOST_PENDING ||
         (is_queued ? list->first && gpu->staged_bytes >= QUEUED_BYTES
                    : list->bytes >= SYNCHRONOUS_BYTES)) {
    if (is_queued || list->first->is_recorded)
      await_oldest(gpu, list, request.where);
    else
      pyf_gpu_finish(gpu, request);
  }
}

static bool has_room(const staging_buffer *buffer, int64_t size) {
  return buffer && buffer->used + size <= BUFFER_BYTES;
}

/* Reserves a part of the open buffer, which may have to be a new one. */
static char *reserve(gpu_state *gpu, int64_t size, pyf_request request) {
  limit_pending(gpu, request);
  if (!has_room(gpu->open_buffer, size) && !gpu->spare_buffers) pyf_gpu_deliver_arrived(gpu);
  staging_buffer *buffer = gpu->open_buffer;
  if (!has_room(buffer, size)) {
    if ((buffer = gpu->spare_buffers)) {
      gpu->spare_buffers = buffer->next;
    } else {
      buffer = pyf_device_realloc(NULL, sizeof *buffer);
      *buffer = (staging_buffer){0};
      CUDA(gpu, request.where, cuMemHostAlloc, (void **)&buffer->bytes, BUFFER_BYTES, 0);
    }
    gpu->open_buffer = buffer;
  }
  char *staged = buffer->bytes + buffer->used;
  buffer->used += (size + PIECE_ALIGNMENT - 1) & -PIECE_ALIGNMENT;
  return staged;
}

void pyf_gpu_free_staging(gpu_state *gpu, const char *where) {
  if (gpu->open_buffer && !gpu->open_buffer->users) {
    gpu->open_buffer->next = gpu->spare_buffers;
    gpu->spare_buffers = gpu->open_buffer;
    gpu->open_buffer = NULL;
  }
  for (staging_buffer *buffer; (buffer = gpu->spare_buffers); free(buffer)) {
    CUDA(gpu, where, cuMemFreeHost, buffer->bytes);
    gpu->spare_buffers = buffer->next;
  }
}

/* After a copy has been started: to or from the open buffer, unless `staged` is null. */
static void add_pending(gpu_state *gpu, char *staged, pyf_rows destination, bool needs_event,
                        pyf_request request) {
  gpu_queue *queue = pyf_gpu_queue(gpu, request);
  pending_copies *list = &queue->pending;
  pending_copy *copy = gpu->spare_copies;
  cuda_event event = copy ? copy->event : NULL;
  if (copy) gpu->spare_copies = copy->next;
  if (!copy) copy = pyf_device_realloc(NULL, sizeof *copy);
  if (needs_event) {
    if (!event) CUDA(gpu, request.where, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    CUDA(gpu, request.where, cuEventRecord, event, queue->stream);
  }
  int64_t size = destination.count * destination.width;
  staging_buffer *buffer = staged ? gpu->open_buffer : NULL;
  *copy = (pending_copy){NULL, buffer, staged, destination, size, event, needs_event};
  *(list->first ? &list->last->next : &list->first) = copy;
  list->last = copy;
  list->count++;
  list->bytes += copy->size;
  gpu->staged_bytes += copy->size;
  if (buffer) buffer->users++;
}

/* A synchronous copy that fits one buffer has nothing to overlap with. */
static bool needs_events(int64_t size, pyf_request request) {
  return request.queue != PYF_QUEUE_NONE || size > BUFFER_BYTES;
}

static int64_t piece_at(int64_t offset, int64_t size) {
  return size - offset < BUFFER_BYTES ? size - offset : BUFFER_BYTES;
}

static void upload_now(gpu_state *gpu, cuda_address to, const char *from, int64_t size,
                       const char *where) {
  pyf_request request = {PYF_QUEUE_NONE, where};
  CUDA(gpu, where, cuMemcpyHtoDAsync, to, from, size, pyf_gpu_stream(gpu, request));
  pyf_gpu_finish(gpu, request);
}

/* Gives how much it could send. The data must be read now, though its queue may be busy, so it
 * waits for its turn in a relay on the device. */
static int64_t upload_pinned(gpu_state *gpu, cuda_address to, const char *from, int64_t size,
                             pyf_request request) {
  const char *where = request.where;
  if (request.queue == PYF_QUEUE_NONE) return upload_now(gpu, to, from, size, where), size;
  for (int64_t done = 0, piece; done < size; done += piece) {
    piece = size - done < LARGEST_RELAY ? size - done : LARGEST_RELAY;
    limit_pending(gpu, request);
    cuda_address relay = pyf_gpu_take(gpu, piece, (pyf_request){PYF_QUEUE_NONE, where});
    if (!relay) return done;
    upload_now(gpu, relay, from + done, piece, where);
    CUDA(gpu, where, cuMemcpyDtoDAsync, to + done, relay, piece, pyf_gpu_stream(gpu, request));
    pyf_gpu_give_back(gpu, relay, piece, request);
    add_pending(gpu, NULL, one_row(NULL, piece), true, request);
  }
  return size;
}

void pyf_gpu_start_upload(gpu_state *gpu, cuda_address to, const void *from, int64_t size,
                          pyf_request request) {
  pyf_range host = {(char *)from, size};
  pyf_gpu_await_downloads(gpu, host, PYF_QUEUE_NONE);
  int64_t sent = pyf_gpu_is_pinned(gpu, host) ? upload_pinned(gpu, to, from, size, request) : 0;
  for (int64_t offset = sent; offset < size; offset += BUFFER_BYTES) {
    int64_t piece = piece_at(offset, size);
    char *staged = memcpy(reserve(gpu, piece, request), (const char *)from + offset, piece);
    cuda_stream stream = pyf_gpu_stream(gpu, request);
    CUDA(gpu, request.where, cuMemcpyHtoDAsync, to + offset, staged, piece, stream);
    add_pending(gpu, staged, one_row(NULL, piece), needs_events(size, request), request);
  }
}

void pyf_gpu_upload(gpu_state *gpu, cuda_address to, const void *from, int64_t size,
                    pyf_request request) {
  pyf_gpu_start_upload(gpu, to, from, size, request);
  pyf_gpu_finish(gpu, request);
}

static char *fetch(gpu_state *gpu, cuda_address from, int64_t size, pyf_request request) {
  char *staged = reserve(gpu, size, request);
  CUDA(gpu, request.where, cuMemcpyDtoHAsync, staged, from, size, pyf_gpu_stream(gpu, request));
  return staged;
}

/* It must not be overwritten by an older download that has yet to be delivered. */
static void download_pinned(gpu_state *gpu, pyf_range host, cuda_address from, pyf_request request) {
  bool is_queued = request.queue != PYF_QUEUE_NONE;
  if (is_queued) await_writes(gpu, pyf_gpu_queue(gpu, request), host, true);
  limit_pending(gpu, request);
  cuda_stream stream = pyf_gpu_stream(gpu, request);
  CUDA(gpu, request.where, cuMemcpyDtoHAsync, host.start, from, host.size, stream);
  add_pending(gpu, NULL, one_row(host.start, host.size), is_queued, request);
}

/* A queue delivers in order, but another's older download must not overwrite this one. */
void pyf_gpu_start_download(gpu_state *gpu, void *to, cuda_address from, int64_t size,
                            pyf_request request) {
  pyf_range host = {to, size};
  pyf_gpu_await_downloads(gpu, host, request.queue);
  if (pyf_gpu_is_pinned(gpu, host)) return download_pinned(gpu, host, from, request);
  for (int64_t offset = 0; offset < size; offset += BUFFER_BYTES) {
    pyf_rows piece = one_row((char *)to + offset, piece_at(offset, size));
    char *staged = fetch(gpu, from + offset, piece.width, request);
    add_pending(gpu, staged, piece, needs_events(size, request), request);
  }
}

void pyf_gpu_start_scatter(gpu_state *gpu, const pyf_piece *pieces, int64_t count,
                           pyf_request request) {
  const char *first = pieces[0].device;
  int64_t size = pieces[count - 1].device + pieces[count - 1].host.size - first;
  for (int64_t i = 0; i < count; i++) pyf_gpu_await_downloads(gpu, pieces[i].host, request.queue);
  char *staged = fetch(gpu, (cuda_address)first, size, request);
  for (int64_t i = 0; i < count; i++) {
    pyf_rows piece = one_row(pieces[i].host.start, pieces[i].host.size);
    bool needs_event = i == 0 && needs_events(size, request);
    add_pending(gpu, staged + (pieces[i].device - first), piece, needs_event, request);
  }
}

/* The rows are adjacent in the buffer. */
static void copy_rows(gpu_state *gpu, char *staged, cuda_address device, pyf_rows rows,
                      bool is_upload, pyf_request request) {
  cuda_stream stream = pyf_gpu_stream(gpu, request);
  cuda_copy_2d copy = {.WidthInBytes = rows.width, .Height = rows.count};
  if (is_upload) {
    copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = staged, copy.srcPitch = rows.width;
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE, copy.dstDevice = device, copy.dstPitch = rows.stride;
  } else {
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = device, copy.srcPitch = rows.stride;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = staged, copy.dstPitch = rows.width;
  }
  cuda_result result = pyf_cuda.cuMemcpy2DAsync((const struct CUDA_MEMCPY2D_st *)&copy, stream);
  if (result != CUDA_ERROR_INVALID_VALUE) {
    pyf_gpu_check(gpu, result, "cuMemcpy2DAsync", request.where);
    return;
  }
  /* The stride is beyond the GPU's limit. */
  for (int64_t i = 0; i < rows.count; i++, staged += rows.width, device += rows.stride) {
    if (is_upload)
      CUDA(gpu, request.where, cuMemcpyHtoDAsync, device, staged, rows.width, stream);
    else
      CUDA(gpu, request.where, cuMemcpyDtoHAsync, staged, device, rows.width, stream);
  }
}

void pyf_gpu_start_rows(gpu_state *gpu, pyf_rows host, cuda_address device, bool is_upload,
                        pyf_request request) {
  pyf_gpu_await_downloads(gpu, span_of(host), is_upload ? PYF_QUEUE_NONE : request.queue);
  int64_t most = BUFFER_BYTES / host.width;
  for (int64_t done = 0; done < host.count; done += most) {
    pyf_rows rows = host;
    rows.start += done * host.stride;
    rows.count = host.count - done < most ? host.count - done : most;
    char *staged = reserve(gpu, rows.count * rows.width, request);
    for (int64_t i = 0; is_upload && i < rows.count; i++)
      memcpy(staged + i * rows.width, rows.start + i * rows.stride, rows.width);
    copy_rows(gpu, staged, device + done * host.stride, rows, is_upload, request);
    if (is_upload) rows.start = NULL;
    add_pending(gpu, staged, rows, needs_events(host.count * host.width, request), request);
  }
}
