/* Loads NVIDIA's libraries when they are first called. */
#include <dlfcn.h>
#include <string.h>

#include "../cuda/gpu_state.h"
#include "cuda_libraries.h"
#include "scalars.h"

static void *open_library(pyf_cuda_library *library) {
  void *handle = __atomic_load_n(&library->handle, __ATOMIC_ACQUIRE);
  if (handle) return handle;
  /* A handle that C code made belongs to the version that is loaded already. */
  const int ways[] = {RTLD_LAZY | RTLD_NOLOAD, RTLD_LAZY};
  for (int way = 0; way < 2; way++)
    for (const char *const *file = library->files; *file && !handle; file++)
      handle = dlopen(*file, ways[way]);
  __atomic_store_n(&library->handle, handle, __ATOMIC_RELEASE);
  return handle;
}

void *pyf_cuda_look_up(pyf_cuda_library *library, const char *name, void **known) {
  void *address = __atomic_load_n(known, __ATOMIC_RELAXED);
  if (address) return address;
  void *handle = open_library(library);
  if (!handle)
    pyf_fatal(NULL, "%s needs %s, but %s does not load; install %s with pip and link with "
                    "-cudalib=%s, or add its directory to LD_LIBRARY_PATH",
              name, library->title, library->files[0], library->wheel, library->name);
  if (!(address = dlsym(handle, name)))
    pyf_fatal(NULL, "the installed version of %s has no %s", library->title, name);
  __atomic_store_n(known, address, __ATOMIC_RELAXED);
  return address;
}

void pyf_cuda_require_gpu(const pyf_cuda_library *library, const char *name) {
  pyf_device *device = pyf_acc_device(-1, NULL);
  if (!pyf_is_gpu(device))
    pyf_fatal(NULL, "%s of %s needs an NVIDIA GPU, but this program runs on the device '%s'", name,
              library->title, device ? device->driver->name : "cpu");
}

void *pyf_cuda_function(pyf_cuda_library *library, const char *name, void **known, bool needs_gpu) {
  pyf_device *device = pyf_acc_device(-1, NULL);
  if (!pyf_is_gpu(device)) {
    if (needs_gpu) pyf_cuda_require_gpu(library, name);
    if (device) pyf_device_wait(device, PYF_QUEUE_ALL, PYF_QUEUE_NONE, NULL);
  }
  return pyf_cuda_look_up(library, name, known);
}

/* Managed memory counts as the host's, so that a result is there when the call returns. */
int32_t pyf_cuda_pointer_mode(const void *scalar) {
  cuda_address address = (cuda_address)scalar;
  unsigned type = 0, is_managed = 0;
  if (pyf_cuda.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address)) return 0;
  pyf_cuda.cuPointerGetAttribute(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address);
  if (is_managed) CUDA(NULL, NULL, cuCtxSynchronize);
  return type == CU_MEMORYTYPE_DEVICE && !is_managed;
}

void pyf_cuda_give_text(char *result, int64_t length, const char *text) {
  pyf_copy_padded(result, length, text, strlen(text));
}

/* The operators of enumerations. */

bool pyf_cuda_same(int32_t a, int32_t b) { return a == b; }

bool pyf_cuda_differs(int32_t a, int32_t b) { return a != b; }
