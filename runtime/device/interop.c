/* OpenMP's interoperability objects. The foreign runtime is CUDA, which `sim` models. The host has
 * none, so there an object stays omp_interop_none. */
#include <stdlib.h>
#include <string.h>

#include "cuda/gpu_state.h"
#include "cudafor/backend.h"
#include "omp_routines.h"

typedef struct {
  pyf_device *device;
  int64_t stream; /* 0 without `targetsync` */
} interop;

enum { RUNTIME_ID = -1, RUNTIME_NAME = -2, VENDOR = -3, VENDOR_NAME = -4, DEVICE_NUMBER = -5 };
enum { PLATFORM = -6, DEVICE = -7, CONTEXT = -8, TARGETSYNC = -9 };
enum { NO_VALUE = 1, EMPTY = -1, OUT_OF_RANGE = -2, IS_INTEGER = -3, IS_ADDRESS = -4, IS_TEXT = -5 };
enum { RUNTIME_IS_CUDA = 1, UNKNOWN_VENDOR = 0, NVIDIA = 11 };

void *pyf_interop_init(pyf_device *device, bool has_stream, const char *where) {
  if (!device) return NULL;
  interop *object = pyf_device_realloc(NULL, sizeof *object);
  *object = (interop){device};
  if (has_stream)
    pyf_cuda_require(pyf_cuda_create_stream(device, STREAM_IS_NON_BLOCKING, 0, &object->stream),
                     "no stream could be made", where);
  return object;
}

void pyf_interop_use(void *handle, const char *where) {
  const interop *object = handle;
  if (object && object->stream)
    pyf_cuda_require(pyf_cudaStreamSynchronize(&object->stream), "the device failed", where);
}

void pyf_interop_destroy(void *handle, const char *where) {
  interop *object = handle;
  pyf_interop_use(object, where);
  if (object && object->stream) pyf_cudaStreamDestroy(object->stream);
  free(object);
}

/* Whether the property has a value of the type that is asked for. */
static bool has(const interop *object, int32_t property, int32_t asked, int32_t *code) {
  int32_t found = property == RUNTIME_NAME || property == VENDOR_NAME ? IS_TEXT
                  : property == PLATFORM || property <= CONTEXT       ? IS_ADDRESS
                                                                      : IS_INTEGER;
  if (!object)
    found = EMPTY;
  else if (property > RUNTIME_ID || property < TARGETSYNC)
    found = OUT_OF_RANGE;
  else if (property == PLATFORM || (property == TARGETSYNC && !object->stream))
    found = NO_VALUE;
  else if ((property == DEVICE || property == CONTEXT) && !pyf_is_gpu(object->device))
    found = NO_VALUE;
  if (code) *code = found == asked ? 0 : found;
  return found == asked;
}

int32_t pyf_omp_get_num_interop_properties(const interop *object) { return (void)object, 0; }

int64_t pyf_omp_get_interop_int(const interop *object, int32_t property, int32_t *code) {
  if (!has(object, property, IS_INTEGER, code)) return 0;
  if (property == RUNTIME_ID) return RUNTIME_IS_CUDA;
  if (property == VENDOR) return pyf_is_gpu(object->device) ? NVIDIA : UNKNOWN_VENDOR;
  return property == DEVICE ? pyf_gpu_ordinal(object->device->number) : object->device->number;
}

void *pyf_omp_get_interop_ptr(const interop *object, int32_t property, int32_t *code) {
  if (!has(object, property, IS_ADDRESS, code)) return NULL;
  if (property == TARGETSYNC) return (void *)object->stream;
  gpu_state *gpu = pyf_gpu_enter(object->device, NULL);
  pyf_gpu_leave(gpu);
  return gpu->context;
}

/* These give pointers to strings, through a descriptor. Null stands for no text. */
static void point_at(pyf_descriptor *result, const char *text) {
  result->base = (char *)text;
  result->element_size = text ? strlen(text) : 0;
}

static const char *text_at(int32_t index, size_t count, const char *const *texts) {
  return index >= 0 && (size_t)index < count ? texts[index] : NULL;
}
#define TEXT_AT(index, ...) \
  text_at(index, sizeof (char *[]){__VA_ARGS__} / sizeof(char *), (const char *[]){__VA_ARGS__})

void pyf_omp_get_interop_str_(pyf_descriptor *result, const void *handle, int32_t property,
                              int32_t *code) {
  const interop *object = handle;
  const char *vendor = object && pyf_is_gpu(object->device) ? "nvidia" : "unknown";
  bool is_text = has(object, property, IS_TEXT, code);
  point_at(result, !is_text ? NULL : property == RUNTIME_NAME ? "cuda" : vendor);
}

void pyf_omp_get_interop_name_(pyf_descriptor *result, const void *object, int32_t property) {
  (void)object;
  point_at(result, TEXT_AT(RUNTIME_ID - property, "fr_id", "fr_name", "vendor", "vendor_name",
                           "device_num", "platform", "device", "device_context", "targetsync"));
}

void pyf_omp_get_interop_type_desc_(pyf_descriptor *result, const void *object, int32_t property) {
  const char *type = TEXT_AT(RUNTIME_ID - property, "omp_interop_fr_t", "const char *", "int",
                             "const char *", "int", NULL, "int", "CUcontext", "cudaStream_t");
  point_at(result, object ? type : NULL);
}

void pyf_omp_get_interop_rc_desc_(pyf_descriptor *result, const void *object, int32_t code) {
  (void)object;
  point_at(result, TEXT_AT(NO_VALUE - code, "the property has no value", "success",
                           "the object is omp_interop_none", "there is no such property",
                           "the property is an integer", "the property is an address",
                           "the property is a string", "another error"));
}
