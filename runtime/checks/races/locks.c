/* Locks, flushes and calls of code that lacks the check.
 *
 * Which thread takes a lock first is luck, so taking one orders nothing by itself. It does once the
 * holder reads what another wrote under the same lock; accesses.c sees to that. */
#include <stdlib.h>

#include "../../threads/openmp_api.h"
#include "agents.h"

enum { BUCKETS = 1 << 16, MOST_PROCEDURES = 1 << 18 };

static vector_clock flushed;

static inline size_t hash(const void *address) {
  return (uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> 40;
}

/* Locks exclude only within a contention group, such as one team of a league. */
static race_lock *lock_at(const void *address, int32_t contention_group) {
  static race_lock *buckets[BUCKETS];
  race_lock **link = buckets + hash(address) % BUCKETS, *fresh = NULL;
  for (race_lock *each;; link = &each->next) {
    if (!(each = __atomic_load_n(link, __ATOMIC_ACQUIRE))) {
      if (!fresh) fresh = pyf_race_new(sizeof *fresh);
      fresh->address = address, fresh->contention_group = contention_group;
      if (__atomic_compare_exchange_n(link, &each, fresh, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return fresh;
    }
    if (each->address == address && each->contention_group == contention_group)
      return free(fresh), each;
  }
}

static race_lock *lock_for(const race_agent *agent, const void *address) {
  return lock_at(address, address ? agent->setting.contention_group : -1);
}

void pyf_race_lock(const void *address) {
  race_agent *agent = pyf_race_agent;
  if (!agent) return;
  race_lock *lock = lock_for(agent, address);
  agent->is_marked |= address && !agent->depth;
  if (lock->signaled.count) pyf_race_learn(&lock->signaled);
  if (agent->locks < MOST_LOCKS) agent->held[agent->locks++] = (held_lock){lock, agent->clock, false};
  else pyf_race_learn(&lock->released);
}

void pyf_race_unlock(const void *address) {
  race_agent *agent = pyf_race_agent;
  if (!agent) return;
  race_lock *lock = lock_for(agent, address);
  held_lock *held = agent->held + agent->locks;
  while (held > agent->held && held[-1].lock != lock) held--;
  bool is_signal = held == agent->held || held[-1].is_signal;
  if (held > agent->held) held[-1] = agent->held[--agent->locks];
  if (is_signal) pyf_race_publish(&lock->signaled);
  pyf_race_publish(&lock->released);
}

/* What the agent does next may rest on its holding them, or on what their last holders did. */
void pyf_race_signal_locks(void) {
  race_agent *agent = pyf_race_agent;
  for (int32_t i = 0; agent && i < agent->locks; i++) {
    agent->held[i].is_signal = true;
    pyf_race_learn(&agent->held[i].lock->released);
  }
}

void pyf_race_release(void) {
  if (!pyf_race_agent) return;
  pyf_race_signal_locks();
  pyf_race_publish(&flushed);
}

void pyf_race_acquire(void) {
  if (!pyf_race_agent) return;
  pyf_race_learn(&flushed);
  pyf_race_order_iterations();
}

static const void *checked[MOST_PROCEDURES];

static const void **place_of(const void *procedure) {
  size_t at = hash(procedure);
  for (const void *held; (held = __atomic_load_n(checked + at % MOST_PROCEDURES, __ATOMIC_RELAXED));
       at++)
    if (held == procedure) break;
  return checked + at % MOST_PROCEDURES;
}

void pyf_race_register(void *const *procedures, int64_t count) {
  static int64_t total;
  if (!total && pyf_default_threads() < 2) pyf_choose_threads(2);
  for (int64_t i = 0; i < count && total++ < MOST_PROCEDURES / 2; i++)
    __atomic_store_n(place_of(procedures[i]), procedures[i], __ATOMIC_RELAXED);
}

/* Such code may synchronize in any way, and may ask which thread it is on. */
bool pyf_race_call(const void *callee) {
  if (!pyf_race_agent || *place_of(callee)) return false;
  pyf_race_know_thread();
  pyf_race_agent->calls_out++;
  pyf_race_release();
  return true;
}

void pyf_race_return(void) {
  pyf_race_agent->calls_out--;
  pyf_race_acquire();
}

/* Code without the check may call back, after it has synchronized. */
void pyf_race_enter(void) {
  if (pyf_race_agent && pyf_race_agent->calls_out) pyf_race_acquire();
}

void pyf_race_leave(void) {
  if (pyf_race_agent && pyf_race_agent->calls_out) pyf_race_release();
}
