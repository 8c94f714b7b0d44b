/* The threads of a CUDA block, as coroutines on one of the host's.
 *
 * A thread runs until it ends or waits, and then hands over to the next of its warp. When none of
 * those can run, their exchanges are settled; when the whole warp is at a barrier, the next has its
 * turn. Those that poll go on once no other can. A thread that starts after another has ended takes
 * over that one's stack, so a block that never waits needs one stack and no switch. */
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "../internal.h"
#include "machine.h"
#include "simt.h"
#include "thread_exit.h"
#include "threads.h"

enum { STACK_BYTES = 256 << 10, SHAPE_WORDS = PYF_SHAPE_INDEX + 3, CACHE_LINE = 64 };
/* Each guard page costs two of the 65,530 mappings that Linux gives a process by default. */
enum { MOST_GUARDS = 8192 };
enum { MOST_RESIDENT_BLOCKS = 4096 };
enum { POLLS_PER_TURN = 8, IDLE_ROUNDS = 16, PATIENCE_SECONDS = 10 };

typedef struct {
  pyf_simt_place place;
  enum { NEW, READY, AT_EXCHANGE, AT_BARRIER, POLLING, ENDED } state;
  void *saved;
  int64_t value;
  uint32_t mask;
  int32_t kind, lane, width, site;
  uint32_t polls;
  int64_t polled;
} thread;

typedef struct {
  char *storage;
  uint64_t block; /* the last that has used it */
} shared_variable;

typedef struct {
  thread *current;
  int32_t count, live, polling;
  int32_t exchanging; /* in the warp that has its turn */
  int32_t deferred; /* in earlier warps, for a lane that polls */
  int64_t idle_rounds, idle_since; /* in which polls have read nothing new */
  int32_t votes, last_votes;
  bool spans_grid;
  const char *where; /* of the latest exchange or poll */
  void (*body)(void *);
  void *arguments, *caller;
  pthread_barrier_t *grid;
  int32_t shape[SHAPE_WORDS];
  uint64_t serial;
  char *stacks;
  bool is_guarded[PYF_BLOCK_THREADS];
  shared_variable dynamic, *shared;
  int32_t shared_count;
  thread threads[PYF_BLOCK_THREADS];
} block;

static _Thread_local block *own;

static const size_t ALL_STACKS = (size_t)PYF_BLOCK_THREADS * STACK_BYTES;

static void at_thread_exit(void *value) {
  block *b = value;
  while (b->shared_count) free(b->shared[--b->shared_count].storage);
  free(b->shared);
  free(b->dynamic.storage);
  munmap(b->stacks, ALL_STACKS);
  free(b);
  own = NULL;
}

