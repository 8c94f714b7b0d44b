/* What the files that were compiled without directives tell of their procedures, as
 * `ftn/lower/plain_code.py` writes it. Only `sim` asks, and so only it pays to make edges of that. */
#include <string.h>

#include "internal.h"

extern const char __start_pyf_plain_code[] __attribute__((weak, visibility("hidden")));
extern const char __stop_pyf_plain_code[] __attribute__((weak, visibility("hidden")));
extern void *__dso_handle;

/* Each record becomes an export of one HOST_CODE edge, whose child has an edge for each word. */
static void export_all(void) {
  const char *start = __start_pyf_plain_code, *stop = __stop_pyf_plain_code;
  int64_t words = 0, records = 0;
  for (const char *word = start; word < stop; word += strlen(word) + 1) *word ? words++ : records++;
  if (!records) return;
  int64_t size = (words + 3 * records + 1) * sizeof(pyf_edge);
  pyf_edge *exports = memset(pyf_device_realloc(NULL, size), 0, size);
  pyf_edge *export = exports, *next = exports + records + 1;
  for (const char *word = start; word < stop; word++, export++, next++) {
    *export = (pyf_edge){PYF_EDGE_EXPORT, .child = next - export, .name = word};
    export->address = (char *)&__dso_handle;
    *next = (pyf_edge){PYF_EDGE_HOST_CODE, .child = 2};
    for (next += 2; *(word += strlen(word) + 1); next++) {
      bool is_user = *word == '=';
      *next = (pyf_edge){is_user ? PYF_EDGE_HOST_GLOBAL : PYF_EDGE_KEY, .name = word + is_user};
    }
  }
  pyf_reach_export(exports);
}

void pyf_export_plain_code(void) {
  static pyf_once once = {.lock = PTHREAD_MUTEX_INITIALIZER};
  pyf_do_once(&once, export_all);
}
