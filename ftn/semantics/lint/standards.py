"""What the standard named by -std= lacks, where only declarations can tell."""

from collections.abc import Iterator

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.declarations.part import Part
from ftn.semantics.expressions.procedures.statement_functions import StatementFunction
from ftn.semantics.tree import Category
from ftn.support.diagnostics import Diagnostics
from ftn.support.source import Location

_Feature = tuple[Location, str, int | None]  # as `Diagnostics.nonstandard` takes it


def check(part: Part, diagnostics: Diagnostics) -> None:
    features = [*_of_types(part), *_of_equivalences(part)]
    for symbol in part.scope.names.values():
        if isinstance(symbol, StatementFunction):
            diagnostics.obsolescent(symbol.loc, "a statement function", 1995)
    for variable in part.scope.variables:
        features += _of_variable(variable, part.scope)
        if variable.result and variable.type.length is tree.Length.ASSUMED:
            diagnostics.obsolescent(variable.loc, "a function of assumed length", 1995)
    if procedure := part.scope.procedure:
        features += _of_body(procedure.body or [])
    for feature in features:
        diagnostics.nonstandard(*feature)


def _of_variable(variable: tree.Variable, scope: tree.Scope) -> Iterator[_Feature]:
    loc, storage = variable.loc, variable.storage
    if variable.allocatable and (variable.dummy or variable.result):
        yield loc, "an allocatable argument or result", 2003
    elif variable.allocatable and variable.array is None:
        yield loc, "an allocatable scalar", 2003
    if variable.pointer and variable.intent:
        yield loc, "INTENT for a pointer", 2003
    if storage and storage.is_common and (variable.data or variable.init):
        if not storage.name:
            yield loc, "an initial value in blank common", None
        elif scope.kind is not tree.ScopeKind.BLOCK_DATA:
            yield loc, "an initial value for a common block outside BLOCK DATA", None


def _of_types(part: Part) -> Iterator[_Feature]:
    for derived in part.types:
        if derived.bindings:
            yield derived.loc, "a type-bound procedure", 2003
        elif not derived.components and not derived.template:
            yield derived.loc, "a type with no components", 2003
        for component in tree.own_components(derived):
            if component.allocatable and component.type.derived is derived:
                yield component.loc, "an allocatable component of its own type", 2008
            elif component.allocatable:
                yield component.loc, "an allocatable component", 2003


def _of_equivalences(part: Part) -> Iterator[_Feature]:
    for objects in part.equivalences:
        named = filter(None, map(syntax.base_name, objects))
        symbols = [part.scope.names.get(each.name) for each in named]
        types = [each.type for each in symbols if isinstance(each, tree.Variable)]
        kinds = {each.category is Category.CHARACTER for each in types if each.is_intrinsic}
        if len(kinds) > 1:
            yield objects[0].loc, "EQUIVALENCE between characters and numbers", None


def _of_body(body: list[tree.Stmt]) -> Iterator[_Feature]:
    not_loops = set()
    for node in tree.walk(body):
        match node:
            case tree.If() | tree.Block() | tree.Associate() | tree.SelectCase():
                not_loops.add(node.construct)
            case tree.Exit() if node.construct in not_loops:
                yield node.loc, "EXIT from a construct other than DO", 2008
            case tree.ProcedureRef() if node.procedure.host:
                yield node.loc, "an internal procedure as an argument or a target", 2008
            case tree.ComplexPart():
                yield node.loc, "%RE or %IM", 2008
