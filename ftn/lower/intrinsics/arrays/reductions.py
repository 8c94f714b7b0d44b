"""SUM, MAXVAL, ANY and their like."""

import math
from collections.abc import Callable, Sequence

from ftn.ir.builder import FALSE, TRUE, Builder, as_value
from ftn.ir.core import NULL, Const, Label, Value, constant_of
from ftn.ir.dialects import arith
from ftn.ir.types import F32, F64, I8, I32, I64
from ftn.lower import checks
from ftn.lower.checking import overflow
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Lowered, Scalar, load, product, value_type
from ftn.lower.intrinsics import library
from ftn.lower.intrinsics.arguments import dimension, mask_of, optional_entity
from ftn.lower.intrinsics.arrays.scanning import (
    Accumulator,
    Source,
    State,
    blocks,
    for_each_lane,
    scan,
    scan_along,
    source_of,
    window,
)
from ftn.lower.intrinsics.reduction_operators import ANY_ORDER, combine, identity
from ftn.lower.intrinsics.scalars import numeric
from ftn.lower.objects import assigning, lifetime
from ftn.lower.values import arrays, characters
from ftn.lower.values.arithmetic import scalar_constant
from ftn.semantics import tree
from ftn.semantics.intrinsics.reduction_operators import BY_INTRINSIC, empty_value
from ftn.semantics.tree import Category

_BLOCK = 256


def _source(call: tree.IntrinsicCall, ctx: Context, stored: bool = False) -> Source:
    keyword, array = next(iter(call.arguments.items()))
    lowered = ctx.entity(array) if stored else ctx.lower(array)
    mask = (lambda _: TRUE) if keyword == "mask" else mask_of(ctx, call, lowered)
    if len(call.arguments) == 1 and ctx.options.opt_level >= 2 and arrays.can_flatten(lowered):
        lowered = arrays.flattened(ctx, lowered)
    return source_of(ctx, lowered, mask)


def _accumulate(
    call: tree.IntrinsicCall,
    ctx: Context,
    accumulator: Accumulator,
    finish: Callable[[State], Value] = lambda state: state[0],
) -> Lowered:
    source = _source(call, ctx)
    if "dim" in call.arguments:
        return scan_along(ctx, source, dimension(ctx, call), accumulator, finish, call.type)
    return finish(scan(ctx, source, accumulator))


def _each_lane(
    call: tree.IntrinsicCall, ctx: Context, reduce: Callable[[Source, Entity], Scalar]
) -> Lowered:
    """Reduce strings or structures, whole or along DIM. `reduce` also gets an element's form."""
    source = _source(call, ctx, stored=True)
    form = arrays.form_of(ctx, source.array, call.type)
    if "dim" not in call.arguments:
        return reduce(source, form)
    return for_each_lane(ctx, source, dimension(ctx, call), form, lambda s: reduce(s, form))


