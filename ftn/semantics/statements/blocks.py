"""Analyzing lists of statements, with recovery after each."""

from collections.abc import Sequence

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.expressions import coindexing
from ftn.semantics.expressions.procedures import statement_functions
from ftn.semantics.statements import flattening
from ftn.semantics.statements.labels import collect_labels
from ftn.support.diagnostics import AlreadyReportedError, CompileError


def analyze_body(nodes: Sequence[syntax.Stmt], ctx: Context) -> list[tree.Stmt]:
    """The execution part of a subprogram, which statement functions may lead."""
    entered = collect_labels(nodes, ctx)
    body = analyze_statements(_after_statement_functions(nodes, ctx), ctx)
    if entered and not ctx.diagnostics.has_errors:
        flattening.flatten_entered(body, entered, ctx)
    if ctx.has_coindexing:
        coindexing.settle_accesses(body, ctx)
    return body


def _after_statement_functions(nodes: Sequence[syntax.Stmt], ctx: Context) -> list[syntax.Stmt]:
    leading: list[syntax.Stmt] = []
    for index, node in enumerate(nodes):
        if isinstance(node, syntax.Format | syntax.Entry):
            leading.append(node)
        elif not (isinstance(node, syntax.Assignment) and _is_statement_function(node, ctx)):
            return [*leading, *nodes[index:]]
    return leading


def _is_statement_function(node: syntax.Assignment, ctx: Context) -> bool:
    with ctx.diagnostics.recovering():
        return statement_functions.define(node, ctx)
    return True


def analyze_statements(nodes: Sequence[syntax.Stmt], ctx: Context) -> list[tree.Stmt]:
    body: list[tree.Stmt] = []
    for node in nodes:
        if node.label is not None and node.label in ctx.labels.targets:
            body.append(tree.Label(node.loc, node.label))
        try:
            result = ctx.dispatch.statement(node, ctx)
        except CompileError as error:
            ctx.diagnostics.add(error.diagnostic)
        except AlreadyReportedError:
            pass
        else:
            if isinstance(result, list):
                body += result
            else:
                body.append(result)
    return body


def analyze_block(owner: tree.Compound, nodes: list[syntax.Stmt], ctx: Context) -> list[tree.Stmt]:
    """Statements inside a construct."""
    ctx.constructs.append(owner)
    try:
        return analyze_statements(nodes, ctx)
    finally:
        ctx.constructs.pop()
