"""Puts each statement in its place among the open constructs and units."""

from ftn.parser import tree
from ftn.parser.blocks import definitions, directives
from ftn.parser.blocks.nesting import Frame, Nesting
from ftn.parser.syntax import markers
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

_DECLARATIONS = {
    *(tree.Declaration, tree.ProcedureDeclaration, tree.Generic, tree.Use, tree.Import),
    *(tree.Implicit, tree.ImplicitNone, tree.Common, tree.Equivalence, tree.CrayPointer),
}
_ANYWHERE = {tree.Data, tree.Namelist, tree.CompilerAttributes, tree.IgnoreChecks}
_DIVIDED = ("if", "select", "where")
_OWNERS = {
    tree.If: "IF ... THEN",
    tree.Where: "WHERE",
    tree.SelectCase: "SELECT CASE",
    tree.SelectType: "SELECT TYPE",
    tree.SelectRank: "SELECT RANK",
}


def add(nesting: Nesting, statement: tree.Stmt) -> None:
    if isinstance(statement, markers.EndDirective):
        directives.end(nesting, statement.directive)
        return
    if isinstance(statement, markers.Records):
        for declaration in statement.declarations:
            add(nesting, declaration)
        return
    if nesting.frames:
        directives.before_statement(nesting, statement)
    kind = type(statement)
    if isinstance(statement, markers.Opening):
        _open(nesting, statement)
    elif isinstance(statement, markers.End):
        _end(nesting, statement)
    elif isinstance(statement, markers.Part):
        _divide(nesting, statement)
    elif isinstance(statement, tree.Directive):
        directives.begin(nesting, statement)
    elif isinstance(statement, (tree.Format, tree.Entry)):
        _add_to_unit(nesting, statement)
    elif kind in _ANYWHERE:
        nesting.scope(statement.loc).specification.append(statement)
    elif definitions.take(nesting, statement):
        pass
    elif kind in _DECLARATIONS:
        nesting.declare(statement)
    else:
        if isinstance(statement, tree.Allocate):
            statement = directives.around_allocate(nesting, statement)
        nesting.execute(statement)
        _after_statement(nesting, statement.label, statement.loc)


def add_damaged(nesting: Nesting, keyword: str, loc: Location, label: int | None) -> None:
    """Keep the nesting in step past a statement with an error, so that no more errors follow.

    `keyword` is what an END would close, if the statement seems to open something.
    """
    directives.abandon_waiting(nesting)
    if keyword in ("program", "module", "submodule", "subroutine", "function"):
        unit = tree.Unit(loc, "")
        nesting.push(Frame(keyword, unit, loc, unit.body, damaged=True))
    elif keyword:
        nesting.top(loc)
        nesting.push(Frame(keyword, tree.Node(loc), loc, [], damaged=True))
    elif nesting.frames:
        if nesting.frames[-1].keyword == "select":
            nesting.frames[-1].body = []
        _after_statement(nesting, label, loc)


def _add_to_unit(nesting: Nesting, statement: tree.Format | tree.Entry) -> None:
    unit = nesting.unit(statement.loc)
    word = type(statement).__name__.upper()
    if isinstance(unit, (tree.Module, tree.Submodule, tree.BlockData)):
        raise CompileError(statement.loc, f"{word} cannot stand in {nesting.frames[0].describe()}")
    if isinstance(statement, tree.Entry) and nesting.frames[-1].node is not unit:
        raise CompileError(statement.loc, f"ENTRY cannot stand in {nesting.frames[-1].describe()}")
    if isinstance(statement, tree.Format) and statement.label is None:
        raise CompileError(statement.loc, "a FORMAT statement needs a label")
    unit.body.append(statement)


def _after_statement(nesting: Nesting, label: int | None, loc: Location) -> None:
    """Close the directives that the statement completes, and the loops that its label ends."""
    directives.after_statement(nesting)
    while label is not None:
        loop = next((frame for frame in nesting.within_unit() if frame.terminal == label), None)
        if not loop:
            return
        nesting.unwind_to(loop, loc)
        nesting.just_closed.clear()  # no end directive can come between loops that share a label
        nesting.frames.pop()
        directives.after_statement(nesting)


