/* The OpenACC routines. Their interfaces are in openacc_lib.h. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "internal.h"
#include "storage.h"
#include "scalars.h"

int32_t omp_get_level(void);

/* Each host thread has its own control variables. Until it sets one, it follows the value last set
 * outside any parallel region, so that a team works on the device that its program chose. */
typedef enum { ON_HOST, DEVICE_NUMBER, DEFAULT_QUEUE, CONTROLS } control;

static int32_t inherited[CONTROLS];
static _Thread_local struct {
  bool is_set;
  int32_t value;
} own[CONTROLS];

/* Programs number their devices by MPI rank, and may have more ranks than there are devices. */
static int32_t wrapped(int32_t number) { return number < 0 ? 0 : number % pyf_device_count(); }

static void read_environment(void) {
  const char *type = getenv("ACC_DEVICE_TYPE"), *number = getenv("ACC_DEVICE_NUM");
  inherited[ON_HOST] = !pyf_device_driver() ||
                       (type && (!strcasecmp(type, "host") || !strcasecmp(type, "multicore")));
  inherited[DEVICE_NUMBER] = number && !inherited[ON_HOST] ? wrapped(atoi(number)) : 0;
}

static int32_t *inherited_value(control name) {
  static pyf_once once = {PTHREAD_MUTEX_INITIALIZER};
  pyf_do_once(&once, read_environment);
  return &inherited[name];
}

static int32_t get(control name) {
  if (own[name].is_set) return own[name].value;
  return __atomic_load_n(inherited_value(name), __ATOMIC_RELAXED);
}

static void set(control name, int32_t value) {
  own[name].is_set = true;
  own[name].value = value;
  if (omp_get_level() == 0) __atomic_store_n(inherited_value(name), value, __ATOMIC_RELAXED);
}

static bool is_on_host(void) { return get(ON_HOST); }

pyf_device *pyf_acc_device(int32_t number, const char *where) {
  if (is_on_host()) return NULL;
  if (number >= 0) return pyf_device_open(wrapped(number), where);
  return pyf_device_make_current(pyf_device_open(get(DEVICE_NUMBER), where), where);
}

pyf_device *pyf_acc_device_holding(void *host, const char *where) {
  pyf_device *device = pyf_acc_device(-1, where);
  return pyf_is_present(device, (pyf_range){host, 1}) ? device : NULL;
}

static bool holds_nothing(pyf_device *device) {
  pthread_mutex_lock(&device->lock);
  bool is_empty = !device->blocks && !device->allocations;
  pthread_mutex_unlock(&device->lock);
  return is_empty;
}

pyf_device *pyf_device_unless_empty(pyf_device *device) {
  return pyf_has_own_memory(device) && holds_nothing(device) && !pyf_has_managed_memory() ? NULL
                                                                                          : device;
}

pyf_device *pyf_device_for_procedure(pyf_device *device, void *procedure, const char *name,
                                     const char *where) {
  if (!pyf_has_own_memory(device) || !pyf_is_closure(procedure)) return device;
  if (!holds_nothing(device))
    pyf_fatal(where, "'%s' is an internal procedure, whose host's variables a device cannot reach; "
                     "make it a module procedure", name);
  return NULL;
}

/* Devices. A program that asks for a type of device that is not here carries on with what is. */

static bool means_host(int32_t type) {
  if (type == PYF_ACC_CURRENT || type == PYF_ACC_NONE) return is_on_host();
  if (type == PYF_ACC_NVIDIA) return pyf_cores_stand_in();
  return type == PYF_ACC_HOST || (type == PYF_ACC_DEFAULT && !pyf_device_driver());
}

/* In a program that has code for a GPU, `sim` stands in for one. */
static int32_t type_of(const pyf_driver *driver) {
  return pyf_has_gpu_code() ? PYF_ACC_NVIDIA : driver->acc_type;
}

static bool is_of_type(const pyf_driver *driver, int32_t type) {
  return type == driver->acc_type || type == type_of(driver);
}

int32_t pyf_acc_get_num_devices(int32_t type) {
  if (type == PYF_ACC_NONE) return 0;
  if (means_host(type)) return 1;
  const pyf_driver *driver = pyf_device_driver();
  bool is_any = type == PYF_ACC_DEFAULT || type == PYF_ACC_NOT_HOST || type == PYF_ACC_CURRENT;
  return driver && (is_any || is_of_type(driver, type)) ? pyf_device_count() : 0;
}

static bool is_available(int32_t type) {
  return pyf_acc_get_num_devices(type == PYF_ACC_NONE ? PYF_ACC_CURRENT : type);
}

