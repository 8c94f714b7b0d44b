"""Decides whether a loop is staged, and which of its operations go in which stage."""

from typing import NamedTuple

from ftn.ir.core import Address, Op, Region, Value, free_values, walk
from ftn.ir.effects import DIVISIONS, PURE, STORES, place_of
from ftn.ir.maths import has_vector_form
from ftn.ir.types import F32, F64
from ftn.passes.loops.analysis.nest import CHANGING, Access, Nest
from ftn.passes.loops.staging.forwarding import cell_of

_CALL_COST, _DIVISION_COST = 8, 1
_WORTH_VECTORS = 2
_WORTH_SELECTING = 24  # operations under the condition
_MOST_HANDED_OVER = 12


class Plan(NamedTuple):
    guards: list[Op]  # nested conditions, each the last operation of the one before
    work: Region  # what the last of them guards; with none, the whole body
    ahead: list[Op]  # the part of the work that is done in vectors
    costly: set[Op]  # those of them that the rest does not repeat
    results: list[Value]  # what they give to the rest
    handed_over: list[Value]  # what the work takes from the code that selects it


def cost_of(op: Op) -> int:
    """Of an operation that vectors make much cheaper."""
    if not op.results or op.results[0].type not in (F32, F64):
        return 0
    callee = op.operands[0] if op.name == "fir.call" else None
    if not isinstance(callee, Address):
        return _DIVISION_COST * (op.name == "arith.divf")
    if callee.symbol.startswith("llvm.sqrt."):
        return _DIVISION_COST
    return _CALL_COST * has_vector_form(callee.symbol)


def _is_computed_from_data(nest: Nest, value: Value, seen: set[Value]) -> bool:
    if value.op is None or value in seen or not nest.varies(value):
        return False
    seen.add(value)
    return value.op.name not in PURE or any(
        _is_computed_from_data(nest, operand, seen) for operand in value.op.operands
    )


def _resists_vectors(nest: Nest) -> bool:
    """Whether it scatters its stores, or an iteration may use the elements of an earlier one."""
    for store in (a for a in nest.accesses if a.is_store and nest.varies(a.address)):
        if _is_computed_from_data(nest, store.address, set()):
            return True
        group = nest.touching(store.place)
        is_one_array = len({nest.signature(access.base) for access in group}) == 1
        is_swept = any(any(nest.slices(access, nest.index)) for access in group)
        if is_one_array and is_swept and not nest.is_sliced(group, nest.index):
            return True
    return False


def _adds_in_order(nest: Nest, ops: list[Op]) -> bool:
    """To a sum that must keep its order, which LLVM cannot do under a mask."""
    stores = (op for op in ops if op.name in STORES and not nest.inputs(op.operands[1]))
    return any(
        (add := store.operands[0].op)
        and add.name in ("arith.addf", "arith.subf")
        and "fastmath" not in add.attrs
        and any(v.op and v.op.operands == store.operands[1:] for v in add.operands)
        for store in stores
    )


def _is_worth_selecting(nest: Nest, work: Region) -> bool:
    """If it is long, or appends to a list or a sum: a condition for that is seldom always true."""
    ops = list(walk(work.ops))
    appends = any(op.name in STORES and CHANGING in nest.inputs(op.operands[1]) for op in ops)
    return (
        appends
        or _adds_in_order(nest, ops)
        or sum(1 + 2 * cost_of(op) for op in ops) >= _WORTH_SELECTING
    )


def _guards(nest: Nest) -> tuple[list[Op], Region]:
    guards: list[Op] = []
    body = nest.loop.body
    while body.ops and (last := body.ops[-1]).name == "fir.if":
        filled = [region for region in last.regions if region.ops]
        if len(filled) != 1 or not _is_worth_selecting(nest, filled[0]):
            break
        guards.append(last)
        body = filled[0]
    return guards, body


def _skips_calls(nest: Nest, work: Region) -> bool:
    """Whether the selecting has library calls under a condition; vectors would make them all."""
    conditional = set(walk(op for op in nest.loop.body.ops if op.name == "fir.if"))
    return any(cost_of(op) == _CALL_COST for op in conditional.difference(walk(work.ops)))


