/* A static program has no symbols to look up, so the driver links this in for one. */
#include "newer_routines.h"

#define AS_WEAK(name) extern typeof(name) name __attribute__((weak));
#define AS_ADDRESS(name) name,
EACH_NEWER_ROUTINE(AS_WEAK)

void *const pyf_statically_linked_routines[] = {EACH_NEWER_ROUTINE(AS_ADDRESS)};
