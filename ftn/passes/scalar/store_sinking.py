"""`sink-stores`: an element that both branches of a condition store to is stored to once, after it.

    if (c(i)) then                   if (c(i)) then
      a(i) = x                         t = x
    else                   =>        else
      a(i) = y                         t = y
    end if                           end if
                                     a(i) = t

The vectorizer then blends values in registers instead of making a masked store for each branch.
LLVM does this only where the address is already shared and there are just two branches. It is legal
if the addresses are equal, and nothing later in either branch may touch the element.
"""

from collections.abc import Hashable
from itertools import islice

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, Value, clone, walk
from ftn.ir.dialects import cf, fir
from ftn.ir.dialects.func import Module, functions_of
from ftn.ir.effects import ANYWHERE, Jump, Place, place_of, place_written, places_written
from ftn.passes.analysis.invariance import slice_of
from ftn.passes.analysis.value_numbering import Leaders
from ftn.passes.scalar.cse import simplify
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST_CONDITION = 600  # operations
_OBSTACLES = Jump | cf.Mark | fir.DoLoop | fir.FreeMem


def _place_touched(op: Op) -> Place | None:
    if isinstance(op, fir.Load) and op.is_plain:
        return place_of(op.address, op.alias)
    is_opaque = isinstance(op, fir.Copy) or (isinstance(op, fir.Call) and op.noreturn)
    return ANYWHERE if is_opaque else place_written(op)


def _repeatable(condition: fir.If) -> set[Op]:
    """The operations of its branches that would give the same after it."""
    written = places_written([condition])
    return {
        op
        for region in condition.regions
        for op in region.ops
        if op.is_pure
        or (
            isinstance(op, fir.Load)
            and op.is_plain
            and not any(map(place_of(op.address, op.alias).may_overlap, written))
        )
    }


def _last_stores(branch: Region, leaders: Leaders) -> dict[Hashable, fir.Store]:
    """Those to array elements that nothing later in the branch depends on."""
    stores: dict[Hashable, fir.Store] = {}
    later: set[Place] = set()
    for op in reversed(branch.ops):
        if isinstance(op, fir.Store) and op.is_plain:
            is_last = not any(map(place_of(op.address, op.alias).may_overlap, later))
            if is_last and op.address.op is not None and not isinstance(op.address.op, fir.Alloca):
                stores[op.type, op.alias, leaders[op.address]] = op
        later.update(filter(None, map(_place_touched, walk([op]))))
    return stores


def _sink(condition: fir.If) -> list[Op]:
    """What must follow the condition."""
    if not all(region.ops for region in condition.regions):
        return []
    inside = list(islice(walk([condition]), _LARGEST_CONDITION))
    if len(inside) == _LARGEST_CONDITION or any(isinstance(op, _OBSTACLES) for op in inside):
        return []
    repeatable = _repeatable(condition)
    leaders = Leaders(repeatable.__contains__)
    first, second = (_last_stores(region, leaders) for region in condition.regions)
    following: list[Op] = []
    for key, store in first.items():
        if key not in second:
            continue
        if not condition.results:
            for region in condition.regions:
                region.ops.append(fir.Result(condition.loc, []))
        for region, moved in zip(condition.regions, (store, second[key]), strict=True):
            region.ops.remove(moved)
            region.ops[-1].operands.append(moved.value)
        condition.results.append(Value(store.type, condition))
        store.value = condition.results[-1]
        following += clone([*slice_of([store.address], repeatable), store], {})
    return following


def _visit(region: Region, in_loop: bool) -> bool:
    """Say whether anything changed."""
    changed = False
    original = region.ops
    region.ops = []
    for op in original:
        for nested in op.regions:
            changed |= _visit(nested, in_loop or isinstance(op, fir.DoLoop))
        following = _sink(op) if in_loop and isinstance(op, fir.If) else []
        region.ops += [op, *following]
        changed |= bool(following)
    return changed


def sink_stores(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    b = Builder(module)
    for function in functions_of(module):
        if _visit(function.body, in_loop=False):
            simplify(function.body, b)
