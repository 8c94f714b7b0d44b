"""Generic interfaces."""

from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import generic_checks, tree
from ftn.semantics.declarations.objects import attributes
from ftn.semantics.declarations.part import Part, redeclared
from ftn.semantics.declarations.procedures.finding import find_procedure
from ftn.semantics.declarations.type_specs import advice_for_unknown
from ftn.support.diagnostics import AlreadyReportedError, CompileError
from ftn.support.source import Location


def gather_generic_statement(stmt: syntax.Generic, part: Part) -> None:
    attributes.take_access(stmt.attributes, stmt.name.name, stmt.name.loc, part)
    gather_generic(stmt.name, stmt.specifics, part)


def gather_generic(name: syntax.Name, specifics: list[syntax.Name], part: Part) -> None:
    generic = earlier = part.scope.names.get(name.name)
    if not isinstance(generic, tree.Generic):
        generic = tree.Generic(name.name, name.loc, scope=part.scope)
        if isinstance(earlier, tree.DerivedType):
            generic.derived = earlier
        elif earlier is not None and not isinstance(earlier, tree.Procedure):
            raise redeclared(name.name, name.loc, earlier.loc)
        part.scope.names[name.name] = generic
    part.when_gathered += [partial(_add_specific, generic, each, part) for each in specifics]


def _add_specific(generic: tree.Generic, name: syntax.Name, part: Part) -> None:
    try:
        specific = part.procedures.get(name.name) or _find(generic, name, part)
    except (CompileError, AlreadyReportedError):
        generic.erroneous = True
        raise
    if specific not in generic.specifics:
        part.when_complete.append(partial(_check, generic, specific, name.loc, part))
        generic.specifics.append(specific)


def _find(generic: tree.Generic, name: syntax.Name, part: Part) -> tree.Procedure | tree.Variable:
    if name.name == generic.name and part.scope.uses:
        used = part.ctx.use_resolver.used(part.scope, name.name)
        if isinstance(used, tree.Procedure):
            return used
    if part.ctx.peek(name.name, name.loc) is None:  # an intrinsic of that name is not meant
        hint = advice_for_unknown(name.name, part.ctx)
        raise CompileError(name.loc, f"there is no procedure '{name.name}'{hint}")
    return find_procedure(name, part.ctx)


def _check(
    generic: tree.Generic, specific: tree.Procedure | tree.Variable, loc: Location, part: Part
) -> None:
    procedure = tree.interface_of(specific)
    namesake = part.procedures.get(generic.name)
    if namesake is not None and namesake not in generic.specifics:
        message = f"'{generic.name}' names a generic, so must be one of its specific procedures"
        raise CompileError(namesake.loc, message, [(generic.loc, "the generic is here")])
    others = part.specifics.setdefault(generic, generic_checks.Specifics()).add(procedure)
    generic_checks.check_specific(generic.name, procedure, others, loc)
    extended = part.ctx.use_resolver.used(part.scope, generic.name)
    if isinstance(extended, tree.Generic):
        generic.unusable = generic.unusable or generic_checks.conflict(
            generic, [procedure], extended
        )
