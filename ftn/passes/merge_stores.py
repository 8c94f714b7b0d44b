"""`merge-stores`: a place that both branches of a condition store to is stored to once, after it.

The vectorizer then blends values in registers instead of making a masked store for each branch.
LLVM does this only where the address is already shared and there are just two branches.
"""

from collections.abc import Hashable
from itertools import islice

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, Value, clone, constant_of, functions_of, walk
from ftn.ir.effects import (
    ANYWHERE,
    BRANCHES,
    PURE,
    STORES,
    Place,
    is_plain,
    place_of,
    place_written,
    places_written,
)
from ftn.passes.simplify import simplify_function
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST_CONDITION = 600  # operations
_OBSTACLES = BRANCHES | {"cf.label", "fir.do_loop", "fir.freemem"}


def _place_touched(op: Op) -> Place | None:
    if op.name == "fir.load" and is_plain(op):
        return place_of(op.operands[0], op.attrs.get("alias"))
    return ANYWHERE if op.name == "fir.copy" or "noreturn" in op.attrs else place_written(op)


class _Branch:
    def __init__(self, region: Region) -> None:
        self.region = region
        self._own = set(region.ops)
        self._written = places_written(region.ops)

    def recipe(self, value: Value, ops: dict[Op, None]) -> Hashable:
        """What an address is made from, in a form that compares between branches. `ops` gains the
        operations that would compute it again; one that could not be repeated equals no other."""
        op = value.op
        if op is None or op not in self._own:
            number = constant_of(value)
            return value if number is None else number
        if op.name == "fir.load" and is_plain(op):
            place = place_of(op.operands[0], op.attrs.get("alias"))
            if any(map(place.may_overlap, self._written)):
                return value
        elif op.name not in PURE:
            return value
        parts = [self.recipe(operand, ops) for operand in op.operands]
        ops[op] = None
        return op.name, value.type, *op.attrs.items(), *parts

    def last_stores(self) -> dict[Hashable, Op]:
        """Those to array elements that nothing later in the branch depends on."""
        stores: dict[Hashable, Op] = {}
        later: set[Place] = set()
        for op in reversed(self.region.ops):
            place = _place_touched(op) if op.name in STORES and is_plain(op) else None
            if place is not None and not any(map(place.may_overlap, later)):
                value, address = op.operands
                if address.op is not None and address.op.name != "fir.alloca":
                    stores[value.type, place.key, self.recipe(address, {})] = op
            later.update(filter(None, map(_place_touched, walk([op]))))
        return stores


def _merge(condition: Op) -> list[Op]:
    """What must follow the condition."""
    if not all(region.ops for region in condition.regions):
        return []
    inside = list(islice(walk([condition]), _LARGEST_CONDITION))
    if len(inside) == _LARGEST_CONDITION or any(op.name in _OBSTACLES for op in inside):
        return []
    first, second = map(_Branch, condition.regions)
    others = second.last_stores()
    following: list[Op] = []
    for key, store in first.last_stores().items():
        if key not in others:
            continue
        if not condition.results:
            for region in condition.regions:
                region.ops.append(Op("fir.result", condition.loc, []))
        for region, moved in zip(condition.regions, (store, others[key]), strict=True):
            region.ops.remove(moved)
            region.ops[-1].operands.append(moved.operands[0])
        condition.results.append(Value(store.operands[0].type, condition))
        address: dict[Op, None] = {}
        first.recipe(store.operands[1], address)
        store.operands[0] = condition.results[-1]
        following += clone([*address, store], {})
    return following


def _visit(region: Region, in_loop: bool) -> bool:
    """Say whether anything changed."""
    changed = False
    original = region.ops
    region.ops = []
    for op in original:
        for nested in op.regions:
            changed |= _visit(nested, in_loop or op.name == "fir.do_loop")
        following = _merge(op) if in_loop and op.name == "fir.if" else []
        region.ops += [op, *following]
        changed |= bool(following)
    return changed


def merge_stores(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    builder = Builder(module)
    for function in functions_of(module):
        if _visit(function.body, in_loop=False):
            simplify_function(function, builder)
