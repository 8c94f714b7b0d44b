"""Reduction identifiers: the built-in operators, and `declare reduction`."""

from dataclasses import replace
from itertools import product

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.type_specs import analyze_type_spec
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import DeclaredReduction
from ftn.semantics.intrinsics.reduction_operators import BY_INTRINSIC, BY_SPELLING, OPERATORS
from ftn.semantics.statements.blocks import analyze_statements
from ftn.semantics.tree import Category, Type
from ftn.support.diagnostics import CompileError, did_you_mean
from ftn.support.options import Options

# How the results for the parts of an array combine.
_BY_PARTS = {name: row.name for name, row in BY_INTRINSIC.items()} | {"count": "add"}
_LAST_RANK = 7
_SPECIAL = ("omp_out", "omp_in", "omp_priv", "omp_orig")


def _key(identifier: str, type: Type, rank: int = 0, allocatable: bool = False) -> str:
    """One that no Fortran name can have, so that USE always passes it on."""
    name = type.derived.link_name if type.derived else type
    length = tree.constant_length(type)
    key = f"!reduction {identifier} {name} {rank}" + " allocatable" * allocatable
    return key if length is None else f"{key} {length}"


def _spellings(identifier: str, ctx: Context) -> list[str]:
    """USE may have renamed a defined operator or an intrinsic procedure."""
    name = f"operator({identifier})" if identifier.startswith(".") else identifier
    symbol = ctx.lookup(name) if name[0].isalpha() else None
    if not isinstance(symbol, tree.Generic | tree.IntrinsicName):
        return [identifier]
    return [identifier, symbol.name.removeprefix("operator(").removesuffix(")")]


def find(
    identifier: syntax.Modifier, item: tree.Expr, language: str, may_reallocate: bool, ctx: Context
) -> str | DeclaredReduction:
    spellings, type = _spellings(identifier.name, ctx), item.type
    opened = type.derived and type.derived.opened
    types = type, replace(type, length=None, derived=opened or type.derived)
    forms = [(item.rank, True)] * may_reallocate + [(item.rank, False), (0, False)]
    for spelling, each, form in product(spellings, types, forms) if language == "omp" else ():
        if form[1] and each.derived is not type.derived:
            continue  # an allocatable's descriptor ends with its lengths only if they vary
        if isinstance(declared := ctx.lookup(_key(spelling, each, *form)), DeclaredReduction):
            return declared
    row = BY_SPELLING.get(spellings[-1])
    if row is not None and language == "omp" and _hides_intrinsic(identifier.name, ctx):
        message = f"'{identifier.name}' is not the intrinsic here, so it cannot name a reduction"
        raise CompileError(identifier.loc, message)
    if row is not None and type.category in row.categories:
        return row.name
    if row is not None and language == "acc" and _has_components_for(row.name, type):
        return row.name
    hint = "" if row else did_you_mean(identifier.name, BY_SPELLING)
    message = f"no reduction '{identifier.name}' is defined for {type}{hint}"
    raise CompileError(item.loc, message)


def _hides_intrinsic(name: str, ctx: Context) -> bool:
    """A name that has only been given a type may still be the intrinsic."""
    symbol = ctx.lookup(name) if name[0].isalpha() else None
    if isinstance(symbol, tree.Variable):
        return symbol in ctx.referenced or not ctx.may_be_procedure(symbol)
    return isinstance(symbol, tree.Procedure)


def _has_components_for(operator: str, type: Type) -> bool:
    """OpenACC reduces a structure component by component."""
    if type.derived is None:
        return type.category in OPERATORS[operator].categories
    return all(
        not (each.allocatable or each.pointer) and _has_components_for(operator, each.type)
        for each in type.derived.components
    )


def operator_of_intrinsic(call: tree.Node, options: Options) -> str | None:
    """Of an intrinsic that reduces whole arrays to a number or a logical, in any order."""
    if not isinstance(call, tree.IntrinsicCall) or call.shape or "dim" in call.arguments:
        return None
    category = call.type.category
    wholes = map(tree.whole_object, call.arguments.values())
    if category > tree.Category.COMPLEX or any(whole and whole.optional for whole in wholes):
        return None
    dot = "lor" if category is tree.Category.LOGICAL else "add"
    operator = dot if call.name == "dot_product" else _BY_PARTS.get(call.name)
    is_rounded = operator in ("add", "mul") and category >= tree.Category.REAL
    return None if is_rounded and not options.reassociate_reductions else operator


