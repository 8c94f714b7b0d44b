/* Shadow memory: a check's own record of each piece of the program's memory. It is mapped on first
 * use, a chunk at a time, and starts as zero. */
#ifndef PYFLANG_SHADOW_H
#define PYFLANG_SHADOW_H

#include <sys/mman.h>

#include "core.h"

enum { CHUNK_BITS = 24, CHUNK_BYTES = 1 << CHUNK_BITS, CHUNKS = 1 << (48 - CHUNK_BITS) };

/* Maps `size` bytes for `*place`, unless another thread is first to. */
static __attribute__((noinline)) void *map_once(void *place, size_t size) {
  void *theirs = NULL, *ours = mmap(NULL, size, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (ours == MAP_FAILED) pyf_fatal(NULL, "there is not enough address space for -fcheck");
  if (__atomic_compare_exchange_n((void **)place, &theirs, ours, false, __ATOMIC_ACQ_REL,
                                  __ATOMIC_ACQUIRE))
    return ours;
  munmap(ours, size);
  return theirs;
}

/* The `size` bytes that shadow the chunk that holds an address. */
static inline void *shadow_chunk(void ***table, uintptr_t address, size_t size) {
  void **chunks = __atomic_load_n(table, __ATOMIC_ACQUIRE) ?: map_once(table, CHUNKS * sizeof(void *));
  void **place = chunks + (address >> CHUNK_BITS) % CHUNKS;
  return __atomic_load_n(place, __ATOMIC_ACQUIRE) ?: map_once(place, size);
}

#endif
