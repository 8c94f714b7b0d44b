/* NVTX's ranges and marks. Only a profiler listens, so without one its library is not needed. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "../internal.h"
#include "cuda_libraries.h"

typedef struct {
  uint16_t version, size;
  int32_t category, color_type;
  uint32_t color;
  int32_t payload_type, reserved;
  int64_t payload;
  int32_t message_type;
  const char *message;
} event;

enum { VERSION = 3, COLOR_IS_ARGB = 1, MESSAGE_IS_ASCII = 1, NO_TRACKING = -2 };

static bool is_profiled;

static void find_profiler(void) {
  is_profiled = getenv("NVTX_INJECTION64_PATH") || dlsym(RTLD_DEFAULT, "InitializeInjectionNvtx2");
}

static bool has_listener(void) {
  static pyf_once once = {PTHREAD_MUTEX_INITIALIZER};
  pyf_do_once(&once, find_profiler);
  return is_profiled;
}

/* Without the detour through the devices: a range must not start the GPU. */
#define NVTX(type, name, ...)                                                  \
  ({                                                                           \
    extern pyf_cuda_library pyf_library_nvtx;                                  \
    static void *known;                                                        \
    ((type)pyf_cuda_look_up(&pyf_library_nvtx, #name, &known))(__VA_ARGS__);   \
  })

int32_t pyf_nvtxRangePushEx(const event *what) {
  return has_listener() ? NVTX(int32_t(*)(const event *), nvtxRangePushEx, what) : NO_TRACKING;
}

int32_t pyf_nvtxRangePop(void) {
  return has_listener() ? NVTX(int32_t(*)(void), nvtxRangePop) : NO_TRACKING;
}

int64_t pyf_nvtxRangeStartEx(const event *what) {
  return has_listener() ? NVTX(int64_t(*)(const event *), nvtxRangeStartEx, what) : 0;
}

void pyf_nvtxRangeEnd(int64_t range) {
  if (has_listener()) NVTX(void (*)(int64_t), nvtxRangeEnd, range);
}

void pyf_nvtxMarkEx(const event *what) {
  if (has_listener()) NVTX(void (*)(const event *), nvtxMarkEx, what);
}

/* The event and its text last until the caller's block ends. */
#define NAMED(text)                                                                     \
  ({                                                                                    \
    int64_t length = (text)->element_size;                                              \
    while (length && ((char *)(text)->base)[length - 1] == ' ') length--;               \
    char *copy = strndupa((text)->base, length < 4096 ? length : 4096);                 \
    (event){VERSION, sizeof(event), .message_type = MESSAGE_IS_ASCII, .message = copy}; \
  })

void pyf_nvtxStartRange(const pyf_descriptor *name, const int32_t *id) {
  static const uint32_t colors[] = {0x2e9e44, 0x2f6fde, 0xe0c020, 0xc03fc0,
                                    0x20b8c8, 0xd83a2e, 0xe88a1a};
  event what = NAMED(name);
  if (id) what.color_type = COLOR_IS_ARGB, what.color = 0xff000000 | colors[(uint32_t)*id % 7];
  pyf_nvtxRangePushEx(&what);
}

int32_t pyf_nvtxRangePush(const pyf_descriptor *name) {
  event what = NAMED(name);
  return pyf_nvtxRangePushEx(&what);
}

int64_t pyf_nvtxRangeStart(const pyf_descriptor *name) {
  event what = NAMED(name);
  return pyf_nvtxRangeStartEx(&what);
}

void pyf_nvtxMark(const pyf_descriptor *name) {
  event what = NAMED(name);
  pyf_nvtxMarkEx(&what);
}
