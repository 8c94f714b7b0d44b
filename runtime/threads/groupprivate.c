/* Each team's copies of groupprivate variables, made when it first uses them. Teams that run in
 * turn on one thread use the same storage, since a copy starts undefined. */
#include <pthread.h>
#include <stdlib.h>

#include "storage.h"
#include "threads.h"

typedef struct pyf_team_copy {
  struct pyf_team_copy *next;
  const void *original;
  _Alignas(16) char data[];
} copy;

static copy *find(copy **list, const void *original) {
  copy *each = __atomic_load_n(list, __ATOMIC_ACQUIRE);
  while (each && each->original != original) each = each->next;
  return each;
}

void *pyf_team_copy(void *original, int64_t size) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  copy **list = pyf_current_place ? pyf_current_place->copies : NULL, *found;
  if (!list) return original;
  if ((found = find(list, original))) return found->data;
  copy *made = pyf_allocate(sizeof *made + size, NULL);
  pthread_mutex_lock(&lock);
  if (!(found = find(list, original))) {
    *made = (copy){*list, original};
    __atomic_store_n(list, found = made, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&lock);
  if (found != made) free(made);
  return found->data;
}

void pyf_free_team_copies(copy *list) {
  for (copy *next; list; list = next) {
    next = list->next;
    free(list);
  }
}
