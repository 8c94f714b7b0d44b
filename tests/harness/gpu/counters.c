/* Counts what a kernel would cost on a GPU. counters.py describes the figures.
 *
 * Threads run one at a time here, so warps are reconstructed: between two barriers, the lanes of a
 * warp are taken to execute an instruction together when each reaches it for the same time (first,
 * second and so on). That is exact for a loop or a condition, and optimistic for nests of loops
 * whose lengths differ between lanes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"

enum { WARPS = MOST_THREADS / WARP, MOST_SITES = 1 << 18, SECTOR = 32 };

/* A site is a basic block or a memory access. */
static struct visits {
  uint64_t phase;
  uint32_t most, by_lane[WARP];
} (*visits)[MOST_SITES];
static struct {
  uint32_t line;
  uint64_t executions;
} profile[MOST_SITES];
static uint32_t site_count;
static uint64_t phase = 1, by_thread[MOST_THREADS];
static struct {
  uint64_t instructions, warp_instructions, longest_thread, accesses, sectors, bytes, atomics,
      shared_atomics, local_accesses, barriers;
} total;

/* The sectors that each warp access of this phase has touched, as a hash set. */
static struct touch {
  uint64_t phase, access, sector;
} *touched;
static size_t touched_capacity, touched_count;

static bool add_touch(struct touch new) {
  if (2 * touched_count >= touched_capacity) {
    struct touch *old = touched, *end = old + touched_capacity;
    touched_capacity = touched_capacity ? 4 * touched_capacity : 1 << 12;
    touched = calloc(touched_capacity, sizeof *touched), touched_count = 0;
    for (struct touch *each = old; each < end; each++)
      if (each->phase == phase) add_touch(*each);
    free(old);
  }
  for (size_t at = (new.access * 0x9e3779b97f4a7c15 + new.sector) * 0xff51afd7ed558ccd >> 32;; at++) {
    struct touch *slot = &touched[at % touched_capacity];
    if (slot->phase != phase) return *slot = new, touched_count++, true;
    if (slot->access == new.access && slot->sector == new.sector) return false;
  }
}

/* How often this thread has been here. `executions` grows if it is the first of its warp. */
static uint32_t visit(uint32_t site, uint64_t *executions) {
  if (!visits) visits = sparse(WARPS * sizeof *visits);
  if (site >= MOST_SITES) violation("too much code to count");
  struct visits *here = &visits[position.thread / WARP][site];
  if (here->phase != phase) *here = (struct visits){phase};
  uint32_t times = ++here->by_lane[position.thread % WARP];
  if (times > here->most) here->most = times, ++*executions;
  return times;
}

void count_block(uint32_t site, uint32_t line, uint32_t length) {
  uint64_t is_first = 0;
  visit(site, &is_first);
  by_thread[position.thread] += length;
  total.warp_instructions += is_first * length;
  profile[site].line = line, profile[site].executions += is_first;
  if (site >= site_count) site_count = site + 1;
}

void count_access(uint32_t site, uint64_t address, size_t size, int how) {
  int space = space_of(address);
  total.local_accesses += space == LOCAL;
  total.shared_atomics += space == SHARED && how == ATOMIC;
  if (space != GLOBAL) return;
  total.atomics += how == ATOMIC;
  total.bytes += size;
  uint64_t access = (uint64_t)visit(site, &total.accesses) * MOST_SITES + site;
  access = access * WARPS + position.thread / WARP;
  total.sectors += add_touch((struct touch){phase, access, address / SECTOR});
}

void count_phase(bool ends_block) {
  phase++, touched_count = 0;
  total.barriers += !ends_block;
  for (uint64_t *each = by_thread; ends_block && each < by_thread + MOST_THREADS; *each++ = 0) {
    total.instructions += *each;
    if (*each > total.longest_thread) total.longest_thread = *each;
  }
}

void write_counts(FILE *log) {
#define WRITE_COUNT(name) fprintf(log, " " #name "=%lu", total.name)
  WRITE_COUNT(instructions), WRITE_COUNT(warp_instructions), WRITE_COUNT(longest_thread);
  WRITE_COUNT(accesses), WRITE_COUNT(sectors), WRITE_COUNT(bytes), WRITE_COUNT(atomics);
  WRITE_COUNT(shared_atomics), WRITE_COUNT(local_accesses), WRITE_COUNT(barriers);
  for (uint32_t site = 0; site < site_count; site++)
    if (profile[site].executions)
      fprintf(log, " %u=%lu", profile[site].line, profile[site].executions);
  fputc('\n', log);
  memset(&total, 0, sizeof total), memset(profile, 0, site_count * sizeof *profile);
  site_count = 0;
}
