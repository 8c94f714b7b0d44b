/* Starting and ending the images. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "internal.h"

extern void pyf_io_flush_all(void) __attribute__((weak));

static int own_fate = STOPPED;

/* Not every launcher ends a job when one of its processes is killed. */
void pyf_check_peers(void) {
  for (int32_t image = 0; image < pyf_images.count && pyf_images.reaches_peers; image++)
    if (mailbox_of(image) && !status_of(image) && kill(pyf_images.peers[image].process, 0) &&
        errno == ESRCH)
      pyf_fatal(NULL, "the process of image %d has died", image + 1);
}

static bool has_unread_output(int file) {
  struct stat status;
  int unread;
  return !fstat(file, &status) && S_ISFIFO(status.st_mode) && !ioctl(file, FIONREAD, &unread) && unread;
}

/* MPICH's launcher drops whatever it has not yet read when it hears of an abort. */
static void let_output_drain(void) {
  enum { PAUSE_US = 20000, MOST_PAUSES = 100 };
  for (int pauses = 0; pauses < MOST_PAUSES; pauses++) {
    usleep(PAUSE_US);
    if (!has_unread_output(STDOUT_FILENO) && !has_unread_output(STDERR_FILENO)) break;
  }
}

static void abort_all(int status) {
  char text[80];
  int length = snprintf(text, sizeof text, "image %d of %d has ended the program in error\n",
                        pyf_images.me + 1, pyf_images.count);
  if (write(STDERR_FILENO, text, length) < 0) length = 0;
  let_output_drain();
  signal(SIGALRM, SIG_DFL);
  alarm(10); /* MPI may be in no state to help */
  pyf_images.transport->abort(status);
}

static void abort_after_crash(int number) { abort_all(128 + number); }

/* An image that has stopped keeps its coarrays, and answers requests, until all have. */
static void end_image(int status, void *unused) {
  (void)unused;
  if (getpid() != pyf_images.peers[pyf_images.me].process) return;
  if (pyf_io_flush_all) pyf_io_flush_all();
  fflush(NULL);
  bool is_normal = pyf_ending == PYF_ENDS_BY_STOP || (pyf_ending == PYF_ENDS_BY_EXIT && !status);
  if (!is_normal) abort_all(status);
  for (int32_t image = 0; image < pyf_images.count; image++)
    if (image != pyf_images.me)
      pyf_tell(image, &mailbox_of(pyf_images.me)->from[pyf_images.me].status, own_fate);
  waiter waiter = {0};
  for (int32_t image = 0; image < pyf_images.count; image++)
    while (image != pyf_images.me && !status_of(image)) pyf_relax(&waiter);
  pyf_images.transport->finish();
}

void pyf_fail_image(const char *where) {
  own_fate = FAILED;
  fprintf(stderr, "%s: image %d has failed\n", where, pyf_images.me + 1);
  pyf_stop(false, false, 0, NULL, 0, true, where);
}

/* The nonce shows that the number means the same process here, as it may not in a container. */
static bool reaches(int32_t image) {
  uint64_t nonce = 0;
  place there = {image, NULL, (char *)pyf_images.peers[image].anchor, NULL};
  return pyf_copy_with_peer(there, &(section){.size = sizeof nonce}, (char *)&nonce, false) &&
         nonce == pyf_images.peers[image].nonce;
}

void pyf_launch_images(const transport *transport, int32_t me, int32_t count, const peer *peers) {
  image_state *state = &pyf_images;
  team *all = &state->initial;
  state->transport = transport, state->peers = peers, state->me = me, state->count = count;
  state->tallies = zeroed(count * sizeof(tally));
  all->size = pyf_num_images = count, all->index = me, pyf_this_image = me + 1;
  all->images = pyf_allocate(count * sizeof *all->images, NULL);
  state->reaches_peers = true;
  for (int32_t image = 0; image < count; image++) {
    all->images[image] = image;
    if (peers[image].node != peers[me].node) all->is_on_one_node = false;
    else state->reaches_peers &= reaches(image);
  }
  pyf_random_image = me, pyf_random_common_seed = peers[0].nonce;
  pyf_create_first_segment();
  on_exit(end_image, NULL);
  pyf_after_crash = abort_after_crash;
}
