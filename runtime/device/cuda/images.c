/* Loading each kernel's module when it is first launched, and telling it where its variables are. */
#include <stdlib.h>
#include <string.h>

#include "gpu_state.h"
#include "intrinsics.h"

enum { HEAP_SHARE = 16, RECURSIVE_STACK_BYTES = 8 << 10, LOG_BYTES = 2048 };
enum { STREAM_BYTES = 8 + (8 << 18) }; /* the table of gpu/random.f90 */

typedef struct variable {
  struct variable *next;
  const pyf_image *image;
  const char *name;
  void *host;
  bool is_symbol;
} variable;

static variable *variables;

/* A word of constant memory whose value may yet change. */
typedef struct binding {
  struct binding *next;
  cuda_address word;
  void *host, *value;
} binding;

typedef struct loaded_module {
  struct loaded_module *next;
  const pyf_image *image;
  const pyf_code *code;
  cuda_module module;
  binding *bindings;
  bool draws_numbers;
} loaded_module;

void pyf_gpu_variable(const pyf_image *image, const char *name, void *host) {
  variable *entry = pyf_device_realloc(NULL, sizeof *entry);
  *entry = (variable){variables, image, name, host, false};
  variables = entry;
}

void pyf_gpu_symbol(const pyf_image *image, const char *name, void *host) {
  pyf_gpu_variable(image, name, host);
  variables->is_symbol = true;
}

/* Zero if no kernel uses it. */
static cuda_address word_named(gpu_state *gpu, cuda_module module, const char *name,
                               const char *where) {
  cuda_address address;
  size_t size;
  cuda_result result = pyf_cuda.cuModuleGetGlobal(&address, &size, module, name);
  if (result == CUDA_ERROR_NOT_FOUND) return 0;
  pyf_gpu_check(gpu, result, "cuModuleGetGlobal", where);
  return address;
}

static void set_word(gpu_state *gpu, cuda_address word, int64_t value, const char *where) {
  pyf_gpu_upload(gpu, word, &value, sizeof value, (pyf_request){PYF_QUEUE_NONE, where});
}

static void raise_limit(gpu_state *gpu, cuda_enum limit, size_t wanted, const char *where) {
  size_t current;
  CUDA(gpu, where, cuCtxGetLimit, &current, limit);
  if (current < wanted) CUDA(gpu, where, cuCtxSetLimit, limit, wanted);
}

static size_t setting(const char *name, int unit_bits, size_t otherwise) {
  const char *text = getenv(name);
  char *end;
  if (!text || !*text) return otherwise;
  long long number = strtoll(text, &end, 10);
  if (*end || number < 1 || number > INT32_MAX)
    pyf_fatal(NULL, "%s is '%s'; it must be a positive number", name, text);
  return (size_t)number << unit_bits;
}

/* The heap cannot grow once a kernel has used it, so the limits are those of the whole image. */
static void set_limits(gpu_state *gpu, const pyf_image *image, const char *where) {
  size_t available, total = 0;
  if (image->uses_heap) CUDA(gpu, where, cuMemGetInfo, &available, &total);
  size_t heap = setting("PYFLANG_GPU_HEAP_MB", 20, total / HEAP_SHARE >> 20 << 20);
  size_t stack = setting("PYFLANG_GPU_STACK_KB", 10, RECURSIVE_STACK_BYTES);
  if (image->uses_heap) raise_limit(gpu, CU_LIMIT_MALLOC_HEAP_SIZE, heap, where);
  if (image->is_recursive) raise_limit(gpu, CU_LIMIT_STACK_SIZE, stack, where);
}

static int compare_names(const void *key, const void *entry) {
  const pyf_kernel *kernel = key;
  const struct pyf_image_kernel *candidate = entry;
  return strcmp(kernel->name, (const char *)kernel->image + candidate->name);
}

static const pyf_code *code_of(const pyf_kernel *kernel) {
  const pyf_image *image = kernel->image;
  const struct pyf_image_kernel *entry =
      bsearch(kernel, image->kernels, image->kernel_count, sizeof *entry, compare_names);
  if (!entry) pyf_fatal(kernel->where, "this kernel was not linked; pyflang must link the program");
  return (const pyf_code *)((const char *)image + entry->module);
}

/* Machine code runs on GPUs of its own major architecture, from its own minor one on. The driver
 * may still refuse it, as it does under CUDA_FORCE_PTX_JIT; then it compiles the PTX. */
static cuda_module load_code(gpu_state *gpu, const pyf_image *image, const pyf_code *code,
                             const char *where) {
  int major, minor, driver;
  CUDA(gpu, where, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
       gpu->ordinal);
  CUDA(gpu, where, cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
       gpu->ordinal);
  CUDA(gpu, where, cuDriverGetVersion, &driver);
  cuda_module module;
  for (; code->architecture; code = (const pyf_code *)(code->bytes + code->size)) {
    bool fits = code->architecture / 10 == major && code->architecture % 10 <= minor;
    if (fits && driver >= image->oldest_driver &&
        !pyf_cuda.cuModuleLoadDataEx(&module, code->bytes, 0, NULL, NULL))
      return module;
  }
  char messages[LOG_BYTES] = "";
  cuda_enum options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {messages, (void *)sizeof messages};
  cuda_result result = pyf_cuda.cuModuleLoadDataEx(&module, code->bytes, 2, options, values);
  if (result && messages[0])
    pyf_fatal(where, "the driver cannot load this program's GPU code; is --offload-arch newer "
                     "than the GPU or its driver?\n%.*s", LOG_BYTES, messages);
  pyf_gpu_check(gpu, result, "cuModuleLoadDataEx", where);
  return module;
}

