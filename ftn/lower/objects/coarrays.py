"""The storage and cobounds of coarrays.

A coarray is known by its address alone: from that the runtime finds its place on any image. So one
travels like any other argument, and the same object file serves one image or many.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import ONE
from ftn.ir.core import NULL, Address, Label, Value
from ftn.ir.dialects import fir
from ftn.ir.types import I64, PTR
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Mutable
from ftn.lower.objects import descriptors, lifetime
from ftn.lower.values import designators
from ftn.semantics import tree
from ftn.support.diagnostics import CompileError

_POINTERS = AliasClass(Origin.GLOBAL, ("pyf.coarrays",))


class Codimension(NamedTuple):
    """An allocatable coarray has these just below its data, the first one highest."""

    lower: Value
    extent: Value  # meaningless for the last, which the number of images decides


def _pointer(ctx: Context, storage: fir.Global) -> fir.Global:
    """The word that says where a static coarray is now."""
    name = f"{storage.sym_name}.coarray"
    if name not in ctx.module.coarray_pointers:
        pointer = ctx.b.symbol(fir.Global, name, size=8, align=8, linkage="external")
        ctx.module.coarray_pointers[name] = pointer
    return ctx.module.coarray_pointers[name]


def static_address(ctx: Context, storage: fir.Global) -> Value:
    return ctx.b.load(PTR, Address(_pointer(ctx, storage).sym_name), _POINTERS)


def define_static(ctx: Context, storage: fir.Global) -> None:
    """When there are several images, the runtime moves it to where they can reach it."""
    pointer = _pointer(ctx, storage)
    if pointer.linkage != "external":
        return
    pointer.linkage = "internal" if storage.linkage == "internal" else "public"
    pointer.init = [Address(storage.sym_name)]
    with ctx.new_function(f"{pointer.sym_name}.register", 0, linkage="internal", constructor=True):
        ctx.b.runtime("pyf_register_coarray", Address(pointer.sym_name), storage.size)


def argument(ctx: Context, expr: tree.Expr | None) -> Value:
    """A descriptor, as the runtime takes what may be absent."""
    if expr is None:
        return NULL
    entity = ctx.dispatch.in_memory(ctx, designators.lower_optional(ctx, expr), expr.type)
    return descriptors.embox(ctx, entity, False)


def status(ctx: Context, stat: tree.Expr | None, errmsg: tree.Expr | None) -> list[Value]:
    return [argument(ctx, stat), argument(ctx, errmsg)]


def refuse_in_kernel(ctx: Context, what: str) -> None:
    if ctx.around.in_gpu_kernel:
        raise CompileError(ctx.b.loc, f"{what} cannot be used in a compute construct for a GPU")


def allocate(
    ctx: Context,
    mutable: Mutable,
    size: Value,
    cobounds: Sequence[tuple[tree.Expr | None, tree.Expr | None]],
    node: tree.Allocate,
) -> Value:
    """Raw storage on every image of the team; null after an error that STAT has taken."""
    b, words = ctx.b, []
    for lower, upper in cobounds:
        first = ctx.index(lower) if lower else ONE
        words += [first, b.add(b.sub(ctx.index(upper), first), 1) if upper else ONE]
    table = b.alloca(8 * len(words))
    for position, word in enumerate(words):
        b.store(word, b.offset(table, 8 * position))
    ender = _ender(ctx, mutable)
    reported = status(ctx, node.stat, node.errmsg)
    return b.runtime(
        "pyf_allocate_coarray",
        b.where(),
        size,
        len(cobounds),
        table,
        mutable.address,
        ender,
        *reported,
    )


def _ender(ctx: Context, mutable: Mutable) -> Value:
    """The function with which END TEAM ends the value of a coarray that is still allocated."""
    if not lifetime.needs_destroying(mutable.variable.type):
        return NULL
    name = f"{mutable.variable.name}.end.{Label().number}"
    with ctx.new_function(name, 1, linkage="internal") as (inner, (address,)):
        lifetime.destroy(inner, descriptors.read(inner, Mutable(mutable.variable, address)))
    return Address(name)


def codimensions(ctx: Context, coarray: tree.VariableRef | tree.ComponentRef) -> list[Codimension]:
    b, variable = ctx.b, tree.named_by(coarray)
    coshape = variable.coshape
    assert coshape is not None
    if holder := variable.marks.get("cobounds"):
        storage = ctx.storage(holder)
        assert isinstance(storage, Entity)
        return [Codimension(dim.lower, dim.extent) for dim in storage.dims]
    if variable.selector is not None:
        original = tree.coarray_of(variable.selector)
        if original is not None and tree.named_by(original).coshape is coshape:
            return codimensions(ctx, original)
    if variable.allocatable:
        mutable = designators.lower_mutable(ctx, tree.unsubscripted(coarray))
        data = descriptors.data_address(ctx, mutable)
        checks.fail_if(ctx, b.is_null(data), f"the coarray '{variable.name}' is not allocated")
        return [
            Codimension(*(b.load(I64, b.offset(data, at - 16 * position)) for at in (-16, -8)))
            for position in range(variable.corank)
        ]
    lowers = [ctx.index(bound) for bound in coshape.lower if bound]
    return [
        Codimension(lower, b.add(b.sub(ctx.index(upper), lower), 1) if upper else ONE)
        for lower, upper in zip(lowers, coshape.upper, strict=True)
    ]


def image_index(
    ctx: Context, codims: Sequence[Codimension], cosubscripts: Sequence[Value]
) -> Value:
    """Zero if a cosubscript is outside its cobounds. It may exceed the number of images."""
    b = ctx.b
    index = b.sub(cosubscripts[-1], codims[-1].lower)
    is_outside = b.compare("<", index, 0)
    for codim, cosubscript in zip(codims[-2::-1], cosubscripts[-2::-1], strict=True):
        offset = b.sub(cosubscript, codim.lower)
        is_beyond = b.or_(b.compare("<", offset, 0), b.compare(">=", offset, codim.extent))
        is_outside = b.or_(is_outside, is_beyond)
        index = b.add(b.mul(index, codim.extent), offset)
    return b.select(is_outside, 0, b.add(index, 1))