static block *own_block(void) {
  if (own) return own;
  block *b = memset(pyf_device_realloc(NULL, sizeof *b), 0, sizeof *b);
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
  b->stacks = mmap(NULL, ALL_STACKS, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (b->stacks == MAP_FAILED) pyf_fatal(NULL, "there is no room for the stacks of a kernel");
  madvise(b->stacks, ALL_STACKS, MADV_NOHUGEPAGE);
  watch_thread_exit(b);
  return own = b;
}

/* Outside a kernel, as in a loop under a directive, a thread is a block and a grid by itself. */
static inline block *running_block(void) { return own && own->current ? own : NULL; }

static int source_lane(const thread *t, int lane) {
  int first = lane & -t->width, source = first + (t->lane & (t->width - 1));
  if (t->kind == PYF_EXCHANGE_UP) return lane - t->lane >= first ? lane - t->lane : lane;
  if (t->kind == PYF_EXCHANGE_DOWN) source = lane + t->lane;
  if (t->kind == PYF_EXCHANGE_BFLY) source = lane ^ t->lane;
  return source >= 0 && source < first + t->width ? source & (PYF_WARP - 1) : lane;
}

#define EACH_LANE(lane, set) \
  for (uint32_t rest = (set), lane; rest && (lane = __builtin_ctz(rest), true); rest &= rest - 1)

/* The lanes that meet the leader; none if its mask names one that waits for something else. */
static uint32_t party_of(const thread *warp, const thread *leader, uint32_t waiting, uint32_t live) {
  uint32_t party = 0;
  EACH_LANE(lane, waiting) {
    bool is_alike = warp[lane].mask == leader->mask && warp[lane].kind == leader->kind;
    party |= (uint32_t)(is_alike && (leader->mask || warp[lane].site == leader->site)) << lane;
  }
  return leader->mask & live & ~party ? 0 : party;
}

static void exchange(thread *warp, uint32_t party) {
  int64_t given[PYF_WARP];
  uint32_t ballot = 0;
  EACH_LANE(lane, party) ballot |= (uint32_t)((given[lane] = warp[lane].value) & 1) << lane;
  EACH_LANE(lane, party) {
    thread *t = &warp[lane];
    uint32_t heard = t->mask ? party & t->mask : party;
    t->state = READY;
    if (t->kind <= PYF_EXCHANGE_BFLY) {
      int source = source_lane(t, lane);
      t->value = given[party >> source & 1 ? source : (int)lane];
    } else if (t->kind == PYF_EXCHANGE_MATCH) {
      t->value = 0;
      for (int other = 0; other < PYF_WARP; other++)
        t->value |= (int64_t)(heard >> other & 1 && given[other] == given[lane]) << other;
    } else {
      t->value = t->kind == PYF_EXCHANGE_ACTIVE ? heard : ballot & heard;
    }
  }
}

/* Lanes that took a branch go first, so that they can rejoin those that wait further on. */
static void settle_exchange(block *b, thread *warp, int lanes) {
  uint32_t waiting = 0, live = 0, polling = 0;
  for (int lane = 0; lane < lanes; lane++) {
    waiting |= (uint32_t)(warp[lane].state == AT_EXCHANGE) << lane;
    live |= (uint32_t)(warp[lane].state != ENDED) << lane;
    polling |= (uint32_t)(warp[lane].state == POLLING) << lane;
  }
  for (uint32_t untried = waiting; untried;) {
    int leader = __builtin_ctz(untried);
    EACH_LANE(lane, untried) if (warp[lane].site < warp[leader].site) leader = lane;
    uint32_t party = party_of(warp, &warp[leader], waiting, live);
    bool is_lockstep = warp[leader].kind == PYF_EXCHANGE_SYNC && warp[leader].value == PYF_LOCKSTEP;
    if (party && (!polling || warp[leader].mask || is_lockstep)) {
      b->exchanging -= __builtin_popcount(party);
      return exchange(warp, party);
    }
    untried &= ~(1u << leader);
  }
  if (!polling)
    pyf_fatal(b->where, "the mask of this warp operation names a thread that never comes to it");
  b->deferred += b->exchanging, b->exchanging = 0;
}

/* The wait may yet end, by a store of the host or of a block on another core. */
static void resume_polling(block *b) {
  static bool has_warned;
  if (++b->idle_rounds == IDLE_ROUNDS) b->idle_since = time(NULL);
  if (b->idle_rounds >= IDLE_ROUNDS) {
    sched_yield();
    if (time(NULL) - b->idle_since > PATIENCE_SECONDS &&
        !__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
      fprintf(stderr, "%s: warning: a block has waited here for %d seconds; on the processor's cores, "
                      "later blocks and kernels may not start until it ends\n", b->where, PATIENCE_SECONDS);
  }
  for (thread *t = b->threads; t < b->threads + b->count; t++)
    if (t->state == POLLING) t->state = READY;
  b->polling = 0;
}

static int begin_turn(block *b, int first) {
  for (int n = first; b->deferred && n < first + PYF_WARP && n < b->count; n++)
    if (b->threads[n].state == AT_EXCHANGE) b->deferred--, b->exchanging++;
  return first;
}

static void open_barrier(block *b) {
  if (b->spans_grid) pthread_barrier_wait(b->grid);
  b->last_votes = b->votes, b->votes = 0, b->spans_grid = false;
  for (thread *t = b->threads; t < b->threads + b->count; t++)
    if (t->state == AT_BARRIER) t->state = READY;
}

static __attribute__((noinline)) thread *search(block *b, int after) {
  for (int first = after & -PYF_WARP, n = after + 1;; n = first) {
    int end = first + PYF_WARP < b->count ? first + PYF_WARP : b->count;
    for (; n < end; n++)
      if (b->threads[n].state <= READY) return &b->threads[n];
    if (b->exchanging)
      settle_exchange(b, &b->threads[first], end - first);
    else if (end < b->count)
      first = begin_turn(b, end);
    else if (b->polling)
      resume_polling(b), first = begin_turn(b, 0);
    else if (b->live)
      open_barrier(b), first = 0;
    else
      return NULL;
  }
}

/* The thread to run after one that has ended or waits; null once all have ended. */
static inline thread *successor(block *b, thread *t) {
  int n = t - b->threads + 1;
  return n % PYF_WARP && n < b->count && t[1].state <= READY ? t + 1 : search(b, n - 1);
}

static void run_threads(void) {
  block *b = own;
  thread *t = b->current;
  do {
    b->current = t, t->state = READY;
    b->body(b->arguments);
    t->state = ENDED, b->live--;
  } while ((t = successor(b, t)) && t->state == NEW);
  b->current = t;
  switch_stacks(&(void *){NULL}, t ? t->saved : b->caller);
}

/* The tops are staggered, or all would compete for the same few sets of the cache. */
static void *new_stack(block *b, int n) {
  static int32_t guards;
  char *bottom = b->stacks + (size_t)n * STACK_BYTES;
  if (!b->is_guarded[n] && __atomic_load_n(&guards, __ATOMIC_RELAXED) < MOST_GUARDS) {
    __atomic_fetch_add(&guards, 1, __ATOMIC_RELAXED);
    mprotect(bottom, sysconf(_SC_PAGESIZE), PROT_NONE);
  }
  b->is_guarded[n] = true;
  return prepare_stack(bottom + STACK_BYTES - n * 5 % 512 * CACHE_LINE, run_threads);
}

static inline void wait_as(block *b, thread *t, int state) {
  t->state = state;
  thread *next = b->current = successor(b, t);
  if (next->state == NEW) next->saved = new_stack(b, next - b->threads);
  if (next != t) switch_stacks(&t->saved, next->saved);
}

static void number_threads(block *b, const int32_t *size) {
  thread *t = b->threads;
  for (int32_t z = 0; z < size[2]; z++)
    for (int32_t y = 0; y < size[1]; y++)
      for (int32_t x = 0; x < size[0]; x++) t++->place = (pyf_simt_place){b->shape, {x, y, z}};
  b->count = t - b->threads;
}

void pyf_simt_run_block(void (*body)(void *), void *arguments, const int32_t *shape, int32_t x,
                        int32_t y, int32_t z) {
  block *b = own_block();
  if (memcmp(b->shape + PYF_SHAPE_BLOCK, shape + PYF_SHAPE_BLOCK, 3 * sizeof *shape))
    number_threads(b, shape + PYF_SHAPE_BLOCK);
  memcpy(b->shape, shape, PYF_SHAPE_INDEX * sizeof *shape);
  memcpy(b->shape + PYF_SHAPE_INDEX, (int32_t[]){x, y, z}, 3 * sizeof *shape);
  for (int n = 0; n < b->count; n++) b->threads[n].state = NEW;
  b->body = body, b->arguments = arguments, b->live = b->count, b->current = b->threads;
  b->exchanging = b->votes = b->idle_rounds = 0, b->serial++;
  switch_stacks(&b->caller, new_stack(b, 0));
}

typedef struct {
  void (*body)(void *);
  void *arguments;
  int32_t shape[PYF_SHAPE_INDEX], started;
  const pyf_place *place;
  pthread_barrier_t barrier;
} grid;

static void *run_resident_block(void *argument) {
  grid *g = argument;
  int32_t n = __atomic_fetch_add(&g->started, 1, __ATOMIC_RELAXED), *size = g->shape;
  pyf_current_place = g->place;
  own_block()->grid = &g->barrier;
  pyf_simt_run_block(g->body, g->arguments, size, n % size[0], n / size[0] % size[1],
                     n / size[0] / size[1]);
  return NULL;
}

void pyf_simt_run_grid(void (*body)(void *), void *arguments, const int32_t *shape) {
  grid g = {body, arguments, .place = pyf_current_place};
  memcpy(g.shape, shape, sizeof g.shape);
  if (g.shape[0] < 0) g.shape[0] = pyf_threads_for_gangs(0);
  int64_t count = (int64_t)g.shape[0] * g.shape[1] * g.shape[2];
  if (count > MOST_RESIDENT_BLOCKS)
    pyf_fatal(NULL, "a grid_global kernel can have at most %d blocks", MOST_RESIDENT_BLOCKS);
  pthread_t carriers[count];
  pthread_barrier_init(&g.barrier, NULL, count);
  for (int64_t n = 0; n < count; n++)
    if (pthread_create(&carriers[n], NULL, run_resident_block, &g))
      pyf_fatal(NULL, "cannot start a thread for each block of a grid_global kernel");
  for (int64_t n = 0; n < count; n++) pthread_join(carriers[n], NULL);
  pthread_barrier_destroy(&g.barrier);
}

const pyf_simt_place *pyf_simt_self(void) {
  static const int32_t single[SHAPE_WORDS] = {1, 1, 1, 1, 1, 1};
  static const pyf_simt_place alone = {single};
  block *b = running_block();
  return b ? &b->current->place : &alone;
}

int32_t pyf_simt_barrier(bool vote, bool spans_grid) {
  block *b = running_block();
  if (!b) return vote;
  if (spans_grid && !b->grid)
    pyf_fatal(NULL, "a kernel that synchronizes its grid must have attributes(grid_global)");
  b->votes += vote, b->spans_grid |= spans_grid;
  wait_as(b, b->current, AT_BARRIER);
  return b->last_votes;
}

int64_t pyf_simt_exchange(int32_t kind, int32_t mask, int64_t value, int32_t lane, int32_t width,
                          int32_t site, const char *where) {
  block *b = running_block();
  if (!b) return kind <= PYF_EXCHANGE_BALLOT ? value : 1;
  thread *t = b->current;
  t->kind = kind, t->mask = mask, t->value = value, t->site = site, t->polls = 0;
  t->lane = lane & (PYF_WARP - 1), t->width = width > 0 && width < PYF_WARP ? width : PYF_WARP;
  b->exchanging++, b->where = where;
  wait_as(b, t, AT_EXCHANGE);
  return t->value;
}

void pyf_simt_poll(int64_t value, const char *where) {
  block *b = running_block();
  if (!b) return;
  thread *t = b->current;
  if (value != t->polled) t->polled = value, b->idle_rounds = 0;
  if (++t->polls % POLLS_PER_TURN) return;
  b->polling++, b->where = where;
  wait_as(b, t, POLLING);
}

/* On `sim` a block finds nothing that it could take for a value. */
void pyf_simt_forget(void *storage, int64_t size) {
  if (pyf_device_executing()) pyf_sim_poison(storage, size);
}

void pyf_simt_lacks_bytes(int64_t needed, int32_t given, const char *where) {
  pyf_fatal(where, "this needs %" PRId64 " bytes of dynamic shared memory, but the third value in "
                   "the chevrons gives %d", needed, given);
}

static __attribute__((noinline)) void *renew(block *b, shared_variable *variable, int64_t room,
                                             int64_t used) {
  if (!variable->storage)
    variable->storage = aligned_alloc(CACHE_LINE, (room / CACHE_LINE + 1) * CACHE_LINE);
  if (!variable->storage) pyf_fatal(NULL, "there is no room for a kernel's shared memory");
  pyf_simt_forget(variable->storage, used);
  variable->block = b->serial;
  return variable->storage;
}

static __attribute__((noinline)) shared_variable *add_shared(block *b, int32_t *number) {
  static int32_t count;
  if (!__atomic_load_n(number, __ATOMIC_RELAXED))
    __atomic_compare_exchange_n(number, &(int32_t){0}, __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED),
                                false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  int32_t n = __atomic_load_n(number, __ATOMIC_RELAXED);
  if (n > b->shared_count) b->shared = pyf_device_realloc(b->shared, n * sizeof *b->shared);
  while (b->shared_count < n) b->shared[b->shared_count++] = (shared_variable){NULL, -1};
  return &b->shared[n - 1];
}

void *pyf_simt_shared(int32_t *number, int64_t size) {
  block *b = own_block();
  uint32_t n = __atomic_load_n(number, __ATOMIC_RELAXED) - 1;
  shared_variable *variable = n < (uint32_t)b->shared_count ? &b->shared[n] : add_shared(b, number);
  return variable->block == b->serial ? variable->storage : renew(b, variable, size, size);
}

void *pyf_simt_dynamic(int64_t needed, const char *where) {
  block *b = running_block();
  int32_t given = b ? b->shape[PYF_SHAPE_BYTES] : 0;
  if (needed > given || !b) pyf_simt_lacks_bytes(needed, given, where);
  shared_variable *all = &b->dynamic;
  return all->block == b->serial ? all->storage : renew(b, all, PYF_DYNAMIC_BYTES, given);
}

int64_t pyf_simt_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}
