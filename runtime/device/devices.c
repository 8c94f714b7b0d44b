/* Which devices exist, and which one a thread is running on. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "internal.h"
#include "threads.h"

#pragma weak pyf_find_gpus

typedef struct declared {
  struct declared *next;
  pyf_range range;
  const char *name, *where;
  void *initial;
} declared;

static struct {
  const pyf_driver *driver;
  int32_t count;
  enum { OFFLOAD_DEFAULT, OFFLOAD_MANDATORY, OFFLOAD_DISABLED } policy;
  int32_t requirements;
  declared *variables;
  pyf_device devices[PYF_MAX_DEVICES];
  bool cores_were_named;
} machine;

void *pyf_device_realloc(void *old, int64_t size) {
  void *storage = realloc(old, size ? size : 1);
  if (!storage) pyf_fatal(NULL, "out of memory in the device runtime");
  return storage;
}

static const char *setting(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

/* Gives what stands in the way, or null. The GPU's driver is linked only with code for it. */
static const char *choose_gpu(bool *is_fault) {
  const char *obstacle = "this program holds no code for a GPU";
  if (pyf_find_gpus) machine.driver = pyf_find_gpus(&machine.count, &obstacle, is_fault);
  return machine.driver ? NULL : obstacle;
}

bool pyf_has_gpu_code(void) { return pyf_find_gpus; }

static void choose_driver(const char *variable, const char *name) {
  if (!strcasecmp(name, "cpu") || !strcasecmp(name, "host") || !strcasecmp(name, "multicore")) {
    machine.cores_were_named = !strcasecmp(name, "cpu");
    return;
  }
  if (!strcasecmp(name, "gpu") || !strcasecmp(name, "nvidia")) {
    const char *obstacle = choose_gpu(&(bool){false});
    if (obstacle) pyf_fatal(NULL, "%s is '%s', but %s", variable, name, obstacle);
    return;
  }
  char *end = "";
  long count = strncasecmp(name, "sim:", 4) ? !strcasecmp(name, "sim") : strtol(name + 4, &end, 10);
  if (count < 1 || count > PYF_MAX_DEVICES || *end)
    pyf_fatal(NULL, "%s is '%s'; it must be cpu, gpu, sim, or sim:N for N devices up to %d",
              variable, name, PYF_MAX_DEVICES);
  machine.driver = &pyf_sim_driver;
  machine.count = count;
}

static void choose_by_default(void) {
  bool is_fault = false;
  const char *obstacle = choose_gpu(&is_fault);
  if (obstacle && is_fault)
    fprintf(stderr, "warning: the GPU cannot be used: %s\n"
                    "note: kernels run on the processor; PYFLANG_DEVICE=cpu asks for that\n",
            obstacle);
}

static void report_stale_data(void) {
  for (int32_t number = 0; number < machine.count; number++)
    pyf_stale_finish(&machine.devices[number]);
}

static void read_environment(void) {
  const char *name = setting("PYFLANG_DEVICE"), *type = setting("ACC_DEVICE_TYPE");
  if (name)
    choose_driver("PYFLANG_DEVICE", name);
  else if (type && strcasecmp(type, "default"))
    choose_driver("ACC_DEVICE_TYPE", type);
  else
    choose_by_default();
  const char *policy = setting("OMP_TARGET_OFFLOAD");
  if (policy && !strcasecmp(policy, "mandatory"))
    machine.policy = OFFLOAD_MANDATORY;
  else if (policy && !strcasecmp(policy, "disabled"))
    machine.policy = OFFLOAD_DISABLED;
  else if (policy && strcasecmp(policy, "default"))
    pyf_fatal(NULL, "OMP_TARGET_OFFLOAD is '%s'; it must be mandatory, disabled or default",
              policy);
  for (int32_t number = 0; number < machine.count; number++)
    machine.devices[number] = (pyf_device){.driver = machine.driver,
                                           .number = number,
                                           .lock = PTHREAD_MUTEX_INITIALIZER,
                                           .pack_released = PTHREAD_COND_INITIALIZER};
  pyf_trace_start();
  if (!(pyf_tracing & PYF_TRACE_STALE)) return;
  if (!machine.driver || !machine.driver->runs_host_code)
    pyf_fatal(NULL, "PYFLANG_TRACE=stale needs PYFLANG_DEVICE=sim");
  atexit(report_stale_data);
}

static void start(void) {
  static pyf_once once = {PTHREAD_MUTEX_INITIALIZER};
  pyf_do_once(&once, read_environment);
}

bool pyf_cores_stand_in(void) {
  start();
  return machine.cores_were_named && pyf_has_gpu_code();
}

const pyf_driver *pyf_device_driver(void) {
  start();
  bool is_usable = machine.driver && !(machine.requirements & ~machine.driver->requirements);
  return is_usable ? machine.driver : NULL;
}

int32_t pyf_device_count(void) { return pyf_device_driver() ? machine.count : 0; }

bool pyf_offload_is_mandatory(void) {
  start();
  return machine.policy == OFFLOAD_MANDATORY;
}

bool pyf_offload_is_disabled(void) {
  start();
  return machine.policy == OFFLOAD_DISABLED;
}

void pyf_device_require(int32_t requirements) { machine.requirements |= requirements; }

static void add_declared(pyf_device *device, const declared *variable) {
  /* Each file that sees a common block declares it. */
  if (device->shares_memory || pyf_block_overlapping(device, variable->range)) return;
  pyf_range range = variable->range;
  void *storage = device->driver->global(device, range.start, range.size, variable->initial);
  pyf_item item = {.name = variable->name, .where = variable->where};
  pyf_block_insert(device, range, storage, true, &item)->is_declared = true;
}

