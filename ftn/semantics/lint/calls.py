"""Doubts about procedures: their names, and calls that no interface checks."""

from collections.abc import Iterable

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import describe, is_same_type
from ftn.semantics.declarations.part import Part
from ftn.semantics.intrinsics import catalog
from ftn.semantics.tree import Category
from ftn.support.diagnostics import Diagnostics


def check_names(part: Part, diagnostics: Diagnostics) -> None:
    procedure = part.scope.procedure
    if procedure is not None and not procedure.is_main and procedure.host is None:
        name = procedure.name
        is_extended = isinstance(
            part.scope.parent and part.scope.parent.names.get(name), tree.Generic
        )
        is_taken = catalog.is_intrinsic(name, procedure.result is None) and not is_extended
        if (
            is_taken
            and catalog.is_enabled(name, part.ctx.options)
            and name not in catalog.OFTEN_EXTERNAL
        ):
            effect = "hides it" if part.scope.parent else "is called only where it is EXTERNAL"
            message = f"'{name}' has the name of an intrinsic procedure, and {effect}"
            diagnostics.warning("intrinsic-shadow", procedure.loc, message)
    for use in part.unit.specification if part.unit else ():
        if isinstance(use, syntax.Use) and not use.only:
            message = f"this USE of '{use.module.name}' has no ONLY list"
            diagnostics.warning("use-without-only", use.loc, message)


def check_calls(part: Part, diagnostics: Diagnostics) -> None:
    assert part.scope.procedure is not None
    of_dummies = []
    for call in tree.calls_in(part.scope.procedure.body or ()):
        callee = call.procedure
        if callee.explicit:
            continue
        message = f"'{callee.name}' has no explicit interface, so this call is not checked"
        diagnostics.warning("implicit-interface", call.loc, message)
        declared = part.declared.get(callee.name)
        is_own = part.scope.names.get(callee.name) is not None
        if is_own and not (declared and "external" in declared.attributes):
            message = f"'{callee.name}' has no interface, and is not declared EXTERNAL"
            diagnostics.warning("implicit-procedure", call.loc, message)
        if call.callee is not None:
            of_dummies.append(call)
    first: dict[tree.Procedure, tree.Call] = {}
    for call in of_dummies:
        _compare(call, first.setdefault(call.procedure, call), diagnostics)


def compare(calls: Iterable[tree.Call], unit: tree.Unit, diagnostics: Diagnostics) -> None:
    """Calls of external procedures, each with the first. A definition is the better witness."""
    defined = {each.link_name for p in unit.procedures for each in (p, *p.entries)}
    first: dict[str, tree.Call] = {}
    for call in calls:
        name = call.procedure.link_name
        # MPI's procedures take a buffer of any type and rank.
        if name not in defined and not name.startswith(("mpi_", "pmpi_")):
            earlier = first.setdefault(name, call)
            if len(call.arguments) == len(earlier.arguments):
                _compare(call, earlier, diagnostics)


def _compare(call: tree.Call, first: tree.Call, diagnostics: Diagnostics) -> None:
    name, count = call.procedure.name, len(first.arguments)
    if len(call.arguments) != count:
        message = f"'{name}' has {count} arguments in another call, but {len(call.arguments)} here"
        notes = [(first.loc, "that call is here")]
        diagnostics.warning("external-argument-mismatch", call.loc, message, notes)
        return
    for number, (mine, other) in enumerate(zip(call.arguments, first.arguments, strict=True), 1):
        if mine is not None and other is not None and _disagree(mine, other):
            message = f"argument {number} of '{name}' is {describe(mine)} here"
            message += f", but {describe(other)} in another call"
            notes = [(other.loc, "that call is here")]
            diagnostics.warning("external-argument-mismatch", mine.loc, message, notes)
            return


def _disagree(first: tree.Expr, second: tree.Expr) -> bool:
    pair = first, second
    if any(e.type.category > Category.CHARACTER or getattr(e, "hollerith", False) for e in pair):
        return False
    if not is_same_type(first.type, second.type):
        return True
    return any(each.shape for each in pair) and not all(map(_may_start_array, pair))


def _may_start_array(argument: tree.Expr) -> bool:
    is_element = any(part.subscripts for part in tree.parts(argument))
    return bool(argument.shape) or is_element or argument.type.category is Category.CHARACTER
