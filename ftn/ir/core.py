"""Values, operations and regions, with the walking and cloning that all of them share.

A region is a flat list of operations. Unstructured control flow is `cf.label` and branches to it,
which may leave enclosing `fir.if` and `fir.do_loop` operations; what varies across labels lives in
memory. Constants and the addresses of symbols are operands in their own right, not operations.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar, TypeVar, cast

from ftn.ir.types import PTR, Type
from ftn.support.per_compilation import fresh_number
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

    def __init__(self) -> None:
        self.number = fresh_number()


class Region:
    __slots__ = ("args", "ops")

    def __init__(self, arg_types: Iterable[Type] = (), ops: list[Op] | None = None) -> None:
        self.args = [Value(type) for type in arg_types]
        self.ops: list[Op] = [] if ops is None else ops


class Operand:
    """Declares an operation's operand at a position, which may count from the end."""

    __slots__ = ("position", "type")

    def __init__(self, position: int, type: Type | None = None) -> None:
        self.position = position
        self.type = type

    def __get__(self, op: Op, owner: object) -> Value:
        return op.operands[self.position]

    def __set__(self, op: Op, value: Value) -> None:
        op.operands[self.position] = value


class Operands:
    """Declares any number of operands, which stand between those that are declared one by one."""

    __slots__ = ("span", "type")

    def __init__(self, start: int = 0, stop: int | None = None, type: Type | None = None) -> None:
        self.span = slice(start, stop)
        self.type = type

    def __get__(self, op: Op, owner: object) -> list[Value]:
        return op.operands[self.span]


Kind = TypeVar("Kind", bound="Op")


class Op:
    """Each kind of operation is a subclass in `ftn.ir.dialects`, which declares all there is to it:

        class Load(Op):
            name = "fir.load"
            result_count = 1
            address = Operand(0, PTR)
            volatile: bool = False

    An annotated name is an attribute, and one without a default must be given. The verifier, the
    printer and the reader work from these declarations.
    """

    __slots__ = ("__dict__", "loc", "operands", "regions", "results")

    name: ClassVar[str]
    result_count: ClassVar[int | None] = 0  # None allows any number
    region_count: ClassVar[int | None] = 0
    region_names: ClassVar[Sequence[str]] = ()  # printed before each region
    spellings: ClassVar[Mapping[str, str]] = {}  # of attributes, where the text differs
    is_pure: ClassVar[bool] = False  # it touches no memory and cannot fail

    def __init__(
        self,
        loc: Location,
        operands: list[Value],
        result_types: Sequence[Type] = (),
        regions: Sequence[Region] = (),
        /,
        **attributes: object,
    ) -> None:
        self.loc = loc
        self.operands = operands
        self.results: list[Value] = []
        for type in result_types:  # a comprehension would cost a call
            self.results.append(Value(type, self))
        self.regions = regions
        self.__dict__ = attributes

    @property
    def attrs(self) -> dict[str, Any]:
        """The attributes that have been given, for code that treats all operations alike."""
        return self.__dict__

    @property
    def result(self) -> Value:
        return self.results[0]

    @property
    def body(self) -> Region:
        return self.regions[0]

    def become(self, kind: type[Kind], /, **attributes: object) -> Kind:
        """Turn into another kind of operation, keeping the operands, results and regions."""
        self.__class__, self.__dict__ = kind, attributes
        return cast(Kind, self)

    def fault(self) -> str | None:
        """What is wrong with it, beyond what the declarations say."""
        return None


class Mark(Op):
    """A place that branches lead to. Control also falls into it."""

    name = "cf.label"
    label: Label


class Branch(Op):
    """Code between it and the next label is dead, but allowed."""

    targets: Sequence[Label] = ()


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
                for region in op.regions[::-1]:
                    pending.append(iter(region.ops))
                break
        else:
            pending.pop()


def find(kind: type[Kind], ops: Iterable[Op]) -> Iterator[Kind]:
    """Those of a kind among `ops` and all that is nested in them."""
    return (op for op in walk(ops) if isinstance(op, kind))


def substitute(ops: Iterable[Op], replacements: dict[Value, Value]) -> None:
    unaffected = replacements.keys().isdisjoint
    for op in walk(ops):
        if not unaffected(op.operands):
            op.operands = [replacements.get(operand, operand) for operand in op.operands]


def free_values(region: Region) -> list[Value]:
    """The values used in a region and defined outside it, in order of first use."""
    defined = set(region.args)
    used: list[Value] = []
    for op in walk(region.ops):
        used += op.operands
        defined.update(op.results)
        for nested in op.regions:
            defined.update(nested.args)
    return [v for v in dict.fromkeys(used) if v not in defined and v.__class__ is Value]


def clone(ops: Sequence[Kind], values: dict[Value, Value]) -> list[Kind]:
    """Copies of `ops` with labels of their own. `values` maps operands, and gains the results."""
    labels: dict[Label, Label] = {}
    branches: list[Branch] = []

    def copy_region(region: Region) -> Region:
        copy = Region(arg.type for arg in region.args)
        values.update(zip(region.args, copy.args, strict=True))
        copy.ops = list(map(copy_op, region.ops))
        return copy

    def copy_op(op: Op) -> Op:
        operands = [values.get(operand, operand) for operand in op.operands]
        types = [result.type for result in op.results]
        regions = [copy_region(region) for region in op.regions] if op.regions else ()
        copy = op.__class__(op.loc, operands, types, regions, **op.__dict__)
        if types:
            values.update(zip(op.results, copy.results, strict=True))
        elif isinstance(copy, Branch):
            branches.append(copy)
        elif isinstance(copy, Mark):
            copy.label = labels.setdefault(copy.label, Label())
        return copy

    copies = [copy_op(op) for op in ops]
    for branch in branches:
        if branch.targets:
            branch.targets = [labels.get(target, target) for target in branch.targets]
    return cast("list[Kind]", copies)


def clone_region(region: Region) -> Region:
    copy = Region(arg.type for arg in region.args)
    copy.ops = clone(region.ops, dict(zip(region.args, copy.args, strict=True)))
    return copy