def _can_select_first(nest: Nest, work: Region) -> bool:
    """Whether the code around the work can run for a whole strip before any of the work does.

    Both may set a scalar that neither reads, if every iteration does: the last is not staged.
    """
    inside = set(walk(work.ops))
    always = {cell_of(a.op) for a in nest.accesses if a.is_store and a.always}

    def is_harmless(access: Access) -> bool:
        cell = cell_of(access.op)
        return access.is_store and cell in always and not nest.varies(cell.base)

    return all(
        is_harmless(early) and is_harmless(late)
        for early in nest.accesses
        if early.op not in inside
        for late in nest.accesses
        if late.op in inside
        and (early.is_store or late.is_store)
        and early.place.may_overlap(late.place)
    )


def _ahead(nest: Nest, work: Region) -> list[Op]:
    """The costly operations that need nothing that the work stores, with what they do need."""
    late: set[Value] = set()
    for op in work.ops:
        is_written = op.name == "fir.load" and nest.is_written(
            place_of(op.operands[0], op.attrs.get("alias"))
        )
        if is_written or op.regions or op.name == "fir.alloca" or not late.isdisjoint(op.operands):
            late.update(op.results)
    needed: set[Value] = set()
    ahead = []
    for op in reversed(work.ops):
        is_wanted = cost_of(op) and op.result not in late and nest.varies(op.result)
        if is_wanted or not needed.isdisjoint(op.results):
            needed.update(op.operands)
            ahead.append(op)
    return ahead[::-1]


def _is_steady_load(nest: Nest, value: Value) -> bool:
    is_load = value.op is not None and value.op.name == "fir.load"
    return not nest.varies(value) or (is_load and CHANGING not in nest.inputs(value))


def _is_recomputed(nest: Nest, value: Value, is_used_ahead: bool) -> bool:
    """Addresses and subscripts are, and differences of what is in memory anyway."""
    op = value.op
    if op is None or not nest.varies(value):
        return True
    if not (value.type.is_float or value.type.members):
        return op.name in PURE or op.name in DIVISIONS or _is_steady_load(nest, value)
    parts = op.operands if op.name in ("arith.addf", "arith.subf") else [value]
    return not is_used_ahead and all(_is_steady_load(nest, part) for part in parts)


def _handed_over(nest: Nest, work: Region, ahead: list[Op]) -> list[Value]:
    used_ahead = set(free_values(Region(ops=ahead)))
    queue, handed_over = free_values(Region(ops=work.ops)), []
    seen = set(queue)
    for value in queue:
        if not _is_recomputed(nest, value, value in used_ahead):
            handed_over.append(value)
        elif value.op is not None and nest.varies(value):
            queue += [v for v in dict.fromkeys(value.op.operands) if v not in seen]
            seen.update(value.op.operands)
    return handed_over


def _costly(nest: Nest, ahead: list[Op]) -> set[Op]:
    """With what follows from them."""
    costly: set[Op] = set()
    for op in ahead:
        if nest.varies(op.result) and (cost_of(op) or any(v.op in costly for v in op.operands)):
            costly.add(op)
    return costly


def plan_for(nest: Nest) -> Plan | None:
    guards, work = _guards(nest)
    is_selective = any(nest.varies(guard.operands[0]) for guard in guards)
    if not _resists_vectors(nest) and not (is_selective and _adds_in_order(nest, work.ops)):
        return None
    if guards and (_skips_calls(nest, work) or not _can_select_first(nest, work)):
        guards, work = [], nest.loop.body
    ahead = _ahead(nest, work)
    costly = _costly(nest, ahead)
    if not guards and sum(map(cost_of, costly)) < _WORTH_VECTORS:
        return None
    rest = (op for op in walk(work.ops) if op not in costly)
    results = list(dict.fromkeys(v for op in rest for v in op.operands if v.op in costly))
    handed_over = _handed_over(nest, work, ahead)
    if len(results) + len(handed_over) > _MOST_HANDED_OVER:
        return None
    return Plan(guards, work, ahead, costly, results, handed_over)
