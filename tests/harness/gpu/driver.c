/* A mock libcuda.so.1 over the emulated GPU. It refuses what the real one documents as invalid,
 * and streams do their work as late as they may, so that a missing wait gives a wrong result.
 *
 * MOCK_CUDA_GPUS       how many there are (1)
 * MOCK_CUDA_MEMORY_MB  the size of their memory (4096)
 * MOCK_CUDA_ARCH       their architecture (80)
 * MOCK_CUDA_VERSION    of the driver (13000)
 * MOCK_CUDA_PROCESSORS their multiprocessors (2)
 * MOCK_CUDA_MAX_PITCH  the longest stride of a two-dimensional copy
 * MOCK_CUDA_FAIL       a function that fails
 * MOCK_CUDA_KEEP       a directory that gets the PTX of each module
 * MOCK_CUDA_LOG        a file that gets a line for each allocation, copy and launch
 * MOCK_CUDA_COUNT      if set, the log also gets loads, the host's waits, and what each kernel did */
#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../cudafor/properties.h"
#include "api.h"
#include "machine.h"

#define AS_CONSTANT(name, value) name = value,
enum { CUDA_CONSTANTS(AS_CONSTANT) };
#define AS_PROTOTYPE(name, suffix, parameters) cuda_result name##suffix parameters;
CUDA_FUNCTIONS(AS_PROTOTYPE)

enum { NO_BINARY_FOR_GPU = 209, INVALID_HANDLE = 400, PEER_ENABLED = 704, PEER_NOT_ENABLED };
enum { NO_DEVICE = 100, INVALID_PTX = 218, LAUNCH_FAILED = 719, UNKNOWN = 999, MOST_GPUS = 4 };
enum { THREADS_OF_PROCESSOR = 1024 };
/* The most that a block may have; by default as for a kernel that needs many registers. */
#define KERNEL_THREADS (unsigned)setting("MOCK_CUDA_THREADS", 640)

struct CUctx_st {
  char unused;
};
struct CUmod_st {
  cuda_context context;
  kernel *kernels;
  variable *variables;
};
struct CUfunc_st {
  cuda_module module;
  kernel *code;
};
struct CUevent_st {
  cuda_stream stream;
  uint64_t count; /* of that stream's work */
  double *time;   /* when the stream reached it; null if it is not timed */
};

typedef struct work {
  struct work *next;
  enum { COPY, FILL, LAUNCH, WAIT, STAMP } kind;
  void *to;
  const void *from;
  size_t size;
  size_t pitch, width; /* a fill puts `width` bytes of `value` at each multiple of `pitch` */
  uint32_t value;
  cuda_function function;
  int number; /* of a launch */
  struct position shape;
  struct CUevent_st event;
  char parameters[][8];
} work;

