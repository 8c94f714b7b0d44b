/* The graphs of reach.h that files export. OpenMP programs that use no device link only this. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

/* What all files export, sorted by name when it is next needed. */
static struct {
  pthread_mutex_t lock;
  pyf_edge **edges;
  int64_t count;
  bool is_sorted;
} exports = {.lock = PTHREAD_MUTEX_INITIALIZER};

int __cxa_atexit(void (*action)(void *), void *argument, void *library);

static void forget_exports(void *library) {
  pthread_mutex_lock(&exports.lock);
  int64_t kept = 0;
  for (int64_t i = 0; i < exports.count; i++)
    if (exports.edges[i]->address != library) exports.edges[kept++] = exports.edges[i];
  exports.count = kept;
  pthread_mutex_unlock(&exports.lock);
}

void pyf_reach_export(pyf_edge *node) {
  __cxa_atexit(forget_exports, node->address, node->address);
  int64_t count = 0;
  EACH_EDGE(edge, node) count++;
  pthread_mutex_lock(&exports.lock);
  exports.edges = realloc(exports.edges, (exports.count + count) * sizeof(pyf_edge *));
  if (!exports.edges) pyf_fatal(NULL, "out of memory in the device runtime");
  EACH_EDGE(edge, node) exports.edges[exports.count++] = edge;
  exports.is_sorted = false;
  pthread_mutex_unlock(&exports.lock);
}

static int compare_exports(const void *left, const void *right) {
  const pyf_edge *a = *(pyf_edge *const *)left, *b = *(pyf_edge *const *)right;
  int order = strcmp(a->name, b->name);
  return order ? order : (a->address > b->address) - (a->address < b->address);
}

/* The position of the first export that does not precede the key. */
static int64_t position_of(const pyf_edge *key) {
  int64_t low = 0, high = exports.count;
  while (low < high) {
    int64_t middle = (low + high) / 2;
    if (compare_exports(&exports.edges[middle], &key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static pyf_edge *matching(const pyf_edge *key, int64_t position) {
  pyf_edge *edge = position < exports.count ? exports.edges[position] : NULL;
  bool is_near = edge && (!key->address || edge->address == key->address);
  return is_near && !strcmp(edge->name, key->name) ? edge : NULL;
}

/* Libraries may use one name for different things, so what the asker's own has comes first. */
pyf_edge *pyf_exported(const pyf_edge *asker, int64_t number) {
  pyf_edge key = {.name = asker->name, .address = asker->address};
  pthread_mutex_lock(&exports.lock);
  if (!exports.is_sorted && exports.count)
    qsort(exports.edges, exports.count, sizeof(pyf_edge *), compare_exports);
  exports.is_sorted = true;
  if (!matching(&key, position_of(&key))) key.address = NULL;
  pyf_edge *edge = matching(&key, position_of(&key) + number);
  pthread_mutex_unlock(&exports.lock);
  return edge ? edge + edge->child : NULL;
}
