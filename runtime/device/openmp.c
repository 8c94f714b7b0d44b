/* The OpenMP device routines. The host's number is the one after the last device's. */
#include <string.h>

#include "internal.h"
#include "omp_routines.h"
#include "threads.h"

enum { INITIAL_DEVICE = -1, INVALID_DEVICE = -4, FAILURE = 22 };

int32_t pyf_omp_get_num_devices_(void) {
  return pyf_offload_is_disabled() ? 0 : pyf_device_count();
}

int32_t pyf_omp_get_initial_device_(void) { return pyf_omp_get_num_devices_(); }

/* Under `mandatory`, libgomp 13 and later start with an invalid default if they have no device of
 * their own. They know nothing of ours. */
int32_t pyf_omp_get_default_device_(void) {
  int32_t number = omp_get_default_device();
  bool is_unset = number == INVALID_DEVICE && pyf_offload_is_mandatory() && pyf_omp_get_num_devices_();
  return is_unset ? 0 : number;
}

int32_t pyf_omp_is_initial_device_(void) { return !pyf_device_executing(); }

int32_t pyf_omp_get_device_num_(void) {
  pyf_device *device = pyf_device_executing();
  return device ? device->number : pyf_omp_get_initial_device_();
}

static bool is_host(int32_t number) {
  return number == INITIAL_DEVICE || number == pyf_omp_get_initial_device_();
}

static bool find_device(int32_t number, pyf_device **device, const char *where) {
  bool exists = number >= 0 && number < pyf_omp_get_num_devices_();
  *device = exists ? pyf_device_open(number, where) : NULL;
  pyf_await_serial_target_tasks(*device);
  if (exists || is_host(number)) return true;
  if (number < 0 || pyf_offload_is_mandatory())
    pyf_fatal(where, "there is no device number %d: the number of devices is %d", number,
              pyf_omp_get_num_devices_());
  return false;
}

pyf_device *pyf_omp_device(bool has_number, int32_t number, const char *where) {
  if (!has_number) {
    if (!pyf_omp_get_num_devices_() && pyf_offload_is_mandatory())
      pyf_fatal(where, "OMP_TARGET_OFFLOAD is mandatory, but no device can run this program");
    number = pyf_omp_get_default_device_();
  }
  pyf_device *device;
  find_device(number, &device, where);
  return pyf_device_make_current(device, where);
}

void *pyf_omp_target_alloc(size_t size, int32_t number) {
  pyf_device *device;
  const char *routine = "omp_target_alloc";
  if (!find_device(number, &device, routine)) return NULL;
  return pyf_device_malloc(pyf_device_make_current(device, routine), size, routine);
}

void pyf_omp_target_free(void *address, int32_t number) {
  pyf_device *device;
  const char *routine = "omp_target_free";
  if (find_device(number, &device, routine)) pyf_device_free(device, address, routine);
}

int32_t pyf_omp_target_is_present(const void *host, int32_t number) {
  pyf_device *device;
  return find_device(number, &device, "omp_target_is_present") &&
         (!host || pyf_is_present(device, (pyf_range){(char *)host, 1}));
}

int32_t pyf_omp_target_is_accessible(const void *host, size_t size, int32_t number) {
  (void)host, (void)size;
  pyf_device *device;
  return find_device(number, &device, "omp_target_is_accessible") && !pyf_has_own_memory(device);
}

void *pyf_omp_get_mapped_ptr(const void *host, int32_t number) {
  pyf_device *device;
  return find_device(number, &device, "omp_get_mapped_ptr") ? pyf_device_address(device, host)
                                                            : NULL;
}

int32_t pyf_omp_target_associate_ptr(void *host, char *storage, size_t size, size_t offset,
                                     int32_t number) {
  pyf_device *device;
  const char *routine = "omp_target_associate_ptr";
  if (!find_device(number, &device, routine)) return FAILURE;
  return pyf_associate(device, (pyf_range){host, size}, storage + offset, routine) ? 0 : FAILURE;
}

int32_t pyf_omp_target_disassociate_ptr(void *host, int32_t number) {
  pyf_device *device;
  if (!find_device(number, &device, "omp_target_disassociate_ptr")) return FAILURE;
  return pyf_disassociate(device, host) ? 0 : FAILURE;
}

