"""Names that must differ although they are not declared alike: those of a unit, of what it holds,
and of common blocks."""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.declarations.part import Part


def check(part: Part) -> None:
    scope, error = part.scope, part.ctx.diagnostics.error
    for name, block in scope.commons.items():
        other = scope.names.get(name)
        if isinstance(other, tree.Procedure) and other.link_name == block.link_name:
            error(block.loc, f"'{name}' cannot name both a common block and an external procedure")
    if scope.kind is tree.ScopeKind.BLOCK_DATA:
        _check_block_data(part)
    if scope.kind is tree.ScopeKind.PROCEDURE and scope.procedure is not None:
        for procedure in (scope.procedure, *scope.procedure.entries):
            _check_own_name(procedure, part)
    elif scope.kind is not tree.ScopeKind.INTERFACE and (other := scope.names.get(scope.name)):
        feature = f"giving '{scope.name}' the name of its {scope.kind.value}"
        part.ctx.diagnostics.nonstandard(other.loc, feature)


def _check_own_name(procedure: tree.Procedure, part: Part) -> None:
    name, error = procedure.name, part.ctx.diagnostics.error
    notes = [(procedure.loc, "that starts here")]
    other = part.scope.names.get(name)
    is_internal = isinstance(other, tree.Procedure) and other.host is part.scope.procedure
    if other and (is_internal or isinstance(other, tree.DerivedType | tree.Namelist)):
        error(other.loc, f"'{name}' is already the name of this subprogram", notes)
    for stmt in part.unit.specification if part.unit else ():
        for item in stmt.items if isinstance(stmt, syntax.Use) else ():
            if item.local == name and not isinstance(part.ctx.peek(name), tree.Generic):
                message = f"'{name}' is already the name of this subprogram"
                part.ctx.diagnostics.extension(item.loc, message)


def _check_block_data(part: Part) -> None:
    warn = part.ctx.diagnostics.extension
    for symbol in part.scope.names.values():
        if isinstance(symbol, tree.Namelist):
            warn(symbol.loc, "NAMELIST has no effect in BLOCK DATA")
        elif isinstance(symbol, tree.Variable) and symbol.data and not tree.is_global(symbol):
            warn(
                symbol.loc, f"'{symbol.name}' is in no common block, so BLOCK DATA sets it in vain"
            )
