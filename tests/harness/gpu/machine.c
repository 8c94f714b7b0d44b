/* The emulated GPU. It stops at the first access that is out of bounds, misaligned, in the wrong
 * space or on another thread's stack, at a data race, and at a barrier that cannot complete. */
#include "machine.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 20, GRANULE = 16, MOST_PINNED = 256 };
static const uint64_t DEVICE_BYTES = 1ull << 34;

typedef struct {
  enum { NEW, READY, AT_BARRIER, AT_SHUFFLE, ENDED } state;
  char *stack;
  void *saved;
  bool has_fenced, has_met;
  uint32_t vote, mode, value, source, mask, site;
  uint64_t met[WARP]; /* when it last left a warp's barrier with each lane */
} thread;

struct position position;
size_t heap_limit = 8 << 20;

static thread threads[MOST_THREADS], *current;
static void *scheduler;
static const kernel *running;
static char (*given)[8];
static bool has_trapped;

_Noreturn void violation(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("emulated GPU: ", stderr);
  vfprintf(stderr, format, arguments);
  if (running)
    fprintf(stderr, ", in %s, block %u, thread %u", running->name, position.ctaid[0],
            position.thread);
  fputc('\n', stderr);
  _exit(86);
}

void *sparse(size_t size) {
  void *start = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                     -1, 0);
  if (start == MAP_FAILED) violation("no room for the emulation");
  return start;
}

/* Memory. No address is used twice. */

static char *bytes;
static struct granule {
  uint8_t space, valid;
} *granules;
/* For each byte, its latest plain read and write: a time, then the thread in the low bits. */
static uint64_t (*history)[2], now, launch_began, block_began, phase_began;
static uint64_t top = 4096;
static struct pinned {
  char *start;
  size_t size;
  bool is_mapped;
} pinned[MOST_PINNED];
static int pinned_count;

void poison(void *storage, size_t size) {
  static const uint32_t pattern = 0x7ffdead5;
  for (size_t i = 0; i + 4 <= size; i += 4) memcpy((char *)storage + i, &pattern, 4);
}

void *storage_at(uint64_t address) {
  return address - DEVICE_BASE < DEVICE_BYTES ? bytes + (address - DEVICE_BASE) : (void *)address;
}

uint64_t reserve(size_t size, int space) {
  if (!bytes) {
    bytes = sparse(DEVICE_BYTES);
    granules = sparse(DEVICE_BYTES / GRANULE * sizeof *granules);
    if (!getenv("MOCK_CUDA_IGNORE_RACES")) history = sparse(DEVICE_BYTES * sizeof *history);
  }
  uint64_t start = (top + 511) & -256;
  if ((top = start + size) >= DEVICE_BYTES) violation("the emulation has run out of addresses");
  for (size_t at = 0; at < size; at += GRANULE)
    granules[(start + at) / GRANULE] =
        (struct granule){space, size - at < GRANULE ? size - at : GRANULE};
  poison(bytes + start, size);
  return DEVICE_BASE + start;
}

static struct granule *granule_at(uint64_t address) {
  uint64_t offset = address - DEVICE_BASE;
  return bytes && offset < DEVICE_BYTES && granules[offset / GRANULE].valid > offset % GRANULE
             ? &granules[offset / GRANULE]
             : NULL;
}

size_t release(uint64_t address) {
  if (!granule_at(address) || granule_at(address - 1)) violation("freeing what was not allocated");
  size_t size = 0;
  for (struct granule *each = granule_at(address); each->valid; each++->valid = 0)
    size += each->valid;
  return size;
}

bool is_device_memory(uint64_t address, size_t size) {
  if (size && is_pinned((void *)address, size, true)) return true;
  for (size_t at = 0; at < size; at += 256)
    if (!granule_at(address + at)) return false;
  return size && granule_at(address + size - 1);
}

void add_pinned(void *start, size_t size, bool is_mapped) {
  if (pinned_count == MOST_PINNED) violation("too many pinned buffers");
  pinned[pinned_count++] = (struct pinned){start, size, is_mapped};
}

