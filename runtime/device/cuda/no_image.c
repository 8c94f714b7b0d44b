/* pyflang's link step replaces this. Each shared library has its own. */
#include "gpu.h"

__attribute__((weak, visibility("hidden"))) const pyf_image pyf_program_image = {.is_linked = false};
