/* Internal procedures as plain function pointers, with no page both writable and executable.
 *
 * A page of identical stubs is followed by a page of their data. A stub loads its static chain from
 * one page further on, and jumps to the function stored beside it. */
#define _GNU_SOURCE
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "core.h"
#include "storage.h"

enum { PAGE = 4096 };

typedef struct closure {
  void *chain; /* of a free closure, the next free one */
  void *function;
} closure;

static const unsigned char stub[sizeof(closure)] = {
    0x4c, 0x8b, 0x15, 0xf9, 0x0f, 0x00, 0x00, /* mov r10, [rip + PAGE - 7] */
    0xff, 0x25, 0xfb, 0x0f, 0x00, 0x00,       /* jmp [rip + PAGE + 8 - 13] */
    0xcc, 0xcc, 0xcc};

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

void pyf_closure_free(void *code) {
  closure *data = (closure *)((char *)code + PAGE);
  pthread_mutex_lock(&lock);
  data->chain = unused;
  unused = data;
  pthread_mutex_unlock(&lock);
}