void pyf_acc_set_device_type(int32_t type) {
  if (is_available(type)) set(ON_HOST, means_host(type));
}

int32_t pyf_acc_get_device_type(void) {
  return is_on_host() ? PYF_ACC_HOST : type_of(pyf_device_driver());
}

void pyf_acc_set_device_num(int32_t number, int32_t type) {
  if (!is_available(type)) return;
  pyf_acc_set_device_type(type);
  if (!is_on_host()) set(DEVICE_NUMBER, wrapped(number));
  pyf_acc_device(-1, "acc_set_device_num");
}

int32_t pyf_acc_get_device_num(int32_t type) {
  return !pyf_acc_get_num_devices(type) ? -1 : means_host(type) ? 0 : get(DEVICE_NUMBER);
}

void pyf_acc_init_device(int32_t number, int32_t type) {
  if (!is_available(type)) return;
  pyf_acc_set_device_type(type);
  if (number >= 0) pyf_acc_set_device_num(number, type);
  pyf_acc_device(-1, "acc_init");
}

void pyf_acc_shutdown_device(int32_t number, int32_t type) {
  if (!is_available(type)) return;
  for (int32_t n = 0; n < pyf_device_count() && !means_host(type); n++)
    if (number < 0 || n == wrapped(number)) pyf_device_close(n);
}

void pyf_acc_init(int32_t type) { pyf_acc_init_device(-1, type); }

void pyf_acc_shutdown(int32_t type) { pyf_acc_shutdown_device(-1, type); }

int32_t pyf_acc_on_device(int32_t type) {
  pyf_device *device = pyf_device_executing();
  if (!device) return type == PYF_ACC_HOST;
  return type == PYF_ACC_NOT_HOST || is_of_type(device->driver, type);
}

enum { MEMORY = 1, FREE_MEMORY, SHARED_MEMORY, NAME = 0x10001, VENDOR, DRIVER };

size_t pyf_acc_get_property(int32_t number, int32_t type, int32_t property) {
  if (means_host(type)) return property == SHARED_MEMORY;
  if (number < 0 || number >= pyf_acc_get_num_devices(type)) return 0;
  pyf_device *device = pyf_device_open(number, "acc_get_property");
  if (property == MEMORY || property == FREE_MEMORY)
    return device->driver->memory(device, property == FREE_MEMORY);
  return property == SHARED_MEMORY && device->shares_memory;
}

void pyf_acc_get_property_string(int32_t number, int32_t type, int32_t property,
                                 pyf_descriptor *string) {
  const pyf_driver *driver = means_host(type) ? NULL : pyf_device_driver();
  const char *text = "";
  if (number >= 0 && number < pyf_acc_get_num_devices(type)) {
    if (property == NAME) text = driver ? driver->name : "cpu";
    if (property == VENDOR || property == DRIVER) text = driver ? driver->vendor : "pyflang";
  }
  pyf_copy_padded(string->base, string->element_size, text, strlen(text));
}

/* What nvfortran adds. */

void pyf_acc_set_device(int32_t type) { pyf_acc_set_device_type(type); }

int32_t pyf_acc_get_device(void) { return pyf_acc_get_device_type(); }

size_t pyf_acc_get_memory(void) {
  return pyf_acc_get_property(get(DEVICE_NUMBER), PYF_ACC_CURRENT, MEMORY);
}

size_t pyf_acc_get_free_memory(void) {
  return pyf_acc_get_property(get(DEVICE_NUMBER), PYF_ACC_CURRENT, FREE_MEMORY);
}

void pyf_acc_clear_freelists(void) {
  const char *where = "acc_clear_freelists";
  pyf_device *device = pyf_acc_device(-1, where);
  if (!device || !device->driver->trim) return;
  pyf_device_wait(device, PYF_QUEUE_ALL, PYF_QUEUE_NONE, where);
  device->driver->trim(device, where);
}

static void print_block(pyf_block *block, void *stream) {
  fprintf(stream, "%s: '%s' is present, %" PRId64 " bytes\n", block->item.where,
          pyf_label_of(&block->item).text, block->host.size);
}

void pyf_acc_present_dump(void) {
  pyf_device *device = pyf_acc_device(-1, "acc_present_dump");
  if (!device) return;
  pthread_mutex_lock(&device->lock);
  pyf_for_each_block(device, print_block, stderr);
  pthread_mutex_unlock(&device->lock);
}

/* Queues. */

