/* Calling procedures that gfortran compiled. */
#ifndef PYFLANG_GFORTRAN_H
#define PYFLANG_GFORTRAN_H

#include "descriptor.h"

/* Describe an array in gfortran's way, in `room` of 40 bytes and 24 for each dimension. Its strides
 * are whole elements. Gives `room`, or null for an absent array. */
ENTRY void *pyf_gfortran_descriptor(const pyf_descriptor *array, void *room);

/* The same for an allocatable or pointer, whose type, rank and attribute are those of `model`. */
ENTRY void *pyf_gfortran_lend(pyf_descriptor *array, const pyf_descriptor *model, bool deallocate,
                              void *room);
ENTRY void pyf_gfortran_take_back(pyf_descriptor *array, const pyf_descriptor *model, void *room);

#endif
