/* Array descriptors and type information, as compiled code lays them out. */
#ifndef PYFLANG_DESCRIPTOR_H
#define PYFLANG_DESCRIPTOR_H

#include "entry.h"

enum { PYF_MAX_RANK = 15 };
enum { PYF_POINTER = 0, PYF_ALLOCATABLE = 1, PYF_OTHER = 2 };

/* A type code is category | kind << 8. */
enum { PYF_UNSIGNED, PYF_INTEGER, PYF_LOGICAL, PYF_REAL, PYF_COMPLEX, PYF_CHARACTER, PYF_DERIVED };
#define PYF_CATEGORY(code) ((code) & 0xff)
#define PYF_KIND(code) ((code) >> 8)

typedef struct {
  int64_t lower, extent, stride; /* the stride is in bytes */
} pyf_dim;

/* The layout of CFI_cdesc_t. For a polymorphic object a pyf_type pointer follows dim[rank - 1]. */
typedef struct {
  char *base;
  size_t element_size;
  int32_t version;
  int8_t rank, attribute;
  int16_t type;
  pyf_dim dim[];
} pyf_descriptor;

/* What is known at run time of a dynamic type. A procedure is null where it would do nothing. */
typedef struct pyf_type {
  int64_t size; /* 0 for character, whose descriptor tells */
  const struct pyf_type *parent;
  int64_t code;
  void (*initialize)(void *object);
  void (*duplicate)(void *object); /* after a bitwise copy: give it allocations of its own */
  void (*release)(void *object);   /* free its allocations and finalize nothing */
  void (*destroy)(pyf_descriptor *objects); /* finalize a scalar or array, then free allocations */
  void (*imitate)(void *object, void *original); /* allocate what is allocated in the original */
  void (*bindings[])(void);
} pyf_type;

static inline const pyf_type *pyf_dynamic_type(const pyf_descriptor *object) {
  const pyf_type *type;
  __builtin_memcpy(&type, &object->dim[object->rank], sizeof type);
  return type;
}

static inline int64_t pyf_element_count(const pyf_descriptor *array) {
  int64_t count = 1;
  for (int d = 0; d < array->rank; d++) count *= array->dim[d].extent;
  return count;
}

/* In bytes, of the element that is `index` places on in array element order. */
static inline int64_t pyf_element_offset(const pyf_dim *dim, int rank, int64_t index) {
  int64_t offset = 0;
  for (int d = 0; d < rank; index /= dim[d++].extent)
    offset += index % dim[d].extent * dim[d].stride;
  return offset;
}

#endif
