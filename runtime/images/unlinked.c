/* What a main program compiled with -fcoarray=lib gets from a link without MPI. pyflang's own link
 * sees the section, and links again. */
#include "internal.h"

__attribute__((section(".pyf.needs_mpi"))) void pyf_start_images(void) {
  pyf_fatal(NULL, "this program was compiled with -fcoarray=lib, but linked without MPI; "
                  "link it with the flags that 'pyflang -fcoarray=lib --print-link-flags' gives");
}
