/* Large blocks that are no longer in use, but may soon be wanted again. */
#ifndef PYFLANG_LINGERING_H
#define PYFLANG_LINGERING_H

#include "storage.h"

/* The start of such a block. */
typedef struct pyf_spare {
  struct pyf_spare *next;
  int64_t size;
} pyf_spare;

static inline void add_spare(pyf_spare **list, pyf_spare *spare) {
  spare->next = *list, *list = spare;
}

/* The first that is large enough. Blocks come back in the reverse of the order in which they were
 * taken, so a repeated call finds each of its own at the head of the list. */
static inline pyf_spare *take_spare(pyf_spare **list, int64_t size) {
  while (*list && (*list)->size < size) list = &(*list)->next;
  pyf_spare *found = *list;
  if (found) *list = found->next;
  return found;
}

static inline void release_spares(pyf_spare *list) {
  for (pyf_spare *next; list; list = next) next = list->next, pyf_release(list);
}

void pyf_let_linger(pyf_spare *spare);
pyf_spare *pyf_take_lingering(int64_t size);
/* Frees them all. */
void pyf_end_lingering(void);

#endif
