/* SYNC ALL, SYNC IMAGES and SYNC MEMORY.
 *
 * Any two images meet in the same barriers in the same order, whatever their teams, so each pair
 * counts its own messages and a team needs no state. An image's last message says that it has
 * stopped, so no wait outlasts the image that it is for. */
#include "internal.h"

void pyf_tell(int32_t image, int64_t *word, int64_t value) {
  const segment *first = pyf_images.first;
  int64_t offset = (char *)word - first->base;
  if (!first->mapped[image])
    return pyf_images.transport->post((place){image, NULL, first->remote[image] + offset, first}, value);
  __atomic_store_n((int64_t *)(first->mapped[image] + offset), value, __ATOMIC_SEQ_CST);
  pyf_wake(image);
}

static inbox *inbox_from(int32_t image) { return &mailbox_of(pyf_images.me)->from[image]; }

/* Zero once the word has reached the value; the image's status if it never will; or else -1. */
static int outcome(int32_t image, const int64_t *word, int64_t value) {
  int status = status_of(image);
  return __atomic_load_n(word, __ATOMIC_ACQUIRE) >= value ? 0 : status ? status : -1;
}

static int worse(int one, int other) { return one == STOPPED || !other ? one : other; }

/* A message is its number, and a bit for whether its sender knows that an image is missing. The
 * sender can be up to three messages ahead. */
static void send(int32_t image, bool is_any_missing) {
  int64_t number = ++pyf_images.tallies[image].barriers_sent;
  pyf_tell(image, &inbox_from(pyf_images.me)->barriers[number % 4], 2 * number + is_any_missing);
}

static int receive(int32_t image, bool *is_any_missing) {
  int64_t number = ++pyf_images.tallies[image].barriers_due;
  const int64_t *word = &inbox_from(image)->barriers[number % 4];
  int status;
  for (waiter waiter = {0}; (status = outcome(image, word, 2 * number)) < 0;) pyf_relax(&waiter);
  *is_any_missing |= status || *word & 1;
  return status;
}

/* By dissemination. If that shows a gap, those that are left meet pair by pair. */
int pyf_barrier(team *team) {
  int32_t size = team->size, index = team->index, status = 0;
  bool is_any_missing = false;
  for (int32_t step = 1; step < size; step *= 2) {
    send(team->images[(index + step) % size], is_any_missing);
    receive(team->images[(index + size - step) % size], &is_any_missing);
  }
  if (!is_any_missing) return 0;
  for (int32_t i = 0; i < size; i++)
    if (i != index) send(team->images[i], true);
  for (int32_t i = 0; i < size; i++)
    if (i != index) status = worse(status, receive(team->images[i], &is_any_missing));
  return status;
}

void pyf_sync_all(const char *where, STATUS_ARGUMENTS) {
  team *team = pyf_images.current;
  pyf_report_images(where, pyf_barrier(team), team, stat, errmsg);
}

void pyf_sync_memory(const char *where, STATUS_ARGUMENTS) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (!pyf_images.initial.is_on_one_node) pyf_images.transport->serve();
  pyf_notice_polling();
  pyf_report(where, 0, NULL, stat, errmsg);
}

static int64_t index_at(pyf_argument *list, int64_t position) {
  return list ? pyf_get_integer_at(list, position) : position + 1;
}

static int32_t listed(pyf_argument *list, int64_t position) {
  return pyf_images.current->images[index_at(list, position) - 1];
}

static const char *fault_of(pyf_argument *list, int64_t count) {
  static int64_t statements;
  static tally alone;
  statements++;
  for (int64_t i = 0; i < count; i++) {
    int64_t index = index_at(list, i);
    if (index < 1 || index > pyf_images.current->size)
      return "SYNC IMAGES lists an image that the team does not have";
    tally *tally = pyf_images.tallies ? &pyf_images.tallies[listed(list, i)] : &alone;
    if (tally->listed_in == statements) return "SYNC IMAGES lists an image twice";
    tally->listed_in = statements;
  }
  return NULL;
}

void pyf_sync_images(const char *where, pyf_argument *list, STATUS_ARGUMENTS) {
  int64_t count = list ? pyf_element_count(list) : pyf_images.current->size;
  const char *fault = fault_of(list, count);
  if (fault) return (void)pyf_report(where, STAT_WRONG_IMAGES, fault, stat, errmsg);
  for (int64_t i = 0; i < count; i++) {
    int32_t image = listed(list, i);
    if (image != pyf_images.me)
      pyf_tell(image, &inbox_from(pyf_images.me)->syncs, ++pyf_images.tallies[image].syncs);
  }
  /* Once one has stopped, the others are not waited for. */
  int status = 0;
  waiter waiter = {0};
  for (bool is_pending = true; is_pending;) {
    is_pending = false;
    for (int64_t i = 0; i < count; i++) {
      int32_t image = listed(list, i);
      if (image == pyf_images.me) continue;
      int found = outcome(image, &inbox_from(image)->syncs, pyf_images.tallies[image].syncs);
      if (found < 0) is_pending = true;
      else status = worse(status, found);
    }
    is_pending &= status != STOPPED;
    if (is_pending) pyf_relax(&waiter);
  }
  pyf_report_images(where, status, pyf_images.current, stat, errmsg);
}
