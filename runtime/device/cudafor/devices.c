/* cudafor's devices. `cpu` counts as one. */
#include <string.h>
#include <unistd.h>

#include "backend.h"
#include "properties.h"
#include "scalars.h"

int32_t pyf_acc_get_device_num(int32_t type);

static const pyf_cuda_backend *backend(void) { return backend_of(pyf_device_driver()); }

static int32_t device_count(void) { return pyf_device_count() ? pyf_device_count() : 1; }

static bool exists(int32_t number) { return number >= 0 && number < device_count(); }

cuda_status pyf_cudaGetDeviceCount(int32_t *count) {
  *count = device_count();
  return 0;
}

cuda_status pyf_cudaSetDevice(int32_t number) {
  if (!exists(number)) return pyf_cuda_note(INVALID_DEVICE);
  pyf_acc_set_device_num(number, PYF_ACC_NOT_HOST);
  return 0;
}

cuda_status pyf_cudaGetDevice(int32_t *number) {
  *number = pyf_acc_get_device_num(PYF_ACC_CURRENT);
  return 0;
}

cuda_status pyf_cudaDeviceSynchronize(void) {
  pyf_device *device = pyf_acc_device(-1, "cudaDeviceSynchronize");
  return pyf_cuda_note(BACKEND(device)->wait(device, PYF_QUEUE_ALL, true));
}

/* The context stays, since the program's variables and code live in it. */
cuda_status pyf_cudaDeviceReset(void) { return pyf_cudaDeviceSynchronize(); }

/* For the settings that only tune how the host waits and how the cache is divided. */
cuda_status pyf_cuda_take_hint(int32_t hint) { return pyf_cuda_note(hint < 0 ? INVALID_VALUE : 0); }

cuda_status pyf_cudaDeviceGetAttribute(int32_t *value, int32_t attribute, int32_t number) {
  if (!exists(number)) return pyf_cuda_note(INVALID_DEVICE);
  return pyf_cuda_note(backend()->attribute(number, attribute, value));
}

typedef struct {
  char name[256];
  size_t memory;
#define AS_FIELD(type, name, attribute, on_cores) type name;
  CUDA_PROPERTIES(AS_FIELD)
} properties;

cuda_status pyf_cudaGetDeviceProperties(properties *all, int32_t number) {
  if (!exists(number)) return pyf_cuda_note(INVALID_DEVICE);
  char name[sizeof all->name] = "";
  cuda_status status = backend()->describe(number, name, sizeof name, &all->memory);
  pyf_copy_padded(all->name, sizeof all->name, name, strlen(name));
  int32_t value;
#define ASK(type, name, asked, on_cores) \
  all->name = backend()->attribute(number, asked, &value) ? 0 : value;
  CUDA_PROPERTIES(ASK)
  return pyf_cuda_note(status);
}

/* There is no runtime library of NVIDIA's between the program and the driver. */
cuda_status pyf_cudaDriverGetVersion(int32_t *version) {
  *version = backend()->version();
  return 0;
}

cuda_status pyf_cudaMemGetInfo(int64_t *available, int64_t *total) {
  pyf_device *device = pyf_acc_device(-1, "cudaMemGetInfo");
  int64_t page = sysconf(_SC_PAGESIZE);
  *available = device ? device->driver->memory(device, true) : page * sysconf(_SC_AVPHYS_PAGES);
  *total = device ? device->driver->memory(device, false) : page * sysconf(_SC_PHYS_PAGES);
  return 0;
}

cuda_status pyf_cudaDeviceGetLimit(size_t *value, int32_t limit) {
  pyf_device *device = pyf_acc_device(-1, "cudaDeviceGetLimit");
  return pyf_cuda_note(BACKEND(device)->limit(device, limit, value, false));
}

cuda_status pyf_cudaDeviceSetLimit(int32_t limit, size_t value) {
  pyf_device *device = pyf_acc_device(-1, "cudaDeviceSetLimit");
  return pyf_cuda_note(BACKEND(device)->limit(device, limit, &value, true));
}

cuda_status pyf_cudaDeviceCanAccessPeer(int32_t *answer, int32_t number, int32_t peer) {
  if (!exists(number) || !exists(peer)) return pyf_cuda_note(INVALID_DEVICE);
  *answer = 0;
  return number == peer ? 0 : pyf_cuda_note(backend()->can_reach(number, peer, answer));
}

static cuda_status reach(int32_t peer, bool enables, const char *where) {
  pyf_device *device = pyf_acc_device(-1, where);
  if (!device || !exists(peer) || peer == device->number) return pyf_cuda_note(INVALID_DEVICE);
  return pyf_cuda_note(BACKEND(device)->reach(device, pyf_device_open(peer, where), enables));
}

cuda_status pyf_cudaDeviceEnablePeerAccess(int32_t peer, int32_t flags) {
  return flags ? pyf_cuda_note(INVALID_VALUE) : reach(peer, true, "cudaDeviceEnablePeerAccess");
}

cuda_status pyf_cudaDeviceDisablePeerAccess(int32_t peer) {
  return reach(peer, false, "cudaDeviceDisablePeerAccess");
}
