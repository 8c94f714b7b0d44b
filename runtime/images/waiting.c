/* Waiting for other images: spinning while that is likely to be brief, and then asleep. */
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>

#include "helper_thread.h"
#include "internal.h"
#include "machine.h"

/* In nanoseconds. A sleeper still wakes now and then, for the program's own MPI messages. */
enum { SPINNING = 100000, POLLING = 500000, POLLER_SLEEP = 50000, SLEEP = 2000000 };
enum { BETWEEN_CHECKS = 1000000000 };

void pyf_relax(waiter *waiter) {
  if (!pyf_images.first) return (void)sched_yield(); /* there is one image, or no mailbox yet */
  int64_t now = nanoseconds_of(CLOCK_MONOTONIC);
  if (!waiter->since) waiter->since = waiter->checked = now;
  bool polls = waiter->polls || !pyf_images.initial.is_on_one_node;
  if (!polls && !pyf_images.is_crowded && now - waiter->since < SPINNING) return relax();
  if (pyf_images.transport->serve()) return (void)(waiter->since = now);
  if (polls && now - waiter->since < POLLING) return (void)sched_yield();
  if (now - waiter->checked > BETWEEN_CHECKS) waiter->checked = now, pyf_check_peers();
  /* After saying that it sleeps, it looks at its condition once more. */
  int32_t *is_asleep = &mailbox_of(pyf_images.me)->is_asleep;
  if (__atomic_exchange_n(is_asleep, true, __ATOMIC_SEQ_CST))
    syscall(SYS_futex, is_asleep, FUTEX_WAIT, true, &(struct timespec){0, polls ? POLLER_SLEEP : SLEEP});
}

/* Programs also wait in loops of their own, around ATOMIC_REF, EVENT_QUERY, SYNC MEMORY and their
 * like. Now and then these give way to the other images. */
void pyf_notice_polling(void) {
  enum { PATIENCE = 2048, PATIENCE_IF_CROWDED = 64 };
  static _Thread_local unsigned polls;
  if (++polls % (pyf_images.is_crowded ? PATIENCE_IF_CROWDED : PATIENCE) == 0 && pyf_images.transport)
    pyf_relax(&(waiter){.polls = true});
}

/* After a sequentially consistent store to that image's memory. */
void pyf_wake(int32_t image) {
  mailbox *box = pyf_images.first ? mailbox_of(image) : NULL;
  if (!box || !__atomic_load_n(&box->is_asleep, __ATOMIC_SEQ_CST)) return;
  __atomic_store_n(&box->is_asleep, false, __ATOMIC_SEQ_CST);
  syscall(SYS_futex, &box->is_asleep, FUTEX_WAKE, INT_MAX);
}
