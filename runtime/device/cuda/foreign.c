/* GPU memory that another library owns, such as a CuPy array, as data that is present.
 *
 * The present table is indexed by host address, so the array gets a host copy. That costs nothing
 * until it is touched, and the system can tell afterwards whether it was. */
#include <sys/mman.h>
#include <unistd.h>

#include "gpu_state.h"

static bool has_resident_page(char *start, int64_t size) {
  enum { AT_ONCE = 4096 };
  unsigned char pages[AT_ONCE];
  int64_t page = sysconf(_SC_PAGESIZE);
  for (int64_t done = 0; done < size; done += AT_ONCE * page) {
    int64_t part = size - done < AT_ONCE * page ? size - done : AT_ONCE * page;
    if (mincore(start + done, part, pages)) return false;
    for (int64_t i = 0; i * page < part; i++)
      if (pages[i] & 1) return true;
  }
  return false;
}

static pyf_device *device_with_ordinal(int64_t ordinal) {
  pyf_device *device = pyf_acc_device(-1, NULL);
  if (!pyf_is_gpu(device)) pyf_fatal(NULL, "the array is on a GPU, but this code is not using one");
  gpu_state *gpu = pyf_gpu_enter(device, NULL);
  pyf_gpu_leave(gpu);
  if (gpu->ordinal != ordinal)
    pyf_fatal(NULL, "the array is on GPU %d, but this code is using GPU %d", (int)ordinal,
              gpu->ordinal);
  return device;
}

void pyf_gpu_borrow(pyf_loan *loan) {
  pyf_device *device = device_with_ordinal(loan->ordinal);
  /* The owner has ordered this thread's stream after its own work. Queues are other streams. */
  pyf_request request = {PYF_QUEUE_NONE, NULL};
  gpu_state *gpu = pyf_gpu_enter(device, NULL);
  pyf_gpu_stream(gpu, request);
  pyf_gpu_finish(gpu, request);
  pyf_gpu_leave(gpu);
  if (!pyf_has_own_memory(device)) pyf_fatal(NULL, "GPU arrays cannot pass under unified memory");
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  char *host = mmap(NULL, loan->size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (host == MAP_FAILED) pyf_fatal(NULL, "no address space is left for a GPU array");
  madvise(host, loan->size, MADV_NOHUGEPAGE);
  loan->host = host;
  loan->was_misused = has_resident_page(host, 1); /* some sandboxes say so of every page */
  pyf_associate(device, (pyf_range){host, loan->size}, loan->storage, NULL);
  loan->device = device;
}

void pyf_gpu_return(pyf_loan *loan) {
  pyf_device *device = loan->device;
  pyf_device_wait(device, PYF_QUEUE_ALL, PYF_QUEUE_NONE, NULL);
  pthread_mutex_lock(&device->lock);
  pyf_block *block = pyf_block_overlapping(device, (pyf_range){loan->host, 1});
  bool cannot_tell = loan->was_misused || !block || block->was_copied;
  if (block) pyf_block_remove(device, block, (pyf_request){PYF_QUEUE_NONE, NULL});
  pthread_mutex_unlock(&device->lock);
  loan->was_misused = !cannot_tell && has_resident_page(loan->host, loan->size);
  munmap(loan->host, loan->size);
}
