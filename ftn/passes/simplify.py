"""`simplify`: folds integer constants, and removes what is repeated or never used.

Lowering reads a whole descriptor at every mention of an array. LLVM would clean that up too, but
more slowly, and the loop passes need to see that two mentions are the same value.
"""

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import Builder
from ftn.ir.core import Address, Const, Op, Region, Value, walk
from ftn.ir.dialects import hlfir
from ftn.ir.dialects.func import functions_of
from ftn.ir.effects import (
    BRANCHES,
    DIVISIONS,
    PURE,
    STORES,
    is_plain,
    is_pure_call,
    place_written,
    places_written,
)
from ftn.ir.folding import FOLDABLE, fold
from ftn.passes.elementals import loop_nest
from ftn.passes.unused import note_reads, remove_unused
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_REPEATABLE = (PURE | DIVISIONS) - {"hlfir.declare"}


class _Canonical(dict[Value, Value]):
    """Maps each value to the one that stands for it; equal constants become one object."""

    __slots__ = ("literals",)
    literals: dict[object, Value]

    def __missing__(self, value: Value) -> Value:
        key: object = value
        if isinstance(value, Const):
            number = value.value
            key = value.type, number.hex() if isinstance(number, float) else number
            if number != number:
                key = value  # NaNs differ in ways that comparing does not show
        elif isinstance(value, Address):
            key = value.symbol
        self[value] = canonical = self.literals.setdefault(key, value)
        return canonical


def _taken_branch(condition: Op, holds: bool) -> list[Op]:
    """Its operations, then ones that give the condition's results their values."""
    ops = condition.regions[not holds].ops
    values = ops.pop().operands if condition.results else []
    for result, value in zip(condition.results, values, strict=True):
        ops.append(hlfir.Declare(condition.loc, [value]))
        ops[-1].results = [result]
    return ops


class _Numbering:
    """One forward sweep over a function. Time counts the writes to memory that it has passed."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.canonical = _Canonical()
        self.canonical.literals = {}
        self.available: dict[object, tuple[Value, int]] = {}
        self.added: list[object] = []
        self.time = 0
        self.last_written: dict[AliasClass | None, int] = {None: 0}
        self.branches = 0
        self.unread: set[Value] = set()

    def note_write(self, key: AliasClass | None) -> None:
        self.time = self.last_written[key] = self.time + 1

    def remember(self, key: object, value: Value) -> None:
        self.available[key] = value, self.time
        self.added.append(key)

    def forget_after(self, mark: int) -> None:
        for key in self.added[mark:]:
            self.available.pop(key, None)
        del self.added[mark:]

    def is_repeated_load(self, op: Op) -> bool:
        result, alias = op.results[0], op.attrs.get("alias")
        key = op.operands[0], result.type
        if known := self.available.get(key):
            written = self.last_written
            changed = self.time if alias is None else max(written[None], written.get(alias, 0))
            if known[1] >= changed:
                self.canonical[result] = known[0]
                return True
        self.remember(key, result)
        self.canonical[result] = result
        return False

    def is_first_use(self, store: Op, before: list[Op]) -> bool:
        """Of a new slot, whose old value nothing can have read."""
        is_new = bool(before) and before[-1].name == "fir.alloca"
        return is_new and store.operands[1].op is before[-1] and is_plain(store)

    def region(self, region: Region) -> None:
        canonical, available = self.canonical, self.available
        start = dominating = len(self.added)
        branches = self.branches
        pending = region.ops[::-1]
        kept: list[Op] = []
        region.ops = kept
        while pending:
            op = pending.pop()
            name = op.name
            op.operands = operands = [canonical[operand] for operand in op.operands]
            if name in _REPEATABLE or (name == "fir.call" and op.results and is_pure_call(op)):
                result = op.results[0]
                if name in FOLDABLE and (number := fold(op, operands)):
                    canonical[result] = canonical[number]
                    continue
                key = name, result.type, *operands, *op.attrs.items()
                if known := available.get(key):
                    canonical[result] = known[0]
                    continue
                self.remember(key, result)
                canonical[result] = result
            elif name == "fir.load" and is_plain(op):
                if self.is_repeated_load(op):
                    continue
            elif name == "hlfir.declare":
                canonical[op.result] = operands[0]
                continue
            elif name == "fir.if" and isinstance(operands[0], Const):
                pending += reversed(_taken_branch(op, bool(operands[0].value)))
                continue
            elif op.regions:
                if self.branches == branches:
                    dominating = len(self.added)
                op = self.construct(op, kept)
            elif name in BRANCHES or name == "cf.label":
                if self.branches == branches:
                    dominating = len(self.added)
                self.branches += 1
                if name == "cf.label":
                    self.forget_after(dominating)
                    self.note_write(None)
            elif (place := place_written(op)) is not None:
                if name not in STORES or not self.is_first_use(op, kept):
                    self.note_write(place.key)
                if name in STORES and is_plain(op):
                    self.remember((operands[1], operands[0].type), operands[0])
            note_reads(op, self.unread)
            kept.append(op)
        self.forget_after(start)

    def construct(self, op: Op, before: list[Op]) -> Op:
        if op.name == "hlfir.elemental":
            self.builder.ops, self.builder.loc = before, op.loc
            op = loop_nest(op, self.builder)
        if op.name == "fir.do_loop":
            for place in places_written(op.body.ops):
                self.note_write(place.key)
        for region in op.regions:
            self.region(region)
        return op


def simplify_function(function: Op, builder: Builder) -> None:
    numbering = _Numbering(builder)
    numbering.region(function.body)
    remove_unused(function.body, numbering.unread)


def _name_slots(function: Op) -> None:
    """A slot that is only loaded and stored meets no other access, whatever lowering said of it."""
    slots: dict[Value, list[Op]] = {}
    exposed: set[Value] = set()
    for op in walk(function.body.ops):
        if op.name == "fir.alloca":
            slots[op.results[0]] = []
        elif op.name == "fir.load" or op.name in STORES:
            exposed.update(op.operands[:-1])
            slots.get(op.operands[-1], []).append(op)
        else:
            exposed.update(op.operands)
    for number, (slot, accesses) in enumerate(slots.items()):
        if slot not in exposed and any("alias" not in op.attrs for op in accesses):
            for op in accesses:
                op.attrs["alias"] = AliasClass(Origin.TEMPORARY, (f"slot{number}",))


def simplify(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    builder = Builder(module)
    for function in functions_of(module):
        _name_slots(function)
        simplify_function(function, builder)
