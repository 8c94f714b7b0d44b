/* Shadow memory, and whether two accesses race. */
#include <link.h>
#include <string.h>

#include "../shadow.h"
#include "agents.h"

/* An access, from its high bits down: slot, time, site, these flags, and a bit for each byte. */
typedef uint64_t access_word;
enum { BYTES = 15, LOCKED = 16, ATOMIC = 32, SITE_SHIFT = 6, TIME_SHIFT = SITE_SHIFT + SITE_BITS };
enum { GUARDED = LOCKED | ATOMIC, GRAIN = 4, SLOT_SHIFT = TIME_SHIFT + 32 };

/* Two reads are enough for any writer to find one that is not its own. */
typedef struct {
  access_word write, reads[2], birth;
} cell;

static void **shadow;

static inline uint32_t slot_of(access_word access) { return access >> SLOT_SHIFT; }
static inline uint32_t time_of(access_word access) { return access >> TIME_SHIFT; }
static inline access_word peek(const access_word *at) {
  return __atomic_load_n(at, __ATOMIC_ACQUIRE);
}

static inline access_word now(const race_agent *agent) {
  return (access_word)agent->slot << SLOT_SHIFT | (access_word)agent->clock << TIME_SHIFT;
}

/* An access of 8 bytes or more uses only its first cell, so odd and even cells are kept apart. */
static inline cell *cell_of(uintptr_t address) {
  enum { HALF = CHUNK_BYTES / GRAIN / 2 };
  cell *cells = shadow_chunk(&shadow, address, 2 * HALF * sizeof *cells);
  return cells + (address & GRAIN ? HALF : 0) + address % CHUNK_BYTES / (2 * GRAIN);
}

typedef struct {
  uintptr_t start, size;
} span;

static int find_thread_local(struct dl_phdr_info *object, size_t size, void *data) {
  span *wanted = data;
  (void)size;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    span block = {(uintptr_t)object->dlpi_tls_data, object->dlpi_phdr[i].p_memsz};
    if (object->dlpi_phdr[i].p_type == PT_TLS && block.start && wanted->start - block.start < block.size)
      return *wanted = block, 1;
  }
  return 0;
}

/* The block of threadprivate variables that was last met. Nothing in it is checked. */
static _Thread_local span own_storage __attribute__((tls_model("initial-exec")));

static bool is_thread_local(uintptr_t address) {
  span found = {address, 0};
  if (dl_iterate_phdr(find_thread_local, &found)) own_storage = found;
  return found.size != 0;
}

static const pyf_site *site_of(access_word access) {
  return pyf_race_site(access >> SITE_SHIFT & ((1 << SITE_BITS) - 1));
}

/* The loop in which an access of the agent's own was another iteration's, and may not conflict. */
static const race_loop *violated_loop(const race_agent *agent, const cell *place, access_word earlier,
                                      access_word last_write, const pyf_site *site) {
  const race_loop *loop = agent->loops;
  while (loop < agent->loops + agent->depth && time_of(earlier) >= loop->iteration) loop++;
  if (loop == agent->loops + agent->depth || !loop->is_checked || time_of(earlier) < loop->start)
    return NULL;
  if (site->flags & PYF_SITE_PRIVATE) return NULL;
  if (slot_of(place->birth) == agent->slot && time_of(place->birth) >= loop->opened) return NULL;
  bool writes = site->flags & PYF_SITE_WRITES;
  if (loop->kind == PYF_LOOP_SIMD) {
    const pyf_site *other = site_of(earlier);
    size_t file = strcspn(site->where, ":") + 1;
    return !writes && other->line >= site->line && !strncmp(other->where, site->where, file) ? loop : NULL;
  }
  if (loop->kind != PYF_LOOP_CONCURRENT || !writes || site->flags & PYF_SITE_OUTPUT) return loop;
  bool is_scratch = slot_of(last_write) == agent->slot && time_of(last_write) >= loop->start;
  return is_scratch ? NULL : loop;
}

static bool share_a_lock(const race_agent *agent, access_word earlier, bool is_message) {
  for (int32_t i = 0; i < agent->locks; i++) {
    const vector_clock *released = &agent->held[i].lock->released;
    if (slot_of(earlier) == agent->slot && time_of(earlier) >= agent->held[i].since) return true;
    if (!pyf_race_covers(released, slot_of(earlier), time_of(earlier))) continue;
    if (is_message) pyf_race_learn(released);
    return true;
  }
  return false;
}

/* Of two accesses, one of them a write, that the horizon does not order. */
static __attribute__((noinline)) void judge(race_agent *agent, uintptr_t address, access_word earlier,
                                            bool was_write, access_word last_write,
                                            access_word access, const pyf_site *site) {
  bool writes = site->flags & PYF_SITE_WRITES, is_own = slot_of(earlier) == agent->slot;
  if (!(earlier & access & BYTES) || earlier & access & ATOMIC) return;
  /* Polling a flag that is set under a lock is not quite atomic, but works everywhere. */
  access_word read = writes ? earlier : access, write = writes ? access : earlier;
  if (!(writes && was_write) && read & ATOMIC && write & LOCKED) return;
  const race_loop *loop = NULL;
  if (is_own) {
    if (!(loop = violated_loop(agent, cell_of(address), earlier, last_write, site))) return;
    if (earlier & LOCKED && share_a_lock(agent, earlier, false))
      return writes ? (void)0 : pyf_race_order_iterations();
  } else {
    if (agent->setting.knows_thread && pyf_race_ran_here(slot_of(earlier), time_of(earlier))) return;
    if (earlier & LOCKED && share_a_lock(agent, earlier, !writes)) return;
  }
  if (!is_thread_local(address)) pyf_race_report(site, site_of(earlier), loop);
}

