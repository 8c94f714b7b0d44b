/* Copies go through a ring of pinned buffers: the host fills or empties one while others travel.
 *
 * The host's side of a copy is over when the call returns, whatever the queue. */
#include <string.h>

#include "gpu_state.h"

enum { BUFFER_BYTES = 2 << 20, IN_FLIGHT = 4 };

static int64_t piece(int64_t size, int64_t offset) {
  return size - offset < BUFFER_BYTES ? size - offset : BUFFER_BYTES;
}

static staging_buffer *next_buffer(gpu_state *gpu, const char *where) {
  staging_buffer *buffer = &gpu->staging[gpu->next_buffer];
  gpu->next_buffer = (gpu->next_buffer + 1) % STAGING_BUFFERS;
  if (buffer->bytes) {
    CUDA(gpu, where, cuEventSynchronize, buffer->copied);
  } else {
    CUDA(gpu, where, cuMemHostAlloc, (void **)&buffer->bytes, BUFFER_BYTES, 0);
    CUDA(gpu, where, cuEventCreate, &buffer->copied, CU_EVENT_DISABLE_TIMING);
  }
  return buffer;
}

void pyf_gpu_upload(gpu_state *gpu, cuda_address to, const void *from, int64_t size,
                    pyf_request request) {
  const char *where = request.where;
  cuda_stream stream = pyf_gpu_stream(gpu, request);
  int first = gpu->next_buffer;
  for (int64_t offset = 0; offset < size; offset += BUFFER_BYTES) {
    staging_buffer *buffer = next_buffer(gpu, where);
    memcpy(buffer->bytes, (const char *)from + offset, piece(size, offset));
    CUDA(gpu, where, cuMemcpyHtoDAsync, to + offset, buffer->bytes, piece(size, offset), stream);
    CUDA(gpu, where, cuEventRecord, buffer->copied, stream);
  }
  /* The same buffers will be free again, and no more need be pinned. */
  if (request.queue == PYF_QUEUE_NONE) gpu->next_buffer = first;
  pyf_gpu_finish(gpu, request);
}

void pyf_gpu_download(gpu_state *gpu, void *to, cuda_address from, int64_t size,
                      pyf_request request) {
  const char *where = request.where;
  cuda_stream stream = pyf_gpu_stream(gpu, request);
  staging_buffer *travelling[IN_FLIGHT];
  int first = gpu->next_buffer;
  for (int64_t asked = 0, arrived = 0; arrived < size; arrived += BUFFER_BYTES) {
    for (; asked < size && asked < arrived + IN_FLIGHT * BUFFER_BYTES; asked += BUFFER_BYTES) {
      staging_buffer *buffer = next_buffer(gpu, where);
      travelling[asked / BUFFER_BYTES % IN_FLIGHT] = buffer;
      CUDA(gpu, where, cuMemcpyDtoHAsync, buffer->bytes, from + asked, piece(size, asked), stream);
      CUDA(gpu, where, cuEventRecord, buffer->copied, stream);
    }
    staging_buffer *buffer = travelling[arrived / BUFFER_BYTES % IN_FLIGHT];
    CUDA(gpu, where, cuEventSynchronize, buffer->copied);
    memcpy((char *)to + arrived, buffer->bytes, piece(size, arrived));
  }
  gpu->next_buffer = first;
  if (pyf_gpu_has_output(gpu)) pyf_gpu_synchronize(gpu, where);
}
