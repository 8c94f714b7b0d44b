/* Heap storage, and the objects whose type or rank only run time knows. */
#ifndef PYFLANG_STORAGE_H
#define PYFLANG_STORAGE_H

#include "descriptor.h"

/* Storage that `free` releases. A negative size stands for one that overflowed. */
ENTRY FRESH void *pyf_try_allocate(int64_t size);
ENTRY FRESH void *pyf_allocate(int64_t size, const char *where);
ENTRY void free(void *storage);
/* What compiled code calls in place of `free` on the host: it may keep the block for reuse. */
ENTRY void pyf_release(void *storage);
/* Null unless some storage counts against the pool of an OpenMP allocator. */
extern void (*pyf_before_release)(void *storage);
/* Storage of `size` bytes in place of `storage`, with the `used` bytes that this began with. */
ENTRY void *pyf_enlarge(void *storage, int64_t used, int64_t size, const char *where);

/* Storage that the devices can use at the same address; on `cpu`, the heap's. */
ENTRY FRESH void *pyf_try_allocate_managed(int64_t size);
ENTRY FRESH void *pyf_allocate_managed(int64_t size, const char *where);
/* Null until there is some. The first and the last give 0 for other storage. */
typedef struct {
  int64_t (*capacity)(const void *storage);
  void *(*allocate)(int64_t size, const char *where);
  bool (*release)(void *storage);
} pyf_other_heap;
extern const pyf_other_heap *pyf_managed_heap;
/* Null until CUDA Fortran has device or pinned variables. It answers whether this was one. */
extern bool (*pyf_frees_for_cuda)(void *storage);

/* Under valgrind or a sanitizer, which must see each block allocated and freed by itself. */
bool pyf_heap_is_checked(void);

/* Storage that the same thread releases, nearly always before any that it took earlier. */
ENTRY FRESH void *pyf_push_scratch(int64_t size, const char *where);
ENTRY void pyf_pop_scratch(void *storage);
/* For a jump out of procedures: releases all that was taken since the top was as given. */
void *pyf_scratch_top(void);
void pyf_unwind_scratch(void *top);

/* Storage of at least this size gets huge pages in the parts that the program fills. It is twice
 * a huge page, so that the storage holds a whole one wherever it starts. */
enum { PYF_HUGE_FROM = 4 << 20 };
void pyf_watch_for_filling(void *storage, int64_t size);
void pyf_stop_watching(void *storage, int64_t size);

/* Storage of at least this size may be pinned for a GPU. The hook is null until some has been. */
enum { PYF_PINNED_FROM = 256 << 10 };
extern void (*pyf_unpin_freed)(void *storage, int64_t size);

/* A growing sequence of bytes; all zero when empty. Reserving may move what it already holds. */
typedef struct {
  char *base;
  int64_t used, capacity;
} pyf_tape;

ENTRY void *pyf_tape_reserve(pyf_tape *tape, int64_t size);

/* Stores held back until all their values are known. The caller fills the place it is given. */
ENTRY void *pyf_defer_store(pyf_tape *log, void *to, int64_t size, void (*release)(void *));
ENTRY void pyf_commit_stores(pyf_tape *log);

ENTRY void pyf_for_each(const pyf_descriptor *objects, void (*action)(void *));
ENTRY bool pyf_is_contiguous(const pyf_descriptor *array);

/* A contiguous copy of an assumed-rank array, or the array itself; and the way back. */
ENTRY void pyf_pack_descriptor(pyf_descriptor *packed, const pyf_descriptor *array,
                               bool polymorphic);
ENTRY void pyf_unpack_descriptor(const pyf_descriptor *packed, const pyf_descriptor *array,
                                 bool copy_back);

/* These take polymorphic objects. */
ENTRY void pyf_initialize(const pyf_descriptor *objects);
ENTRY void pyf_duplicate(const pyf_descriptor *objects);
ENTRY void pyf_imitate(const pyf_descriptor *contiguous, const pyf_descriptor *originals);
ENTRY void pyf_destroy(pyf_descriptor *objects, bool finalize);
ENTRY bool pyf_extends(const pyf_type *type, const pyf_type *ancestor);

/* An internal procedure and its host's frame, as a plain function pointer. */
ENTRY void *pyf_closure_new(void *function, void *chain);
ENTRY void pyf_closure_free(void *closure);
bool pyf_is_closure(const void *procedure);

ENTRY READS int32_t pyf_compare_strings(const void *left, int64_t left_length, const void *right,
                                        int64_t right_length, int32_t kind);

#endif
