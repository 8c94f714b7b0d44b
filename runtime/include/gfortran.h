/* Calling procedures that gfortran compiled. */
#ifndef PYFLANG_GFORTRAN_H
#define PYFLANG_GFORTRAN_H

#include "descriptor.h"

/* Describe a contiguous array in gfortran's way, in `room` of 40 bytes and 24 for each dimension.
 * Gives `room`, or null for an absent array. */
ENTRY void *pyf_gfortran_descriptor(const pyf_descriptor *array, void *room);

#endif
