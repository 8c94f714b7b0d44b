/* Atomic subroutines, locks and events.
 *
 * Each operation is an atomic instruction on the node that has the variable. MPI's own atomic
 * operations are not atomic with respect to those. */
#include "internal.h"

#define APPLY(type)                                                                        \
  do {                                                                                     \
    type *word = address, value = request.value, old = request.compare;                    \
    switch (request.operation) {                                                           \
      case PYF_REF: return __atomic_load_n(word, __ATOMIC_SEQ_CST);                        \
      case PYF_DEFINE: return __atomic_exchange_n(word, value, __ATOMIC_SEQ_CST);          \
      case PYF_ADD: return __atomic_fetch_add(word, value, __ATOMIC_SEQ_CST);              \
      case PYF_AND: return __atomic_fetch_and(word, value, __ATOMIC_SEQ_CST);              \
      case PYF_OR: return __atomic_fetch_or(word, value, __ATOMIC_SEQ_CST);                \
      case PYF_XOR: return __atomic_fetch_xor(word, value, __ATOMIC_SEQ_CST);              \
    }                                                                                      \
    __atomic_compare_exchange_n(word, &old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    return old;                                                                            \
  } while (0)

int64_t pyf_apply_atomic(void *address, atomic_request request) {
  if (request.is_wide) APPLY(int64_t);
  APPLY(int32_t);
}

static int64_t apply(place there, atomic_request request) {
  if (there.mapped) return pyf_apply_atomic(there.mapped, request);
  return pyf_images.transport->atomic(there, request);
}

static int64_t apply_wide(place there, int operation, int64_t value, int64_t compare) {
  return apply(there, (atomic_request){operation, true, value, compare});
}

static bool is_working(const char *where, place there, STATUS_ARGUMENTS) {
  return pyf_report_images(where, status_of(there.image) == FAILED ? FAILED : 0,
                           pyf_images.current, stat, errmsg);
}

int32_t pyf_atomic(const char *where, int32_t operation, int32_t image, void *address,
                   bool is_foreign, int32_t value, int32_t compare, pyf_argument *stat) {
  place there = pyf_find(image, address, is_foreign);
  if (!is_working(where, there, stat, NULL)) return 0;
  int32_t old = apply(there, (atomic_request){operation, false, value, compare});
  if (operation == PYF_REF || (operation == PYF_CAS && old != compare)) pyf_notice_polling();
  return old;
}

/* A lock holds its holder's index in the initial team, or zero. The result is a STAT value. */
static int acquire(place lock, bool *only_tries, const char **message) {
  int64_t own = pyf_images.me + 1;
  for (waiter waiter = {.polls = true};; pyf_relax(&waiter)) {
    int64_t holder = apply_wide(lock, PYF_CAS, own, 0);
    if (only_tries) *only_tries = !holder;
    if (!holder) return 0;
    if (holder == own) return *message = "this image holds the lock already", STAT_LOCKED;
    int status = status_of(holder - 1);
    if (status == FAILED && apply_wide(lock, PYF_CAS, own, holder) == holder) {
      if (only_tries) *only_tries = true;
      return *message = "the image that held the lock has failed", STAT_UNLOCKED_FAILED_IMAGE;
    }
    if (only_tries) return pyf_notice_polling(), 0;
    if (status == STOPPED && apply_wide(lock, PYF_REF, 0, 0) == holder)
      return *message = "the image that holds the lock has stopped", STOPPED;
  }
}

void pyf_take_lock(const char *where, int32_t image, void *address, bool is_foreign,
                   pyf_argument *acquired, STATUS_ARGUMENTS) {
  place lock = pyf_find(image, address, is_foreign);
  if (!is_working(where, lock, stat, errmsg)) return;
  const char *message = NULL;
  bool is_acquired = false;
  int code = acquire(lock, is_present(acquired) ? &is_acquired : NULL, &message);
  if (code != STAT_LOCKED) set_integer(acquired, is_acquired);
  pyf_report(where, code, message, stat, errmsg);
}

void pyf_drop_lock(const char *where, int32_t image, void *address, bool is_foreign,
                STATUS_ARGUMENTS) {
  place lock = pyf_find(image, address, is_foreign);
  if (!is_working(where, lock, stat, errmsg)) return;
  int64_t own = pyf_images.me + 1, holder = apply_wide(lock, PYF_CAS, 0, own);
  if (!holder) pyf_report(where, STAT_UNLOCKED, "the lock is not locked", stat, errmsg);
  else if (holder != own)
    pyf_report(where, STAT_LOCKED_OTHER_IMAGE, "another image holds the lock", stat, errmsg);
}

/* The first image has the lock, and keeps it in memory even after it has stopped or failed. */
void pyf_critical(const char *where, int32_t image, void *address, bool is_foreign,
                  STATUS_ARGUMENTS) {
  (void)image, (void)is_foreign;
  const char *message = NULL;
  int code = acquire(pyf_find(0, address, false), NULL, &message);
  if (code == STAT_LOCKED) pyf_fatal(where, "this image is in this CRITICAL construct already");
  if (code == STAT_UNLOCKED_FAILED_IMAGE) code = FAILED;
  pyf_report(where, code, code ? "an image has ended inside this CRITICAL construct" : NULL, stat, errmsg);
}

void pyf_end_critical(const char *where, int32_t image, void *address, bool is_foreign) {
  (void)where, (void)image, (void)is_foreign;
  apply_wide(pyf_find(0, address, false), PYF_CAS, 0, pyf_images.me + 1);
}

void pyf_event_post(const char *where, int32_t image, void *address, bool is_foreign,
                    STATUS_ARGUMENTS) {
  place event = pyf_find(image, address, is_foreign);
  if (!is_working(where, event, stat, errmsg)) return;
  apply_wide(event, PYF_ADD, 1, 0);
  pyf_wake(event.image);
}

static bool is_last_image(void) {
  for (int32_t image = 0; image < pyf_images.count; image++)
    if (image != pyf_images.me && !status_of(image)) return false;
  return true;
}

void pyf_event_wait(const char *where, int32_t image, void *address, bool is_foreign,
                    pyf_argument *until_count, STATUS_ARGUMENTS) {
  place event = pyf_find(image, address, is_foreign);
  int64_t count = get_integer_or(until_count, 1);
  if (count < 1) count = 1;
  for (waiter waiter = {0};; pyf_relax(&waiter)) {
    bool is_last = is_last_image();
    if (apply_wide(event, PYF_REF, 0, 0) >= count) break;
    if (is_last)
      return (void)pyf_report(where, STAT_DEADLOCK, "no image is left to end this wait", stat, errmsg);
  }
  apply_wide(event, PYF_ADD, -count, 0);
  pyf_report(where, 0, NULL, stat, errmsg);
}

void pyf_notify_wait(const char *where, int32_t image, void *address, bool is_foreign,
                     pyf_argument *until_count, STATUS_ARGUMENTS) {
  pyf_event_wait(where, image, address, is_foreign, until_count, stat, errmsg);
}

void pyf_event_query(const char *where, int32_t image, void *address, bool is_foreign,
                     pyf_argument *count, pyf_argument *stat) {
  place event = pyf_find(image, address, is_foreign);
  int64_t found = apply_wide(event, PYF_REF, 0, 0);
  pyf_notice_polling();
  set_integer(count, found);
  pyf_report(where, 0, NULL, stat, NULL);
}
