"""How internal procedures reach their host's variables.

They are lowered first, and each variable that they turn out to use gets a place in the host's
frame. The host then fills those places. A main program needs no frame: such variables are static.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from ftn.ir.builder import ZERO, as_value
from ftn.ir.core import Address, Value
from ftn.ir.types import I64, PTR
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Mutable, Storage
from ftn.lower.objects import descriptors, lifetime, parameterized, structures
from ftn.lower.procedures import conventions
from ftn.semantics import tree
from ftn.semantics.tree import ArrayForm, Procedure, Variable

# A place holds an address and a character length.
PLACE_SIZE = 16


def has_chain(procedure: Procedure) -> bool:
    return procedure.host is not None and not procedure.host.is_main


def chain(ctx: Context) -> Value:
    """In a kernel each call gets a new frame, so the callee sees the caller's own copies."""
    assert ctx.frame is not None
    if (variables := ctx.frame.rebuilt_with) is None:
        return ctx.frame.address
    offsets = [_offset(ctx, variable) for variable in variables]
    frame = ctx.b.alloca(max(offsets, default=0) + PLACE_SIZE)
    for symbol, offset in zip(variables, offsets, strict=True):
        place = ctx.b.offset(frame, offset)
        if isinstance(symbol, Procedure):
            pointer = ctx.b.runtime("pyf_closure_new", Address(symbol.link_name), frame)
            ctx.b.store(pointer, place)
            ctx.defer(partial(ctx.b.runtime, "pyf_closure_free", pointer))
        else:
            _describe(ctx, symbol, place)
    return frame


@contextmanager
def in_kernel(ctx: Context, symbols: Sequence[Variable | Procedure]) -> Iterator[None]:
    frame = ctx.frame
    if frame is not None:
        known = [each for each in symbols if isinstance(each, Procedure) or each in ctx.bindings]
        ctx.frame = replace(frame, rebuilt_with=known)
    yield
    ctx.frame = frame


def _offset(ctx: Context, symbol: Variable | Procedure) -> int:
    assert ctx.frame is not None
    return ctx.frame.places.setdefault(symbol, PLACE_SIZE * len(ctx.frame.places))


def _place(ctx: Context, symbol: Variable | Procedure) -> Value:
    assert ctx.frame is not None
    return ctx.b.offset(ctx.frame.address, _offset(ctx, symbol))


def _needs_descriptor(variable: Variable) -> bool:
    if variable.allocatable or variable.pointer:
        return False
    is_sized = variable.array is None or tree.storage_size(variable) is not None
    is_any_rank = tree.has_form(variable, ArrayForm.ASSUMED_RANK)
    return variable.type.polymorphic or variable.type.is_open or is_any_rank or not is_sized


def closure(ctx: Context, procedure: Procedure) -> Value:
    """An internal procedure as a plain function pointer, valid until its host returns."""
    assert ctx.frame is not None
    frame = chain(ctx) if procedure in (ctx.frame.rebuilt_with or ()) else ctx.frame.address
    place = ctx.b.offset(frame, _offset(ctx, procedure))
    return ctx.b.load(PTR, place, closure_of=Address(procedure.link_name))


def capture(ctx: Context, variable: Variable) -> Storage:
    assert ctx.frame is not None
    b, type = ctx.b, variable.type
    with b.inside(ctx.frame.entry):
        place = _place(ctx, variable)
        address, length = b.load(PTR, place), structures.fixed_length(variable)
        if length is None and conventions.is_text(type) and type.length is not tree.Length.DEFERRED:
            length = b.load(I64, b.offset(place, 8))
        if variable.allocatable or variable.pointer:
            return Mutable(variable, address, length=length)
        if not _needs_descriptor(variable):
            entity = structures.static_entity(ctx, variable, address)
            if length is not None:
                entity.length, entity.size = length, b.mul(length, type.kind)
            return entity
        rank = None if tree.has_form(variable, ArrayForm.ASSUMED_RANK) else variable.rank
        contiguous = tree.is_contiguous_variable(variable)
        entity = descriptors.unbox(ctx, address, type, rank, contiguous, length=length)
        if tree.has_form(variable, ArrayForm.ASSUMED_SIZE):
            entity.dims = [*entity.dims[:-1], entity.dims[-1]._replace(extent=as_value(-1))]
        return parameterized.measured(ctx, entity) if type.is_open else entity


def fill(ctx: Context) -> None:
    """In the host, once its variables exist."""
    assert ctx.frame is not None
    b = ctx.b
    for symbol in ctx.frame.places:
        place = _place(ctx, symbol)
        if isinstance(symbol, Procedure):
            b.store(b.runtime("pyf_closure_new", Address(symbol.link_name), chain(ctx)), place)
        else:
            _describe(ctx, symbol, place)


def _describe(ctx: Context, variable: Variable, place: Value) -> None:
    b, storage = ctx.b, ctx.storage(variable)
    if isinstance(storage, Entity) and _needs_descriptor(variable):
        storage = lifetime.with_an_element(ctx, storage) if variable.type.is_open else storage
        b.store(descriptors.embox(ctx, storage), place)
    else:
        b.store(storage.address, place)
    if conventions.is_text(variable.type):
        b.store(storage.length or ZERO, b.offset(place, 8))


def free_closures(ctx: Context) -> None:
    assert ctx.frame is not None
    for symbol in ctx.frame.places:
        if isinstance(symbol, Procedure):
            ctx.b.runtime("pyf_closure_free", closure(ctx, symbol))
