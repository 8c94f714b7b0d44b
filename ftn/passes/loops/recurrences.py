"""`carry-recurrences`: what passes from one element of an array to the next stays in a register.

Such a loop runs as fast as that chain. LLVM sends it through memory unless it knows the strides.
"""

from collections import Counter
from collections.abc import Hashable
from functools import partial

from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Op, Value, clone, constant_of, substitute, walk
from ftn.ir.effects import ANYWHERE, STORES, places_written
from ftn.ir.folding import evaluated
from ftn.passes.loops.analysis.invariants import has_iterations, is_long_loop
from ftn.passes.loops.analysis.nest import Access, Nest, is_straight, offset_from
from ftn.passes.loops.lanes import values_at
from ftn.passes.loops.rewriting import rewrite_loops
from ftn.passes.loops.unrolling import unrolled_size, write_out
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST_BODY = 600  # operations, once its short loops are unrolled
_EXTREMES = ("arith.minsi", "arith.maxsi")
_CARRIED = ".carried"  # an alias key

# For each subscript, what it counts from and how far it is from that.
Element = tuple[tuple[Hashable, int], ...]


def _element(nest: Nest, access: Access) -> tuple[Hashable, Element] | None:
    """With what identifies its array. Only of whole elements, subscripted in one step."""
    designate = access.address.op
    if designate is None or designate.attrs or designate.operands[:1] != [access.base]:
        return None
    layout = [access.base, *(part for s in access.subscripts for part in s[1:])]
    if not access.subscripts or any(map(nest.inputs, layout)):
        return None
    element: list[tuple[Hashable, int]] = []
    for subscript in access.subscripts:
        number = constant_of(evaluated(subscript.value, {}))
        offset = offset_from(subscript.value, nest.index)
        if offset is not None:
            element.append((nest.index, offset))
        elif nest.inputs(subscript.value):
            return None
        else:
            element.append(
                (nest.signature(subscript.value), 0) if number is None else (None, number)
            )
    return (access.type, *map(nest.signature, layout)), tuple(element)


def _are_apart(one: Element, other: Element) -> bool:
    return any(a == b and x != y for (a, x), (b, y) in zip(one, other, strict=True))


def _sources(nest: Nest, group: list[Access]) -> dict[Op, tuple[Op, bool]]:
    """The store that each load reads, where that is known, and whether it is an iteration back."""
    described = [found for access in group if (found := _element(nest, access))]
    if len(described) != len(group) or len({array for array, _ in described}) > 1:
        return {}
    step = constant_of(nest.loop.operands[2]) or 0
    pairs = [(access, element) for access, (_, element) in zip(group, described, strict=True)]
    history = [
        (access, tuple((a, x - step * (a is nest.index)) for a, x in element), True)
        for access, element in pairs
        if access.is_store
    ]
    sources = {}
    for access, element in pairs:
        if access.is_store:
            history.append((access, element, False))
            continue
        met = (entry for entry in reversed(history) if not _are_apart(entry[1], element))
        store, stored, is_earlier = next(met, (access, (), False))
        is_moving = any(anchor is nest.index for anchor, _ in element)
        if stored == element and is_moving and store.always and access.always:
            sources[access.op] = store.op, is_earlier
    return sources


def _feeds_itself(loop: Op, sources: dict[Op, tuple[Op, bool]]) -> bool:
    """Whether something carried depends on something carried."""
    waiting = {load.result for load, (_, is_earlier) in sources.items() if is_earlier}
    for op in walk(loop.body.ops):
        inputs = sources[op][0].operands[:1] if op in sources else op.operands
        if not waiting.isdisjoint(inputs):
            waiting.update(op.results)
    return any(
        is_earlier and store.operands[0] in waiting for store, is_earlier in sources.values()
    )


