"""One assignment over a whole space, with its stores held back where they could be read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from ftn.ir.builder import ZERO, as_value
from ftn.ir.core import NULL, Value
from ftn.ir.types import I64, PTR
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Lowered,
    Mutable,
    Scalar,
    byte_size,
    contiguous_dims,
    entity_of,
    product,
)
from ftn.lower.objects import assigning, descriptors, lifetime, structures
from ftn.lower.objects.tapes import Tape
from ftn.lower.procedures import arguments, calls
from ftn.lower.statements import assignment
from ftn.lower.statements.masked.spaces import (
    Space,
    is_changed_by,
    sides_of,
)
from ftn.lower.values import arrays, designators
from ftn.semantics import tree
from ftn.semantics.analysis import effects, temporaries


def _is_dependent(statement: tree.Stmt, space: Space) -> bool:
    if space.forall is None:
        return assignment.needs_copy(*sides_of(statement)) or isinstance(statement, tree.CallStmt)
    if not isinstance(statement, tree.Assign):
        return True
    return temporaries.forall_needs_temporary(statement, space.forall) or assignment.needs_copy(
        statement.target, statement.value
    )


def lower_assignment(ctx: Context, statement: tree.Stmt, space: Space) -> None:
    is_dependent = _is_dependent(statement, space)
    is_whole = isinstance(statement, tree.Assign) and space.mask is None
    may_reallocate = is_whole and assignment.reallocates(ctx, sides_of(statement)[0])
    if may_reallocate and is_dependent:
        _replace_allocations(ctx, *sides_of(statement), space)
    elif may_reallocate:
        with space.each_iteration():
            ctx.lower_block([statement])
    elif is_dependent and _has_settled_target(statement, space):
        _assign_through_buffer(ctx, *sides_of(statement), space)
    elif is_dependent and tree.coindexing(sides_of(statement)[0]):
        ctx.b.runtime("pyf_hold_views")
        _assign_each(ctx, statement, space, Tape(ctx))
        ctx.b.runtime("pyf_release_views")
    else:
        _assign_each(ctx, statement, space, Tape(ctx) if is_dependent else None)


def _assign_each(ctx: Context, statement: tree.Stmt, space: Space, log: Tape | None) -> None:
    """With a `log`, the stores are held back there, and made at the end."""
    b = ctx.b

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
            target, value = sides_of(statement)
            source, lowered = arrays.broadcast(ctx, ctx.lower(value)), ctx.lower(target)
            assert not isinstance(lowered, Value)
            locate, counts = arrays.broadcast(ctx, lowered, True), space.guard(ctx, lowered.extents)
            with (
                ctx.for_each(
                    lowered.extents, log is not None or effects.are_ordered(statement)
                ) as indices,
                ctx.if_(counts(indices)),
            ):
                scalar = source(indices)
                assigning.assign(ctx, destination(locate(indices)), scalar, finalize=log is None)
    if log is not None:
        b.runtime("pyf_commit_stores", log.address)


def _has_settled_target(statement: tree.Stmt, space: Space) -> bool:
    """Whether it assigns numbers or logicals to places that its own stores cannot change."""
    if not (isinstance(statement, tree.Assign) and statement.target.type.is_trivial):
        return False
    subscripts = [s for part in tree.parts(statement.target) for s in part.subscripts or ()]
    exprs = [node for node in tree.walk(subscripts) if isinstance(node, tree.Expr)]
    is_named = tree.base_variable(statement.target) is not None
    return is_named and not any(is_changed_by(statement, expr) for expr in exprs)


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
        assigning.assign(ctx, copy, original)
        assigning.assign(ctx, copy, assignment.lower_value(ctx, target, value))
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
