"""Executable directives that become other statements, and so have no data environment."""

from collections.abc import Callable

from ftn.parser import tree as syntax
from ftn.parser.directives.tables import TRANSFORMATIONS
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import (
    clauses,
    declarative,
    references,
    regions,
    requirements,
    transformations,
    variants,
)
from ftn.semantics.directives.nodes import Clause, Directive
from ftn.semantics.statements.blocks import analyze_statements
from ftn.support.diagnostics import CompileError


def _metadirective(source: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    branches = [
        tree.Branch(
            source.loc,
            condition,
            analyze_statements(variants.with_body(variant, source.body), ctx),
        )
        for condition, variant in variants.candidates(source, ctx)
    ]
    if len(branches) == 1:
        return branches[0].body
    for branch in branches:
        branch.body = [Directive(source.loc, "omp", "metadirective", body=branch.body)]
    return [tree.If(source.loc, branches)]


def _dispatch(source: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    """The call, analyzed once for each way that the conditions can turn out."""
    given = clauses.typed_all(source.clauses, ctx)
    conditions = [clause for name in ("novariants", "nocontext") for clause in given
                  if clause.name == name]  # fmt: skip
    branches = []
    for clause in [*conditions, None]:
        node = Directive(source.loc, "omp", "dispatch", [clause] if clause else [])
        regions.structured_block(node, source.body or [], ctx)
        variants.adjust_arguments(node, given, ctx)
        branches.append(
            tree.Branch(source.loc, clause.expressions[0] if clause else None, node.body)
        )
    others = [clause for clause in given if clause not in conditions]
    return [Directive(source.loc, "omp", "dispatch", others, body=[tree.If(source.loc, branches)])]


def _allocators(source: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    """Both spellings become `allocators`, with an `allocate` clause for each list."""
    node = Directive(source.loc, "omp", "allocators")
    inner: syntax.Stmt = source
    while isinstance(inner, syntax.Directive) and inner.body:
        given = clauses.typed_all(inner.clauses, ctx)
        if inner.name == "allocate":
            items = clauses.objects(inner.argument, ctx) if inner.argument else []
            given = [
                Clause(inner.loc, "allocate", items, None, {c.name: c.expressions for c in given})
            ]
        node.clauses += given
        inner = inner.body[0]
    if not isinstance(inner, syntax.Allocate):
        raise CompileError(source.loc, f"here '{source.name}' needs an ALLOCATE statement")
    for clause in node.clauses:
        if "allocator" not in clause.modifiers:
            requirements.check_allocator(clause.loc, ctx)
    node.body = analyze_statements([inner], ctx)
    allocated = [each.object for each in tree.walk(node.body) if isinstance(each, tree.Allocation)]
    for item in (item for clause in node.clauses for item in clause.expressions):
        if allocated and not any(references.is_same(item, each) for each in allocated):
            raise CompileError(item.loc, "this is not an object of the ALLOCATE statement")
    return [node]


def _assume(source: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    """An assumption only permits; nothing is made of it."""
    clauses.typed_all(source.clauses, ctx)
    return analyze_statements(source.body or [], ctx)


def _nothing(source: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    analyze = transformations.analyze if source.clauses else _assume
    return analyze(source, ctx)


BY_NAME: dict[str, Callable[[syntax.Directive, Context], list[tree.Stmt]]] = {
    **dict.fromkeys(TRANSFORMATIONS, transformations.analyze),
    "metadirective": _metadirective,
    "dispatch": _dispatch,
    "allocate": _allocators,
    "allocators": _allocators,
    "assume": _assume,
    "nothing": _nothing,
    "error": declarative.analyze_error,
}
