/* OpenMP's memory spaces and allocators for sets of devices. All of them give the host's memory,
 * so there is none for a device that cannot reach it. */
#include "internal.h"
#include "omp_routines.h"

enum { NULL_ALLOCATOR = 0, LAST_SPACE = 4 };

/* Without `numbers`, it is for the first `count` devices. */
static int64_t memspace(int32_t count, const int32_t *numbers, int64_t space) {
  for (int32_t n = 0; n < count; n++)
    if (!pyf_omp_target_is_accessible(NULL, 0, numbers ? numbers[n] : n))
      return PYF_NULL_MEMORY_SPACE;
  return space;
}

/* The predefined allocators are in the order of their spaces. */
static int64_t allocator(int32_t count, const int32_t *numbers, int64_t space) {
  space = memspace(count, numbers, space);
  return space >= 0 && space <= LAST_SPACE ? space + 1 : NULL_ALLOCATOR;
}

#define FOR_LISTED_DEVICES(what, host)                                                    \
  int64_t pyf_omp_get_device_##host##what##_(const int32_t *number, const int64_t *space) { \
    return what(1, number, *space);                                                       \
  }                                                                                       \
  int64_t pyf_omp_get_devices_##host##what##_(const int32_t *count, const int32_t *numbers, \
                                              const int64_t *space) {                     \
    return what(*count, numbers, *space);                                                 \
  }
#define ROUTINES(what)                                           \
  FOR_LISTED_DEVICES(what, )                                     \
  FOR_LISTED_DEVICES(what, and_host_)                            \
  int64_t pyf_omp_get_devices_all_##what##_(const int64_t *space) { \
    return what(pyf_omp_get_num_devices_(), NULL, *space);       \
  }

ROUTINES(memspace)
ROUTINES(allocator)
