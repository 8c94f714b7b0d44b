"""`interchange-loops`: moves the loop that walks along memory to the inside of its nest.

The nest need not be perfect. The loop is split around each inner loop, and a copy of it goes around
every run of other code. What one run hands to the next is kept in an array, so the loop is first
cut into strips of that array's length. Each element still sees its operations in source order.
"""

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import Builder, as_value
from ftn.ir.core import Op, Region, Value, clone, constant_of, free_values, walk
from ftn.ir.effects import ANYWHERE, PURE, STORES
from ftn.ir.types import I64, PTR, Type
from ftn.passes.loops.analysis.invariants import constant_trip_count, is_long_loop
from ftn.passes.loops.analysis.nest import Access, Nest, is_straight
from ftn.passes.loops.analysis.runs import runs_of, scalars_to_expand
from ftn.passes.loops.rewriting import choose_between, keep, rewrite_loops
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_STRIP_LENGTH = 512
_FEWEST_TRIPS = 12  # with fewer, the loop is better left outside
_MOST_OPERATIONS = 1500
_MOST_HANDED_OVER = 8
_STRIDED_COST = 8
_HANDED_OVER = AliasClass(Origin.TEMPORARY, ("handed-over",))


def _moves_by_one(nest: Nest, value: Value, index: Value) -> bool:
    if value is index or value.op is None:
        return value is index
    moving = [operand for operand in value.op.operands if index in nest.inputs(operand)]
    is_shift = value.op.name in ("fir.convert", "arith.addi", "arith.subi") and len(moving) == 1
    return is_shift and _moves_by_one(nest, moving[0], index)


def _cost(nest: Nest, access: Access, index: Value) -> int:
    """Of an access, were the loop of `index` innermost."""
    moving = [s for s in access.subscripts if index in nest.inputs(s.value)]
    if index in nest.inputs(access.base):
        return _STRIDED_COST
    if not moving:
        return 0
    first_stride = nest.signature(access.subscripts[0].stride)
    is_adjacent = len(moving) == 1 and nest.signature(moving[0].stride) == first_stride
    return 1 if is_adjacent and _moves_by_one(nest, moving[0].value, index) else _STRIDED_COST


def _is_recurrence(nest: Nest, store: Access, accesses: list[Access]) -> bool:
    """Whether its loop updates one real number again and again, in an order that must be kept."""
    if not store.is_store or store.loops[-1].body.args[0] in nest.inputs(store.address):
        return False
    value = store.op.operands[0]
    if not (value.type.is_float or value.type.is_complex) or value.op is None:
        return False
    is_read = any(
        not a.is_store and a.address is store.address for a in accesses if a.run == store.run
    )
    return is_read and "reassoc" not in value.op.attrs.get("fastmath", "")


def _is_profitable(nest: Nest) -> bool:
    depth = max((len(access.loops) for access in nest.accesses), default=0)
    deepest = [access for access in nest.accesses if access.loops and len(access.loops) == depth]
    now = sum(_cost(nest, access, access.loops[-1].body.args[0]) for access in deepest)
    costs = [_cost(nest, access, nest.index) for access in deepest]
    if 1 in costs and 2 * sum(costs) < now:
        return True
    # Iterations that each wait for the last can instead run side by side, for many values outside.
    return max(costs, default=0) <= 1 and any(_is_recurrence(nest, a, deepest) for a in deepest)


def _has_movable_structure(nest: Nest, region: Region) -> bool:
    for op in region.ops:
        if is_long_loop(op):
            if any(map(nest.varies, op.operands)) or not _has_movable_structure(nest, op.body):
                return False
        elif not is_straight([op]):
            return False
    return True


