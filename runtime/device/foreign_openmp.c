/* Whether the process holds OpenMP code that another compiler built. The driver looks inside what
 * it links, and leaves a note if there is none (`ftn/driver/linking/foreign_openmp.py`). */
#include <link.h>
#include <string.h>

#include "internal.h"

static const char NOTE[] = "pyflang: no foreign OpenMP";

typedef struct {
  unsigned long long loads; /* how many objects had been loaded when the answer was found */
  bool is_foreign, is_at_program;
} search;

static bool names_openmp_entries(ElfW(Addr) base, const ElfW(Dyn) *entry) {
  ElfW(Addr) names = 0;
  size_t size = 0;
  for (; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
  }
  if (names < base) names += base; /* a read-only dynamic section is not relocated */
  return memmem((void *)names, size, "GOMP_", 5) || memmem((void *)names, size, "__kmpc_", 7);
}

static bool is_thread_library(const char *path) {
  const char *name = basename(path);
  return !strncmp(name, "libgomp.", 8) || !strncmp(name, "libgomp-", 8) ||
         !strncmp(name, "libomp.", 7);
}

/* The program comes first. Without the note it is suspect in any case. */
static int examine(struct dl_phdr_info *object, size_t size, void *state) {
  (void)size;
  search *found = state;
  bool is_suspect = found->is_at_program, has_note = false;
  if (found->is_at_program && found->loads == object->dlpi_adds) return true;
  found->loads = object->dlpi_adds, found->is_at_program = false;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    void *start = (void *)(object->dlpi_addr + segment->p_vaddr);
    if (segment->p_type == PT_NOTE && memmem(start, segment->p_filesz, NOTE, sizeof NOTE))
      has_note = true;
    if (segment->p_type == PT_DYNAMIC && !is_thread_library(object->dlpi_name))
      is_suspect = is_suspect || names_openmp_entries(object->dlpi_addr, start);
  }
  return found->is_foreign = is_suspect && !has_note;
}

bool pyf_has_foreign_openmp(void) {
  static _Thread_local search last = {.loads = -1ULL};
  last.is_at_program = true;
  dl_iterate_phdr(examine, &last);
  return last.is_foreign;
}