static loaded_module *load(pyf_device *device, gpu_state *gpu, const pyf_kernel *kernel) {
  const char *where = kernel->where;
  const pyf_image *image = kernel->image;
  const pyf_code *code = code_of(kernel);
  bool has_limits = false;
  for (loaded_module *each = gpu->modules; each; each = each->next) {
    if (each->code == code) return each;
    has_limits |= each->image == image;
  }
  if (!has_limits) set_limits(gpu, image, where);
  loaded_module *loaded = pyf_device_realloc(NULL, sizeof *loaded);
  *loaded = (loaded_module){.next = gpu->modules, .image = image, .code = code};
  loaded->module = load_code(gpu, image, code, where);
  cuda_address word = word_named(gpu, loaded->module, "pyf_gpu_log_address", where);
  if (word) set_word(gpu, word, pyf_gpu_open_log(gpu, where), where);
  if ((word = word_named(gpu, loaded->module, "pyf_gpu_channel_address", where)))
    set_word(gpu, word, pyf_gpu_open_channel(gpu, where), where);
  if ((word = word_named(gpu, loaded->module, "pyf_gpu_number", where)))
    set_word(gpu, word, device->number, where);
  if ((word = word_named(gpu, loaded->module, "pyf_gpu_streams_address", where))) {
    pyf_request request = {PYF_QUEUE_NONE, where};
    loaded->draws_numbers = true;
    if (!gpu->streams) gpu->streams = pyf_gpu_take(gpu, STREAM_BYTES, request);
    if (!gpu->streams) pyf_fatal(where, "the GPU has no room for the state of RANDOM_NUMBER");
    set_word(gpu, word, gpu->streams, where);
  }
  for (variable *entry = variables; entry; entry = entry->next) {
    if (entry->image != image || !(word = word_named(gpu, loaded->module, entry->name, where)))
      continue;
    if (entry->is_symbol) {
      set_word(gpu, word, (int64_t)entry->host, where);
      continue;
    }
    binding *added = pyf_device_realloc(NULL, sizeof *added);
    *added = (binding){loaded->bindings, word, entry->host, NULL};
    loaded->bindings = added;
  }
  return gpu->modules = loaded;
}

/* A declared variable never moves. A linked one is wherever it was last mapped. */
static void bind(pyf_device *device, gpu_state *gpu, loaded_module *loaded, const char *where) {
  for (binding **link = &loaded->bindings, *each; (each = *link);) {
    pyf_block *block = pyf_block_overlapping(device, (pyf_range){each->host, 1});
    void *address = device->shares_memory ? each->host : NULL;
    if (block) address = pyf_on_device(block, each->host), block->is_exposed = true;
    if (address && address != each->value) {
      if (each->value) pyf_gpu_synchronize(gpu, where);
      set_word(gpu, each->word, (int64_t)(each->value = address), where);
    }
    if (device->shares_memory || (block && block->is_declared)) {
      *link = each->next;
      free(each);
    } else {
      link = &each->next;
    }
  }
}

/* Each RANDOM_SEED on the host starts the GPU's streams afresh. */
static void seed(gpu_state *gpu, const char *where) {
  pyf_request request = {PYF_QUEUE_NONE, where};
  uint64_t seeding, key = pyf_random_key(gpu->number, &seeding);
  if (seeding == gpu->seeding) return;
  gpu->seeding = seeding;
  pyf_gpu_synchronize(gpu, where);
  CUDA(gpu, where, cuMemsetD8Async, gpu->streams, 0, STREAM_BYTES, pyf_gpu_stream(gpu, request));
  set_word(gpu, gpu->streams, key, where);
}

pyf_function_handle *pyf_gpu_prepare(pyf_device *device, gpu_state *gpu, pyf_kernel *kernel) {
  const char *where = kernel->where;
  pyf_function_handle *handle = __atomic_load_n(&kernel->handles, __ATOMIC_ACQUIRE);
  while (handle && handle->gpu != gpu) handle = handle->next;
  if (!handle) {
    loaded_module *loaded = load(device, gpu, kernel);
    handle = pyf_device_realloc(NULL, sizeof *handle);
    *handle = (pyf_function_handle){.gpu = gpu, .module = loaded};
    CUDA(gpu, where, cuModuleGetFunction, &handle->function, loaded->module, kernel->name);
    CUDA(gpu, where, cuFuncGetAttribute, &handle->most_threads,
         CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle->function);
    while (!__atomic_compare_exchange_n(&kernel->handles, &handle->next, handle, true,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {}
  }
  bind(device, gpu, handle->module, where);
  if (handle->module->draws_numbers) seed(gpu, where);
  return handle;
}
