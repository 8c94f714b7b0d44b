/* Huge pages for large arrays, where the program is seen to fill them.
 *
 * Huge pages save most of the page faults and TLB misses of sweeping an array. But one store then
 * takes a whole block of 2 MiB, and many programs declare arrays far larger than what they use.
 * Only the run can tell the two apart, so a helper thread watches which pages get written. Where
 * it finds a stretch of full blocks, it asks for huge pages for three times as many beyond it:
 *
 *     written with small pages   # . . . . . . . . . . . . . . . . . . . . . .
 *     asked for (h)              # h h h . . . . . . . . . . . . . . . . . . .
 *     the next one is filled     # h h h # h h h h h h h h h h h h h h h . . .
 *
 * A block that is asked for takes no memory until it is touched. When the page faults have died
 * down, the blocks that were filled with small pages are made huge too. An array that was filled
 * and then freed hands its huge pages on to the next one of its size, as temporaries need. That one
 * may be sparse, so the largest arrays hand on nothing.
 *
 * Huge pages can be dear: memory may need compacting, and a virtual machine may have to fetch them
 * back from its host. The helper learns their price from the blocks that it makes huge. While that
 * is high it asks for none ahead, and converts only as many as a long run can repay. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "helper_thread.h"
#include "storage.h"

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* Linux 6.1. Before that, khugepaged does the same in its own time. */
#endif

enum { PAGE = 4096, PAGES_IN_BLOCK = 512, BLOCK = PAGE * PAGES_IN_BLOCK };
enum { FULL_FROM = PAGES_IN_BLOCK * 3 / 4, FAULTS_WORTH_A_LOOK = PAGES_IN_BLOCK / 8 };
/* The helper sleeps for at least a part of the time since the last page faults, and for at least
 * a multiple of the time that its last look took. */
enum { SHORTEST_SLEEP_NS = 100000, LONGEST_SLEEP_NS = 1000000000 };
enum { QUIET_TIME_TO_SLEEP = 16, SLEEP_TO_LOOK = 4, QUIET_BEFORE_COLLAPSING_NS = 2000000 };
/* A sparse array is watched for as long as it lives. Beyond a first allowance, looking takes only
 * this part of the time: under MPI the helper has no core but the program's own. */
enum { LOOKING_ALLOWANCE_NS = 100000000, TIME_TO_LOOKING = 64 };

enum { AHEAD_FOR_EACH_BEHIND = 3, MOST_AHEAD = 64 };
enum { SIZES_REMEMBERED = 32, LARGEST_REMEMBERED = 128 << 20 };

/* To make a block huge. The faults of its small pages take about half as long. */
enum { DEAR_FROM_NS = 1000000 };

enum { OUTSIDE = -1, SMALL, FILLED, HUGE };

typedef struct array {
  struct array *next;
  uintptr_t first; /* the address of its first whole block */
  int64_t size, blocks, unfinished;
  char states[];
} array;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static array *arrays;
static int64_t freed_when_full[SIZES_REMEMBERED]; /* zero where there is none */
static bool is_watching;
static helper_thread watcher;
static uintptr_t collapsing; /* the block that the watcher is making huge, without the lock */
static int64_t price;        /* in nanoseconds, or 0; it rises at once and falls slowly */

static bool is_dear(void) { return __atomic_load_n(&price, __ATOMIC_RELAXED) >= DEAR_FROM_NS; }

/* A page that has only been read is the kernel's page of zeros, which is not exclusive. */
static bool is_full(int page_map, uintptr_t block) {
  const uint64_t exclusive = 1ULL << 56, of_a_file = 1ULL << 61;
  uint64_t entries[PAGES_IN_BLOCK];
  if (pread(page_map, entries, sizeof entries, block / PAGE * sizeof *entries) != sizeof entries)
    return false;
  int written = 0;
  for (int i = 0; i < PAGES_IN_BLOCK; i++)
    written += (entries[i] & (exclusive | of_a_file)) == exclusive;
  return written >= FULL_FROM;
}

static void *block_of(const array *each, int64_t index) {
  return (void *)(each->first + index * BLOCK);
}

static int state_of(const array *each, int64_t index) {
  return 0 <= index && index < each->blocks ? each->states[index] : OUTSIDE;
}