void pyf_device_declare(void *host, int64_t size, int32_t flags, const char *name,
                        const char *where) {
  start();
  if (!machine.driver || !size) return;
  declared *variable = pyf_device_realloc(NULL, sizeof *variable);
  *variable = (declared){machine.variables, {host, size}, name, where, NULL};
  /* The host may change the variable before any device is opened. */
  if (flags & PYF_MAP_TO) variable->initial = memcpy(pyf_device_realloc(NULL, size), host, size);
  machine.variables = variable;
  for (pyf_device *device = machine.devices; device < machine.devices + machine.count; device++) {
    pthread_mutex_lock(&device->lock);
    if (device->is_open) add_declared(device, variable);
    pthread_mutex_unlock(&device->lock);
  }
}

pyf_device *pyf_device_open(int32_t number, const char *where) {
  int32_t count = pyf_device_count();
  if (number < 0 || number >= count)
    pyf_fatal(where, "there is no device number %d: the number of devices is %d", number, count);
  pyf_device *device = &machine.devices[number];
  if (__atomic_load_n(&device->is_open, __ATOMIC_ACQUIRE)) return device;
  pthread_mutex_lock(&device->lock);
  if (!device->is_open) {
    device->shares_memory = machine.requirements & PYF_UNIFIED_SHARED_MEMORY;
    for (declared *variable = machine.variables; variable; variable = variable->next)
      add_declared(device, variable);
    __atomic_store_n(&device->is_open, true, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&device->lock);
  return device;
}

pyf_device *pyf_device_make_current(pyf_device *device, const char *where) {
  if (device && device->driver->make_current) device->driver->make_current(device, where);
  return device;
}

static void collect_mapped(pyf_block *block, void *found) {
  pyf_block ***next = found;
  if (!block->is_declared) *(*next)++ = block;
}

static void count_blocks(pyf_block *block, void *count) {
  (void)block;
  ++*(int64_t *)count;
}

/* Ends the lifetime of all but the declared data, and returns the memory. */
void pyf_device_close(int32_t number) {
  pyf_device *device = &machine.devices[number];
  pyf_request request = {PYF_QUEUE_NONE, "acc_shutdown"};
  pthread_mutex_lock(&device->lock);
  if (device->is_open) {
    device->driver->wait(device, PYF_QUEUE_ALL, request);
    int64_t count = 0;
    pyf_for_each_block(device, count_blocks, &count);
    pyf_block **blocks = pyf_device_realloc(NULL, count * sizeof *blocks), **end = blocks;
    pyf_for_each_block(device, collect_mapped, &end);
    while (end > blocks) pyf_block_remove(device, *--end, request);
    free(blocks);
    pyf_free_packs(device, request);
    pyf_device_free_all(device, request);
    if (device->driver->trim) device->driver->trim(device, request.where);
    device->was_shut_down = true;
  }
  pthread_mutex_unlock(&device->lock);
}

pyf_device *pyf_device_executing(void) {
  const pyf_place *place = pyf_current_place;
  return place && place->device ? &machine.devices[place->device - 1] : NULL;
}

/* A variable stays put until a block is removed, so each thread remembers a few, to spare the
 * table's lock. */
static __attribute__((noinline)) void *find_global(pyf_device *device, char *host) {
  enum { REMEMBERED = 61 };
  static _Thread_local struct {
    pyf_device *device;
    char *host, *copy;
    uint64_t removals;
  } recent[REMEMBERED];
  int slot = (uintptr_t)host % REMEMBERED;
  uint64_t removals = __atomic_load_n(&device->removals, __ATOMIC_RELAXED);
  bool is_recent = recent[slot].host == host && recent[slot].device == device;
  if (is_recent && recent[slot].removals == removals) return recent[slot].copy;
  pthread_mutex_lock(&device->lock);
  pyf_block *block = pyf_block_overlapping(device, (pyf_range){host, 1});
  char *copy = block ? pyf_on_device(block, host) : host;
  if (block && block->history)
    pyf_stale_note_routine(device, block);
  else if (block)
    recent[slot] = (typeof(*recent)){device, host, copy, removals};
  pthread_mutex_unlock(&device->lock);
  return copy;
}

void *pyf_device_global(void *host) {
  pyf_device *device = pyf_device_executing();
  return pyf_has_own_memory(device) ? find_global(device, host) : host;
}

static _Thread_local uint64_t unfinished_devices;
_Static_assert(PYF_MAX_DEVICES <= 64, "each has a bit");

void pyf_device_finish_later(const pyf_device *device) {
  unfinished_devices |= 1ull << device->number;
}

void pyf_device_finish(void) {
  for (; unfinished_devices; unfinished_devices &= unfinished_devices - 1) {
    pyf_device *device = &machine.devices[__builtin_ctzll(unfinished_devices)];
    device->driver->finish(device, (pyf_request){PYF_QUEUE_NONE, NULL});
  }
}

void pyf_device_wait(pyf_device *device, int32_t awaited, int32_t queue, const char *where) {
  if (!device || awaited == PYF_QUEUE_NONE) return;
  if (awaited == PYF_QUEUE_DEFAULT) awaited = pyf_acc_get_default_async();
  if (queue == PYF_QUEUE_DEFAULT) queue = pyf_acc_get_default_async();
  if (awaited != queue) device->driver->wait(device, awaited, (pyf_request){queue, where});
}