void remove_pinned(void *start) {
  for (struct pinned *each = pinned; each < pinned + pinned_count; each++)
    if (each->start == start) *each = pinned[--pinned_count];
}

bool is_pinned(const void *start, size_t size, bool must_be_mapped) {
  for (struct pinned *each = pinned; each < pinned + pinned_count; each++)
    if ((char *)start >= each->start && (char *)start + size <= each->start + each->size)
      return each->is_mapped || !must_be_mapped;
  return false;
}

int space_of(uint64_t address) {
  struct granule *granule = granule_at(address);
  if (granule) return granule->space;
  if (address - (uint64_t)current->stack < STACK_BYTES) return LOCAL;
  return is_pinned((void *)address, 1, true) ? GLOBAL : NOWHERE;
}

static bool is_unordered(uint64_t event, int space) {
  uint64_t time = event / MOST_THREADS;
  if (time < block_began) return space != SHARED && time >= launch_began;
  uint32_t other = event % MOST_THREADS;
  if (other / WARP == position.thread / WARP && time < current->met[other % WARP]) return false;
  return time >= phase_began && other != position.thread;
}

/* A thread that has used a fence is taken to hold a lock. Storing what is there is no race. */
static void look_for_race(uint64_t address, size_t size, int space, const void *new_value) {
  if (current->has_fenced || (new_value && !memcmp(storage_at(address), new_value, size))) return;
  for (uint64_t(*byte)[2] = &history[address - DEVICE_BASE]; size--; byte++) {
    if (is_unordered((*byte)[WRITE], space) || (new_value && is_unordered((*byte)[READ], space)))
      violation("a data race in %s memory", space == SHARED ? "shared" : "global");
    if (new_value || !is_unordered((*byte)[READ], space))
      (*byte)[new_value ? WRITE : READ] = now * MOST_THREADS + position.thread;
  }
}

static void yield(void);

void *reach(uint64_t address, size_t size, int space, int how, const void *new_value) {
  int found = space_of(address);
  struct granule *last = granule_at(address + size - 1);
  if (found == NOWHERE || (!last && granule_at(address)))
    violation("an access to %#lx, which the thread cannot reach", address);
  if (address & (size - 1)) violation("a misaligned access of %zu bytes", size);
  if (space != GENERIC && space != found) violation("an access in the wrong state space");
  if (found == CONST && how != READ) violation("a store to constant memory");
  if (found == LOCAL && how == ATOMIC && !new_value && space == GENERIC)
    violation("an atomic access to local memory");
  if (how == ATOMIC) yield();
  if (!last && how == ATOMIC && !new_value) sched_yield(); /* it may be waiting for the host */
  if (!last) return (void *)address;
  if (history && how != ATOMIC) look_for_race(address, size, found, new_value);
  return storage_at(address);
}

void fence(void) { current->has_fenced = true; }

static size_t heap_used;

void f_malloc(char *result, char *argument) {
  uint64_t size = *(uint64_t *)argument;
  bool fits = size <= heap_limit - heap_used;
  heap_used += fits ? size : 0;
  *(uint64_t *)result = fits ? reserve(size, GLOBAL) : 0;
}

void f_free(char *result, char *argument) {
  (void)result;
  if (*(uint64_t *)argument) heap_used -= release(*(uint64_t *)argument);
}

/* Threads. */

void switch_stacks(void **from, void *to);
__asm__(".text\n.hidden switch_stacks\n.globl switch_stacks\nswitch_stacks:\n"
#ifdef __aarch64__
        "sub sp, sp, 160; stp x29, x30, [sp, 144]\n"
        "stp x19, x20, [sp]; stp x21, x22, [sp, 16]; stp x23, x24, [sp, 32]; stp x25, x26, [sp, 48]\n"
        "stp x27, x28, [sp, 64]; stp d8, d9, [sp, 80]; stp d10, d11, [sp, 96]\n"
        "stp d12, d13, [sp, 112]; stp d14, d15, [sp, 128]\n"
        "mov x2, sp; str x2, [x0]; mov sp, x1\n"
        "ldp x19, x20, [sp]; ldp x21, x22, [sp, 16]; ldp x23, x24, [sp, 32]; ldp x25, x26, [sp, 48]\n"
        "ldp x27, x28, [sp, 64]; ldp d8, d9, [sp, 80]; ldp d10, d11, [sp, 96]\n"
        "ldp d12, d13, [sp, 112]; ldp d14, d15, [sp, 128]\n"
        "ldp x29, x30, [sp, 144]; add sp, sp, 160; ret\n");
