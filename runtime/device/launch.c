/* Running a kernel on the host's cores. */
#include <string.h>

#include "internal.h"
#include "threads.h"

int32_t omp_get_level(void);

typedef struct {
  pyf_place place;
  void (*kernel)(void *);
  void *arguments;
  bool new_thread;
  _Alignas(16) const char *where; /* the arguments may follow */
} launch;

static void return_to(void *outer) { pyf_current_place = *(const pyf_place **)outer; }

static void *run(void *argument) {
  launch *work = argument;
  work->place.copies = &(struct pyf_team_copy *){NULL};
  const pyf_place *outer = pyf_current_place;
  bool is_plain_host = !work->place.device && !work->place.thread_limit;
  pyf_current_place = is_plain_host ? NULL : &work->place;
  pyf_undo_on_failure(return_to, &outer);
  work->kernel(work->arguments);
  pyf_cancel_undo(&outer);
  return_to(&outer);
  if (*work->place.copies) pyf_free_team_copies(*work->place.copies);
  return NULL;
}

/* Neither thread runtime can hide the enclosing team from a thread that belongs to it. */
static void run_on_new_thread(launch *work, const char *where) {
  pthread_t thread;
  int failure = pthread_create(&thread, NULL, run, work);
  if (failure) pyf_fatal(where, "cannot start a thread for this region: %s", strerror(failure));
  pthread_join(thread, NULL);
}

static void run_now(launch *work) {
  if (work->new_thread && omp_get_level() > 0)
    run_on_new_thread(work, work->where);
  else
    run(work);
}

static void run_deferred(void *copy) {
  launch *work = copy;
  work->arguments = work + 1;
  run_now(work);
}

void pyf_launch_on_cores(pyf_device *device, int32_t queue, void (*kernel)(void *), void *arguments,
                         int64_t size, int32_t thread_limit, bool new_thread, const char *where) {
  if (device && !device->driver->runs_host_code)
    pyf_fatal(where, "this has no code for the GPU; compile it with --offload-arch");
  pyf_device_finish();
  pyf_place place = {
      .teams = 1, .thread_limit = thread_limit, .device = device ? device->number + 1 : 0};
  launch work = {place, kernel, arguments, new_thread, where};
  if (queue == PYF_QUEUE_DEFAULT) queue = pyf_acc_get_default_async();
  if (pyf_sim_defers(device, queue) && !pyf_device_executing()) {
    pyf_job job = {run_deferred, &work, sizeof work, .data = {arguments, size}};
    if (size) {
      pyf_sim_defer(device, queue, job);
      return;
    }
    pyf_device_wait(device, queue, PYF_QUEUE_NONE, where);
  }
  double started = pyf_tracing ? pyf_trace_clock() : 0;
  run_now(&work);
  if (device && pyf_tracing & PYF_TRACE_STALE) pyf_stale_check_routines(device, new_thread, where);
  if (pyf_tracing) pyf_trace(PYF_LAUNCH, NULL, NULL, 0, where, started);
}

static _Thread_local struct {
  int32_t position, count;
} gang[] = {{0, 1}, {0, 1}, {0, 1}};

void pyf_become_gang(int32_t number, int32_t first, int32_t second, int32_t third) {
  const int32_t counts[] = {first, second, third};
  for (int d = 0; d < 3; number /= counts[d++]) {
    gang[d].position = number % counts[d];
    gang[d].count = counts[d];
  }
}

int64_t pyf_gang_boundary(int64_t iterations, int32_t dimension, int32_t side) {
  return (int128_t)iterations * (gang[dimension - 1].position + side) / gang[dimension - 1].count;
}
