"""Statement labels, gathered before a body is analyzed because branches may go forwards."""

from collections.abc import Iterator, Sequence

from ftn.parser import tree as syntax
from ftn.semantics.context import Context
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

# Nothing can branch into these: their first statement sets up what their bodies use.
_CLOSED = (
    syntax.Block,
    syntax.Associate,
    syntax.SelectType,
    syntax.SelectRank,
    syntax.DoConcurrent,
    syntax.Forall,
    syntax.Where,
    syntax.Critical,
    syntax.ChangeTeam,
)
_NEVER_BRANCH = frozenset({syntax.Assignment, syntax.Continue})

# The constructs around a statement, outermost first, each with the block that holds it.
_Path = tuple[tuple[syntax.Stmt, int], ...]


def collect_labels(body: Sequence[syntax.Stmt], ctx: Context) -> set[Location]:
    """Fill in `ctx.labels`, and give the locations of the constructs that are branched into."""
    labels = ctx.labels
    places: dict[int, _Path] = {}
    branches: list[tuple[int, Location, _Path]] = []
    assigned_gotos: list[tuple[syntax.AssignedGoto, _Path]] = []
    named: dict[tuple[str, syntax.Block | None], Location] = {}

    def visit(nodes: Sequence[syntax.Stmt], path: _Path) -> None:
        for node in nodes:
            if node.label is not None:
                _define(node.label, node, ctx)
                places[node.label] = path
            if node.__class__ in _NEVER_BRANCH:
                continue
            if isinstance(node, syntax.Construct) and node.name:
                _name_construct(node, path, named, ctx)
            if isinstance(node, syntax.Construct | syntax.Directive):
                for index, block in enumerate(_blocks(node)):
                    visit(block, (*path, (node, index)))
            elif isinstance(node, syntax.AssignLabel):
                labels.assigned.add(node.target)
            elif isinstance(node, syntax.AssignedGoto):
                assigned_gotos.append((node, path))
            else:
                branches.extend((number, node.loc, path) for number in branch_targets(node))

    visit(body, ())
    entered: set[Location] = set()
    for number in sorted(labels.assigned & places.keys() - labels.formats.keys()):
        labels.targets[number] = labels.defined[number]
        branches += [
            (number, goto.loc, path)
            for goto, path in assigned_gotos
            if number in (goto.targets or [number])
        ]
    for number, loc, path in branches:
        if number in places and number not in labels.formats:
            labels.targets.setdefault(number, loc)
            entered |= _entered(number, loc, path, places[number], ctx)
    return entered


def _name_construct(
    node: syntax.Construct,
    path: _Path,
    named: dict[tuple[str, syntax.Block | None], Location],
    ctx: Context,
) -> None:
    """Its name is local to the subprogram or BLOCK, as a variable's is."""
    assert node.name is not None
    block = next((each for each, _ in reversed(path) if isinstance(each, syntax.Block)), None)
    symbol = None if block else ctx.scope.names.get(node.name)
    earlier = symbol.loc if symbol else named.setdefault((node.name, block), node.loc)
    if earlier is not node.loc:
        message = f"'{node.name}' cannot name this construct: the name is taken"
        ctx.diagnostics.error(node.loc, message, [(earlier, "it is used here")])


def _define(number: int, node: syntax.Stmt, ctx: Context) -> None:
    labels = ctx.labels
    if number in labels.defined:
        notes = [(labels.defined[number], "it was first defined here")]
        ctx.diagnostics.error(node.loc, f"label {number} is defined twice", notes)
    labels.defined[number] = node.loc
    if isinstance(node, syntax.Format):
        labels.formats[number] = node.text


def _blocks(node: syntax.Stmt) -> list[list[syntax.Stmt]]:
    if isinstance(node, syntax.If | syntax.Where):
        return [branch.body for branch in node.branches]
    if isinstance(node, syntax.SelectCase | syntax.SelectType | syntax.SelectRank):
        return [case.body for case in node.cases]
    return [getattr(node, "body", None) or []]


def branch_targets(node: syntax.Stmt) -> Iterator[int]:
    if isinstance(node, syntax.Goto):
        yield node.target
    elif isinstance(node, syntax.Call):
        yield from (each.target for each in node.args if isinstance(each, syntax.AlternateReturn))
    elif isinstance(node, syntax.ComputedGoto | syntax.ArithmeticIf):
        yield from node.targets
    elif isinstance(node, syntax.InputOutput):
        for each in node.specifiers:
            if each.name in ("err", "end", "eor") and isinstance(each.value, syntax.IntegerLiteral):
                yield each.value.value


def _entered(
    number: int, loc: Location, source: _Path, target: _Path, ctx: Context
) -> set[Location]:
    """Directives check the branches out of their own regions."""
    entered = [step[0] for step in target if step not in source]
    message = f"this branches into the construct that holds label {number}"
    if directives := [node for node in entered if isinstance(node, syntax.Directive)]:
        ctx.diagnostics.error(loc, f"a branch cannot enter the '{directives[0].name}' construct")
    elif any(isinstance(node, _CLOSED) for node in entered):
        ctx.diagnostics.error(loc, message)
    elif entered:
        ctx.diagnostics.extension(loc, message + ", which is an extension")
    if any(isinstance(step[0], syntax.DoConcurrent) for step in source if step not in target):
        ctx.diagnostics.error(loc, "a branch cannot leave DO CONCURRENT")
    return {node.loc for node in entered}


def reference_label(number: int, loc: Location, ctx: Context) -> int:
    """Check the target of a branch."""
    if number not in ctx.labels.defined:
        raise CompileError(loc, f"no statement has label {number}")
    if number in ctx.labels.formats:
        raise CompileError(loc, f"label {number} is a FORMAT statement, so cannot be branched to")
    return number
