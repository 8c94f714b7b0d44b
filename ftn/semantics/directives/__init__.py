"""OpenMP directives, and what OpenACC shares with them. Devices are `ftn.semantics.offload`'s."""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import declarative, regions, sharing
from ftn.semantics.directives.executable import constructs


def analyze_directive(node: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    statements = constructs.analyze(node, ctx)
    if not regions.enclosing(ctx):
        sharing.settle(statements, ctx)
    return statements


def analyze_declarative(node: syntax.Directive, ctx: Context) -> None:
    declarative.analyze(node, ctx)
