"""Speculative devirtualization: a type-bound call tests for its likely targets, to inline them.

    call shape%draw()     =>     if (the binding is draw_circle) then
                                   call draw_circle(shape)
                                 else
                                   call shape%draw()

It is always legal, since the indirect call remains for types that other files define.
"""

from collections.abc import Callable, Sequence
from itertools import islice

from ftn.ir.builder import TRUE, Builder
from ftn.ir.core import NULL, Address, Value
from ftn.lower.context import Context
from ftn.semantics import tree
from ftn.semantics.tree import DerivedType, Procedure
from ftn.support.per_compilation import cache_per_compilation

_MOST_TARGETS = 3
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
    if len(procedures) > _MOST_TARGETS:
        return []
    defined = [procedure for procedure in procedures if procedure.body is not None]
    return [p for p in defined if not any(islice(tree.walk(p.body or ()), _LARGEST, None))]


def likely_targets(ctx: Context, call: tree.Call) -> list[Procedure]:
    """The small procedures of this file that a call may reach, if there are only a few."""
    callee = call.callee
    if (
        ctx.options.opt_level < 2
        or ctx.options.offload_arch
        or not isinstance(callee, tree.Dispatch)
    ):
        return []
    declared = callee.object.type.derived
    return _small_overrides(ctx.module.unit, declared, callee.slot) if declared else []


def call_devirtualized(
    b: Builder,
    address: Value,
    likely: Sequence[Procedure],
    call: Callable[[Value, Procedure | None], Value],
    has_result: bool,
) -> Value:
    """`call` is given the address, and the procedure if that is one of the `likely` ones."""
    if not likely:
        return call(address, None)
    symbol = Address(likely[0].link_name)
    matches = b.compare("==", address, symbol)
    if len(likely) == 1:
        matches = b.llvm("expect", matches, TRUE, pure=True)
    ways: tuple[Callable[[], Value], Callable[[], Value]] = (
        lambda: call(symbol, likely[0]),
        lambda: call_devirtualized(b, address, likely[1:], call, has_result),
    )
    if has_result:
        return b.choose(matches, *ways)
    for region, way in zip(b.if_else(matches), ways, strict=True):
        with b.inside(region):
            way()
    return NULL