def declare(node: syntax.Directive, ctx: Context) -> None:
    assert node.argument is not None
    identifier = node.argument.modifiers[0].name
    _combiner(node)
    for spec in node.types:
        type = analyze_type_spec(spec, ctx)
        row = BY_SPELLING.get(identifier)
        is_built_in = row is not None and type.category in row.categories
        if is_built_in or names.declared_in(ctx.scope, _key(identifier, type)):
            raise CompileError(spec.loc, f"reduction '{identifier}' is already defined for {type}")
        for reduction in _forms(node, identifier, type, ctx):
            ctx.declare(reduction)


def _forms(
    node: syntax.Directive, identifier: str, type: Type, ctx: Context
) -> list[DeclaredReduction]:
    """One for scalars, which serves each element of an array; or else, where its procedures take
    only arrays or allocatables, or its length is deferred, one for each that they accept."""
    diagnostics, found = ctx.diagnostics, []
    start, had_errors = len(diagnostics.items), diagnostics.has_errors
    for rank, allocatable in product(range(_LAST_RANK + 1), (False, True)):
        form = _without_statements(node, identifier, type, rank, allocatable)
        with diagnostics.recovering():
            _add_statements(form, node, ctx)
        said = diagnostics.items[start:]
        if all(each.severity != "error" for each in said):
            found.append(form)
        if rank == 0 and not allocatable:
            if found and type.length is not tree.Length.DEFERRED:
                return found
            about_scalars = said
        del diagnostics.items[start:]
    if not found:
        diagnostics.items += about_scalars
        return [_without_statements(node, identifier, type, 0, False)]
    diagnostics.has_errors = had_errors
    return found


def _without_statements(
    node: syntax.Node, identifier: str, type: Type, rank: int, allocatable: bool
) -> DeclaredReduction:
    key = _key(identifier, type, rank, allocatable)
    is_deferred = allocatable and type.length is tree.Length.DEFERRED
    if (
        type.category is Category.CHARACTER
        and tree.constant_length(type) is None
        and not is_deferred
    ):
        type = Type(type.category, type.kind, tree.Length.ASSUMED)
    bounds: list[tree.Expr | None] = [None] * rank
    form = tree.ArrayForm.DEFERRED if allocatable else tree.ArrayForm.ASSUMED_SHAPE
    array = tree.ArraySpec(form, bounds, bounds) if rank else None
    out, into, private, original = (
        tree.Variable(name, node.loc, type, array, allocatable=allocatable, target=True)
        for name in _SPECIAL
    )
    return DeclaredReduction(key, node.loc, type, out, into, private, original)


def _add_statements(form: DeclaredReduction, node: syntax.Directive, ctx: Context) -> None:
    form.combiner = special_statement(_combiner(node), [form.omp_out, form.omp_in], ctx)
    for clause in node.clauses:
        if clause.name == "initializer" and clause.statement is not None:
            special = [form.omp_priv, form.omp_orig]
            form.initializer = special_statement(clause.statement, special, ctx)


def _combiner(node: syntax.Directive) -> syntax.Stmt:
    places = [node.argument, *(clause for clause in node.clauses if clause.name == "combiner")]
    found = [each.statement for each in places if each and each.statement]
    if len(found) != 1:
        raise CompileError(node.loc, "'declare reduction' needs one combiner")
    return found[0]


def special_statement(
    node: syntax.Stmt, special: list[tree.Variable], ctx: Context
) -> list[tree.Stmt]:
    """One that may use only these variables."""
    with ctx.nested_scope() as scope:
        scope.names.update((variable.name, variable) for variable in special)
        body = analyze_statements([node], ctx)
    for variable, loc in references.free_variables(body).items():
        if variable not in special:
            allowed = " and ".join(each.name for each in special)
            raise CompileError(loc, f"the only variables allowed here are {allowed}")
    return body
