"""Values, operations and regions, with the walking and cloning that all of them share.

A region is a flat list of operations. Unstructured control flow is `cf.label` and branches to it,
which may leave enclosing `fir.if` and `fir.do_loop` operations; what varies across labels lives in
memory. Constants and the addresses of symbols are operands in their own right, not operations.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import count
from typing import Any

from ftn.ir.types import PTR, Type
from ftn.support.source import Location


class Value:
    """The result of `op`, or an argument of a region when `op` is None."""

    __slots__ = ("op", "type")

    def __init__(self, type: Type, op: Op | None = None) -> None:
        self.type = type
        self.op = op


class Const(Value):
    """A signed integer (an i1 is 0 or 1), an exactly representable real, or the null pointer, 0."""

    __slots__ = ("value",)

    def __init__(self, type: Type, value: int | float | Fraction) -> None:
        self.type = type
        self.op = None
        self.value = value


class Address(Value):
    """The address of a function or a global; of a thread-local one, in the thread that uses it."""

    __slots__ = ("symbol",)

    def __init__(self, symbol: str) -> None:
        self.type = PTR
        self.op = None
        self.symbol = symbol


NULL = Const(PTR, 0)


class Label:
    __slots__ = ("number",)
    _numbers = count()

    def __init__(self) -> None:
        self.number = next(self._numbers)


class Region:
    __slots__ = ("args", "ops")

    def __init__(self, arg_types: Iterable[Type] = (), ops: list[Op] | None = None) -> None:
        self.args = [Value(type) for type in arg_types]
        self.ops: list[Op] = [] if ops is None else ops


# Values are bool, int, str, bytes, Type, Label, Address, Const, and lists or dicts of these.
Attributes = dict[str, Any]


class Op:
    __slots__ = ("attrs", "loc", "name", "operands", "regions", "results")

    def __init__(
        self,
        name: str,
        loc: Location,
        operands: list[Value],
        result_types: Sequence[Type] = (),
        attrs: Attributes | None = None,
        regions: Sequence[Region] = (),
    ) -> None:
        self.name = name
        self.loc = loc
        self.operands = operands
        self.results = [Value(type, self) for type in result_types] if result_types else []
        self.attrs = {} if attrs is None else attrs
        self.regions = regions

    @property
    def result(self) -> Value:
        return self.results[0]

    @property
    def body(self) -> Region:
        return self.regions[0]


def constant_of(value: Value) -> int | None:
    """The value of an integer constant."""
    return value.value if isinstance(value, Const) and isinstance(value.value, int) else None


def walk(ops: Iterable[Op]) -> Iterator[Op]:
    """`ops` and all that is nested in them, parents first."""
    pending = [iter(ops)]
    while pending:
        for op in pending[-1]:
            yield op
            if op.regions:
                pending.extend(iter(region.ops) for region in reversed(op.regions))
                break
        else:
            pending.pop()


def substitute(ops: Iterable[Op], replacements: dict[Value, Value]) -> None:
    for op in walk(ops):
        op.operands = [replacements.get(operand, operand) for operand in op.operands]


def free_values(region: Region) -> list[Value]:
    """The values used in a region and defined outside it, in order of first use."""
    defined = set(region.args)
    used: dict[Value, None] = {}
    for op in walk(region.ops):
        used.update(dict.fromkeys(op.operands))
        defined.update(op.results)
        for nested in op.regions:
            defined.update(nested.args)
    return [value for value in used if value not in defined and value.__class__ is Value]


def clone(ops: list[Op], values: dict[Value, Value]) -> list[Op]:
    """Copies of `ops` with labels of their own. `values` maps operands, and gains the results."""
    labels = {op.attrs["label"]: Label() for op in walk(ops) if op.name == "cf.label"}

    def copy_region(region: Region) -> Region:
        copy = Region(arg.type for arg in region.args)
        values.update(zip(region.args, copy.args, strict=True))
        copy.ops = [copy_op(op) for op in region.ops]
        return copy

    def copy_op(op: Op) -> Op:
        attrs = dict(op.attrs)
        if "label" in attrs:
            attrs["label"] = labels[attrs["label"]]
        if "targets" in attrs:
            attrs["targets"] = [labels.get(target, target) for target in attrs["targets"]]
        operands = [values.get(operand, operand) for operand in op.operands]
        types = [result.type for result in op.results]
        copy = Op(op.name, op.loc, operands, types, attrs, [copy_region(r) for r in op.regions])
        values.update(zip(op.results, copy.results, strict=True))
        return copy

    return [copy_op(op) for op in ops]


def clone_region(region: Region) -> Region:
    copy = Region(arg.type for arg in region.args)
    copy.ops = clone(region.ops, dict(zip(region.args, copy.args, strict=True)))
    return copy


def functions_of(module: Op) -> list[Op]:
    return [op for op in module.body.ops if op.name == "func.func"]