static inline bool precedes(const race_agent *agent, access_word earlier) {
  if (time_of(earlier) <= agent->horizon[slot_of(earlier)]) return true;
  return slot_of(earlier) == agent->slot && agent->depth &&
         time_of(earlier) >= agent->loops[agent->depth - 1].iteration;
}

/* Whether the earlier one, at the same time, says all that the later would. */
static inline bool stands_for(access_word earlier, access_word access) {
  return !((earlier ^ access) & (~(access_word)0 << TIME_SHIFT | GUARDED | (access & BYTES)));
}

static inline access_word merged(access_word access, access_word earlier) {
  return (earlier ^ access) >> SITE_SHIFT ? access : access | (earlier & BYTES);
}

static inline access_word site_bits(pyf_site *site) {
  return (__atomic_load_n(&site->number, __ATOMIC_RELAXED) ?: pyf_race_number(site)) << SITE_SHIFT;
}

/* Each access is stored before the others are read. That order costs a locked instruction, and
 * matters only for two accesses within nanoseconds. So it is enforced just after the agent has
 * synchronized, when threads do run in step. */
static inline access_word replace(race_agent *agent, access_word *entry, access_word access) {
  if (__builtin_expect(agent->in_step, false))
    return agent->in_step--, __atomic_exchange_n(entry, access, __ATOMIC_SEQ_CST);
  access_word old = peek(entry);
  __atomic_store_n(entry, access, __ATOMIC_RELAXED);
  return old;
}

static inline __attribute__((always_inline)) void check(race_agent *agent, uintptr_t address,
                                                        access_word access, pyf_site *site) {
  cell *place = cell_of(address);
  access_word write = peek(&place->write);
  bool writes = site->flags & PYF_SITE_WRITES;
  if (stands_for(write, access) || (!writes && stands_for(peek(place->reads), access))) return;
  access |= site_bits(site);
  if (writes) {
    write = replace(agent, &place->write, merged(access, write));
    if (!precedes(agent, write)) judge(agent, address, write, true, write, access, site);
    for (int i = 0; i < 2; i++) {
      access_word read = peek(place->reads + i);
      if (!precedes(agent, read)) judge(agent, address, read, false, write, access, site);
    }
    /* A guarded write must not hide the agent's unguarded one from those that follow. */
    if (access & GUARDED && !(write & GUARDED) && slot_of(write) == agent->slot)
      __atomic_store_n(place->reads + 1, write, __ATOMIC_RELAXED);
    return;
  }
  for (int i = 0; i < 2; i++) {
    access_word read = peek(place->reads + i);
    if (stands_for(read, access)) return;
    if (precedes(agent, read)) {
      if (replace(agent, place->reads + i, merged(access, read)) != read) continue;
      write = peek(&place->write);
      break;
    }
    if (slot_of(read) == agent->slot && !(access & ~read & BYTES)) break;
  }
  if (!precedes(agent, write)) judge(agent, address, write, true, write, access, site);
}

static inline access_word bytes_of(uintptr_t address, uintptr_t size) {
  return ((size < GRAIN ? 1 << size : 1 << GRAIN) - 1) << address % GRAIN & BYTES;
}

void pyf_race_accesses(pyf_site *sites, void *const *addresses, int64_t count) {
  race_agent *agent = pyf_race_agent;
  if (!agent || !agent->slot) return;
  access_word common = now(agent) | (agent->locks ? LOCKED : 0) | BYTES;
  span own = own_storage;
  for (pyf_site *site = sites; site < sites + count; site++) {
    uintptr_t address = (uintptr_t)*addresses++;
    if (address - own.start >= own.size) check(agent, address, common, site);
  }
}

void pyf_race_range(pyf_site *site, const void *start, int64_t size) {
  race_agent *agent = pyf_race_agent;
  if (!agent || !agent->slot || !start) return;
  bool is_atomic = site->flags & PYF_SITE_ATOMIC;
  agent->is_marked |= is_atomic && !agent->depth;
  access_word access = now(agent) | (agent->locks ? LOCKED : 0) | is_atomic * ATOMIC;
  uintptr_t address = (uintptr_t)start, end = address + (size > 0 ? size : 0);
  for (; address < end; address += GRAIN - address % GRAIN)
    check(agent, address, access | bytes_of(address, end - address), site);
}

void pyf_race_own(const void *start, int64_t size) {
  race_agent *agent = pyf_race_agent;
  if (!agent || !start) return;
  uintptr_t address = (uintptr_t)start, end = address + (size > 0 ? size : 0);
  for (address -= address % GRAIN; address < end; address += GRAIN)
    *cell_of(address) = (cell){.birth = now(agent)};
}
