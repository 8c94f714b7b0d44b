/* OpenMP's unique names of devices. A GPU's is the same in every process, whatever its number. */
#include <stdio.h>
#include <string.h>

#include "cuda/gpu_state.h"
#include "omp_routines.h"

enum { INITIAL_DEVICE = -1, INVALID_DEVICE = -4, UID_SIZE = 48, UUID_SIZE = 16 };

static void spell(int32_t number, char *uid) {
  const char *routine = "omp_get_uid_from_device";
  pyf_device *device = pyf_device_open(number, routine);
  unsigned char uuid[UUID_SIZE];
  if (!pyf_is_gpu(device)) {
    snprintf(uid, UID_SIZE, "%s-%d", device->driver->name, number);
    return;
  }
  if (!pyf_cuda.cuDeviceGetUuid ||
      pyf_cuda.cuDeviceGetUuid((struct CUuuid_st *)uuid, pyf_gpu_ordinal(number)))
    pyf_fatal(routine, "the driver gives no UUID for device %d", number);
  uid += sprintf(uid, "GPU");
  for (int n = 0; n < UUID_SIZE; n++)
    uid += sprintf(uid, n % 2 || n == 2 || n > 10 ? "%02x" : "-%02x", uuid[n]);
}

/* Null if there is no such device. The program may keep pointing to the text. */
static const char *uid_of(int32_t number) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static char (*uids)[UID_SIZE];
  int32_t count = pyf_omp_get_num_devices_();
  if (number == INITIAL_DEVICE || number == count) return "HOST";
  if (number < 0 || number > count) return NULL;
  pyf_lock(&lock);
  if (!uids) uids = memset(pyf_device_realloc(NULL, count * UID_SIZE), 0, count * UID_SIZE);
  if (!uids[number][0]) spell(number, uids[number]);
  pyf_unlock(&lock);
  return uids[number];
}

void pyf_omp_get_uid_from_device_(pyf_descriptor *result, const int32_t *number) {
  result->base = (char *)uid_of(*number);
  result->element_size = result->base ? strlen(result->base) : 0;
}

int32_t pyf_omp_get_device_from_uid_(const char *uid, int64_t length) {
  while (length && uid[length - 1] == ' ') length--;
  for (int32_t number = pyf_omp_get_num_devices_(); number >= 0; number--) {
    const char *known = uid_of(number);
    if ((int64_t)strlen(known) == length && !memcmp(known, uid, length)) return number;
  }
  return INVALID_DEVICE;
}