struct CUstream_st {
  cuda_stream next;
  cuda_context context;
  int number;
  bool is_blocking; /* it and the null stream wait for each other */
  work *first, *last;
  uint64_t given, done;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct CUctx_st contexts[MOST_GPUS];
static _Thread_local cuda_context context;
static _Thread_local cuda_stream own_streams[MOST_GPUS];
static cuda_stream streams, null_streams[MOST_GPUS];
static cuda_result sticky;
static bool is_initialized;
static size_t memory_used, stack_limit = 1024;

static long setting(const char *name, long otherwise) {
  return getenv(name) ? atol(getenv(name)) : otherwise;
}

static int architecture(void) { return setting("MOCK_CUDA_ARCH", 80); }

#define NOTE(...)                                                                    \
  for (FILE *f = getenv("MOCK_CUDA_LOG") ? fopen(getenv("MOCK_CUDA_LOG"), "a") : NULL; f; \
       fclose(f), f = NULL)                                                          \
  fprintf(f, __VA_ARGS__)

#define REQUIRE(condition) \
  if (!(condition)) violation("%s: %s does not hold", __func__, #condition)

static void unlock(int *unused) { (void)unused, pthread_mutex_unlock(&lock); }

#define MAY_FAIL() \
  if (getenv("MOCK_CUDA_FAIL") && !strcmp(getenv("MOCK_CUDA_FAIL"), __func__)) return UNKNOWN

#define ENTER()                                                             \
  __attribute__((cleanup(unlock))) int held = pthread_mutex_lock(&lock); \
  REQUIRE(is_initialized && context);                                       \
  MAY_FAIL();                                                               \
  if (sticky) return sticky

cuda_result cuInit(unsigned flags) {
  REQUIRE(!flags);
  MAY_FAIL();
  is_initialized = true;
  return setting("MOCK_CUDA_GPUS", 1) ? 0 : NO_DEVICE;
}

cuda_result cuDriverGetVersion(int *version) {
  return *version = setting("MOCK_CUDA_VERSION", 13000), 0;
}

cuda_result cuGetErrorString(cuda_result result, const char **text) {
  *text = result == NO_DEVICE ? "no CUDA-capable device is detected" : "emulated failure";
  return 0;
}

cuda_result cuDeviceGetCount(int *count) {
  REQUIRE(is_initialized);
  MAY_FAIL();
  return *count = setting("MOCK_CUDA_GPUS", 1), 0;
}

cuda_result cuDeviceGet(int *device, int ordinal) {
  REQUIRE(ordinal >= 0 && ordinal < setting("MOCK_CUDA_GPUS", 1));
  MAY_FAIL();
  return *device = ordinal, 0;
}

cuda_result cuDeviceGetUuid_v2(struct CUuuid_st *uuid, int device) {
  return memset(uuid, 0xa0 + device, 16), 0;
}

cuda_result cuDeviceGetName(char *name, int size, int device) {
  return snprintf(name, size, "Emulated GPU %d", device), 0;
}

cuda_result cuDeviceGetAttribute(int *value, cuda_enum attribute, int device) {
  REQUIRE(device >= 0 && device < MOST_GPUS);
  MAY_FAIL();
  int processors = setting("MOCK_CUDA_PROCESSORS", 2);
#define AS_CHOICE(type, name, number, usual) attribute == number ? usual:
  *value = attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT       ? processors
           : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? architecture() / 10
           : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? architecture() % 10
                                                                       : CUDA_PROPERTIES(AS_CHOICE) 0;
  return 0;
}

cuda_result cuDevicePrimaryCtxRetain(cuda_context *result, int device) {
  REQUIRE(is_initialized && device >= 0 && device < MOST_GPUS);
  MAY_FAIL();
  return *result = &contexts[device], 0;
}

cuda_result cuCtxGetCurrent(cuda_context *current) { return *current = context, 0; }

cuda_result cuCtxGetDevice(int *device) { return *device = context ? context - contexts : -1, 0; }

cuda_result cuCtxSetCurrent(cuda_context chosen) {
  MAY_FAIL();
  return context = chosen, 0;
}

cuda_result cuCtxGetLimit(size_t *value, cuda_enum limit) {
  ENTER();
  return *value = limit == CU_LIMIT_STACK_SIZE ? stack_limit : heap_limit, 0;
}

cuda_result cuCtxSetLimit(cuda_enum limit, size_t value) {
  ENTER();
  NOTE("limit %u %zu\n", limit, value);
  return *(limit == CU_LIMIT_STACK_SIZE ? &stack_limit : &heap_limit) = value, 0;
}

/* Streams. */

static cuda_stream new_stream(int number) {
  cuda_stream stream = calloc(1, sizeof *stream);
  *stream = (struct CUstream_st){.next = streams, .context = context, .number = number};
  stream->is_blocking = !number;
  return streams = stream;
}

static cuda_stream resolved(cuda_stream stream) {
  cuda_stream *own = &own_streams[context - contexts];
  if (stream == (cuda_stream)CU_STREAM_PER_THREAD) return *own ? *own : (*own = new_stream(0));
  own = &null_streams[context - contexts];
  if (stream == (cuda_stream)CU_STREAM_LEGACY) return *own ? *own : (*own = new_stream(-1));
  REQUIRE(stream && stream->context == context);
  return stream;
}

static work *append(cuda_stream stream, work model, size_t parameters) {
  work *item = calloc(1, sizeof *item + 8 * parameters);
  *item = model;
  *(stream->first ? &stream->last->next : &stream->first) = item;
  stream->given++;
  return stream->last = item;
}

/* Makes a stream follow those that it implicitly waits for. */
static cuda_stream ordered(cuda_stream stream) {
  cuda_stream null = null_streams[context - contexts];
  stream = resolved(stream);
  for (cuda_stream each = null ? streams : NULL; each; each = each->next) {
    bool is_awaited = stream == null ? each->is_blocking : stream->is_blocking && each == null;
    if (is_awaited && each->context == context && each->done < each->given)
      append(stream, (work){.kind = WAIT, .event = {each, each->given}}, 0);
  }
  return stream;
}

static work *give(cuda_stream stream, work model, size_t parameters) {
  return append(ordered(stream), model, parameters);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static void run(work *launch) {
  struct position *shape = &launch->shape;
  if (!run_kernel(launch->function->code, launch->parameters, shape,
                  launch->function->module->variables))
    sticky = LAUNCH_FAILED;
  if (!getenv("MOCK_CUDA_COUNT")) return;
  NOTE("ran %d %u,%u,%u %u,%u,%u", launch->number, shape->nctaid[0], shape->nctaid[1],
       shape->nctaid[2], shape->ntid[0], shape->ntid[1], shape->ntid[2]), write_counts(f);
}

static void work_until(cuda_stream stream, uint64_t count) {
  while (stream && stream->done < count && !sticky) {
    work *item = stream->first;
    stream->first = item->next;
    if (item->kind == COPY) memcpy(item->to, item->from, item->size);
    for (size_t at = 0; item->kind == FILL && at < item->size; at += item->pitch)
      memcpy((char *)item->to + at, &item->value, item->width);
    if (item->kind == STAMP) *item->event.time = now();
    if (item->kind == WAIT) work_until(item->event.stream, item->event.count);
    if (item->kind == LAUNCH) run(item);
    stream->done++;
    free(item);
  }
}

static void wait_for(cuda_stream stream, uint64_t count) {
  if (stream && stream->done < count && getenv("MOCK_CUDA_COUNT")) NOTE("wait\n");
  work_until(stream, count);
}

cuda_result cuStreamCreate(cuda_stream *stream, unsigned flags) {
  static int count;
  ENTER();
  REQUIRE(flags <= CU_STREAM_NON_BLOCKING);
  return (*stream = new_stream(++count))->is_blocking = !flags, 0;
}

cuda_result cuStreamCreateWithPriority(cuda_stream *stream, unsigned flags, int priority) {
  return cuStreamCreate(stream, flags);
}

cuda_result cuStreamDestroy_v2(cuda_stream stream) {
  ENTER();
  work_until(stream, resolved(stream)->given);
  return stream->context = NULL, 0;
}

cuda_result cuStreamSynchronize(cuda_stream stream) {
  ENTER();
  stream = ordered(stream);
  wait_for(stream, stream->given);
  return sticky;
}

cuda_result cuStreamQuery(cuda_stream stream) {
  ENTER();
  stream = resolved(stream);
  if (stream->done == stream->given) return 0;
  work_until(stream, stream->done + 1);
  return CUDA_ERROR_NOT_READY;
}

static void finish_all(void) {
  for (cuda_stream each = streams; each; each = each->next)
    if (each->context == context) wait_for(each, each->given);
}

cuda_result cuCtxSynchronize(void) {
  ENTER();
  finish_all();
  return sticky;
}

cuda_result cuEventCreate(cuda_event *event, unsigned flags) {
  ENTER();
  *event = calloc(1, sizeof **event);
  return (*event)->time = flags & CU_EVENT_DISABLE_TIMING ? NULL : calloc(1, sizeof(double)), 0;
}

/* Its time stays, since a stream may yet set that. */
cuda_result cuEventDestroy_v2(cuda_event event) {
  ENTER();
  return free(event), 0;
}

cuda_result cuEventElapsedTime(float *milliseconds, cuda_event start, cuda_event end) {
  ENTER();
  if (!start->time || !end->time || !start->stream || !end->stream) return INVALID_HANDLE;
  if (end->stream->done < end->count) return CUDA_ERROR_NOT_READY;
  work_until(start->stream, start->count);
  return *milliseconds = *end->time - *start->time, 0;
}

cuda_result cuEventRecord(cuda_event event, cuda_stream stream) {
  ENTER();
  stream = ordered(stream);
  if (event->time) append(stream, (work){.kind = STAMP, .event = *event}, 0);
  return event->stream = stream, event->count = stream->given, 0;
}

cuda_result cuEventQuery(cuda_event event) {
  ENTER();
  if (!event->stream || event->stream->done >= event->count) return 0;
  if (event->time) work_until(event->stream, event->stream->done + 1); /* a program may poll it */
  return CUDA_ERROR_NOT_READY;
}

cuda_result cuEventSynchronize(cuda_event event) {
  ENTER();
  wait_for(event->stream, event->count);
  return sticky;
}

cuda_result cuStreamWaitEvent(cuda_stream stream, cuda_event event, unsigned flags) {
  ENTER();
  REQUIRE(!flags);
  return give(stream, (work){.kind = WAIT, .event = *event}, 0), 0;
}

/* Memory. */

static size_t memory_size(void) { return (size_t)setting("MOCK_CUDA_MEMORY_MB", 4096) << 20; }

cuda_result cuMemGetInfo_v2(size_t *available, size_t *total) {
  ENTER();
  return *available = (*total = memory_size()) - memory_used, 0;
}

cuda_result cuMemAlloc_v2(cuda_address *address, size_t size) {
  ENTER();
  REQUIRE(size);
  if (size > memory_size() - memory_used) return CUDA_ERROR_OUT_OF_MEMORY;
  NOTE("allocate %zu\n", size);
  memory_used += size;
  return *address = reserve(size, GLOBAL), 0;
}

/* It is the host's memory, which kernels may use. They still run as late as they may. */
cuda_result cuMemAllocManaged(cuda_address *address, size_t size, unsigned flags) {
  ENTER();
  REQUIRE(size && flags == CU_MEM_ATTACH_GLOBAL);
  void *storage;
  if (posix_memalign(&storage, 4096, size)) return CUDA_ERROR_OUT_OF_MEMORY;
  poison(storage, size < 65536 ? size : 65536);
  add_pinned(storage, size, true);
  return *address = (cuda_address)storage, 0;
}

cuda_result cuMemFree_v2(cuda_address address) {
  ENTER();
  finish_all();
  NOTE("free\n");
  if (is_pinned((void *)address, 1, true)) {
    remove_pinned((void *)address);
    return free((void *)address), 0;
  }
  return memory_used -= release(address), 0;
}

cuda_result cuMemHostAlloc(void **address, size_t size, unsigned flags) {
  ENTER();
  *address = aligned_alloc(4096, (size + 4095) & -4096);
  poison(*address, size < 65536 ? size : 65536);
  return add_pinned(*address, size, flags & CU_MEMHOSTALLOC_DEVICEMAP), 0;
}

cuda_result cuMemFreeHost(void *address) {
  ENTER();
  REQUIRE(is_pinned(address, 1, false));
  remove_pinned(address);
  return free(address), 0;
}

cuda_result cuMemHostRegister_v2(void *address, size_t size, unsigned flags) {
  ENTER();
  enum { ALREADY_REGISTERED = 712 };
  if (is_pinned(address, 1, false)) return ALREADY_REGISTERED;
  NOTE("pin\n");
  return add_pinned(address, size, flags & CU_MEMHOSTALLOC_DEVICEMAP), 0;
}

cuda_result cuMemHostUnregister(void *address) {
  ENTER();
  REQUIRE(is_pinned(address, 1, false));
  NOTE("unpin\n");
  return remove_pinned(address), 0;
}

cuda_result cuMemHostGetDevicePointer_v2(cuda_address *address, void *host, unsigned flags) {
  ENTER();
  REQUIRE(!flags && is_pinned(host, 1, true));
  return *address = (cuda_address)host, 0;
}

cuda_result cuMemcpyHtoDAsync_v2(cuda_address to, const void *from, size_t size, cuda_stream s) {
  ENTER();
  REQUIRE(is_device_memory(to, size) && is_pinned(from, size, false));
  NOTE("upload %zu\n", size);
  return give(s, (work){.kind = COPY, .to = storage_at(to), .from = from, .size = size}, 0), 0;
}

cuda_result cuMemcpyDtoHAsync_v2(void *to, cuda_address from, size_t size, cuda_stream s) {
  ENTER();
  REQUIRE(is_device_memory(from, size) && is_pinned(to, size, false));
  NOTE("download %zu\n", size);
  return give(s, (work){.kind = COPY, .to = to, .from = storage_at(from), .size = size}, 0), 0;
}

cuda_result cuMemcpyDtoDAsync_v2(cuda_address to, cuda_address from, size_t size, cuda_stream s) {
  ENTER();
  REQUIRE(is_device_memory(to, size) && is_device_memory(from, size));
  work copy = {.kind = COPY, .to = storage_at(to), .from = storage_at(from), .size = size};
  return give(s, copy, 0), 0;
}

/* The side of a copy whose kind of memory only its address tells. */
static char *either(cuda_address address, size_t size, bool *is_pageable) {
  bool is_device = is_device_memory(address, 1);
  REQUIRE(!is_device || is_device_memory(address, size));
  *is_pageable |= !is_device && !is_pinned((void *)address, size, false);
  return is_device ? storage_at(address) : (char *)address;
}

static cuda_result copy_unified(const cuda_copy_2d *c, cuda_stream s) {
  size_t width = c->WidthInBytes, rows = c->Height;
  bool is_pageable = false;
  char *to = either(c->dstDevice, (rows - 1) * c->dstPitch + width, &is_pageable);
  char *from = either(c->srcDevice, (rows - 1) * c->srcPitch + width, &is_pageable);
  bool is_upload = to != (char *)c->dstDevice;
  if (is_upload != (from != (char *)c->srcDevice))
    NOTE("%s %zu\n", is_upload ? "upload" : "download", rows * width);
  for (; rows--; to += c->dstPitch, from += c->srcPitch)
    give(s, (work){.kind = COPY, .to = to, .from = from, .size = width}, 0);
  if (is_pageable) wait_for(resolved(s), resolved(s)->given);
  return sticky;
}

cuda_result cuMemcpyAsync(cuda_address to, cuda_address from, size_t size, cuda_stream s) {
  ENTER();
  cuda_copy_2d row = {.dstDevice = to, .srcDevice = from, .WidthInBytes = size, .Height = 1};
  return copy_unified(&row, s);
}

cuda_result cuMemcpy2DAsync_v2(const struct CUDA_MEMCPY2D_st *description, cuda_stream s) {
  ENTER();
  const cuda_copy_2d *c = (const cuda_copy_2d *)description;
  if (c->srcMemoryType == CU_MEMORYTYPE_UNIFIED) return copy_unified(c, s);
  bool is_upload = c->srcMemoryType == CU_MEMORYTYPE_HOST;
  size_t width = c->WidthInBytes, pitch = is_upload ? c->dstPitch : c->srcPitch;
  cuda_address there = is_upload ? c->dstDevice : c->srcDevice;
  const char *here = is_upload ? c->srcHost : c->dstHost;
  REQUIRE(c->srcMemoryType + c->dstMemoryType == CU_MEMORYTYPE_HOST + CU_MEMORYTYPE_DEVICE);
  REQUIRE(!c->srcXInBytes && !c->srcY && !c->dstXInBytes && !c->dstY && c->Height);
  REQUIRE(width <= pitch && width == (is_upload ? c->srcPitch : c->dstPitch));
  REQUIRE(is_device_memory(there, (c->Height - 1) * pitch + width));
  REQUIRE(is_pinned(here, c->Height * width, false));
  if (pitch > (size_t)setting("MOCK_CUDA_MAX_PITCH", INT32_MAX)) return CUDA_ERROR_INVALID_VALUE;
  NOTE("%s %zu\n", is_upload ? "upload" : "download", c->Height * width);
  for (size_t row = 0; row < c->Height; row++) {
    char *sides[] = {(char *)here + row * width, storage_at(there + row * pitch)};
    work copy = {.kind = COPY, .to = sides[is_upload], .from = sides[!is_upload], .size = width};
    give(s, copy, 0);
  }
  return 0;
}

static cuda_result fill(cuda_address to, uint32_t value, size_t width, size_t pitch, size_t count,
                        cuda_stream s) {
  size_t size = (count - 1) * pitch + width;
  bool is_pageable = false;
  work item = {.kind = FILL, .to = either(to, size, &is_pageable), .size = size, .value = value};
  REQUIRE(!is_pageable && to % width == 0);
  return item.pitch = pitch, item.width = width, give(s, item, 0), 0;
}

#define MEMSET(bits, type)                                                                       \
  cuda_result cuMemsetD##bits##Async(cuda_address to, type value, size_t count, cuda_stream s) { \
    ENTER();                                                                                     \
    return fill(to, value, sizeof value, sizeof value, count, s);                                \
  }
MEMSET(8, unsigned char) MEMSET(16, unsigned short) MEMSET(32, unsigned)

cuda_result cuMemsetD2D32Async(cuda_address to, size_t pitch, unsigned value, size_t width,
                               size_t height, cuda_stream s) {
  ENTER();
  REQUIRE(width == 1 && pitch % 4 == 0);
  return fill(to, value, 4, pitch, height, s);
}

cuda_result cuPointerGetAttribute(void *value, cuda_enum attribute, cuda_address address) {
  ENTER();
  if (!is_device_memory(address, 1)) return CUDA_ERROR_INVALID_VALUE;
  bool is_type = attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  return *(cuda_enum *)value = is_type ? CU_MEMORYTYPE_DEVICE : 0, 0;
}

cuda_result cuDeviceTotalMem_v2(size_t *size, int device) { return *size = memory_size(), 0; }

/* Peers. All the GPUs share one emulated memory. */

static bool reaches[MOST_GPUS][MOST_GPUS];

cuda_result cuDeviceCanAccessPeer(int *answer, int device, int peer) { return *answer = 1, 0; }

cuda_result cuCtxEnablePeerAccess(cuda_context peer, unsigned flags) {
  ENTER();
  bool *state = &reaches[context - contexts][peer - contexts];
  return *state ? PEER_ENABLED : (*state = true, 0);
}

cuda_result cuCtxDisablePeerAccess(cuda_context peer) {
  ENTER();
  bool *state = &reaches[context - contexts][peer - contexts];
  return *state ? *state = false : PEER_NOT_ENABLED;
}

/* Code. */

static void write_file(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "w");
  fwrite(bytes, 1, size, file), fclose(file);
}

/* The translator checks the PTX, and that the cubin, if there is one, belongs to it. */
static void *compile(const char *ptx, const void *cubin, size_t cubin_size) {
  char directory[] = "/tmp/ptxXXXXXX", source[64], binary[64], library[64];
  Dl_info self;
  REQUIRE(mkdtemp(directory) && dladdr(compile, &self));
  sprintf(source, "%s/in.ptx", directory), sprintf(binary, "%s/in.cubin", directory);
  sprintf(library, "%s/out.so", directory);
  write_file(source, ptx, strlen(ptx)), write_file(binary, cubin, cubin_size);
  int status, child = vfork();
  if (!child)
    _exit(execl(PYTHON, PYTHON, "-S", TRANSLATOR, source, binary, library, self.dli_fname, NULL));
  waitpid(child, &status, 0);
  void *code = status ? NULL : dlopen(library, RTLD_NOW);
  unlink(source), unlink(binary), unlink(library), rmdir(directory);
  return code;
}

/* A cubin is an ELF file. Where its flags hold the architecture changed with version 8. */
static int architecture_of(const Elf64_Ehdr *cubin) {
  return cubin->e_flags >> (cubin->e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff;
}

static size_t size_of(const Elf64_Ehdr *cubin) {
  size_t sections = cubin->e_shoff + cubin->e_shnum * cubin->e_shentsize;
  size_t segments = cubin->e_phoff + cubin->e_phnum * cubin->e_phentsize;
  return sections > segments ? sections : segments;
}

/* Machine code cannot be emulated, so what runs is the PTX that follows it in a pyflang program. */
cuda_result cuModuleLoadDataEx(cuda_module *result, const void *image, unsigned count,
                               cuda_enum *options, void **values) {
  static const char ptx_heading[] = "//\n// Generated by LLVM";
  ENTER();
  REQUIRE(!count || (count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER && values[0] && values[1]));
  const Elf64_Ehdr *cubin = memcmp(image, ELFMAG, SELFMAG) ? NULL : image;
  const char *ptx = image;
  int own = architecture(), wanted;
  if (cubin) {
    REQUIRE((uintptr_t)cubin % 8 == 0 && cubin->e_machine == EM_CUDA && cubin->e_type == ET_EXEC);
    wanted = architecture_of(cubin);
    REQUIRE(wanted / 10 == own / 10 && wanted <= own);
    if (setting("CUDA_FORCE_PTX_JIT", 0)) return NO_BINARY_FOR_GPU;
    for (ptx += size_of(cubin); strncmp(ptx, ptx_heading, strlen(ptx_heading));) ptx++;
  } else if ((wanted = atoi(strstr(ptx, ".target sm_") + strlen(".target sm_"))) > own) {
    if (count) snprintf(values[0], (size_t)values[1], "the target is newer than the device");
    return INVALID_PTX;
  }
  if (getenv("MOCK_CUDA_COUNT")) NOTE("load %s_%d\n", cubin ? "sm" : "ptx", wanted);
  void *code = compile(ptx, image, cubin ? size_of(cubin) : 0);
  if (!code) violation("the PTX could not be translated");
  cuda_module module = *result = malloc(sizeof *module);
  *module = (struct CUmod_st){context, dlsym(code, "kernels"), dlsym(code, "variables")};
  for (variable *each = module->variables; each->name; each++)
    memset(storage_at(each->address = reserve(each->size, each->space)), 0, each->size);
  ((void (*)(void))dlsym(code, "initialize"))();
  return 0;
}

cuda_result cuModuleGetFunction(cuda_function *function, cuda_module module, const char *name) {
  ENTER();
  kernel *code = module->kernels;
  while (code->name && strcmp(code->name, name)) code++;
  *(*function = malloc(sizeof **function)) = (struct CUfunc_st){module, code};
  return code->name ? 0 : CUDA_ERROR_NOT_FOUND;
}

cuda_result cuModuleGetGlobal_v2(cuda_address *address, size_t *size, cuda_module module,
                                 const char *name) {
  ENTER();
  for (variable *each = module->variables; each->name; each++)
    if (each->is_visible && !strcmp(each->name, name))
      return *address = each->address, *size = each->size, 0;
  return CUDA_ERROR_NOT_FOUND;
}

cuda_result cuFuncGetAttribute(int *value, cuda_enum attribute, cuda_function function) {
  ENTER();
  REQUIRE(function);
  return *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? KERNEL_THREADS : 0, 0;
}

cuda_result cuFuncSetAttribute(cuda_function function, cuda_enum attribute, int value) {
  ENTER();
  REQUIRE(function && attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  return value > MOST_DYNAMIC_BYTES ? CUDA_ERROR_INVALID_VALUE : 0;
}

cuda_result cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, cuda_function function,
                                                        int threads, size_t shared) {
  ENTER();
  REQUIRE(function && threads > 0 && shared <= MOST_DYNAMIC_BYTES);
  int fitting = threads < THREADS_OF_PROCESSOR / 4 ? 4 : THREADS_OF_PROCESSOR / threads;
  return *blocks = setting("MOCK_CUDA_BLOCKS", fitting), 0;
}

cuda_result cuLaunchKernel(cuda_function function, unsigned x, unsigned y, unsigned z,
                           unsigned threads, unsigned threads_y, unsigned threads_z,
                           unsigned shared, cuda_stream stream, void **parameters, void **extra) {
  ENTER();
  REQUIRE(function->module->context == context && shared <= MOST_DYNAMIC_BYTES && !extra);
  REQUIRE(x > 0 && x < 1u << 31 && y > 0 && y < 65536 && z > 0 && z < 65536);
  static int launches;
  uint64_t block = (uint64_t)threads * threads_y * threads_z;
  REQUIRE(block > 0 && block <= KERNEL_THREADS && threads_z <= 64);
  const short *sizes = function->code->sizes;
  size_t words = 0;
  for (int i = 0; sizes[i]; i++) words += (sizes[i] + 7) / 8;
  struct position shape = {.ntid = {threads, threads_y, threads_z}, .nctaid = {x, y, z}};
  shape.dynamic_bytes = shared;
  work model = {.kind = LAUNCH, .function = function, .number = launches++, .shape = shape};
  work *item = give(stream, model, words);
  for (int i = 0, word = 0; sizes[i]; word += (sizes[i++] + 7) / 8)
    memcpy(item->parameters[word], parameters[i], sizes[i]);
  NOTE("launch %u %lu %d %s\n", x * y * z, block, resolved(stream)->number, function->code->name);
  return 0;
}

cuda_result cuLaunchCooperativeKernel(cuda_function function, unsigned x, unsigned y, unsigned z,
                                      unsigned threads, unsigned threads_y, unsigned threads_z,
                                      unsigned shared, cuda_stream stream, void **parameters) {
  if (x * y * z > 1) violation("blocks run in turn here, so they cannot wait for each other");
  return cuLaunchKernel(function, x, y, z, threads, threads_y, threads_z, shared, stream, parameters,
                        NULL);
}