void pyf_acc_set_default_async(int32_t queue) {
  enum { INITIAL_QUEUE = -3 };
  if (queue != PYF_QUEUE_DEFAULT) set(DEFAULT_QUEUE, queue == INITIAL_QUEUE ? 0 : queue);
}

int32_t pyf_acc_get_default_async(void) { return get(DEFAULT_QUEUE); }

int32_t pyf_acc_async_test_device(int32_t queue, int32_t number) {
  pyf_device *device = pyf_acc_device(number, "acc_async_test");
  if (queue == PYF_QUEUE_DEFAULT) queue = get(DEFAULT_QUEUE);
  return !device || queue == PYF_QUEUE_NONE || device->driver->is_idle(device, queue);
}

int32_t pyf_acc_async_test_all_device(int32_t number) {
  return pyf_acc_async_test_device(PYF_QUEUE_ALL, number);
}

int32_t pyf_acc_async_test(int32_t queue) { return pyf_acc_async_test_device(queue, -1); }

int32_t pyf_acc_async_test_all(void) { return pyf_acc_async_test(PYF_QUEUE_ALL); }

void pyf_acc_wait_device_async(int32_t awaited, int32_t queue, int32_t number) {
  pyf_device_wait(pyf_acc_device(number, "acc_wait"), awaited, queue, "acc_wait");
}

void pyf_acc_wait_device(int32_t awaited, int32_t number) {
  pyf_acc_wait_device_async(awaited, PYF_QUEUE_NONE, number);
}

void pyf_acc_wait_async(int32_t awaited, int32_t queue) {
  pyf_acc_wait_device_async(awaited, queue, -1);
}

void pyf_acc_wait_all_device_async(int32_t queue, int32_t number) {
  pyf_acc_wait_device_async(PYF_QUEUE_ALL, queue, number);
}

void pyf_acc_wait(int32_t awaited) { pyf_acc_wait_device(awaited, -1); }

void pyf_acc_wait_all(void) { pyf_acc_wait(PYF_QUEUE_ALL); }

void pyf_acc_wait_all_device(int32_t number) { pyf_acc_wait_device(PYF_QUEUE_ALL, number); }

void pyf_acc_wait_all_async(int32_t queue) { pyf_acc_wait_async(PYF_QUEUE_ALL, queue); }

/* Gives the position of a queue that has finished, from 1; -1 if there is none to wait for. */
int32_t pyf_acc_wait_any_device(int32_t count, const int32_t *queues, int32_t number) {
  for (bool is_waiting = true; is_waiting;) {
    is_waiting = false;
    for (int32_t i = 0; i < count; i++) {
      if (queues[i] == PYF_QUEUE_NONE) continue;
      if (pyf_acc_async_test_device(queues[i], number)) return i + 1;
      is_waiting = true;
    }
  }
  return -1;
}

int32_t pyf_acc_wait_any(int32_t count, const int32_t *queues) {
  return pyf_acc_wait_any_device(count, queues, -1);
}

/* Data. Each routine is a directive with one clause, on a whole object or on a count of bytes. */

static void enter(pyf_maps *maps) { pyf_data_enter(maps, false); }

static void leave(pyf_maps *maps) { pyf_data_exit(maps, false); }

static void apply(void (*directive)(pyf_maps *), int32_t flags, const pyf_descriptor *data,
                  int32_t queue, const char *routine) {
  pyf_maps *maps = pyf_maps_new(pyf_acc_device(-1, routine), queue, false, routine);
  if (maps) pyf_maps_add(maps, data, flags, "the argument", NULL, NULL, 0);
  directive(maps);
}

#define BYTES(data, bytes) (&(pyf_descriptor){.base = (data)->base, .element_size = (bytes)})

#define SIZED_ROUTINE(name, bits, directive, flags)                                            \
  void pyf_##name##_async_##bits(const pyf_descriptor *data, int##bits##_t bytes, int32_t q) { \
    apply(directive, flags, BYTES(data, bytes), q, #name);                                     \
  }                                                                                            \
  void pyf_##name##_##bits(const pyf_descriptor *data, int##bits##_t bytes) {                  \
    pyf_##name##_async_##bits(data, bytes, PYF_QUEUE_NONE);                                    \
  }

#define DATA_ROUTINE(name, directive, flags)                                                \
  void pyf_##name##_async(const pyf_descriptor *data, int32_t queue) {                      \
    apply(directive, flags, data, queue, #name);                                            \
  }                                                                                         \
  void pyf_##name(const pyf_descriptor *data) { pyf_##name##_async(data, PYF_QUEUE_NONE); } \
  SIZED_ROUTINE(name, 32, directive, flags)                                                 \
  SIZED_ROUTINE(name, 64, directive, flags)

