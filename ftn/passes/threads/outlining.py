"""The one outliner: a region becomes a function of the values that it takes from outside."""

from typing import NamedTuple

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Label, Op, Region, Value, clone, free_values, substitute
from ftn.ir.dialects import func
from ftn.ir.dialects.func import Function
from ftn.ir.sweep import Sweep
from ftn.ir.types import I1, I8, PTR

# What precedes the captured values in a record: a pyf_region.
HEADER_SIZE = 64
# How many operations may be repeated in the function, to spare one captured value.
_MOST_REPEATED = 12


class Outlined(NamedTuple):
    address: Address
    captured: list[Value]
    function: Function


def _repeatable(value: Value, found: dict[Op, None], budget: int) -> None:
    """Add the pure operations that lead to a value, each after those it uses."""
    op = value.op
    if op is None or op in found or budget == 0 or not op.is_pure:
        return
    for operand in op.operands:
        _repeatable(operand, found, budget - 1)
    found[op] = None


def sink_pure_operations(region: Region) -> None:
    """So that globals stay constants inside it, and strides stay multiples of their extents."""
    found: dict[Op, None] = {}
    for value in free_values(region):
        _repeatable(value, found, _MOST_REPEATED)
    values: dict[Value, Value] = {}
    repeated = clone(list(found), values)
    substitute(region.ops, values)
    region.ops[:0] = repeated


def _layout(captured: list[Value]) -> tuple[list[int], int]:
    """Where each value goes in a record, and the record's size."""
    offsets, size = [], HEADER_SIZE
    for value in captured:
        align = min(value.type.size, 16)
        offsets.append(-size % align + size)
        size = offsets[-1] + value.type.size
    return offsets, -size % 16 + size


def outline(b: Builder, region: Region, name: str, packed: bool = False) -> Outlined:
    """With `packed`, the function's one argument is a record that `pack` fills; the region's own
    argument, if it has one, is the record's first word."""
    sink_pure_operations(region)
    captured = free_values(region)
    body = Region([PTR] if packed else [value.type for value in captured])
    attrs: dict[str, object] = {"linkage": "internal"}
    with b.inside(body) as args:
        values = dict(zip(captured, args, strict=False))
        if packed:
            offsets, size = _layout(captured)
            attrs["dereferenceable"] = {0: size}
            for value, offset in zip([*captured, *region.args], [*offsets, 0], strict=False):
                type = I8 if value.type is I1 else value.type
                values[value] = b.convert(b.load(type, b.offset(args[0], offset)), value.type)
        substitute(region.ops, values)
        body.ops += region.ops
        b.op(func.Return)
    symbol = f"{name}.{Label().number}"
    return Outlined(Address(symbol), captured, b.symbol(func.Function, symbol, body, **attrs))


def pack(b: Builder, outlined: Outlined) -> tuple[Value, int]:
    """A record on the stack, and its size."""
    offsets, size = _layout(outlined.captured)
    record = b.alloca(size, 16)
    for value, offset in zip(outlined.captured, offsets, strict=True):
        b.store(b.convert(value, I8) if value.type is I1 else value, b.offset(record, offset))
    return record, size


def outline_with_record(op: Op, sweep: Sweep, kind: str) -> tuple[Address, Value, int]:
    """Outline the operation's region, and give the function, its record and that record's size."""
    sweep.rewrite(op.body)
    host = sweep.function
    assert isinstance(host, Function)
    outlined = outline(sweep.b, op.body, f"{host.sym_name}.{kind}", packed=True)
    if host.source_name:
        outlined.function.source_name = f"{host.source_name}.{kind}"
    return outlined.address, *pack(sweep.b, outlined)
