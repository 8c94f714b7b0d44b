"""`carry-recurrences`: what passes from one element of an array to the next stays in a register.

Such a loop runs as fast as that chain. LLVM sends it through memory unless it knows the strides.
"""

from collections import Counter
from collections.abc import Hashable
from functools import partial

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Op, Region, Value, clone, constant_of, substitute, walk
from ftn.ir.effects import STORES
from ftn.passes.loops.analysis.invariants import has_iterations
from ftn.passes.loops.analysis.nest import Access, Nest, offset_from
from ftn.passes.loops.analysis.shapes import is_plain_innermost
from ftn.passes.loops.lanes import values_at
from ftn.passes.loops.rewriting import rewrite_loops
from ftn.passes.loops.unrolling import write_out
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_EXTREMES = ("arith.minsi", "arith.maxsi")
_CARRIED = AliasClass(Origin.TEMPORARY, ("carried",))

Element = tuple[Value, ...]  # its subscripts


def _element(nest: Nest, access: Access) -> tuple[Hashable, Element] | None:
    """With what identifies its array. Only of whole elements, subscripted in one step."""
    designate = access.address.op
    if designate is None or designate.attrs or designate.operands[:1] != [access.base]:
        return None
    layout = [access.base, *(part for s in access.subscripts for part in s[1:])]
    if not access.subscripts or any(map(nest.inputs, layout)):
        return None
    values = tuple(subscript.value for subscript in access.subscripts)
    if any(nest.inputs(v) and offset_from(v, nest.index) is None for v in values):
        return None
    return (access.type, *map(nest.signature, layout)), values


def _position(nest: Nest, value: Value, back: int) -> tuple[Hashable, int]:
    anchor, offset = nest.anchored(value)
    return anchor, offset - back * (anchor is nest.index)


def _meet(nest: Nest, stored: Element, loaded: Element, back: int) -> bool | None:
    """Whether they are one element, the index having moved by `back`; None if that may be."""
    is_same = True
    for one, other in zip(stored, loaded, strict=True):
        (anchor, at), (other_anchor, other_at) = _position(nest, one, back), nest.anchored(other)
        if anchor == other_anchor and at != other_at:
            return False
        for fixed, moving in ((one, other), (other, one)):
            offset = offset_from(moving, nest.index)
            if offset is not None and nest.is_beyond(fixed, nest.index, offset):
                return False
        is_same &= anchor == other_anchor
    return is_same or None


def _elements(nest: Nest, group: list[Access]) -> list[tuple[Access, Element]]:
    """None of them, unless all are of one array."""
    described = [found for access in group if (found := _element(nest, access))]
    if len(described) != len(group) or len({array for array, _ in described}) > 1:
        return []
    return [(access, element) for access, (_, element) in zip(group, described, strict=True)]


def _sources(nest: Nest, elements: list[tuple[Access, Element]]) -> dict[Op, tuple[Op, bool]]:
    """The store that each load reads, where that is known, and whether it is an iteration back."""
    step = constant_of(nest.loop.operands[2]) or 0
    history = [(access, element, step) for access, element in elements if access.is_store]
    sources = {}
    for access, element in elements:
        if access.is_store:
            history.append((access, element, 0))
            continue
        for store, stored, back in reversed(history):
            is_same = _meet(nest, stored, element, back)
            if is_same and store.always and access.always:
                sources[access.op] = store.op, bool(back)
            if is_same is not False:
                break
    return sources


def _final_stores(nest: Nest, elements: list[tuple[Access, Element]], known: set[Op]) -> set[Op]:
    """Those to a fixed element that nothing else in the loop will touch: a running sum's."""
    left = [(access, element) for access, element in elements if access.op not in known]
    return {
        store.op
        for store, stored in left
        if store.is_store and not any(map(nest.inputs, stored))
        if all(a is store or _meet(nest, stored, element, 0) is False for a, element in left)
    }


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


def _carry(b: Builder, loop: Op, sources: dict[Op, tuple[Op, bool]], final: set[Op]) -> None:
    loads = {store: load for load, (store, is_earlier) in sources.items() if is_earlier}
    slots = {store: b.alloca(load.result.type.size) for store, load in loads.items()}
    for store, load in loads.items():
        first = b.choose(
            has_iterations(b, loop), partial(_first_value, b, loop, load), partial(_zero, b, load)
        )
        b.store(first, slots[store], _CARRIED)
    sunk, after = [store for store in slots if store in final], Region()
    with b.inside(after):
        for store in sunk:
            (address,) = values_at(b, loop, store.operands[1:], loop.operands[0])
            total = b.load(store.operands[0].type, slots[store], _CARRIED)
            b.op(store.name, (total, address), **store.attrs)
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
        is_fenced = len(slots) - len(sunk) > 1 and any(op.name == "arith.divf" for op in ops)
        for store, slot in slots.items():
            value = store.operands[0]
            if is_fenced and value.type.is_float:
                value = b.llvm("arithmetic.fence", value, pure=True)
            b.store(value, slot, _CARRIED)
    loop.body.ops = [op for op in loop.body.ops if op not in sunk]
    b.ops.append(loop)
    if sunk:
        b.op("fir.if", [has_iterations(b, loop)], (), [after, Region()])


def _steps_with(element: Value, index: Value) -> bool:
    subscripts = element.op.operands[1::3] if element.op else []
    return any(offset_from(subscript, index) is not None for subscript in subscripts)


def _is_candidate(loop: Op) -> bool:
    body = loop.body.ops
    if not is_plain_innermost(loop, (1, -1)):
        return False
    accesses = (op for op in walk(body) if op.name == "fir.load" or op.name in STORES)
    elements = [op for op in accesses if (a := op.operands[-1].op) and a.name == "hlfir.designate"]
    stores = [op for op in elements if op.name in STORES]
    stored = {op.attrs.get("alias") for op in stores}
    swept = {op.operands[1] for op in stores if _steps_with(op.operands[1], loop.body.args[0])}
    return any(op.attrs.get("alias") in stored and op.operands[-1] not in swept for op in elements)


def _rewrite(loop: Op, b: Builder) -> bool:
    if not _is_candidate(loop):
        return False
    (model,) = clone([loop], {})
    write_out(model.body, lambda _: True)
    nest = Nest(model)
    sources: dict[Op, tuple[Op, bool]] = {}
    final: set[Op] = set()
    for place in nest.written:
        elements = _elements(nest, nest.touching(place))
        sources |= _sources(nest, elements)
        final |= _final_stores(nest, elements, set(sources))
    order = {op: position for position, op in enumerate(model.body.ops)}
    sources = dict(sorted(sources.items(), key=lambda item: order[item[0]]))
    if not _feeds_itself(model, sources):
        return False
    loop.regions = model.regions
    _carry(b, loop, sources, final)
    return True


def carry_recurrences(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    rewrite_loops(module, _rewrite)
