/* Which device last gave this thread data. `x = f(y)` asks, to pass the result on to its x. */
#include "internal.h"

static _Thread_local int64_t count;
static _Thread_local pyf_device *source;

void pyf_note_download(pyf_device *device) {
  count++;
  source = device;
}

int64_t pyf_device_downloads(void) { return count; }

pyf_device *pyf_device_downloaded_from(int64_t before) { return count == before ? NULL : source; }
