"""What the specifics of a generic must be like, each alone and beside the others."""

from collections.abc import Hashable, Iterator

from ftn.semantics import tree
from ftn.semantics.compatibility import is_type_compatible
from ftn.semantics.tree import ArrayForm, Binding, Category, Procedure, Variable
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

_OPERAND_COUNTS = {
    "operator(+)": (1, 2),
    "operator(-)": (1, 2),
    "operator(.not.)": (1,),
}
_ORDERINGS = ("<", "<=", ">", ">=")
_BINARY_WORDS = (
    "operator(.and.)",
    "operator(.or.)",
    "operator(.eqv.)",
    "operator(.neqv.)",
)


class Specifics:
    """Filed so that each of hundreds need be compared with only a few of the others."""

    def __init__(self) -> None:
        self._families: dict[Hashable, dict[Hashable, list[Procedure]]] = {}

    def add(self, procedure: Procedure) -> list[Procedure]:
        """Gives the earlier ones that it is not plainly distinguishable from."""
        plain = {dummy.name: dummy for dummy in procedure.dummies if _has_one_type_and_rank(dummy)}
        names = tuple((dummy.name, dummy.name in plain) for dummy in procedure.dummies)
        family = self._families.setdefault((procedure.result is None, names), {})
        types = tuple(
            (d.type.category, d.type.kind, d.type.derived and d.type.derived.identity, d.rank)
            for d in plain.values()
        )
        twins = family.setdefault(types, [])
        groups = [
            g for other in self._families.values() if other is not family for g in other.values()
        ]
        rivals = [rival for group in (twins, *groups) for rival in group]
        twins.append(procedure)
        return rivals


def _has_one_type_and_rank(dummy: Variable) -> bool:
    is_open = (
        dummy.optional or dummy.type.polymorphic or tree.has_form(dummy, ArrayForm.ASSUMED_RANK)
    )
    return dummy.type.category <= Category.DERIVED and not is_open


def check_specific(
    generic: str, procedure: Procedure, others: list[Procedure], loc: Location
) -> None:
    check_binding(generic, _unbound(procedure), [_unbound(other) for other in others], loc)


def _unbound(procedure: Procedure) -> Binding:
    return Binding(procedure.name, procedure, 0, None)


def check_binding(generic: str, binding: Binding, others: list[Binding], loc: Location) -> None:
    procedure = binding.procedure
    if procedure.erroneous:
        return
    for fault in _form_faults(generic, procedure):
        raise CompileError(loc, f"'{binding.name}' {fault} to be part of '{generic}'")
    for other in others:
        if other.procedure.erroneous:
            continue
        both = f"'{other.name}' and '{binding.name}'"
        if (procedure.result is None) != (other.procedure.result is None):
            raise CompileError(loc, f"{both} of '{generic}' must be both functions or subroutines")
        if not _are_distinguishable(generic, binding, other):
            message = f"the generic '{generic}' is ambiguous: no call can tell {both} apart"
            raise CompileError(loc, message)


def _form_faults(generic: str, procedure: Procedure) -> Iterator[str]:
    dummies = procedure.dummies
    if not procedure.explicit:
        yield "must have an explicit interface"
    if generic.startswith("operator("):
        is_defined = generic.startswith("operator(.") and generic not in _BINARY_WORDS
        counts = _OPERAND_COUNTS.get(generic, (1, 2) if is_defined else (2,))
        if procedure.result is None or len(dummies) not in counts:
            yield f"must be a function of {' or '.join(map(str, counts))} arguments"
        if procedure.result is not None and procedure.result.type.length is tree.Length.ASSUMED:
            yield "must not have a result of length '*'"
        if any(dummy.intent in ("out", "inout") or dummy.optional for dummy in dummies):
            yield "must have INTENT(IN) arguments that are not optional"
        if _is_intrinsic_operation(generic[len("operator(") : -1], dummies):
            yield "must take operands that the intrinsic operator does not"
    elif generic == "assignment(=)":
        if procedure.result is not None or len(dummies) != 2:
            yield "must be a subroutine of 2 arguments"
        if dummies[0].intent == "in" or dummies[1].intent in ("out", "inout"):
            yield "must change its first argument and not its second"
        if dummies[1].rank in (0, dummies[0].rank) and _is_intrinsic_operation("=", dummies):
            yield "must take operands that intrinsic assignment does not"
    elif "(" in generic:
        count = 4 if "unformatted" in generic else 6
        if procedure.result is not None or len(dummies) != count:
            yield f"must be a subroutine of {count} arguments"
        if dummies[0].type.derived is None:
            yield "must have a first argument of derived type"


