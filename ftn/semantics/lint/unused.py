"""Names and labels that nothing mentions.

This reads the syntax, because the typed tree has lost its named constants and statement functions.
"""

from collections.abc import Iterable, Iterator

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.declarations.part import Part
from ftn.semantics.statements.labels import branch_targets
from ftn.semantics.tree import ScopeKind
from ftn.support.diagnostics import Diagnostics

_Blocks = dict[object, tree.Scope]  # the scopes of BLOCK constructs, by location


def check(part: Part, diagnostics: Diagnostics) -> set[str]:
    """Gives the names that the unit mentions and does not declare: those of its host."""
    unit, scope, procedure = part.unit, part.scope, part.scope.procedure
    assert unit is not None
    inner = tree.walk(procedure.body or (), opaque=tree.Expr) if procedure else ()
    blocks: _Blocks = {each.loc: each.scope for each in inner if isinstance(each, tree.Block)}
    header = [unit.type, unit.bind, unit.cuda] if isinstance(unit, syntax.Subprogram) else []
    mentioned = _mentions([header, unit.specification, unit.body], blocks, diagnostics)
    for definition in part.definitions:
        mentioned |= check(definition.part, diagnostics) - {definition.procedure.name}
    _check_labels(unit, diagnostics)
    if procedure is not None:
        _check_imports(unit.specification, part, mentioned)
    if not part.has_separate_procedures and scope.kind is not ScopeKind.SUBMODULE:
        _check_symbols(scope, mentioned, diagnostics)
    return mentioned - _hiding(scope, unit.specification)


def _hiding(scope: tree.Scope, specification: list[syntax.Stmt]) -> set[str]:
    uses = (each for each in specification if isinstance(each, syntax.Use))
    own = (name for name, symbol in scope.names.items() if not isinstance(symbol, tree.Generic))
    return {*own, *(item.local for use in uses for item in use.items)}


def _mentions(roots: object, blocks: _Blocks, diagnostics: Diagnostics) -> set[str]:
    found: set[str] = set()
    for node in syntax.walk(roots, opaque=(syntax.Block, syntax.Subprogram, syntax.Entry)):
        match node:
            case syntax.Name() | syntax.Modifier():
                found.add(node.name)
            case syntax.Block():
                inside = _mentions([node.specification, node.body], blocks, diagnostics)
                if scope := blocks.get(node.loc):
                    _check_symbols(scope, inside, diagnostics)
                    inside -= _hiding(scope, node.specification)
                found |= inside
            case syntax.Subprogram():
                inside = _mentions([node.type, node.specification], blocks, diagnostics)
                found |= inside - {dummy.name for dummy in node.dummies}
            case syntax.DerivedType():
                bound = (b for b in node.bindings if isinstance(b, syntax.ProcedureDeclaration))
                found.update(entity.name for each in bound for entity in each.entities)
            case syntax.Enum():
                found.update(each.name for each in node.enumerators)
    return found


def _check_symbols(scope: tree.Scope, mentioned: set[str], diagnostics: Diagnostics) -> None:
    in_module = scope.kind is ScopeKind.MODULE
    for name, symbol in scope.names.items():
        if name in mentioned or (in_module and names.is_public(scope, name)):
            continue
        if isinstance(symbol, tree.Procedure):
            is_reachable = symbol.bind_c or symbol.entries or symbol is scope.procedure
            if symbol.body is not None and not is_reachable:
                diagnostics.warning("unused-function", symbol.loc, f"'{name}' is never called")
        elif isinstance(symbol, tree.Variable) and (found := _describe(symbol, in_module)):
            # gfortran 16 passes over these, so builds that are clean under it have them.
            type = symbol.type
            is_finalized = type.derived is not None and bool(type.derived.finalizers)
            is_guess = type.polymorphic or type.interface is not None or is_finalized
            message = f"{found[1]} '{name}' is never used"
            diagnostics.warning(found[0], symbol.loc, message, is_guess=is_guess)


def _describe(variable: tree.Variable, in_module: bool) -> tuple[str, str] | None:
    """The warning for it, and its kind in words; None if declaring it may be all that it is for."""
    if variable.dummy:
        return None if variable.intent == "out" else ("unused-dummy-argument", "the argument")
    if variable.loc.file.included_from is not None:
        return None  # it is there for any of the file's includers
    if variable.parameter:
        return "unused-parameter", "the constant"
    derived = variable.type.derived
    if variable.result or variable.storage or (derived and derived.finalizers):
        return None
    if in_module:
        is_for_c = variable.scope and variable.scope.name not in (variable.link_name or "")
        return None if is_for_c else ("unused-value", "the private variable")
    return "unused-variable", "the variable"


def _check_imports(specification: list[syntax.Stmt], part: Part, mentioned: set[str]) -> None:
    diagnostics = part.ctx.diagnostics
    for use in specification:
        for item in use.items if isinstance(use, syntax.Use) and use.only else ():
            symbol = part.ctx.use_resolver.used(part.scope, item.local)
            if item.local not in mentioned and isinstance(symbol, tree.Variable):
                name = "unused-parameter" if symbol.parameter else "unused-variable"
                diagnostics.warning(name, item.loc, f"'{item.local}' is imported, and never used")


def _check_labels(unit: syntax.Unit, diagnostics: Diagnostics) -> None:
    if not diagnostics.wants("unused-label"):
        return
    nodes = syntax.walk(unit.body, opaque=(syntax.Expr, syntax.Subprogram))
    statements = [node for node in nodes if isinstance(node, syntax.Stmt)]
    used = set(_references(statements))
    for statement in statements:
        if statement.label is not None and statement.label not in used:
            message = f"label {statement.label} is never used"
            diagnostics.warning("unused-label", statement.loc, message)


def _references(statements: Iterable[syntax.Stmt]) -> Iterator[int | None]:
    for statement in statements:
        yield from branch_targets(statement)
        match statement:
            case syntax.Do() | syntax.DoWhile() | syntax.DoConcurrent() if statement.body:
                yield statement.body[-1].label  # the DO statement may name it
            case syntax.AssignLabel():
                yield statement.target
            case syntax.AssignedGoto():
                yield from statement.targets
            case syntax.InputOutput():
                for position, each in enumerate(statement.specifiers):
                    is_format = each.name == "fmt" or (each.name is None and position == 1)
                    if is_format and isinstance(each.value, syntax.IntegerLiteral):
                        yield each.value.value