enum { SAVED_WORDS = 19, WORDS_ABOVE_RETURN = 0 };
#else
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n");
enum { SAVED_WORDS = 6, WORDS_ABOVE_RETURN = 1 };
#endif

static void yield(void) { switch_stacks(&current->saved, scheduler); }

_Noreturn void end_thread(void) {
  current->state = ENDED;
  yield();
  abort();
}

_Noreturn void trap(void) {
  has_trapped = true;
  end_thread();
}

static void begin_thread(void) {
  running->entry(given);
  end_thread();
}

uint32_t live_lanes(void) {
  uint32_t mask = 0;
  for (uint32_t lane = 0; lane < WARP; lane++)
    mask |= (uint32_t)(threads[position.thread / WARP * WARP + lane].state != ENDED) << lane;
  return mask;
}

uint32_t barrier(bool vote, uint32_t site) {
  current->vote = vote, current->site = site;
  current->state = AT_BARRIER;
  yield();
  return current->vote;
}

/* The lane that a shuffle reads, as the PTX manual defines it for shfl.sync. */
static int source_lane(int mode, int lane, int choice, int bounds) {
  int segment = bounds >> 8 & 31, first = lane & segment, last = first | (bounds & 31 & ~segment);
  choice &= 31;
  if (mode == UP) return lane - choice >= last ? lane - choice : lane;
  int source = mode == DOWN ? lane + choice : mode == BFLY ? lane ^ choice : first | (choice & ~segment);
  return source <= last ? source : lane;
}

/* Once every lane of the mask has come or ended, they exchange their values and go on. PTX lets
 * them meet at different instructions of one kind, but in generated code that is a mistake. */
static bool end_shuffle(thread *warp, uint32_t mask) {
  uint32_t results[WARP], ballot = 0, present = 0, site = 0;
  for (uint32_t lane = 0; lane < WARP; lane++) {
    if (!(mask >> lane & 1) || warp[lane].state == ENDED) continue;
    if (warp[lane].state != AT_SHUFFLE || warp[lane].mask != mask) return false;
    if (present && warp[lane].site != site) violation("lanes meet at different shuffles");
    present |= 1u << lane, site = warp[lane].site;
    ballot |= (warp[lane].value & 1) << lane;
  }
  for (uint32_t lane = 0; lane < WARP; lane++) {
    results[lane] = present >> warp[lane].source & 1 ? warp[warp[lane].source].value : 0x7ffdead5;
    if (warp[lane].mode != MATCH) continue;
    results[lane] = 0;
    for (uint32_t other = 0; other < WARP; other++)
      results[lane] |= (present >> other & (warp[other].value == warp[lane].value)) << other;
  }
  for (uint32_t lane = 0; lane < WARP; lane++) {
    if (!(present >> lane & 1)) continue;
    warp[lane].value = warp[lane].mode == BALLOT ? ballot : results[lane];
    warp[lane].state = READY;
  }
  return true;
}

uint32_t shuffle(int mode, uint32_t value, uint32_t choice, uint32_t bounds, uint32_t mask,
                 uint32_t site) {
  uint32_t lane = position.thread % WARP;
  if (!(mask >> lane & 1)) violation("a shuffle with a wrong mask");
  current->value = value, current->mask = mask, current->mode = mode;
  current->source = source_lane(mode, lane, choice, bounds);
  current->state = AT_SHUFFLE, current->site = site;
  if (!end_shuffle(current - lane, mask)) yield();
  return current->value;
}

void sync_warp(uint32_t mask, uint32_t site) {
  shuffle(BALLOT, 0, 0, 0, mask, site);
  thread *warp = threads + position.thread / WARP * WARP;
  if (!current->has_met) { /* the first to go on sets the time for all */
    now += 2;              /* its lowest bit is the direction of the turns */
    for (uint32_t lane = 0; lane < WARP; lane++) {
      warp[lane].has_met |= mask >> lane & 1;
      for (uint32_t other = 0; other < WARP; other++)
        if (mask >> lane & mask >> other & 1) warp[lane].met[other] = now;
    }
  }
  current->has_met = false;
}

