"""Allocatable strings of deferred length that a statement or an intrinsic subroutine fills.

    character(:), allocatable :: line
    write (line, '(i0)') 2023        ! allocates it, with length 4

Before Fortran 2023 such a string kept its length, and programs gave it one first. So under an
earlier -std=, and with none where the program does that, a string grows but never shrinks.
"""

from ftn.lower.context import Context
from ftn.lower.entities import Entity
from ftn.lower.objects import assigning, descriptors
from ftn.lower.values import arrays, characters, designators
from ftn.semantics import tree


def is_allocated_by_use(expr: tree.Expr | None, ctx: Context) -> bool:
    if expr is None or expr.type.length is not tree.Length.DEFERRED or expr.shape:
        return False
    return tree.is_allocatable(expr) and ctx.options.reallocate_lhs


def assign(ctx: Context, variable: tree.Expr, text: Entity) -> None:
    """Of any string variable."""
    if not is_allocated_by_use(variable, ctx):
        characters.assign(ctx, ctx.entity(variable), text)
        return
    b, standard = ctx.b, ctx.module.diagnostics.choices.standard
    mutable = designators.lower_mutable(ctx, variable)
    if standard < 2023 if standard else "sized" in mutable.variable.marks:
        old = descriptors.read(ctx, mutable)
        kept = b.select(b.is_null(old.address), 0, arrays.length_of(ctx, old))
        padded = characters.new(ctx, text.type, b.max(kept, arrays.length_of(ctx, text)))
        characters.assign(ctx, padded, text)
        text = padded
    assigning.assign(ctx, mutable, text)