def lower_by_operator(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, type, operator = ctx.b, call.type, BY_INTRINSIC[call.name].name
    if type.category is Category.CHARACTER:
        return _each_lane(call, ctx, lambda s, form: _extreme_string(ctx, operator, s, form))
    if type.category is Category.REAL and operator in ("max", "min"):
        return _extreme_real(call, ctx, operator)
    start, reassociate = identity(operator, type, b), ctx.options.reassociate_reductions

    def step(state: State, x: Scalar, _: Sequence[Value]) -> State:
        if ctx.options.checks and operator in ("add", "mul") and overflow.is_checked(ctx, call):
            return [
                overflow.exact(b, call, "+" if operator == "add" else "*", state[0], load(b, x))
            ]
        return [combine(operator, type, state[0], load(b, x), b, reassociate)]

    accumulator = Accumulator([start], step, neutral=start)
    if operator in ("land", "lor") and "dim" not in call.arguments:
        return _until_settled(call, ctx, accumulator)
    return _accumulate(call, ctx, accumulator)


def _until_settled(call: tree.IntrinsicCall, ctx: Context, accumulator: Accumulator) -> Value:
    """ANY or ALL. Where elements are cheap it stops only between blocks, which vectorize."""
    b, source, (start,) = ctx.b, _source(call, ctx), accumulator.start
    is_cheap = all(
        node.type.is_trivial and not isinstance(node, tree.Call)
        for node in tree.walk(call)
        if isinstance(node, tree.Expr) and node.shape
    )
    if not is_cheap or ctx.options.opt_level < 2:
        stopping = accumulator._replace(is_done=lambda state: b.xor(state[0], start))
        return scan(ctx, source, stopping)[0]
    if (constant_of(product(b, source.array.extents)) or _BLOCK + 1) <= _BLOCK:
        return scan(ctx, source, accumulator)[0]
    result, done = b.slot(start), Label()
    with blocks(ctx, source, _BLOCK) as (starts, extents):
        (value,) = scan(ctx, window(ctx, source, starts, extents), accumulator)
        b.store(value, result)
        b.branch_if(b.xor(value, start), done)
    b.label(done)
    return b.load(start.type, result)


def running_extreme(b: Builder, operator: str, best: Value, x: Value) -> Value:
    """MAX or MIN in a form that vectorizes, for a `best` that is not a NaN."""
    if x.type in (F32, F64):
        return b.running_extreme(operator, best, x)
    return numeric.extreme(b, operator, best, x)


def _extreme_real(call: tree.IntrinsicCall, ctx: Context, operator: str) -> Lowered:
    """NaNs are passed over, unless there is nothing else; no elements at all give HUGE."""
    b, type = ctx.b, call.type
    nan, empty = (scalar_constant(v, type, b) for v in (math.nan, empty_value(operator, type)))

    def step(state: State, element: Scalar, _: Sequence[Value]) -> State:
        x = load(b, element)
        has_number = b.or_(state[1], b.compare("==", x, x))
        return [running_extreme(b, operator, state[0], x), has_number]

    def finish(state: State) -> Value:
        best, has_number, has_element = state
        return b.select(has_number, best, b.select(has_element, nan, empty))

    accumulator = Accumulator(
        [identity(operator, type, b), FALSE, FALSE], step, neutral=nan, notes_any=True
    )
    return _accumulate(call, ctx, accumulator, finish)


def _extreme_string(ctx: Context, operator: str, source: Source, form: Entity) -> Entity:
    result = lifetime.temporary(ctx, form)
    ctx.b.fill(result.address, as_value(0 if operator == "max" else -1, I8), result.size)

    def step(state: State, text: Scalar, _: Sequence[Value]) -> State:
        assert isinstance(text, Entity)
        with ctx.b.if_(characters.compare(ctx, ">" if operator == "max" else "<", text, result)):
            characters.assign(ctx, result, text)
        return state

    scan(ctx, source, Accumulator([], step))
    return result


def lower_count(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, type = ctx.b, value_type(call.type)

    def step(state: State, x: Scalar, _: Sequence[Value]) -> State:
        return [b.add(state[0], b.convert(load(b, x), type), wraps=True)]

    return _accumulate(call, ctx, Accumulator([as_value(0, type)], step))


def lower_norm2(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    """A plain sum of squares, done again with care if it overflowed or may have underflowed."""
    b, type = ctx.b, value_type(call.type)
    wide = F64 if type is F32 else type
    fastmath = ANY_ORDER if ctx.options.reassociate_reductions else None
    zero = as_value(0, wide)

    def add_square(state: State, element: Scalar, _: Sequence[Value]) -> State:
        x = b.convert(load(b, element), wide)
        return [b.add(state[0], b.mul(x, x), fastmath=fastmath)]

    def add_safely(state: State, element: Scalar, _: Sequence[Value]) -> State:
        return [library.libm(b, "hypot", state[0], load(b, element))]

    def add_ordinary_square(state: State, element: Scalar, indices: Sequence[Value]) -> State:
        """Leaves out, and counts, an element whose square could raise a flag."""
        x = load(b, element)
        upper = b.convert(b.binary(arith.ShRUI, b.bitcast(x, I64), 52), I32)
        exponent = b.sub(b.and_(upper, 0x7FF), 1023)
        is_ordinary = b.and_(b.compare(">", exponent, -450), b.compare("<", exponent, 450))
        is_left_out = b.and_(b.not_(is_ordinary), b.compare("/=", x, 0))
        left_out = b.or_(state[1], b.convert(is_left_out, I32))
        return [*add_square(state, b.select(is_ordinary, x, 0), indices), left_out]

    def quiet_norm(source: Source, form: Entity) -> Value:
        def with_care() -> Value:
            return scan(ctx, source, Accumulator([zero], add_safely))[0]

        if type is not F64:
            return with_care()
        start = [zero, as_value(0, I32)]
        total, left_out = scan(ctx, source, Accumulator(start, add_ordinary_square))
        return b.choose(b.compare("==", left_out, 0), lambda: b.llvm("sqrt", total), with_care)

    def norm(source: Source, form: Entity) -> Value:
        if type is not F32 and not ctx.options.may_speculate_reals:
            return quiet_norm(source, form)
        (total,) = scan(ctx, source, Accumulator([zero], add_square))
        root = b.convert(library.llvm(b, "sqrt", total), type)
        if type is F32:
            return root
        smallest = numeric.real_constant(type, 2.0**-900)
        is_safe = b.and_(
            b.compare(">", total, smallest), b.compare("<", total, Const(type, math.inf))
        )
        careful = Accumulator([zero], add_safely)
        return b.choose(is_safe, lambda: root, lambda: scan(ctx, source, careful)[0])

    source = _source(call, ctx, stored=bool(tree.calls_in(call)))
    form = arrays.form_of(ctx, zero, call.type)
    if "dim" not in call.arguments:
        return norm(source, form)
    return for_each_lane(ctx, source, dimension(ctx, call), form, lambda s: norm(s, form))


def lower_reduce(call: tree.IntrinsicCall, ctx: Context) -> Lowered:
    b, operation = ctx.b, call.arguments["operation"]
    given = call.arguments.get("identity")
    fallback = optional_entity(ctx, given) if given else None
    left, right = (tree.Expr(call.loc, call.type, ()) for _ in "xy")
    assert operation.type.interface is not None
    applied = tree.Call(call.loc, call.type, (), operation.type.interface, [left, right], operation)
    if isinstance(operation, tree.ProcedureRef):
        applied.procedure, applied.callee = operation.procedure, None

    def reduce(source: Source, form: Entity) -> Entity:
        result = lifetime.temporary(ctx, form)

        def step(state: State, element: Scalar, _: Sequence[Value]) -> State:
            later, first = b.if_else(state[0])
            with ctx.inside(first):
                lifetime.construct(ctx, result, element)
            with ctx.inside(later), ctx.evaluated({left: result, right: element}):
                assigning.assign(ctx, result, ctx.lower(applied), finalize=False)
            return [TRUE]

        with ctx.if_(b.not_(scan(ctx, source, Accumulator([FALSE], step))[0])):
            message = "'reduce' has no elements, and no 'identity'"
            checks.fail_if(ctx, b.is_null(fallback.address if fallback else NULL), message)
            if fallback is not None:
                lifetime.construct(ctx, result, fallback)
        return lifetime.own(ctx, result)

    return _each_lane(call, ctx, reduce)
