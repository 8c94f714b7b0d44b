"""What the standard named by -std= lacks, where only declarations can tell."""

from collections.abc import Iterator

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.declarations.part import Part
from ftn.semantics.expressions.procedures.statement_functions import StatementFunction
from ftn.semantics.lint import module_names
from ftn.semantics.tree import Category
from ftn.support.diagnostics import Diagnostics
from ftn.support.source import Location

_Feature = tuple[Location, str, int | None]  # as `Diagnostics.nonstandard` takes it


def check(part: Part, diagnostics: Diagnostics) -> None:
    features = [*_of_types(part), *_of_equivalences(part), *module_names.features(part)]
    if part.scope.kind is tree.ScopeKind.MODULE:
        features += _of_public_names(part.scope)
    for symbol in part.scope.names.values():
        if isinstance(symbol, StatementFunction):
            diagnostics.obsolescent(symbol.loc, "a statement function", 1995)
        features += _of_symbol(symbol)
    for variable in part.scope.variables:
        features += _of_variable(variable, part.scope)
        if variable.result and variable.type.length is tree.Length.ASSUMED:
            diagnostics.obsolescent(variable.loc, "a function of assumed length", 1995)
    if procedure := part.scope.procedure:
        features += [*_of_dummies(procedure), *_of_body(procedure)]
    for feature in features:
        diagnostics.nonstandard(*feature)


def _of_symbol(symbol: tree.Symbol) -> Iterator[_Feature]:
    match symbol:
        case tree.Generic(derived=tree.DerivedType()):
            yield symbol.loc, "a generic with the name of a type", 2003
        case tree.Namelist():
            for name, member in symbol.members:
                is_fixed = tree.storage_size(member) is not None
                if member.allocatable or member.pointer or not is_fixed:
                    yield symbol.loc, f"'{name}' in a namelist, as its size varies,", 2003
        case tree.Procedure(body=None, explicit=True):
            yield from _of_dummies(symbol)


def _of_public_names(module: tree.Scope) -> Iterator[_Feature]:
    """Fortran 95 let nothing public show a private type."""
    for name, symbol in module.names.items():
        for shown in _shown_by(symbol) if names.is_public(module, name) else ():
            derived = shown.type.derived
            if derived and derived.scope is module and not names.is_public(module, derived.name):
                yield shown.loc, f"the private type '{derived.name}' in the public '{name}'", 2003


def _shown_by(symbol: tree.Symbol) -> list[tree.Variable]:
    match symbol:
        case tree.Variable():
            return [symbol]
        case tree.DerivedType():
            return [each for each in tree.own_components(symbol) if not each.private]
        case tree.Procedure():
            return [*symbol.dummies, *filter(None, [symbol.result])]
        case tree.Generic():
            return [each for specific in symbol.specifics for each in _shown_by(specific)]
    return []


def _of_dummies(procedure: tree.Procedure) -> Iterator[_Feature]:
    for dummy in procedure.dummies:
        has_descriptor = tree.is_described(dummy) or dummy.allocatable or dummy.pointer
        if procedure.bind_c and (has_descriptor or dummy.type.length is tree.Length.ASSUMED):
            yield dummy.loc, "a BIND(C) argument that has a descriptor", 2018
        elif procedure.bind_c and dummy.optional:
            yield dummy.loc, "an optional BIND(C) argument", 2018
        elif procedure.pure and dummy.value and dummy.intent is None:
            yield dummy.loc, "VALUE without INTENT in a pure procedure", 2008


def _of_variable(variable: tree.Variable, scope: tree.Scope) -> Iterator[_Feature]:
    loc, storage = variable.loc, variable.storage
    if variable.allocatable and (variable.dummy or variable.result):
        yield loc, "an allocatable argument or result", 2003
    elif variable.allocatable and variable.array is None:
        yield loc, "an allocatable scalar", 2003
    if variable.pointer and variable.type.interface:
        yield loc, "a procedure pointer", 2003
    elif variable.pointer and variable.intent:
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


def _of_body(procedure: tree.Procedure) -> Iterator[_Feature]:
    not_loops = set()
    for node in tree.walk(procedure.body or ()):
        match node:
            case tree.If() | tree.Block() | tree.Associate() | tree.SelectCase():
                not_loops.add(node.construct)
            case tree.Exit() if node.construct in not_loops:
                yield node.loc, "EXIT from a construct other than DO", 2008
            case tree.ProcedureRef() if node.procedure.host:
                yield node.loc, "an internal procedure as an argument or a target", 2008
            case tree.ComplexPart():
                yield node.loc, "%RE or %IM", 2008
            case tree.Assign() if node.target.type.polymorphic:
                yield node.loc, "assignment to a polymorphic variable", 2008
            case tree.PointerAssign(upper=[_, *_]) if node.value.rank > 1:
                yield node.loc, "remapping a target of higher rank", 2008
            case tree.Stop(error=True) if procedure.pure:
                yield node.loc, "ERROR STOP in a pure procedure", 2018
            case tree.Stop(code=tree.Expr() as code) if not isinstance(code, tree.Constant):
                yield code.loc, "a stop code that is not constant", 2018
            case tree.Call():
                yield from _of_arguments(node)


def _of_arguments(call: tree.Call) -> Iterator[_Feature]:
    for dummy, actual in zip(call.procedure.dummies, call.arguments, strict=False):
        if actual is None or isinstance(actual, tree.Null):
            continue
        is_element = any(part.subscripts for part in tree.parts(actual))
        if dummy.pointer and not tree.is_pointer(actual):
            yield actual.loc, "a target for a pointer argument", 2008
        elif dummy.rank and dummy.type.length and not (actual.shape or is_element):
            yield actual.loc, "a string for an array of characters", 2003
