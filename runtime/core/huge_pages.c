/* Large arrays ask for huge pages: sweeping them then costs far fewer faults and TLB misses. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "storage.h"

/* Twice a huge page, so that the storage holds a whole one wherever it starts. */
enum { HUGE_FROM = 4 << 20 };

void pyf_prefer_huge_pages(void *storage, int64_t size) {
  if (size < HUGE_FROM) return;
  const char *setting = getenv("PYFLANG_HUGE_PAGES");
  if (setting && !strcmp(setting, "0")) return;
  long page = sysconf(_SC_PAGESIZE);
  /* What cannot fit in memory is meant to be used sparsely. */
  if (size / page > sysconf(_SC_PHYS_PAGES)) return;
  uintptr_t start = (uintptr_t)storage & -page;
  madvise((void *)start, (uintptr_t)storage + size - start, MADV_HUGEPAGE);
}