DATA_ROUTINE(acc_copyin, enter, PYF_MAP_TO)
DATA_ROUTINE(acc_create, enter, 0)
DATA_ROUTINE(acc_copyout, leave, PYF_MAP_FROM)
DATA_ROUTINE(acc_copyout_finalize, leave, PYF_MAP_FROM | PYF_MAP_DELETE)
DATA_ROUTINE(acc_delete, leave, 0)
DATA_ROUTINE(acc_delete_finalize, leave, PYF_MAP_DELETE)
DATA_ROUTINE(acc_update_device, pyf_data_update, PYF_MAP_TO | PYF_MAP_PRESENT)
DATA_ROUTINE(acc_update_self, pyf_data_update, PYF_MAP_FROM | PYF_MAP_PRESENT)

int32_t pyf_acc_is_present(const pyf_descriptor *data) {
  return pyf_is_present(pyf_acc_device(-1, "acc_is_present"), pyf_range_of(data));
}

int32_t pyf_acc_is_present_64(const pyf_descriptor *data, int64_t bytes) {
  return pyf_acc_is_present(BYTES(data, bytes));
}

int32_t pyf_acc_is_present_32(const pyf_descriptor *data, int32_t bytes) {
  return pyf_acc_is_present_64(data, bytes);
}

/* Device memory. */

void *pyf_acc_malloc(size_t bytes) {
  return pyf_device_malloc(pyf_acc_device(-1, "acc_malloc"), bytes, "acc_malloc");
}

void pyf_acc_free(void *address) {
  pyf_device_free(pyf_acc_device(-1, "acc_free"), address, "acc_free");
}

void pyf_acc_map_data(void *host, void *storage, size_t bytes) {
  const char *routine = "acc_map_data";
  if (!pyf_associate(pyf_acc_device(-1, routine), (pyf_range){host, bytes}, storage, routine))
    pyf_fatal(routine, "the data is already present on the device");
}

void pyf_acc_unmap_data(void *host) {
  if (!pyf_disassociate(pyf_acc_device(-1, "acc_unmap_data"), host))
    pyf_fatal("acc_unmap_data", "the data did not come from acc_map_data, or a region holds it");
}

void *pyf_acc_deviceptr(void *host) {
  return pyf_device_address(pyf_acc_device(-1, "acc_deviceptr"), host);
}

void *pyf_acc_hostptr(void *address) {
  return pyf_host_address(pyf_acc_device(-1, "acc_hostptr"), address);
}

static pyf_request request_on(int32_t queue) {
  return (pyf_request){queue == PYF_QUEUE_DEFAULT ? get(DEFAULT_QUEUE) : queue, "acc_memcpy"};
}

#define COPY_ROUTINE(name, to_device, from_device)                                  \
  void pyf_##name##_async(void *to, const void *from, size_t bytes, int32_t queue) { \
    pyf_device *device = pyf_acc_device(-1, #name);                                 \
    pyf_device_copy(to_device, to, from_device, from, bytes, request_on(queue));    \
  }                                                                                 \
  void pyf_##name(void *to, const void *from, size_t bytes) {                       \
    pyf_##name##_async(to, from, bytes, PYF_QUEUE_NONE);                            \
  }

COPY_ROUTINE(acc_memcpy_to_device, device, NULL)
COPY_ROUTINE(acc_memcpy_from_device, NULL, device)
COPY_ROUTINE(acc_memcpy_device, device, device)

void pyf_acc_memcpy_d2d_async(void *to, void *from, size_t bytes, int32_t to_number,
                              int32_t from_number, int32_t queue) {
  const char *routine = "acc_memcpy_d2d";
  pyf_device *target = pyf_acc_device(to_number, routine);
  pyf_device *source = pyf_acc_device(from_number, routine);
  if (!pyf_is_present(target, (pyf_range){to, bytes}) ||
      !pyf_is_present(source, (pyf_range){from, bytes}))
    pyf_fatal(routine, "the data is not present on its device");
  pyf_device_copy(target, pyf_device_address(target, to), source,
                  pyf_device_address(source, from), bytes, request_on(queue));
}

void pyf_acc_memcpy_d2d(void *to, void *from, size_t bytes, int32_t to_number,
                        int32_t from_number) {
  pyf_acc_memcpy_d2d_async(to, from, bytes, to_number, from_number, PYF_QUEUE_NONE);
}