static char *spare_stacks[MOST_THREADS];
static int spare_count;

static void resume(uint32_t number) {
  current = &threads[position.thread = number];
  for (int d = 0; d < 3; number /= position.ntid[d++]) position.tid[d] = number % position.ntid[d];
  if (current->state == NEW) {
    current->stack = spare_count ? spare_stacks[--spare_count] : sparse(STACK_BYTES);
    void **frame = (void **)(current->stack + STACK_BYTES) - 1 - WORDS_ABOVE_RETURN;
    *frame = begin_thread;
    current->saved = frame - SAVED_WORDS;
    current->state = READY;
  }
  switch_stacks(&scheduler, current->saved);
  if (current->state != ENDED) return;
  spare_stacks[spare_count++] = current->stack;
  thread *warp = current - position.thread % WARP;
  for (thread *each = warp; each < warp + WARP; each++)
    if (each->state == AT_SHUFFLE) end_shuffle(warp, each->mask);
}

/* Lets the live threads through, once they are all at the barrier. */
static void open_barrier(uint32_t count) {
  uint32_t vote = 0;
  const thread *first = NULL;
  for (thread *each = threads; each < threads + count; each++) {
    if (each->state == AT_SHUFFLE) violation("deadlock: a shuffle waits for an absent thread");
    if (each->state != AT_BARRIER) continue;
    if (!first) first = each;
    if (each->site != first->site) violation("an aligned barrier that some threads pass elsewhere");
    vote += each->vote;
  }
  for (thread *each = threads; each < threads + count; each++)
    if (each->state == AT_BARRIER) each->vote = vote, each->state = READY, each->has_fenced = false;
  phase_began = ++now;
}

/* Threads take their turns in one direction, then in the other. A warp's first thread may be left
 * alone at a barrier; any other that ends while some wait at one has diverged from them. */
static void run_block(void) {
  uint32_t count = position.ntid[0] * position.ntid[1] * position.ntid[2], live = count;
  block_began = phase_began = ++now;
  for (uint32_t n = 0; n < count || n % WARP; n++) threads[n] = (thread){n < count ? NEW : ENDED};
  while (live) {
    bool has_run = false, has_ended = false;
    for (bool is_busy = true; is_busy && !has_trapped;) {
      is_busy = false;
      for (uint32_t turn = 0; turn < count && !has_trapped; turn++) {
        uint32_t n = now & 1 ? count - 1 - turn : turn;
        if (threads[n].state != NEW && threads[n].state != READY) continue;
        resume(n);
        has_run = is_busy = true;
        live -= threads[n].state == ENDED;
        has_ended |= threads[n].state == ENDED && (phase_began > block_began || n + WARP <= count);
      }
    }
    if (has_trapped) return;
    if (live && (has_ended || !has_run)) violation("a divergent barrier");
    open_barrier(count);
    count_phase(!live);
  }
}

bool run_kernel(const kernel *code, char (*parameters)[8], const struct position *shape,
                const variable *variables) {
  running = code, given = parameters, position = *shape;
  launch_began = ++now;
  if (shape->dynamic_bytes) position.dynamic_shared = reserve(shape->dynamic_bytes, SHARED);
  uint64_t blocks = (uint64_t)shape->nctaid[0] * shape->nctaid[1] * shape->nctaid[2];
  while (blocks-- && !has_trapped) {
    for (uint64_t d = 0, rest = blocks; d < 3; rest /= shape->nctaid[d++])
      position.ctaid[d] = rest % shape->nctaid[d];
    for (const variable *each = variables; each->name; each++)
      if (each->space == SHARED) poison(storage_at(each->address), each->size);
    poison(storage_at(position.dynamic_shared), shape->dynamic_bytes);
    run_block();
  }
  if (shape->dynamic_bytes) release(position.dynamic_shared);
  running = NULL;
  return !has_trapped;
}