/* `last` is a block that has just been filled, at the end of a stretch that grows by `step`. */
static void ask_ahead(array *each, int64_t last, int step) {
  int64_t behind = last, ahead = last;
  while (state_of(each, behind) > SMALL) behind -= step;
  int64_t most = labs(last - behind) * AHEAD_FOR_EACH_BEHIND;
  if (most > MOST_AHEAD) most = MOST_AHEAD; /* the price may change */
  while (most-- && state_of(each, ahead + step) == SMALL) ahead += step;
  int64_t from = step > 0 ? last + 1 : ahead, count = labs(ahead - last);
  memset(each->states + from, HUGE, count);
  each->unfinished -= count;
  if (count) madvise(block_of(each, from), count * BLOCK, MADV_HUGEPAGE);
}

static void look_at(array *each, int page_map) {
  for (int64_t i = 0; i < each->blocks; i++) {
    int64_t start = i;
    while (state_of(each, i) == SMALL && is_full(page_map, (uintptr_t)block_of(each, i)))
      each->states[i++] = FILLED;
    if (i == start || !price || is_dear()) continue;
    /* A stretch grows downward only if what lies above it is done already. */
    bool is_downward = state_of(each, i) != SMALL;
    ask_ahead(each, is_downward ? start : i - 1, is_downward ? -1 : 1);
  }
}

static void look(void) {
  if (!helper_lock(&watcher, &lock)) return;
  int page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (page_map >= 0) {
    for (array *each = arrays; each; each = each->next) look_at(each, page_map);
    close(page_map);
  }
  pthread_mutex_unlock(&lock);
}

static int64_t collapse(void *block) {
  int64_t before = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
  if (!madvise(block, BLOCK, MADV_HUGEPAGE)) madvise(block, BLOCK, MADV_COLLAPSE);
  int64_t cost = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) - before + 1;
  __atomic_store_n(&price, cost > price ? cost : (7 * price + cost) / 8, __ATOMIC_RELAXED);
  return cost;
}

/* Makes one filled block huge, if there is any, and gives the time that it took. With nothing left to
 * watch, the watch ends. */
static int64_t collapse_one(bool may_end, bool *has_ended) {
  void *block = NULL;
  bool is_finished = true;
  if (!helper_lock(&watcher, &lock)) return 0;
  for (array *each = arrays; each && !block; each = each->next) {
    is_finished &= !each->unfinished;
    char *state = memchr(each->states, FILLED, each->blocks);
    if (state) *state = HUGE, each->unfinished--, block = block_of(each, state - each->states);
  }
  if (is_finished && may_end) is_watching = false, *has_ended = true;
  __atomic_store_n(&collapsing, (uintptr_t)block, __ATOMIC_RELAXED);
  pthread_mutex_unlock(&lock);
  int64_t cost = block ? collapse(block) : 0;
  __atomic_store_n(&collapsing, 0, __ATOMIC_RELEASE);
  return cost;
}

static int64_t page_faults(void) {
  struct rusage usage;
  return getrusage(RUSAGE_SELF, &usage) ? 0 : usage.ru_minflt;
}

static void *watch(void *unused) {
  int64_t faults_seen = 0, busy_at = nanoseconds_of(CLOCK_MONOTONIC);
  int64_t affordable_at = busy_at - (int64_t)LOOKING_ALLOWANCE_NS * TIME_TO_LOOKING;
  for (bool has_ended = false; !has_ended && !helper_is_dismissed(&watcher);) {
    int64_t faults = page_faults(), now = nanoseconds_of(CLOCK_MONOTONIC);
    int64_t sleep = (now - busy_at) / QUIET_TIME_TO_SLEEP;
    if (now < affordable_at) {
      sleep = affordable_at - now;
    } else if (faults - faults_seen >= FAULTS_WORTH_A_LOOK) {
      int64_t before = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
      look();
      collapse_one(false, &has_ended);
      int64_t cost = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) - before;
      sleep = cost * SLEEP_TO_LOOK, affordable_at += cost * TIME_TO_LOOKING;
      faults_seen = faults, busy_at = now;
    } else if (now - busy_at > QUIET_BEFORE_COLLAPSING_NS) {
      int64_t cost = collapse_one(now - busy_at > LONGEST_SLEEP_NS, &has_ended);
      if (is_dear()) affordable_at += cost * TIME_TO_LOOKING;
      if (cost || has_ended) continue;
    }
    sleep = sleep < SHORTEST_SLEEP_NS ? SHORTEST_SLEEP_NS : sleep;
    if (helper_sleep(&watcher, sleep < LONGEST_SLEEP_NS ? sleep : LONGEST_SLEEP_NS))
      busy_at = nanoseconds_of(CLOCK_MONOTONIC);
  }
  return unused;
}

