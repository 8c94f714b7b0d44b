"""Choosing the specific procedure for a generic name, an operator or a binding."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TypeVar

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import (
    describe,
    describe_type,
    interface_mismatch,
)
from ftn.semantics.context import Context
from ftn.semantics.expressions.designators import is_inside_module_of
from ftn.semantics.expressions.procedures import calls, prototypes, residence
from ftn.semantics.expressions.procedures.arguments import Actual, arrange, fits_type
from ftn.semantics.tree import ArrayForm, Binding, Category, Expr, Procedure, Variable
from ftn.support.diagnostics import CompileError
from ftn.support.per_compilation import cache_per_compilation
from ftn.support.source import Location

_Choice = TypeVar("_Choice")
_MOST_CANDIDATES_SHOWN = 6
_MANY_SPECIFICS = 16  # with fewer, trying each is cheaper than filing them


def _accepts(dummy: Variable, value: Expr | None, elemental: bool) -> bool:
    if value is None or dummy.no_arg_check:
        return True
    if value.type.category is Category.VOID:
        return dummy.pointer or dummy.allocatable or dummy.optional
    wanted, given = dummy.type.interface, value.type.interface
    if wanted is not None or given is not None:
        return wanted is not None and given is not None and not interface_mismatch(wanted, given)
    if value.type.category is Category.BOZ:
        return dummy.type.category is Category.INTEGER and not dummy.array
    if "v" in dummy.ignored and prototypes.stands_for_argument(dummy, value):
        return True
    if not fits_type(dummy, value.type):
        return False
    if dummy.allocatable and tree.is_pointer(value):
        return False
    if dummy.pointer and dummy.intent != "in" and tree.is_allocatable(value):
        return False
    if elemental or tree.has_form(dummy, ArrayForm.ASSUMED_RANK) or "r" in dummy.ignored:
        return True
    return dummy.rank == value.rank and not tree.is_assumed_rank(value)


def _differs_at_once(procedure: Procedure, first: Actual) -> bool:
    """A quick test that rules out most of a long list of specifics."""
    if first[0] is not None or not procedure.dummies or procedure.dummies[0].no_arg_check:
        return False
    given = first[1].type
    return given.category <= Category.DERIVED and not fits_type(procedure.dummies[0], given)


def _choose(
    candidates: Sequence[tuple[_Choice, Procedure, list[Actual]]], subroutine: bool, ctx: Context
) -> _Choice | None:
    """The candidate whose interface takes its arguments; an elemental one only if no other does."""
    nearest, least = None, residence.UNFIT
    for elemental in (False, True):
        for choice, procedure, actuals in candidates:
            if procedure.elemental != elemental or (procedure.result is None) != subroutine:
                continue
            if actuals and _differs_at_once(procedure, actuals[0]):
                continue
            values = arrange(procedure, actuals)
            if not isinstance(values, str) and all(
                _accepts(dummy, value, elemental)
                for dummy, value in zip(procedure.dummies, values, strict=True)
            ):
                distance = residence.total_distance(procedure, values, ctx)
                if distance == 0:
                    return choice
                if distance < least:
                    nearest, least = choice, distance
    return nearest


def _type_key(type: tree.Type) -> Hashable:
    return type.derived.name if type.derived else (type.category, type.kind)


@cache_per_compilation
def _by_first_type(generic: tree.Generic, count: int) -> dict[Hashable, list[int]]:
    """The positions of its first `count` specifics; under None, of those that take many types."""
    filed: dict[Hashable, list[int]] = {None: []}
    for position, specific in enumerate(generic.specifics[:count]):
        key: Hashable = None
        for first in tree.interface_of(specific).dummies[:1]:
            is_open = first.no_arg_check or first.ignored or first.type.polymorphic
            if first.type.category <= Category.DERIVED and not is_open:
                key = _type_key(first.type)
        filed.setdefault(key, []).append(position)
    return filed


def _likely_specifics(generic: tree.Generic, actuals: list[Actual]) -> list[Procedure | Variable]:
    """Less those that the type of the first argument rules out."""
    specifics = generic.specifics
    if len(specifics) < _MANY_SPECIFICS or not actuals:
        return specifics
    keyword, first = actuals[0]
    if keyword is not None or first.type.category > Category.DERIVED:
        return specifics
    filed = _by_first_type(generic, len(specifics))
    return [specifics[n] for n in sorted(filed[None] + filed.get(_type_key(first.type), []))]


def resolve(
    generic: tree.Generic, actuals: list[Actual], subroutine: bool, ctx: Context
) -> Procedure | Variable | None:
    return _choose(
        [(s, tree.interface_of(s), actuals) for s in _likely_specifics(generic, actuals)],
        subroutine,
        ctx,
    )


def call_extended_intrinsic(
    generic: tree.Generic, actuals: list[Actual], loc: Location, ctx: Context, subroutine: bool
) -> Expr:
    """The last resort of a generic name that none of its specifics suits."""
    if calls.is_intrinsic(generic.name, subroutine):
        return calls.intrinsic(generic.name, actuals, loc, ctx, subroutine)
    raise _no_specific(generic.name, list(map(tree.interface_of, generic.specifics)), actuals, loc)


def _no_specific(
    name: str, specifics: list[Procedure], actuals: list[Actual], loc: Location
) -> CompileError:
    given = ", ".join((f"{key}=" if key else "") + describe(value) for key, value in actuals)
    notes = []
    for specific in specifics[:_MOST_CANDIDATES_SHOWN]:
        takes = ", ".join(describe_type(dummy.type, dummy.rank) for dummy in specific.dummies)
        kind = "function" if specific.result else "subroutine"
        place = specific.loc if specific.loc.line else loc
        notes.append((place, f"{kind} '{specific.name}' takes ({takes})"))
    return CompileError(loc, f"no specific procedure of '{name}' takes ({given})", notes)


def call_binding(
    object: Expr, node: syntax.Component, actuals: list[Actual], ctx: Context, subroutine: bool
) -> tree.Call:
    derived = object.type.derived
    assert derived is not None

    def with_object(binding: Binding) -> list[Actual]:
        ctx.complete(binding.procedure)
        return calls.with_passed_object(actuals, object, binding.procedure, binding.passed_object)

    if node.name in derived.generics:
        bindings = _accessible_specifics(derived, node.name, ctx)
        if not bindings:
            message = f"binding '{node.name}' of type '{derived.name}' is private"
            raise CompileError(node.loc, message)
        binding = _choose([(b, b.procedure, with_object(b)) for b in bindings], subroutine, ctx)
        if binding is None:
            raise _no_specific(node.name, [b.procedure for b in bindings], actuals, node.loc)
    else:
        binding = derived.bindings[node.name]
        owners = [each for each in tree.ancestry(derived) if node.name in each.bindings]
        if binding.private and not any(is_inside_module_of(owner, ctx) for owner in owners):
            message = f"binding '{node.name}' of type '{derived.name}' is private"
            raise CompileError(node.loc, message)
    return _call_bound(binding, object, with_object(binding), node.loc, ctx, subroutine)


def _accessible_specifics(derived: tree.DerivedType, name: str, ctx: Context) -> list[Binding]:
    hidden = {
        specific
        for owner in tree.ancestry(derived)
        if name in owner.private_generics and not is_inside_module_of(owner, ctx)
        for specific in owner.generics[name]
    }
    return [derived.bindings[each] for each in derived.generics.get(name, ()) if each not in hidden]


def undefined_operator(op: str, operands: list[Expr], loc: Location, ctx: Context) -> CompileError:
    name = f"operator({op})"
    for derived in filter(None, (operand.type.derived for operand in operands)):
        if name in derived.generics and not _accessible_specifics(derived, name, ctx):
            return CompileError(loc, f"operator {op} of type '{derived.name}' is private")
    types = " and ".join(map(describe, operands))
    return CompileError(loc, f"operator {op} is not defined for {types}")


def _call_bound(
    binding: Binding,
    object: Expr,
    actuals: list[Actual],
    loc: Location,
    ctx: Context,
    subroutine: bool,
) -> tree.Call:
    is_dynamic = object.type.polymorphic and binding.overridable
    if binding.deferred and not is_dynamic:
        raise CompileError(loc, f"'{binding.name}' is deferred, so there is no procedure to call")
    callee = tree.Dispatch(loc, object, binding.slot) if is_dynamic else None
    return calls.call(binding.procedure, actuals, loc, ctx, subroutine, callee)


def _operand_bindings(
    name: str, operands: list[Expr], ctx: Context
) -> Iterator[tuple[Binding, Expr]]:
    for position, operand in enumerate(operands):
        if (derived := operand.type.derived) is not None:
            bindings = _accessible_specifics(derived, name, ctx)
            yield from ((b, operand) for b in bindings if b.passed_object == position)


def defined_operation(
    name: str, operands: list[Expr], loc: Location, ctx: Context
) -> tree.Call | None:
    """The call that `operator(...)` or `assignment(=)` means for these operands, if any."""
    subroutine = name == "assignment(=)"
    actuals: list[Actual] = [(None, operand) for operand in operands]
    generic = ctx.lookup(name, loc)
    specifics = _likely_specifics(generic, actuals) if isinstance(generic, tree.Generic) else []
    candidates: list[tuple[Procedure | Variable | tuple[Binding, Expr], Procedure, list[Actual]]]
    candidates = [
        (pair, pair[0].procedure, actuals) for pair in _operand_bindings(name, operands, ctx)
    ]
    for _, procedure, _ in candidates:
        ctx.complete(procedure)
    candidates += [(specific, tree.interface_of(specific), actuals) for specific in specifics]
    chosen = _choose(candidates, subroutine, ctx)
    if isinstance(chosen, tuple):
        return _call_bound(*chosen, actuals, loc, ctx, subroutine)
    if chosen is None:
        return None
    if generic is not None and "unchecked" in generic.marks:
        _require_only_choice(name, tree.interface_of(chosen), specifics, actuals, loc, ctx)
    return calls.call_symbol(chosen, actuals, loc, ctx, subroutine)


def _require_only_choice(
    name: str,
    chosen: Procedure,
    specifics: list[Procedure | Variable],
    actuals: list[Actual],
    loc: Location,
    ctx: Context,
) -> None:
    """Modules that know nothing of each other may define one operation twice."""
    rivals = [
        (each, each, actuals)
        for each in map(tree.interface_of, specifics)
        if each.elemental == chosen.elemental and each.link_name != chosen.link_name
        if [d.residence for d in each.dummies] == [d.residence for d in chosen.dummies]
    ]
    if rival := _choose(rivals, chosen.result is None, ctx):
        raise CompileError(loc, f"{name} is ambiguous: it may be '{chosen.name}' or '{rival.name}'")