def _is_intrinsic_operation(operator: str, operands: list[Variable]) -> bool:
    if len({operand.rank for operand in operands} - {0}) > 1:
        return False
    if any(operand.residence for operand in operands):
        return False
    categories = {operand.type.category for operand in operands}
    if categories == {Category.CHARACTER}:
        is_one_kind = len({operand.type.kind for operand in operands}) == 1
        return is_one_kind and operator in ("=", "//", "==", "/=", *_ORDERINGS)
    if categories == {Category.LOGICAL}:
        return operator in ("=", ".not.") or f"operator({operator})" in _BINARY_WORDS
    if categories <= {Category.INTEGER, Category.REAL, Category.COMPLEX}:
        is_ordered = operator in _ORDERINGS and Category.COMPLEX not in categories
        return is_ordered or operator in ("=", "+", "-", "*", "/", "**", "==", "/=")
    return False


def _are_distinguishable(generic: str, first: Binding, second: Binding) -> bool:
    """The rules of Fortran 2018, 15.4.3.4.5."""
    ours, theirs = first.procedure.dummies, second.procedure.dummies
    if {first.procedure.execution, second.procedure.execution} == {None, "device"}:
        return True
    if "(" in generic:
        return len(ours) != len(theirs) or any(map(_differ, ours, theirs))
    mine, other = first.passed_object, second.passed_object
    if mine is not None and other is not None and _differ(ours[mine], theirs[other]):
        return True
    ours = [dummy for index, dummy in enumerate(ours) if index != first.passed_object]
    theirs = [dummy for index, dummy in enumerate(theirs) if index != second.passed_object]
    return any(
        _differs_by_position_and_name(one, other) or _has_more_of_a_kind(one, other)
        for one, other in ((ours, theirs), (theirs, ours))
    )


def _differs_by_position_and_name(ours: list[Variable], theirs: list[Variable]) -> bool:
    by_name = {dummy.name: dummy for dummy in theirs}
    position_differs = False
    for index, dummy in enumerate(ours):
        if dummy.optional:
            continue
        position_differs |= index >= len(theirs) or _differ(dummy, theirs[index])
        if position_differs and (dummy.name not in by_name or _differ(dummy, by_name[dummy.name])):
            return True
    return False


def _has_more_of_a_kind(ours: list[Variable], theirs: list[Variable]) -> bool:
    return any(
        sum(not other.optional and _accepts(dummy, other) for other in ours)
        > sum(not _differ(dummy, other) for other in theirs)
        for dummy in ours
    )


def _differ(one: Variable, other: Variable) -> bool:
    # An INTENT(IN) pointer takes any target, and so an allocatable too.
    if any(
        a.allocatable and b.pointer and b.intent != "in" for a, b in ((one, other), (other, one))
    ):
        return True
    if one.residence != other.residence:
        return True
    return not (_accepts(one, other) or _accepts(other, one))


def _accepts(dummy: Variable, other: Variable) -> bool:
    """Whether the first is compatible with the second in type, kind and rank."""
    ours, theirs = dummy.type, other.type
    if ours.interface is not None or theirs.interface is not None:
        if ours.interface is None or theirs.interface is None:
            return False
        results = ours.interface.result, theirs.interface.result
        if results[0] is None or results[1] is None:
            return results[0] is results[1]
        return _accepts(results[0], results[1])
    if dummy.rank != other.rank and not any(
        tree.has_form(each, ArrayForm.ASSUMED_RANK) for each in (dummy, other)
    ):
        return False
    if ours.derived is not None and not ours.polymorphic:
        return theirs.derived is not None and ours.derived.identity is theirs.derived.identity
    return is_type_compatible(ours, theirs)


def conflict(generic: tree.Symbol, added: list[tree.Procedure], old: tree.Generic) -> str | None:
    """Why the added specifics cannot join those of `old`, if they cannot."""
    for procedure in added:
        others = [
            p for p in map(tree.interface_of, old.specifics) if p.link_name != procedure.link_name
        ]
        try:
            check_specific(generic.name, procedure, others, generic.loc)
        except CompileError as error:
            return error.diagnostic.message
    return None