def _open(nesting: Nesting, opening: markers.Opening) -> None:
    construct = opening.construct
    if not isinstance(construct, tree.Construct):
        definitions.begin(nesting, opening)
        return
    construct.label = opening.label
    with nesting.diagnostics.recovering():
        nesting.execute(construct)
    body = None
    if isinstance(construct, (tree.If, tree.Where)):
        body = construct.branches[0].body
    elif opening.keyword != "select":
        assert hasattr(construct, "body")
        body = construct.body
    nesting.push(
        Frame(opening.keyword, construct, opening.loc, body, construct.name, opening.terminal)
    )


def _divide(nesting: Nesting, part: markers.Part) -> None:
    word = part.keyword.upper()
    for frame in nesting.within_unit():
        if isinstance(frame.node, part.owner) or (frame.damaged and frame.keyword in _DIVIDED):
            break
    else:
        raise CompileError(part.loc, f"this {word} belongs to no {_OWNERS[part.owner]}")
    nesting.unwind_to(frame, part.loc)
    if part.label is not None and frame.body is not None:
        frame.body.append(tree.Continue(part.loc, label=part.label))
    frame.body = part.arm.body
    match frame.node, part.arm:
        case tree.If(branches=branches) | tree.Where(branches=branches), tree.Branch() as branch:
            if branches[-1].condition is None:
                note = branches[-1].loc, "the last branch is here"
                raise CompileError(part.loc, f"{word} follows a branch with no condition", [note])
            branches.append(branch)
        case tree.SelectCase(cases=cases), tree.Case() as case:
            cases.append(case)
        case tree.SelectType(cases=guards), tree.TypeGuard() as guard:
            guards.append(guard)
        case tree.SelectRank(cases=ranks), tree.RankCase() as rank:
            ranks.append(rank)
    _check_name(frame, part.name)


def _closes(end: markers.End, frame: Frame) -> bool:
    if not end.keyword:
        return isinstance(frame.node, tree.Unit)
    # Without blanks, the end of a BLOCK named `data1` looks like this.
    return end.keyword == frame.keyword or (end.keyword, frame.keyword) == ("block data", "block")


def _end(nesting: Nesting, end: markers.End) -> None:
    if end.keyword in ("", "program"):
        nesting.top(end.loc)
    frames = nesting.within_unit()
    frame = next((frame for frame in frames if _closes(end, frame)), None)
    if not frame and end.keyword in definitions.UNIT_KEYWORDS:
        frame = next((frame for frame in reversed(nesting.frames) if _closes(end, frame)), None)
        if not frame and frames:
            frame = frames[-1]
            message = f"expected END {frame.keyword.upper()}, not END {end.keyword.upper()}"
            nesting.diagnostics.error(end.loc, message)
    if not frame:
        hint = f"; {frames[0].describe()} is still open" if len(frames) > 1 else ""
        if len(frames) > 1:
            frames[0].damaged = True
        raise CompileError(end.loc, f"this END {end.keyword.upper()} closes nothing{hint}")
    nesting.unwind_to(frame, end.loc)
    nesting.frames.pop()
    if end.keyword in (frame.keyword, ""):
        with nesting.diagnostics.recovering():
            _check_end(frame, end)
    if isinstance(frame.node, tree.ChangeTeam):
        frame.node.end = tree.ImageControl(end.loc, "end team", end.specifiers or [])
    if end.label is not None:
        body = frame.body
        if isinstance(frame.node, tree.Unit):
            body = frame.node.body if frame.keyword not in definitions.DATA_UNITS else None
        elif frame.keyword in (*_DIVIDED, "forall"):
            body = nesting.frames[-1].body
        if body is not None:
            body.append(tree.Continue(end.loc, label=end.label))
    if isinstance(frame.node, tree.Unit):
        frame.node.end = tree.Node(end.loc)
    else:
        _after_statement(nesting, end.label, end.loc)


def _check_end(frame: Frame, end: markers.End) -> None:
    _check_name(frame, end.name)
    if isinstance(frame.node, tree.Construct) and frame.name and not end.name:
        raise CompileError(end.loc, f"expected the name '{frame.name}' after {frame.ending()}")
    if frame.terminal not in (None, end.label):
        raise CompileError(end.loc, f"this END DO needs the label {frame.terminal}")


def _check_name(frame: Frame, name: tree.Name | None) -> None:
    if name and name.name != frame.name and not frame.damaged:
        wanted = f"'{frame.name}'" if frame.name else "no name"
        note = frame.loc, f"the {frame.keyword.upper()} starts here"
        raise CompileError(name.loc, f"expected {wanted} here, not '{name.name}'", [note])
