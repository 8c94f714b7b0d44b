"""Reductions that tasks take part in.

Each has an accumulator, which the runtime finds by the address of the variable, or of any copy of
it. A task combines its own copy into that when it ends.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ftn.ir.core import Value
from ftn.lower.context import Context
from ftn.lower.directives.data_sharing import DataSharingProcessor
from ftn.semantics.directives.nodes import Attribute, Directive, Sharing

# The size of a pyf_reduction_link.
_LINK_SIZE = 32


def with_accumulators(node: Directive) -> list[Sharing]:
    """The construct's entries, and an accumulator for each `reduction(task, ...)`."""
    entries = list(node.sharing.values())
    shared = [entry for entry in entries if entry.modifier == "task"]
    return entries + [replace(entry, attribute=Attribute.TASK_REDUCTION) for entry in shared]


def _links(processor: DataSharingProcessor) -> Iterator[tuple[Value, Value]]:
    """The addresses that tasks may know a variable by, each with its accumulator's."""
    own = {
        c.entry.variable: c for c in processor.copies if c.entry.attribute is Attribute.REDUCTION
    }
    for copy in processor.copies:
        assert copy.private is not None
        if copy.entry.attribute is Attribute.IN_REDUCTION:
            yield copy.private.address, copy.part.address
        elif copy.entry.attribute is Attribute.TASK_REDUCTION:
            known = own[copy.entry.variable].private if copy.entry.modifier else copy.part
            assert known is not None
            yield known.address, copy.private.address


@contextmanager
def accumulating(ctx: Context, processor: DataSharingProcessor) -> Iterator[None]:
    """Inside the region of `processor`, around what may make tasks."""
    b = ctx.b
    links = [(b.alloca(_LINK_SIZE), *pair) for pair in _links(processor)]
    for link in links:
        b.runtime("pyf_reduction_enter", *link)
    yield
    if any(entry.modifier == "task" for entry in processor.entries):
        b.op("omp.barrier")
    for link in links:
        b.runtime("pyf_reduction_leave", link[0])
