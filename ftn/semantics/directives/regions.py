"""The bodies of constructs: what may be nested in what, and that no branch leaves them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ftn.parser import tree as syntax
from ftn.parser.directives.splitting import Leaf
from ftn.parser.directives.tables import TRANSFORMATIONS
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives.nodes import WITH_NEW_THREADS, Directive, LoopNest
from ftn.semantics.statements.blocks import analyze_statements
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

WORKSHARING = ("do", "sections", "single", "scope", "workshare")
_TASKS = ("task", "taskloop")
_MASKED = ("master", "masked")
_DIVIDING = ("do", "sections", "single", "workshare")
_ONE_THREAD = (*_DIVIDING, *_TASKS, *_MASKED, "critical", "ordered", "loop", "distribute")

# What each cannot be inside, unless a `parallel` lies between them.
_NOT_CLOSELY_IN = {
    **dict.fromkeys((*WORKSHARING, "barrier"), _ONE_THREAD),
    **dict.fromkeys(_MASKED, (*_DIVIDING, *_TASKS, "loop")),
    "ordered": ("critical", "ordered", "loop", *_TASKS),
}
_TRANSPARENT = (*TRANSFORMATIONS, "assume", "error")
# All that may stand directly inside each.
_ONLY_INSIDE = {
    "teams": ("distribute", "workdistribute", "parallel", "loop", "atomic"),
    "simd": ("simd", "loop", "atomic", "ordered", "scan"),
    "loop": ("simd", "loop", "parallel", "atomic"),
    "workshare": ("parallel", "atomic", "critical"),
}


def enclosing(ctx: Context) -> list[Directive]:
    """Innermost last."""
    return [each for each in ctx.constructs if isinstance(each, Directive)]


def closely_enclosing(ctx: Context) -> list[Directive]:
    """The OpenMP constructs up to and including the nearest with new threads, innermost first."""
    found = []
    for node in reversed(enclosing(ctx)):
        if node.language == "omp" and node.name not in _TRANSPARENT:
            found.append(node)
            if node.name in WITH_NEW_THREADS:
                break
    return found


@contextmanager
def inside(node: Directive, ctx: Context) -> Iterator[None]:
    ctx.constructs.append(node)
    try:
        yield
    finally:
        ctx.constructs.pop()


def check_nesting(name: str, loc: Location, ctx: Context) -> None:
    around = closely_enclosing(ctx)
    if name in _TRANSPARENT:
        return
    if name == "teams" and enclosing(ctx) and not (around and around[0].name == "target"):
        _refuse(name, loc, enclosing(ctx)[-1])
    if name == "workdistribute" and not (around and around[0].name == "teams"):
        raise CompileError(loc, "'workdistribute' must be directly inside 'teams'")
    if not around:
        return
    parent = around[0]
    if name == "distribute" and parent.name != "teams":
        raise CompileError(loc, "'distribute' must be directly inside 'teams'")
    kind = "simd" if parent.clause("simd") and parent.name != "ordered" else parent.name
    if kind != "simd" and parent.clause("order"):
        kind = "loop"
    if name not in _ONLY_INSIDE.get(kind, (name,)):
        _refuse(name, loc, parent)
    for outer in around:
        if outer.name in _NOT_CLOSELY_IN.get(name, ()):
            _refuse(name, loc, outer)


def _refuse(name: str, loc: Location, outer: Directive) -> None:
    message = f"'{name}' cannot be closely nested in '{outer.name}'"
    raise CompileError(loc, message, [(outer.loc, "that construct starts here")])


def structured_block(node: Directive, body: Sequence[syntax.Stmt], ctx: Context) -> None:
    with inside(node, ctx):
        node.body = analyze_statements(body, ctx)
    check_branches(node, node.body, ctx)


def leaf_body(node: Directive, leaf: Leaf, ctx: Context) -> None:
    """The next leaf of a compound directive, or else its block."""
    if leaf.inner is None:
        structured_block(node, leaf.source.body or [], ctx)
    else:
        with inside(node, ctx):
            node.body = ctx.dispatch.leaf(leaf.inner, ctx)


class _ReportedBranches(set[Location]):
    """A branch that leaves several constructs gets one error."""


def check_branches(
    node: Directive, body: Sequence[tree.Stmt], ctx: Context, cycled: Sequence[tree.Construct] = ()
) -> None:
    """CYCLE may name the loops in `cycled`, though they are outside the body."""
    nodes = list(tree.walk(body))
    labels = {each.number for each in nodes if isinstance(each, tree.Label)}
    constructs = {each.construct for each in nodes if isinstance(each, tree.Compound | LoopNest)}
    reported = ctx.state(_ReportedBranches)

    def report(loc: Location, message: str) -> None:
        if node.language == "acc" and node.name in ("data", "host_data"):
            message = f"this leaves the '{node.name}' construct and ends it, which is an extension"
            ctx.diagnostics.warning("legacy", loc, message)
        elif loc not in reported:
            reported.add(loc)
            notes = [(node.loc, "the construct starts here")]
            ctx.diagnostics.error(loc, f"{message} the '{node.name}' construct", notes)

    for each in nodes:
        if isinstance(each, tree.Return):
            report(each.loc, "RETURN cannot leave")
        elif isinstance(each, tree.Goto) and each.number not in labels:
            report(each.loc, "a branch cannot leave")
        elif isinstance(each, tree.Exit) and each.construct not in constructs:
            report(each.loc, "EXIT cannot leave")
        elif isinstance(each, tree.Cycle) and each.construct not in (*constructs, *cycled):
            report(each.loc, "CYCLE cannot leave")
