"""WHERE and FORALL.

Each statement in their bodies runs over the whole space before the next begins. A `Space` emits the
loops and guards around a statement; masks and inner bounds, which must not see the stores, are
evaluated once onto tapes and read back on each pass. Where no store can change what another
statement reads, a WHERE construct is one loop instead, and needs no tape.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace

from ftn.ir.builder import TRUE, ZERO, as_value
from ftn.ir.core import NULL, Value
from ftn.ir.types import I8, I64, PTR
from ftn.lower.context import Context, lowers
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Lowered,
    Mutable,
    Scalar,
    byte_size,
    contiguous_dims,
    element_at,
    entity_of,
    load,
    memory_type,
    product,
)
from ftn.lower.objects import descriptors, lifetime, structures
from ftn.lower.objects.tapes import Tape
from ftn.lower.procedures import arguments, calls
from ftn.lower.statements import assignment, loops
from ftn.lower.values import arrays, designators
from ftn.semantics import tree
from ftn.semantics.analysis import overlap
from ftn.support.records import value_record

# What the tape of a WHERE branch says of an element.
_OUTSIDE, _TAKEN, _PENDING = 0, 1, 2
_MOST_FUSED = 48  # each statement is compared with every other
_BYTE = tree.Type(tree.Category.INTEGER, 1)

Rule = Callable[[Sequence[Value]], Scalar]
Step = Callable[[Sequence[Value]], None]


@value_record
class Space:
    """The FORALL iterations, and within each the WHERE elements, that a statement applies to."""

    iterate: Callable[[], AbstractContextManager[object]] = nullcontext
    forall: tree.Forall | None = None  # the outermost
    mask: tuple[Tape, int] | None = None  # a tape, and what it says of the elements that count

    @contextmanager
    def each_iteration(self) -> Iterator[None]:
        if self.mask is not None:
            self.mask[0].rewind()
        with self.iterate():
            yield

    def guard(self, ctx: Context, extents: Sequence[Value]) -> Callable[[Sequence[Value]], Value]:
        """Once in each iteration: the test of whether an element counts."""
        if self.mask is None:
            return lambda indices: TRUE
        tape, wanted = self.mask
        states = _bytes_at(ctx, tape.read(product(ctx.b, extents)), extents)
        return lambda at: ctx.b.compare("==", load(ctx.b, element_at(ctx.b, states, at)), wanted)


def _bytes_at(ctx: Context, address: Value, extents: Sequence[Value]) -> Entity:
    return lifetime.shaped(ctx, entity_of(ctx.b, _BYTE, address), extents)


def _sides(statement: tree.Stmt) -> tuple[tree.Expr, tree.Expr]:
    if isinstance(statement, tree.Assign | tree.PointerAssign):
        return statement.target, statement.value
    assert isinstance(statement, tree.CallStmt) and isinstance(statement.call, tree.Call)
    target, value = statement.call.arguments
    assert target is not None and value is not None
    return target, value


def _assignments(construct: tree.Stmt) -> list[tree.Stmt]:
    kinds = tree.Assign | tree.PointerAssign | tree.CallStmt
    return [node for node in tree.walk(construct) if isinstance(node, kinds)]


def _is_changed_by(construct: tree.Stmt, expr: tree.Expr) -> bool:
    targets = [_sides(statement)[0] for statement in _assignments(construct)]
    return bool(tree.calls_in(expr)) or any(
        overlap.may_overlap(tree.reference(base, target.loc) if base else target, read)
        for target, base in zip(targets, map(tree.base_variable, targets), strict=True)
        for read in assignment.designators_in(expr)
    )


def _lower_body(ctx: Context, body: Sequence[tree.Stmt], space: Space) -> None:
    for statement in body:
        ctx.b.loc = statement.loc
        with ctx.temporaries():
            if isinstance(statement, tree.Where):
                _lower_where(ctx, statement, space)
            elif isinstance(statement, tree.Forall):
                _lower_forall(ctx, statement, space)
            elif not isinstance(statement, tree.Label):
                _lower_assignment(ctx, statement, space)


@lowers(tree.Forall)
def lower_forall(node: tree.Forall, ctx: Context) -> None:
    _lower_forall(ctx, node, Space())


def _lower_forall(ctx: Context, node: tree.Forall, outer: Space) -> None:
    b, outermost = ctx.b, outer.forall or node
    tapes: list[Tape] = []

    def settled(expr: tree.Expr, space: Space) -> Callable[[], Value]:
        """How to get, in each iteration of `space`, the value that a scalar has now."""
        if space.forall is None:
            value = ctx.evaluate(expr)
            return lambda: value
        if not _is_changed_by(outermost, expr):
            return lambda: ctx.evaluate(expr)
        tape, size = Tape(ctx), as_value(memory_type(expr.type).size)
        with space.each_iteration():
            lifetime.construct(ctx, entity_of(b, expr.type, tape.append(size)), ctx.evaluate(expr))
        tapes.append(tape)
        return lambda: load(b, entity_of(b, expr.type, tape.read(size)))

    def step_of(range: tree.LoopRange) -> tree.Expr:
        return range.step or tree.integer_constant(1, range.loc, range.start.type)

    bounds = [[settled(e, outer) for e in (r.start, r.stop, step_of(r))] for r in node.ranges]

    @contextmanager
    def iterate(mask: Callable[[], Value] | None = None) -> Iterator[None]:
        for tape in tapes:
            tape.rewind()
        with outer.each_iteration(), ExitStack() as nest:
            values = [(start(), stop(), step()) for start, stop, step in bounds]
            nest.enter_context(loops.private_indices(ctx, node.ranges))
            for position in _outermost_first(node):
                nest.enter_context(loops.counted(ctx, node.ranges[position], values[position]))
            if mask is not None:
                nest.enter_context(ctx.if_(mask()))
            yield

    mask = settled(node.mask, Space(iterate, outermost)) if node.mask else None
    _lower_body(ctx, node.body, Space(lambda: iterate(mask), outermost))


def _outermost_first(node: tree.Forall) -> list[int]:
    """The index that the first target has furthest left goes innermost, for locality."""
    statements = _assignments(node)
    used = tree.variables_in(_sides(statements[0])[0]) if statements else []
    used += [range.variable for range in node.ranges]
    positions = range(len(node.ranges))
    return sorted(positions, key=lambda position: -used.index(node.ranges[position].variable))


@lowers(tree.Where)
def lower_where(node: tree.Where, ctx: Context) -> None:
    if not _can_fuse(node):
        _lower_where(ctx, node, Space())
        return
    extents, step = _fused(ctx, node, node)
    with ctx.for_each(extents) as indices:
        step(indices)


def _read_across_elements(expr: tree.Expr) -> Iterator[tree.Expr]:
    """The parts of an array expression that are not read one element at a time."""
    operands: Sequence[tree.Expr | None] | None = None
    if isinstance(expr, tree.Unary):
        operands = [expr.operand]
    elif isinstance(expr, tree.Binary):
        operands = [expr.left, expr.right]
    elif isinstance(expr, tree.IntrinsicCall) and expr.elemental:
        operands = list(expr.arguments.values())
    elif isinstance(expr, tree.Call) and expr.procedure.elemental:
        operands = expr.arguments
    elif expr.shape and tree.base_variable(expr) is not None:
        yield from list(assignment.designators_in(expr))[1:]
        return
    if operands is None or not expr.shape:
        yield expr
        return
    for operand in operands:
        if operand is not None:
            yield from _read_across_elements(operand)


def _can_fuse(node: tree.Where) -> bool:
    statements = _assignments(node)
    if len(statements) > _MOST_FUSED or not all(isinstance(s, tree.Assign) for s in statements):
        return False
    pairs = [_sides(statement) for statement in statements]
    masks = [n.condition for n in tree.walk(node) if isinstance(n, tree.Branch) and n.condition]
    exprs = masks + [side for pair in pairs for side in pair]
    if any(overlap.needs_temporary(target, exprs) for target, _ in pairs):
        return False
    if any(assignment.needs_copy(*pair) for pair in pairs):
        return False
    # These are evaluated before the loop, which is too early for any but the first statement.
    later = masks[1:] + [side for pair in pairs[1:] for side in pair]
    hoisted = (part for expr in later for part in _read_across_elements(expr))
    return not any(_is_changed_by(node, part) for part in hoisted)


def _rule(ctx: Context, value: tree.Expr, construct: tree.Where) -> Rule:
    is_plain = not any(isinstance(node, tree.IntrinsicCall) for node in tree.walk(value))
    if is_plain and not value.shape and not _is_changed_by(construct, value):
        return lambda indices: arrays.broadcast(ctx, ctx.lower(value))(())  # 1/n may be masked
    return arrays.broadcast(ctx, ctx.lower(value))


def _fused(ctx: Context, statement: tree.Stmt, construct: tree.Where) -> tuple[list[Value], Step]:
    """The shape of a statement in a WHERE construct, and what it does to one element."""
    if isinstance(statement, tree.Assign):
        source = _rule(ctx, statement.value, construct)
        target = arrays.as_array(ctx, ctx.lower(statement.target))

        def assign(indices: Sequence[Value]) -> None:
            scalar, element = source(indices), target.element(indices)
            assert isinstance(element, Entity)
            lifetime.assign(ctx, element, scalar)

        return target.extents, assign
    assert isinstance(statement, tree.Where)
    branches = [
        (
            arrays.as_array(ctx, ctx.lower(branch.condition)) if branch.condition else None,
            [_fused(ctx, each, construct)[1] for each in tree.without_labels(branch.body)],
        )
        for branch in statement.branches
    ]

    def choose(indices: Sequence[Value]) -> None:
        with ExitStack() as nest:
            for mask, steps in branches:
                taken, rest = ctx.b.if_else(load(ctx.b, mask.element(indices)) if mask else TRUE)
                with ctx.inside(taken):
                    for step in steps:
                        step(indices)
                nest.enter_context(ctx.inside(rest))

    assert branches[0][0] is not None
    return branches[0][0].extents, choose


def _lower_where(ctx: Context, node: tree.Where, space: Space) -> None:
    b = ctx.b
    for branch in node.branches:
        if branch.condition is None:
            _lower_body(ctx, branch.body, space)
            return
        tape = Tape(ctx)
        with space.each_iteration(), ctx.temporaries():
            mask = arrays.as_array(ctx, ctx.lower(branch.condition))
            counts = space.guard(ctx, mask.extents)
            states = _bytes_at(ctx, tape.append(product(b, mask.extents)), mask.extents)
            with ctx.for_each(mask.extents, ordered=True) as indices:
                place = element_at(b, states, indices).address
                b.store(as_value(_OUTSIDE, I8), place)
                with ctx.if_(counts(indices)):
                    is_taken = load(b, mask.element(indices))
                    b.store(b.select(is_taken, as_value(_TAKEN, I8), _PENDING), place)
        _lower_body(ctx, branch.body, replace(space, mask=(tape, _TAKEN)))
        space = replace(space, mask=(tape, _PENDING))


def _is_dependent(statement: tree.Stmt, space: Space) -> bool:
    if space.forall is None:
        return assignment.needs_copy(*_sides(statement)) or isinstance(statement, tree.CallStmt)
    if not isinstance(statement, tree.Assign):
        return True
    return overlap.forall_needs_temporary(statement, space.forall) or assignment.needs_copy(
        statement.target, statement.value
    )


def _lower_assignment(ctx: Context, statement: tree.Stmt, space: Space) -> None:
    """Stores that could change what is still to be read are logged, and made at the end."""
    b = ctx.b
    is_dependent = _is_dependent(statement, space)
    is_whole = isinstance(statement, tree.Assign) and space.mask is None
    if is_whole and tree.is_allocatable(_sides(statement)[0]):
        if is_dependent:
            _replace_allocations(ctx, *_sides(statement), space)
        else:
            with space.each_iteration():
                ctx.lower_block([statement])
        return
    if is_dependent and _has_settled_target(statement, space):
        _assign_through_buffer(ctx, *_sides(statement), space)
        return
    log = Tape(ctx) if is_dependent else None

    def destination(element: Scalar) -> Entity:
        """Where to assign: when logging, a stand-in that starts as a copy of the target."""
        assert isinstance(element, Entity)
        if log is None:
            return element
        release = structures.helper(ctx, element.type.derived, "release") or NULL
        size = byte_size(b, element)
        stand_in = element.at(
            b.runtime("pyf_defer_store", log.address, element.address, size, release)
        )
        stand_in.alias = None
        if release is not NULL or isinstance(statement, tree.CallStmt):
            lifetime.construct(ctx, stand_in, element)
        return stand_in

    with space.each_iteration(), ctx.temporaries():
        if isinstance(statement, tree.PointerAssign):
            assert log is not None
            pointer = designators.lower_mutable(ctx, statement.target)
            size = tree.storage_size(pointer.variable) or 0
            place = b.runtime("pyf_defer_store", log.address, pointer.address, size, NULL)
            assignment.assign_pointer(ctx, Mutable(pointer.variable, place), statement)
        elif isinstance(statement, tree.CallStmt):
            _call_each(ctx, statement, space, destination)
        else:
            target, value = _sides(statement)
            source, lowered = arrays.broadcast(ctx, ctx.lower(value)), ctx.lower(target)
            assert not isinstance(lowered, Value)
            locate, counts = arrays.broadcast(ctx, lowered, True), space.guard(ctx, lowered.extents)
            with (
                ctx.for_each(lowered.extents, log is not None) as indices,
                ctx.if_(counts(indices)),
            ):
                scalar = source(indices)
                lifetime.assign(ctx, destination(locate(indices)), scalar, finalize=log is None)
    if log is not None:
        b.runtime("pyf_commit_stores", log.address)


def _has_settled_target(statement: tree.Stmt, space: Space) -> bool:
    """Whether it assigns numbers or logicals to places that its own stores cannot change."""
    if not (isinstance(statement, tree.Assign) and statement.target.type.is_trivial):
        return False
    subscripts = [s for part in tree.parts(statement.target) for s in part.subscripts or ()]
    exprs = [node for node in tree.walk(subscripts) if isinstance(node, tree.Expr)]
    is_named = tree.base_variable(statement.target) is not None
    return is_named and not any(_is_changed_by(statement, expr) for expr in exprs)


def _assign_through_buffer(ctx: Context, target: tree.Expr, value: tree.Expr, space: Space) -> None:
    """Three sweeps: to measure a buffer, to fill it with the values, and to store them."""
    b, form = ctx.b, entity_of(ctx.b, target.type)
    cursor = b.slot(ZERO)

    @contextmanager
    def sweep(buffer: Entity) -> Iterator[tuple[Entity | ArrayValue, Entity]]:
        """In each iteration: the target, and its part of the buffer."""
        b.store(ZERO, cursor)
        with space.each_iteration(), ctx.temporaries():
            lowered, position = ctx.lower(target), b.load(I64, cursor)
            assert not isinstance(lowered, Value)
            b.store(b.add(position, product(b, lowered.extents)), cursor)
            address = b.offset(buffer.address, b.mul(position, form.size))
            yield lowered, buffer.at(address, contiguous_dims(b, form.size, lowered.extents))

    def copy(to: Entity | ArrayValue, source: Lowered) -> None:
        rule, locate = arrays.broadcast(ctx, source), arrays.broadcast(ctx, to, True)
        counts = space.guard(ctx, to.extents)
        with ctx.for_each(to.extents, arrays.is_ordered(source)) as at, ctx.if_(counts(at)):
            scalar, element = rule(at), locate(at)
            assert isinstance(element, Entity)
            lifetime.copy_bits(ctx, element, scalar)

    with sweep(form):
        pass
    buffer = lifetime.temporary(ctx, form, [b.load(I64, cursor)])
    with sweep(buffer) as (_, part):
        copy(part, ctx.lower(value))
    with sweep(buffer) as (lowered, part):
        copy(lowered, part)


def _replace_allocations(ctx: Context, target: tree.Expr, value: tree.Expr, space: Space) -> None:
    """Assign to copies of the allocatables, then put the copies in their places."""
    b, variable, tape = ctx.b, tree.named_by(tree.parts(target)[-1]), Tape(ctx)
    size = tree.storage_size(variable) or 0
    record_size = as_value(size + tree.POINTER_SIZE)
    with space.each_iteration(), ctx.temporaries():
        original = designators.lower_mutable(ctx, target)
        copy = descriptors.new_mutable(ctx, variable, original.length)
        lifetime.assign(ctx, copy, original)
        lifetime.assign(ctx, copy, assignment.lower_value(ctx, target, value))
        record = tape.append(record_size)
        b.copy(record, copy.address, size)
        b.store(original.address, b.offset(record, size))
    with space.each_iteration(), ctx.temporaries():
        record = tape.read(record_size)
        place = replace(copy, address=b.load(PTR, b.offset(record, size)))
        lifetime.destroy(ctx, place)
        b.copy(place.address, record, size)


def _call_each(
    ctx: Context, statement: tree.CallStmt, space: Space, destination: Callable[[Scalar], Entity]
) -> None:
    """A defined assignment."""
    call = statement.call
    assert isinstance(call, tree.Call)
    actuals, callee = calls.evaluate_call(call, ctx)
    assert actuals[0] is not None and not isinstance(actuals[0].value, Value)
    target = actuals[0].value
    if isinstance(target, Mutable) or (target.extents and not call.procedure.elemental):
        calls.invoke(ctx, call.procedure, actuals, callee)
        return
    counts = space.guard(ctx, target.extents)
    with ctx.for_each(target.extents, ordered=True) as indices, ctx.if_(counts(indices)):
        left, right = (arguments.element_of(ctx, a, indices) if indices else a for a in actuals)
        assert left is not None and isinstance(left.value, Entity)
        calls.invoke(
            ctx, call.procedure, [replace(left, value=destination(left.value)), right], callee
        )
