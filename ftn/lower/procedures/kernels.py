"""CUDA Fortran's kernels, and their shared memory.

To the host a kernel is an ordinary subroutine, its *stub*. That takes the chevrons of the call from
the runtime, and launches the body on that grid. So kernels can be passed and pointed to.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ftn.ir.builder import ZERO, as_value
from ftn.ir.core import NULL, Address, Label, Region, Value, walk
from ftn.ir.dialects import device, fir, simt
from ftn.ir.dialects.device import runtime_constants
from ftn.ir.types import I32, I64, INTEGERS, PTR, Type
from ftn.lower.context import Context
from ftn.lower.entities import Entity, byte_size, memory_type
from ftn.lower.objects import structures
from ftn.lower.procedures import conventions
from ftn.lower.procedures.conventions import Passing
from ftn.lower.procedures.dummies import Incoming
from ftn.lower.procedures.specifications import declared_entity
from ftn.semantics import tree

_WORD = 8
_RECORD_SIZE = 6 * _WORD  # of a pyf_cuda_kernel
_QUEUE, _DEVICE = 28, 32  # in a pyf_launch, which starts with the seven numbers of the shape

# The offset and type of each piece of something in memory.
_Layout = list[tuple[int, Type]]


def _value_layout(type: tree.Type, size: int) -> _Layout:
    if type.is_trivial and size == tree.type_size(type):
        return [(0, memory_type(type))]
    if (
        type.derived
        and size == type.derived.size
        and (numbers := structures.few_numbers(type.derived))
    ):
        return numbers
    word = min(tree.type_alignment(type), _WORD)
    return [(offset, INTEGERS[8 * word]) for offset in range(0, size, word)]


def _host_layout(dummy: tree.Variable, kernel: tree.Procedure) -> _Layout:
    """Of what comes with an argument in the host's memory: its descriptor, or its value."""
    passing = conventions.passing(dummy, kernel)
    if passing is Passing.MUTABLE and not tree.has_descriptor(dummy):
        return [(0, PTR)]
    if passing in (Passing.MUTABLE, Passing.DESCRIPTOR):
        rank = dummy.rank if tree.is_described(dummy) or passing is Passing.MUTABLE else 0
        size = tree.descriptor_size(rank, dummy.type.polymorphic)
        addresses = (0, size - _WORD * dummy.type.polymorphic)
        return [(at, PTR if at in addresses else I64) for at in range(0, size, _WORD)]
    if dummy.value or passing is Passing.VALUE:
        is_procedure = dummy.type.category is tree.Category.PROCEDURE
        return (
            [(0, PTR)] if is_procedure else _value_layout(dummy.type, tree.storage_size(dummy) or 0)
        )
    return []


def _record(ctx: Context, kernel: tree.Procedure) -> Address:
    assert kernel.inner is not None
    b, name = ctx.b, f"grid.kernel.{Label().number}"
    shared = [each for each in kernel.inner.variables if is_shared(each)]
    most_threads = min([*kernel.launch_bounds[:1], runtime_constants("simt.h")["block_threads"]])
    static_bytes = sum(tree.storage_size(each) or 0 for each in shared)
    facts = static_bytes, most_threads, kernel.execution == "grid_global"
    init = [_WORD, _WORD, *(each.to_bytes(_WORD, "little") for each in facts), _WORD]
    b.symbol(fir.Global, name, size=_RECORD_SIZE, align=_WORD, linkage="internal", init=init)
    with ctx.new_function(f"{name}.register", 0, linkage="internal", constructor=True):
        b.runtime("pyf_cuda_register", Address(name), Address(kernel.link_name))
    return Address(name)


@contextmanager
def launching(
    ctx: Context, kernel: tree.Procedure, incoming: Mapping[tree.Variable, Incoming]
) -> Iterator[dict[tree.Variable, Incoming]]:
    """What is emitted inside is one thread's work. Gives the arguments as that thread has them."""
    b, record, body = ctx.b, _record(ctx, kernel), Region()
    b.module.simt = b.module.devices = True
    launch = b.runtime("pyf_cuda_begin", record, b.where())
    with b.if_(b.not_null(launch)):
        words = {}
        for dummy, given in incoming.items():
            layout, start = _host_layout(dummy, kernel), given.address
            if layout and dummy.optional:
                empty = b.alloca(layout[-1][0] + 16, 16)
                b.fill(empty, 0, layout[-1][0] + 16)
                start = b.select(b.is_null(start), empty, start)
            words[dummy] = [(at, b.load(type, b.offset(start, at))) for at, type in layout]
        present = {v: b.not_null(given.address) for v, given in incoming.items() if v.optional}
        shape = [b.load(I32, b.offset(launch, at)) for at in range(0, _QUEUE, I32.size)]
        place = b.load(PTR, b.offset(launch, _DEVICE)), b.load(I32, b.offset(launch, _QUEUE))
        bounds = dict(zip(("most_threads", "fewest_blocks"), kernel.launch_bounds, strict=False))
        attrs = {"kernel": record.symbol, "cooperative": kernel.execution == "grid_global"}
        with b.inside(b.op(device.Launch, [*place, as_value(0, I32)], (), [Region()]).body):
            b.op(simt.Grid, [launch, *shape], (), [body], **attrs, **bounds)
    with b.inside(body):
        yield {
            dummy: given._replace(address=_own_copy(ctx, words[dummy], present.get(dummy)))
            if words[dummy]
            else given
            for dummy, given in incoming.items()
        }
    for call in walk(body.ops):
        if isinstance(call, fir.Call):
            call.sequential = call.placeless = True


def _own_copy(ctx: Context, words: list[tuple[int, Value]], is_present: Value | None) -> Value:
    b, (last, value) = ctx.b, words[-1]
    address = b.alloca(last + value.type.size, 16 if last else min(value.type.size, 16))
    for offset, word in words:
        b.store(word, b.offset(address, offset))
    return address if is_present is None else b.select(is_present, address, NULL)


def is_shared(variable: tree.Variable) -> bool:
    return variable.residence == "shared" and not variable.dummy


def shared_storage(ctx: Context, variable: tree.Variable) -> Entity:
    """Automatic arrays follow each other in the launch's dynamic bytes. All the assumed-size ones
    start together, after those."""
    b, entity = ctx.b, declared_entity(ctx, variable, NULL)
    b.module.simt = b.module.devices = True
    if (size := tree.storage_size(variable)) is not None:
        entity.address = b.value(simt.Shared, PTR, size=size)
        return entity
    assert variable.scope is not None
    dynamic = [v for v in variable.scope.variables if is_shared(v) and tree.storage_size(v) is None]
    unsized = [each for each in dynamic if tree.has_form(each, tree.ArrayForm.ASSUMED_SIZE)]
    end: Value = ZERO
    for each in (*(each for each in dynamic if each not in unsized), variable):
        align = max(tree.type_alignment(v.type) for v in (unsized if each in unsized else [each]))
        start = end = b.and_(b.add(end, align - 1), -align)
        if each not in unsized:
            end = b.add(start, byte_size(b, declared_entity(ctx, each, NULL)))
        if each is variable:
            break
    entity.address = b.offset(b.value(simt.DynamicShared, PTR, end), start)
    return entity