__attribute__((destructor)) static void end_watch(void) {
  helper_dismiss(&watcher);
  is_watching = true; /* so that what a later destructor allocates starts no other */
}

static void before_fork(void) { pthread_mutex_lock(&lock); }
static void in_parent(void) { pthread_mutex_unlock(&lock); }
static void in_child(void) {
  is_watching = false, collapsing = 0, watcher.process = 0;
  pthread_mutex_unlock(&lock);
}

static bool is_wanted;

/* Under the kernel's other two settings, asking makes no difference. */
static void decide(void) {
  char setting[80] = "";
  int file = open("/sys/kernel/mm/transparent_hugepage/enabled", O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  const char *choice = getenv("PYFLANG_HUGE_PAGES");
  is_wanted = read(file, setting, sizeof setting - 1) > 0 && strstr(setting, "[madvise]") &&
              sysconf(_SC_PAGESIZE) == PAGE && !(choice && !strcmp(choice, "0")) &&
              !pthread_atfork(before_fork, in_parent, in_child);
  close(file);
}

/* The caller holds the lock, for these two. */
static void forget(uintptr_t start, uintptr_t end) {
  static unsigned oldest;
  for (array **link = &arrays, *each; (each = *link);) {
    if (each->first >= end || start >= each->first + each->blocks * BLOCK) {
      link = &each->next;
      continue;
    }
    if (each->size <= LARGEST_REMEMBERED && !memchr(each->states, SMALL, each->blocks))
      freed_when_full[oldest++ % SIZES_REMEMBERED] = each->size;
    *link = each->next;
    free(each);
  }
}

static bool succeeds_a_full_one(int64_t size) {
  for (int i = 0; i < SIZES_REMEMBERED; i++)
    if (freed_when_full[i] == size) return freed_when_full[i] = 0, true;
  return false;
}

void pyf_watch_for_filling(void *storage, int64_t size) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (size < PYF_HUGE_FROM) return;
  pthread_once(&once, decide);
  /* What cannot fit in memory is meant to be used sparsely. */
  if (!is_wanted || size / PAGE > sysconf(_SC_PHYS_PAGES)) return;
  uintptr_t first = ((uintptr_t)storage + BLOCK - 1) & -BLOCK;
  int64_t blocks = ((uintptr_t)storage + size - first) / BLOCK;
  array *new = calloc(1, sizeof *new + blocks);
  if (!new) return;
  unsigned char is_resident = 0; /* storage that malloc has recycled has no faults to save */
  mincore((void *)(first + (blocks - 1) * BLOCK), PAGE, &is_resident);
  pthread_mutex_lock(&lock);
  forget(first, first + blocks * BLOCK); /* C code may have freed what was here */
  *new = (array){arrays, first, size, blocks, blocks};
  arrays = new;
  if (!(is_resident & 1) && !is_dear() && succeeds_a_full_one(size)) {
    memset(new->states, HUGE, blocks);
    new->unfinished = 0;
    madvise((void *)first, blocks * BLOCK, MADV_HUGEPAGE);
  } else if (!is_watching) {
    is_watching = helper_start(&watcher, watch);
  } else if (!(is_resident & 1)) {
    helper_wake(&watcher);
  }
  pthread_mutex_unlock(&lock);
}

void pyf_stop_watching(void *storage, int64_t size) {
  pthread_mutex_lock(&lock);
  forget((uintptr_t)storage, (uintptr_t)storage + size);
  pthread_mutex_unlock(&lock);
  /* Once it is freed, the address may be another mapping's. */
  uintptr_t block;
  while ((block = __atomic_load_n(&collapsing, __ATOMIC_ACQUIRE)) &&
         block - (uintptr_t)storage < (uintptr_t)size)
    nanosleep(&(struct timespec){.tv_nsec = SHORTEST_SLEEP_NS}, NULL);
}
