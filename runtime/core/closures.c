/* Internal procedures as plain function pointers, with no page both writable and executable.
 *
 * A page of identical stubs is followed by a page of their data. A stub loads its static chain from
 * one page further on, and jumps to the function stored beside it. */
#define _GNU_SOURCE
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "core.h"
#include "machine.h"
#include "storage.h"

enum { PAGE = CLOSURE_DISTANCE };

typedef struct closure {
  void *chain; /* of a free closure, the next free one */
  void *function;
} closure;

static const unsigned char stub[sizeof(closure)] = CLOSURE_STUB;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static closure *unused;

static void add_page(void) {
  char *code = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (code == MAP_FAILED) pyf_fatal(NULL, "no memory to pass an internal procedure");
  for (size_t offset = 0; offset < PAGE; offset += sizeof stub) {
    closure *data = (closure *)(code + PAGE + offset);
    memcpy(code + offset, stub, sizeof stub);
    data->chain = unused;
    unused = data;
  }
  __builtin___clear_cache(code, code + PAGE);
  if (mprotect(code, PAGE, PROT_READ | PROT_EXEC))
    pyf_fatal(NULL, "the system forbids the code that passes an internal procedure");
}

void *pyf_closure_new(void *function, void *chain) {
  pthread_mutex_lock(&lock);
  if (!unused) add_page();
  closure *data = unused;
  unused = data->chain;
  pthread_mutex_unlock(&lock);
  *data = (closure){chain, function};
  return (char *)data - PAGE;
}

bool pyf_is_closure(const void *code) { return code && !memcmp(code, stub, sizeof stub); }

void pyf_closure_free(void *code) {
  closure *data = (closure *)((char *)code + PAGE);
  pthread_mutex_lock(&lock);
  data->chain = unused;
  unused = data;
  pthread_mutex_unlock(&lock);
}