class _Sinker:
    """Emits the nest with the outermost loop's iterations `first` to `last` moved inside."""

    def __init__(self, nest: Nest, builder: Builder, scalars: dict[Value, Type]) -> None:
        self.nest = nest
        self.b = builder
        self.scalars = scalars
        self.shared: dict[Value, Value] = {}  # copies of what all the iterations have in common
        self.arrays: dict[Value, Value] = {}
        self.first, self.last = nest.loop.operands[:2]
        self.handed_over: dict[Value, None] = {}
        self._find_handed_over(nest.loop.body)

    def _is_recomputed(self, value: Value) -> bool:
        return (
            value.op is not None
            and value.op.name in PURE
            and not (value.type.is_float or value.type.members)
        )

    def _find_handed_over(self, region: Region) -> None:
        for run, loop in runs_of(region):
            pending = free_values(Region(ops=run))
            seen = set(pending)
            for value in pending:
                if value.op is not None and self.nest.varies(value):
                    if self._is_recomputed(value):
                        pending += [v for v in dict.fromkeys(value.op.operands) if v not in seen]
                        seen.update(value.op.operands)
                    else:
                        self.handed_over[value] = None
            if loop is not None:
                self._find_handed_over(loop.body)

    def _element(self, owner: Value, type: Type, index: Value) -> Value:
        position = self.b.convert(self.b.sub(index, self.first), I64)
        subscript = position, as_value(0), as_value(type.size)
        return self.b.value("hlfir.designate", PTR, self.arrays[owner], *subscript)

    def _key(self, scalar: Value) -> AliasClass | None:
        return next(access.place.key for access in self.nest.accesses if access.address is scalar)

    def _obtain(self, value: Value, copies: dict[Value, Value]) -> None:
        """Make a value of an earlier run available in this one."""
        if value in copies or value.op is None or not self.nest.varies(value):
            return
        if value in self.handed_over:
            element = self._element(value, value.type, copies[self.nest.index])
            copies[value] = self.b.load(value.type, element, _HANDED_OVER)
            return
        for operand in value.op.operands:
            self._obtain(operand, copies)
        self.b.ops += clone([value.op], copies)

    def _emit_run(self, run: list[Op]) -> None:
        b, own = self.b, []
        for op in run:
            if op.results and not op.regions and not self.nest.varies(op.results[0]):
                b.ops += clone([op], self.shared)
            else:
                own.append(op)
        if not own:
            return
        with b.loop(self.first, self.last) as index:
            copies = self.shared | {self.nest.index: index}
            # In a slot meanwhile, a scalar that is set under a condition needs no masked store.
            elements = {a: self._element(a, type, index) for a, type in self.scalars.items()}
            for address, type in self.scalars.items():
                copies[address] = b.alloca(type.size)
                b.store(
                    b.load(type, elements[address], _HANDED_OVER),
                    copies[address],
                    self._key(address),
                )
            for value in free_values(Region(ops=own)):
                self._obtain(value, copies)
            b.ops += clone(own, copies)
            stored = {op.operands[1] for op in walk(own) if op.name in STORES}
            for address, type in self.scalars.items():
                if address in stored:
                    b.store(
                        b.load(type, copies[address], self._key(address)),
                        elements[address],
                        _HANDED_OVER,
                    )
            for value in (r for op in own for r in op.results if r in self.handed_over):
                b.store(copies[value], self._element(value, value.type, index), _HANDED_OVER)

    def _emit_region(self, region: Region) -> None:
        for run, loop in runs_of(region):
            self._emit_run(run)
            if loop is not None:
                body = Region([loop.body.args[0].type])
                bounds = [self.shared.get(bound, bound) for bound in loop.operands]
                copy = self.b.op(loop.name, bounds, [r.type for r in loop.results], [body])
                self.shared.update(zip(loop.body.args, body.args, strict=True))
                self.shared.update(zip(loop.results, copy.results, strict=True))
                with self.b.inside(body):
                    self._emit_region(loop.body)

    def _copy_scalars(self, inward: bool) -> None:
        """Between each scalar and the element that stands for it in the strip's last iteration."""
        for address, type in self.scalars.items():
            if not any(op is address.op for op in walk(self.nest.loop.body.ops)):
                scalar = address, self._key(address)
                element = self._element(address, type, self.last), _HANDED_OVER
                source, target = (scalar, element) if inward else (element, scalar)
                self.b.store(self.b.load(type, *source), *target)

    def emit(self) -> list[Value]:
        """Gives what replaces the loop's results."""
        b, loop = self.b, self.nest.loop
        start, stop, _ = loop.operands
        for owner, type in (self.scalars | {v: v.type for v in self.handed_over}).items():
            self.arrays[owner] = b.alloca(_STRIP_LENGTH * type.size, 64)
        if not self.arrays:
            self._emit_region(loop.body)
        else:
            with b.loop(start, stop, _STRIP_LENGTH) as self.first:
                self.last = b.add(self.first, b.min(b.sub(stop, self.first), _STRIP_LENGTH - 1))
                self._copy_scalars(inward=True)  # in case the loop that sets one never runs
                self._emit_region(loop.body)
                self._copy_scalars(inward=False)
        return [b.add(stop, 1) for _ in loop.results]


def _interchange(loop: Op, builder: Builder) -> bool:
    """Append what replaces the loop, if it is worth replacing."""
    body = list(walk(loop.body.ops))
    trips = constant_trip_count(loop)
    is_plain = constant_of(loop.operands[2]) == 1 and loop.operands[0].type.bits >= 32
    if not is_plain or len(body) > _MOST_OPERATIONS or not any(map(is_long_loop, body)):
        return False
    nest = Nest(loop)
    if ANYWHERE in nest.written or (trips is not None and trips < _FEWEST_TRIPS):
        return False
    if not _is_profitable(nest) or not _has_movable_structure(nest, loop.body):
        return False
    scalars = scalars_to_expand(nest)
    if scalars is None:
        return False
    sinker = _Sinker(nest, builder, scalars)
    if len(scalars) + len(sinker.handed_over) > _MOST_HANDED_OVER:
        return False
    start, stop = (builder.convert(bound, I64) for bound in loop.operands[:2])
    is_long = builder.compare(">=", builder.sub(stop, start), _FEWEST_TRIPS - 1)
    choose_between(builder, loop, is_long, sinker.emit, lambda: keep(builder, loop))
    return True


def interchange_loops(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    rewrite_loops(module, _interchange)
