"""`merge-stores`: a place that both branches of a condition store to is stored to once, after it.

The vectorizer then blends values in registers instead of making a masked store for each branch.
LLVM does this only where the address is already shared and there are just two branches.
"""

from collections.abc import Hashable
from itertools import islice

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, Value, clone, constant_of, walk
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import functions_of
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
    def __init__(self, region: Region, recipes: dict[Hashable, Value]) -> None:
        """`recipes` is shared by the branches, and has the first value that each one made."""
        self.region = region
        self._made_like: dict[Value, Value] = {}
        written = places_written(region.ops)
        for op in region.ops:
            place = _place_touched(op) if op.name == "fir.load" and is_plain(op) else None
            if op.name in PURE or (place and not any(map(place.may_overlap, written))):
                parts = map(self._identity, op.operands)
                recipe = op.name, op.result.type, *op.attrs.items(), *parts
                self._made_like[op.result] = recipes.setdefault(recipe, op.result)

    def _identity(self, value: Value) -> Hashable:
        """In a form that compares between branches. What cannot be repeated equals nothing else."""
        number = constant_of(value)
        return self._made_like.get(value, value) if number is None else number

    def computing(self, value: Value) -> list[Op]:
        """The operations that would compute a value again."""
        needed, ops = {value}, []
        for op in reversed(self.region.ops):
            if op.results and op.results[0] in needed:
                needed.update(op.operands)
                ops.append(op)
        return ops[::-1]

    def last_stores(self) -> dict[Hashable, Op]:
        """Those to array elements that nothing later in the branch depends on."""
        stores: dict[Hashable, Op] = {}
        later: set[Place] = set()
        for op in reversed(self.region.ops):
            place = _place_touched(op) if op.name in STORES and is_plain(op) else None
            if place is not None and not any(map(place.may_overlap, later)):
                value, address = op.operands
                if address.op is not None and address.op.name != "fir.alloca":
                    stores[value.type, place.key, self._identity(address)] = op
            later.update(filter(None, map(_place_touched, walk([op]))))
        return stores


def _merge(condition: Op) -> list[Op]:
    """What must follow the condition."""
    if not all(region.ops for region in condition.regions):
        return []
    inside = list(islice(walk([condition]), _LARGEST_CONDITION))
    if len(inside) == _LARGEST_CONDITION or any(op.name in _OBSTACLES for op in inside):
        return []
    recipes: dict[Hashable, Value] = {}
    first, second = (_Branch(region, recipes) for region in condition.regions)
    others = second.last_stores()
    following: list[Op] = []
    for key, store in first.last_stores().items():
        if key not in others:
            continue
        if not condition.results:
            for region in condition.regions:
                region.ops.append(fir.Result(condition.loc, []))
        for region, moved in zip(condition.regions, (store, others[key]), strict=True):
            region.ops.remove(moved)
            region.ops[-1].operands.append(moved.operands[0])
        condition.results.append(Value(store.operands[0].type, condition))
        store.operands[0] = condition.results[-1]
        following += clone([*first.computing(store.operands[1]), store], {})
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
