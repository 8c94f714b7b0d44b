"""Speculative devirtualization: a type-bound call tests for its likely targets, to inline them.

    call shape%draw()     =>     if (the binding is draw_circle) then
                                   call draw_circle(shape)
                                 else
                                   call shape%draw()

It is always legal, since the indirect call remains for types that other files define.
"""

from itertools import islice
from typing import NamedTuple

from ftn.ir.devirtualization import MOST_TARGETS
from ftn.lower.context import Context
from ftn.lower.objects import type_info
from ftn.semantics import tree
from ftn.semantics.tree import DerivedType, Procedure
from ftn.support.per_compilation import cache_per_compilation

_LARGEST = 150  # nodes


@cache_per_compilation
def _families(unit: tree.Unit) -> dict[DerivedType, list[DerivedType]]:
    """For each type, which of it and its extensions the file's modules define."""
    families: dict[DerivedType, list[DerivedType]] = {}
    for symbol in (symbol for scope in unit.static_scopes for symbol in scope.names.values()):
        if isinstance(symbol, DerivedType) and not symbol.abstract:
            ancestor: DerivedType | None = symbol
            while ancestor is not None:
                families.setdefault(ancestor, []).append(symbol)
                ancestor = ancestor.parent
    return families


@cache_per_compilation
def _small_overrides(unit: tree.Unit, declared: DerivedType, slot: int) -> list[Procedure]:
    bindings = (b for member in _families(unit).get(declared, ()) for b in member.bindings.values())
    procedures = dict.fromkeys(b.procedure for b in bindings if b.slot == slot and not b.deferred)
    if len(procedures) > MOST_TARGETS:
        return []
    defined = [procedure for procedure in procedures if procedure.body is not None]
    return [p for p in defined if not any(islice(tree.walk(p.body or ()), _LARGEST, None))]


class Binding(NamedTuple):
    record: str  # of the declared type
    word: int
    likely: list[str]  # the small procedures of this file that it may be, if there are only a few


def binding_of(ctx: Context, call: tree.Call) -> Binding | None:
    callee = call.callee
    if (
        ctx.options.opt_level < 2
        or ctx.options.offload_arch
        or not isinstance(callee, tree.Dispatch)
        or (declared := callee.object.type.derived) is None
    ):
        return None
    likely = _small_overrides(ctx.module.unit, declared, callee.slot)
    word = type_info.binding_word(callee.slot)
    return Binding(type_info.record_name(declared), word, [each.link_name for each in likely])