/* One side of a copy of a block of an array. As in C, the last dimension varies fastest. */
typedef struct {
  pyf_device *device;
  char *address;
  const size_t *offsets, *dimensions;
} side;

static side row_of(side array, size_t row, size_t element_size, int32_t rank) {
  size_t stride = element_size;
  for (int32_t d = 1; d < rank; d++) stride *= array.dimensions[d];
  array.address += (*array.offsets++ + row) * stride;
  array.dimensions++;
  return array;
}

static void copy_block(side to, side from, size_t size, int32_t rank, const size_t *volume) {
  for (size_t row = 0; row < (rank == 1 ? 1 : *volume); row++) {
    side target = row_of(to, row, size, rank), source = row_of(from, row, size, rank);
    if (rank > 1)
      copy_block(target, source, size, rank - 1, volume + 1);
    else
      pyf_device_copy(target.device, target.address, source.device, source.address, *volume * size,
                      (pyf_request){PYF_QUEUE_NONE, "omp_target_memcpy"});
  }
}

int32_t pyf_omp_target_memcpy_rect(void *to, void *from, size_t element_size, int32_t rank,
                                   const size_t *volume, const size_t *to_offsets,
                                   const size_t *from_offsets, const size_t *to_dimensions,
                                   const size_t *from_dimensions, int32_t to_number,
                                   int32_t from_number) {
  if (!to && !from) return PYF_MAX_RANK;
  side target = {NULL, to, to_offsets, to_dimensions};
  side source = {NULL, from, from_offsets, from_dimensions};
  if (!to || !from || rank < 1 || rank > PYF_MAX_RANK ||
      !find_device(to_number, &target.device, "omp_target_memcpy") ||
      !find_device(from_number, &source.device, "omp_target_memcpy"))
    return FAILURE;
  copy_block(target, source, element_size, rank, volume);
  return 0;
}

int32_t pyf_omp_target_memcpy(void *to, void *from, size_t size, size_t to_offset,
                              size_t from_offset, int32_t to_number, int32_t from_number) {
  if (!to || !from) return size ? FAILURE : 0;
  return pyf_omp_target_memcpy_rect(to, from, 1, 1, &size, &to_offset, &from_offset, &size, &size,
                                    to_number, from_number);
}

/* One block comes from the host, and the device doubles it. */
void *pyf_omp_target_memset(char *to, int32_t value, size_t size, int32_t number) {
  char block[4096];
  size_t done = size < sizeof block ? size : sizeof block;
  memset(block, value, done);
  pyf_omp_target_memcpy(to, block, done, 0, 0, number, INITIAL_DEVICE);
  for (size_t more; (more = size - done < done ? size - done : done); done += more)
    pyf_omp_target_memcpy(to, to, more, done, 0, number, number);
  return to;
}

/* The copies with dependences run at once, after every task that they could depend on. */
extern void GOMP_taskwait(void);

static void await(int32_t dependence_count) {
  if (!dependence_count) return;
  GOMP_taskwait();
  pyf_await_target_tasks(0);
}

void *pyf_omp_target_memset_async(char *to, int32_t value, size_t size, int32_t number,
                                  int32_t dependence_count, const void *dependences) {
  (void)dependences;
  await(dependence_count);
  return pyf_omp_target_memset(to, value, size, number);
}

int32_t pyf_omp_target_memcpy_async(void *to, void *from, size_t size, size_t to_offset,
                                    size_t from_offset, int32_t to_number, int32_t from_number,
                                    int32_t dependence_count, const void *dependences) {
  (void)dependences;
  await(dependence_count);
  return pyf_omp_target_memcpy(to, from, size, to_offset, from_offset, to_number, from_number);
}

int32_t pyf_omp_target_memcpy_rect_async(void *to, void *from, size_t element_size, int32_t rank,
                                         const size_t *volume, const size_t *to_offsets,
                                         const size_t *from_offsets, const size_t *to_dimensions,
                                         const size_t *from_dimensions, int32_t to_number,
                                         int32_t from_number, int32_t dependence_count,
                                         const void *dependences) {
  (void)dependences;
  await(dependence_count);
  return pyf_omp_target_memcpy_rect(to, from, element_size, rank, volume, to_offsets, from_offsets,
                                    to_dimensions, from_dimensions, to_number, from_number);
}
