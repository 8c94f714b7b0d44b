/* Copying and filling. Counts are of elements, or of bytes for a C_PTR or C_DEVPTR. The addresses
 * tell the direction, so a stated one is not needed. */
#include <string.h>

#include "backend.h"

static cuda_status finish(pyf_cuda_lane lane, cuda_status status, bool waits) {
  if (!status && waits) status = BACKEND(lane.device)->wait(lane.device, lane.request.queue, true);
  return pyf_cuda_note(status);
}

static cuda_status copy(pyf_cuda_rows rows, const int64_t *stream, bool waits, const char *where) {
  if (rows.width < 0 || rows.height < 0) return pyf_cuda_note(INVALID_VALUE);
  if (!rows.width || !rows.height) return 0;
  if (!rows.to || !rows.from) return pyf_cuda_note(INVALID_VALUE);
  if (rows.width > rows.to_pitch || rows.width > rows.from_pitch)
    return pyf_cuda_note(INVALID_PITCH);
  pyf_cuda_lane lane;
  int64_t handle = stream ? *stream : pyf_cuda_default_stream(rows.to, rows.from);
  cuda_status status = pyf_cuda_find_lane(handle, where, &lane);
  if (!status) status = BACKEND(lane.device)->copy(lane.device, rows, lane.request);
  return finish(lane, status, waits);
}

void pyf_cuda_copy_2d(void *to, int64_t to_pitch, const void *from, int64_t from_pitch,
                      int64_t width, int64_t height, const char *where) {
  pyf_cuda_rows rows = {to, to_pitch, from, from_pitch, width, height};
  pyf_cuda_require(copy(rows, NULL, true, where), "this copy failed", where);
}

void pyf_cuda_copy(void *to, const void *from, int64_t size, const char *where) {
  pyf_cuda_copy_2d(to, size, from, size, size, 1, where);
}

cuda_status pyf_cuda_copy_bytes(void *to, const void *from, int64_t size, int32_t direction) {
  return copy((pyf_cuda_rows){to, size, from, size, size, 1}, NULL, true, "cudaMemcpy");
}

static pyf_cuda_rows rows_of(const pyf_descriptor *to, int64_t to_pitch, const pyf_descriptor *from,
                             int64_t from_pitch, int64_t width, int64_t height) {
  int64_t size, from_size;
  char *target = pyf_cuda_data(to, &size), *source = pyf_cuda_data(from, &from_size);
  if (from_size < size) size = from_size;
  return (pyf_cuda_rows){target, to_pitch * size, source, from_pitch * size, width * size, height};
}

cuda_status pyf_cudaMemcpy2D(const pyf_descriptor *to, int64_t to_pitch, const pyf_descriptor *from,
                             int64_t from_pitch, int64_t width, int64_t height,
                             const int32_t *direction) {
  return copy(rows_of(to, to_pitch, from, from_pitch, width, height), NULL, true, "cudaMemcpy");
}

cuda_status pyf_cudaMemcpy2DAsync(const pyf_descriptor *to, int64_t to_pitch,
                                  const pyf_descriptor *from, int64_t from_pitch, int64_t width,
                                  int64_t height, const int64_t *stream) {
  pyf_cuda_rows rows = rows_of(to, to_pitch, from, from_pitch, width, height);
  return copy(rows, stream, false, "cudaMemcpyAsync");
}

cuda_status pyf_cudaMemcpy2DAsyncDirected(const pyf_descriptor *to, int64_t to_pitch,
                                          const pyf_descriptor *from, int64_t from_pitch,
                                          int64_t width, int64_t height, int32_t direction,
                                          const int64_t *stream) {
  return pyf_cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, stream);
}

cuda_status pyf_cudaMemcpy(const pyf_descriptor *to, const pyf_descriptor *from, int64_t count,
                           const int32_t *direction) {
  return pyf_cudaMemcpy2D(to, count, from, count, count, 1, direction);
}

cuda_status pyf_cudaMemcpyAsync(const pyf_descriptor *to, const pyf_descriptor *from, int64_t count,
                                const int64_t *stream) {
  return pyf_cudaMemcpy2DAsync(to, count, from, count, count, 1, stream);
}

cuda_status pyf_cudaMemcpyAsyncDirected(const pyf_descriptor *to, const pyf_descriptor *from,
                                        int64_t count, int32_t direction, const int64_t *stream) {
  return pyf_cudaMemcpyAsync(to, from, count, stream);
}

cuda_status pyf_cudaMemcpyPeerAsync(const pyf_descriptor *to, int32_t to_device,
                                    const pyf_descriptor *from, int32_t from_device, int64_t count,
                                    const int64_t *stream) {
  return pyf_cudaMemcpyAsync(to, from, count, stream);
}

/* It follows all the work of both devices. */
cuda_status pyf_cudaMemcpyPeer(const pyf_descriptor *to, int32_t to_device,
                               const pyf_descriptor *from, int32_t from_device, int64_t count) {
  const int32_t numbers[] = {to_device, from_device};
  for (int i = 0; i < 2; i++) {
    if (numbers[i] < 0 || (numbers[i] && numbers[i] >= pyf_device_count()))
      return pyf_cuda_note(INVALID_DEVICE);
    pyf_device *device = pyf_acc_device(numbers[i], "cudaMemcpyPeer");
    cuda_status status = BACKEND(device)->wait(device, PYF_QUEUE_ALL, true);
    if (status) return pyf_cuda_note(status);
  }
  return pyf_cudaMemcpy(to, from, count, NULL);
}

cuda_status pyf_cuda_start_fill(pyf_cuda_fill work, const int64_t *stream, bool waits,
                                const char *where) {
  pyf_cuda_lane lane;
  int64_t handle = stream ? *stream : pyf_cuda_default_stream(work.to, work.to);
  cuda_status status = pyf_cuda_find_lane(handle, where, &lane);
  if (!status) status = BACKEND(lane.device)->fill(lane.device, work, lane.request);
  return finish(lane, status, waits);
}

static cuda_status fill(const pyf_descriptor *to, const pyf_descriptor *value, int64_t count,
                        const int64_t *stream, bool waits) {
  const char *where = "cudaMemset";
  pyf_cuda_fill work = {.count = count};
  work.to = pyf_cuda_data(to, &work.size);
  bool is_bytes = work.size == 1 && PYF_CATEGORY(value->type) == PYF_INTEGER;
  if ((to->type != value->type && !is_bytes) || PYF_CATEGORY(value->type) > PYF_COMPLEX ||
      work.size > (int64_t)sizeof work.value)
    pyf_fatal(where, "the value must be a number or a logical, of the type and kind of the data");
  if (count <= 0) return pyf_cuda_note(count ? INVALID_VALUE : 0);
  memcpy(work.value, value->base, work.size);
  return pyf_cuda_start_fill(work, stream, waits, where);
}

cuda_status pyf_cudaMemset(const pyf_descriptor *to, const pyf_descriptor *value, int64_t count) {
  return fill(to, value, count, NULL, true);
}

cuda_status pyf_cudaMemsetAsync(const pyf_descriptor *to, const pyf_descriptor *value,
                                int64_t count, const int64_t *stream) {
  return fill(to, value, count, stream, false);
}
