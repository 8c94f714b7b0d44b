"""Reductions that tasks take part in.

Each has an accumulator, which the runtime finds by the address of the variable, or of any copy of
it. A task combines its own copy into that when it ends.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ftn.ir.core import NULL, Value
from ftn.ir.dialects import omp
from ftn.lower.context import Context
from ftn.lower.directives.data_sharing import Copy, DataSharingProcessor
from ftn.lower.entities import Mutable, Storage
from ftn.lower.objects import descriptors
from ftn.lower.values import arrays
from ftn.semantics.directives.nodes import Attribute, DeclaredReduction, Directive, Sharing

# The size of a pyf_reduction_link.
_LINK_SIZE = 40


def with_accumulators(node: Directive) -> list[Sharing]:
    """The construct's entries, and an accumulator for each `reduction(task, ...)`."""
    entries = list(node.sharing.values())
    shared = [entry for entry in entries if entry.modifier == "task"]
    return entries + [replace(entry, attribute=Attribute.TASK_REDUCTION) for entry in shared]


def _links(ctx: Context, processor: DataSharingProcessor) -> Iterator[tuple[Value, Value, Value]]:
    """Each address that tasks may know a variable by, its accumulator's and its original's."""
    own = {
        c.entry.variable: c for c in processor.copies if c.entry.attribute is Attribute.REDUCTION
    }
    for copy in processor.copies:
        assert copy.private is not None
        if copy.entry.attribute is Attribute.IN_REDUCTION:
            original = copy.handle.extra("omp_orig") or NULL
            yield copy.private.address, copy.part.address, original
        elif copy.entry.attribute is Attribute.TASK_REDUCTION:
            known = own[copy.entry.variable].private if copy.entry.modifier else copy.part
            assert known is not None
            storages = [known, copy.private, _contiguous_original(ctx, copy)]
            yield storages[0].address, storages[1].address, storages[2].address
            if isinstance(known, Mutable):  # a procedure may be given only its data
                data = [descriptors.read(ctx, each, known.variable.optional) for each in storages]
                yield data[0].address, data[1].address, data[2].address


def _contiguous_original(ctx: Context, copy: Copy) -> Storage:
    """The original, made contiguous like the accumulator, since tasks assume one layout for both.

    Only a declared reduction reads the original, so no other needs this.
    """
    part = copy.part
    if isinstance(part, Mutable) or not isinstance(copy.entry.operator, DeclaredReduction):
        return part
    return arrays.contiguous(ctx, part)


@contextmanager
def accumulating(ctx: Context, processor: DataSharingProcessor) -> Iterator[None]:
    """Inside the region of `processor`, around what may make tasks."""
    b = ctx.b
    links = [(b.alloca(_LINK_SIZE), *addresses) for addresses in _links(ctx, processor)]
    for link in links:
        b.runtime("pyf_reduction_enter", *link)
    yield
    if any(entry.modifier == "task" for entry in processor.entries):
        b.op(omp.Barrier)
    for link in links:
        b.runtime("pyf_reduction_leave", link[0])