def _compare_carried_last(ops: list[Op], waiting: set[Value]) -> None:
    """`min(min(carried, a), b)` becomes `min(min(a, b), carried)`."""
    uses = Counter(operand for op in walk(ops) for operand in op.operands)
    for outer in list(ops):
        if waiting.isdisjoint(outer.operands):
            continue
        waiting.update(outer.results)
        if outer.name not in _EXTREMES:
            continue
        other, so_far = sorted(outer.operands, key=waiting.__contains__)
        inner = so_far.op
        if inner is None or inner.name != outer.name or uses[so_far] > 1 or other in waiting:
            continue
        ready, carried = sorted(inner.operands, key=waiting.__contains__)
        if ready not in waiting:
            inner.operands, outer.operands = [ready, other], [so_far, carried]
            waiting.remove(so_far)
            ops.remove(inner)
            ops.insert(ops.index(outer), inner)


def _first_value(b: Builder, loop: Op, load: Op) -> Value:
    return values_at(b, loop, [load.result], loop.operands[0])[0]


def _zero(b: Builder, load: Op) -> Value:
    type = load.result.type
    return (
        b.complex(*(as_value(0, part) for part in type.members))
        if type.members
        else as_value(0, type)
    )


def _carry(b: Builder, loop: Op, sources: dict[Op, tuple[Op, bool]]) -> None:
    loads = {store: load for load, (store, is_earlier) in sources.items() if is_earlier}
    slots = {store: b.alloca(load.result.type.size) for store, load in loads.items()}
    for store, load in loads.items():
        first = b.choose(
            has_iterations(b, loop), partial(_first_value, b, loop, load), partial(_zero, b, load)
        )
        b.store(first, slots[store], _CARRIED)
    ops, loop.body.ops = loop.body.ops, []
    with b.inside(loop.body):
        before = {s: b.load(s.operands[0].type, slot, _CARRIED) for s, slot in slots.items()}
        replaced: dict[Value, Value] = {}
        for load, (store, is_earlier) in sources.items():
            stored = store.operands[0]
            replaced[load.result] = before[store] if is_earlier else replaced.get(stored, stored)
        b.ops += (op for op in ops if op not in sources)
        substitute(b.ops, replaced)
        _compare_carried_last(b.ops, set(before.values()))
        # LLVM would pack the quotients of two chains into a vector, and add shuffles to both.
        is_fenced = len(slots) > 1 and any(op.name == "arith.divf" for op in ops)
        for store, slot in slots.items():
            value = store.operands[0]
            if is_fenced and value.type.is_float:
                value = b.llvm("arithmetic.fence", value, pure=True)
            b.store(value, slot, _CARRIED)


def _is_candidate(loop: Op) -> bool:
    body = loop.body.ops
    if constant_of(loop.operands[2]) not in (1, -1) or not is_long_loop(loop):
        return False
    accesses = [op for op in walk(body) if op.name == "fir.load" or op.name in STORES]
    stored = {op.attrs.get("alias") for op in accesses if op.name in STORES}
    addresses = {op.operands[1] for op in accesses if op.name in STORES}
    return (
        any(op.attrs.get("alias") in stored and op.operands[-1] not in addresses for op in accesses)
        and is_straight(body)
        and unrolled_size(body) <= _LARGEST_BODY
        and ANYWHERE not in places_written(body)
    )


def _rewrite(loop: Op, b: Builder) -> bool:
    if not _is_candidate(loop):
        return False
    (model,) = clone([loop], {})
    write_out(model.body, lambda _: True)
    nest = Nest(model)
    sources: dict[Op, tuple[Op, bool]] = {}
    for place in nest.written:
        sources |= _sources(nest, nest.touching(place))
    order = {op: position for position, op in enumerate(model.body.ops)}
    sources = dict(sorted(sources.items(), key=lambda item: order[item[0]]))
    if not _feeds_itself(model, sources):
        return False
    loop.regions = model.regions
    _carry(b, loop, sources)
    b.ops.append(loop)
    return True


def carry_recurrences(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    rewrite_loops(module, _rewrite)
