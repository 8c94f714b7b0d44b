/* What device code can reach from its variables, as `ftn/semantics/offload/reach.py` finds it.
 *
 * A node of that graph is a series of edges, up to one of the kind END. */
#ifndef PYFLANG_REACH_H
#define PYFLANG_REACH_H

#include "device.h"

/* The compiler reads these from here. */
enum {
  PYF_EDGE_END = 0,
  PYF_EDGE_INCLUDE = 1, /* `child` applies too, if there is no `type` or the objects extend it */
  PYF_EDGE_KEY = 2,     /* so does all that any file exports as `name` */
  PYF_EDGE_EXPORT = 3,  /* only in a file's first node: `child` is exported as `name` */
  PYF_EDGE_GLOBAL = 4,  /* `size` bytes at `offset` in a global of `count` bytes at `address` */
  PYF_EDGE_PART = 5,    /* `count` structures at `offset`, numbered from `size` */
  PYF_EDGE_ELEMENT = 6, /* the element whose subscript is at position `offset` of those given */
  PYF_EDGE_HOLDER = 7,  /* a pointer or allocatable of rank `count` and `size` bytes, at `offset` */
  PYF_EDGE_HOST_CODE = 8,   /* `child` is what a procedure without device code reaches */
  PYF_EDGE_HOST_GLOBAL = 9, /* a global of which such code uses the host's copy; may be a holder.
                             * Without an address, it is of a file that tells only the name. */

  PYF_EDGE_WRITES = 0x1,
  PYF_EDGE_MOVES = 0x2, /* a kernel may give the holder other data */
  PYF_EDGE_POINTER = 0x4,
  PYF_EDGE_DESCRIBED = 0x8, /* the holder is a descriptor, and not a bare address */
  PYF_EDGE_POLYMORPHIC = 0x10,
  PYF_EDGE_READS = 0x20, /* without this, a pointer's target is of no use */
  /* The holder is a variable of the construct. One that was present already is the device's own. */
  PYF_EDGE_VARIABLE = 0x40,
};

typedef struct pyf_edge {
  int64_t kind, flags, offset, size, count, element_size;
  int64_t child; /* a node, as a distance in edges; 0 for none */
  int64_t whole; /* likewise, of a holder that moves: all that belongs to its data */
  const pyf_type *type;
  const char *name;
  char *address; /* of a key or an export, the `__dso_handle` of its program or library */
  uint64_t memo; /* the runtime's */
} pyf_edge;

/* Where a part or a holder lies in one object. If length parameters decide that, the edge's
 * `address` is a function that works it out. */
typedef struct {
  int64_t offset, count, element_size;
} pyf_component_place;

static inline pyf_component_place pyf_place_of(const pyf_edge *edge, const char *object) {
  pyf_component_place place = {edge->offset, edge->count, edge->element_size};
  void (*locate)(const char *, pyf_component_place *) = (void *)edge->address;
  if (locate) locate(object, &place);
  return place;
}

/* Called before the program starts. */
ENTRY void pyf_reach_export(pyf_edge *exports);

/* Has a compute construct map what its kernels reach: from a variable that it maps, or, if
 * `objects` is null, the global variables of its callees. `objects` has a dynamic type. */
ENTRY void pyf_maps_follow(pyf_maps *maps, const pyf_descriptor *objects, pyf_edge *node,
                           const int64_t *subscripts);

/* For an assignment of structures that keeps their allocations, since those may be on the device.
 * The first tells whether `target` is present and has the shape of `value`. The second exchanges
 * their values, and copies the target's to the device. `whole` is all that belongs to an element. */
ENTRY bool pyf_device_holds_like(pyf_device *device, const pyf_descriptor *target,
                                 const pyf_descriptor *value);
ENTRY void pyf_device_exchange(pyf_device *device, const pyf_descriptor *target,
                               const pyf_descriptor *value, pyf_edge *whole, const char *name,
                               const char *where);

#endif
