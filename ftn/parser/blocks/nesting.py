"""The stack of what is open, and where each statement goes in it."""

from dataclasses import field

from ftn.parser import tree
from ftn.parser.syntax.classifier import Position
from ftn.support.diagnostics import CompileError, Diagnostics
from ftn.support.records import record
from ftn.support.source import Location

MAX_DEPTH = 1000

Scope = tree.Unit | tree.Block


class TooDeepError(Exception):
    """Ends the parse; the error has been reported."""


@record
class Frame:
    """An open unit, definition, construct or directive.

    `keyword` follows END; a directive's is its language. `body` takes the next statement, and is
    None where none may stand. A frame that stands in for a statement with an error is `damaged`.
    `executable` is where the first statement stands that is surely executable, and the first
    `settled` statements of the body are known not to be statement functions.
    """

    keyword: str
    node: tree.Node
    loc: Location
    body: list[tree.Stmt] | None
    name: str | None = None
    terminal: int | None = None
    after_contains: bool = False
    executable: Location | None = None
    settled: int = 0
    declared: bool = False
    damaged: bool = False

    def describe(self) -> str:
        if isinstance(self.node, tree.Directive):
            return f"'!${self.keyword} {self.node.name}'"
        return self.keyword.upper() + (f" '{self.name}'" if self.name else "")

    def ending(self) -> str:
        if isinstance(self.node, tree.Directive):
            return f"'!${self.keyword} end {self.node.name.removeprefix('begin ')}'"
        if self.terminal is not None:
            return f"statement labelled {self.terminal}"
        return "END" if isinstance(self.node, tree.Unit) else f"END {self.keyword.upper()}"


@record
class Nesting:
    """`just_closed` holds the directives whose optional end directive may come next."""

    diagnostics: Diagnostics
    units: list[tree.Unit] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    just_closed: list[tree.Directive] = field(default_factory=list)
    tolerate_end_directives: bool = False
    early_routine: tree.Directive | None = None  # it stands before its procedure

    def position(self) -> Position:
        if not self.frames:
            return Position.BETWEEN_UNITS
        top = self.frames[-1]
        if top.keyword == "interface" or (top.after_contains and top.keyword != "type"):
            return Position.BETWEEN_PROCEDURES
        return Position.INSIDE

    def top(self, loc: Location) -> Frame:
        """The innermost frame; a statement outside any unit starts a main program."""
        if not self.frames:
            main = tree.MainProgram(loc, "")
            self.units.append(main)
            self.push(Frame("program", main, loc, main.body))
        return self.frames[-1]

    def push(self, frame: Frame) -> None:
        if len(self.frames) > MAX_DEPTH:
            self.diagnostics.error(frame.loc, f"constructs are nested more than {MAX_DEPTH} deep")
            raise TooDeepError
        self.frames.append(frame)

    def scope(self, loc: Location) -> Scope:
        self.top(loc)
        return next(f.node for f in reversed(self.frames) if isinstance(f.node, Scope))

    def unit(self, loc: Location) -> tree.Unit:
        self.top(loc)
        return next(f.node for f in reversed(self.frames) if isinstance(f.node, tree.Unit))

    def within_unit(self) -> list[Frame]:
        """The frames from the innermost out to its unit."""
        frames = []
        for frame in reversed(self.frames):
            frames.append(frame)
            if isinstance(frame.node, tree.Unit):
                break
        return frames

    def unwind_to(self, frame: Frame | None, loc: Location) -> None:
        """Abandon the frames inside `frame`, and report the innermost."""
        reported = False
        while self.frames and self.frames[-1] is not frame:
            inner = self.frames.pop()
            self.tolerate_end_directives |= isinstance(inner.node, tree.Directive)
            if not reported and not inner.damaged:
                notes = [(loc, "expected it before this")] if frame else []
                message = f"this {inner.describe()} has no {inner.ending()}"
                self.diagnostics.error(inner.loc, message, notes)
                reported = True

    def declare(self, statement: tree.Stmt) -> None:
        """Add a statement to the open specification part."""
        frame = self.top(statement.loc)
        scope = frame.node
        if frame.after_contains:
            raise CompileError(statement.loc, "a declaration cannot follow CONTAINS")
        if not isinstance(scope, Scope):
            raise CompileError(statement.loc, f"a declaration cannot stand in {frame.describe()}")
        if frame.executable:
            message = "a declaration cannot follow an executable statement"
            raise CompileError(
                statement.loc, message, [(frame.executable, "execution starts here")]
            )
        _check_order(frame, statement)
        if recent := scope.body[frame.settled :]:
            scope.specification += [s for s in recent if isinstance(s, tree.Assignment)]
            scope.body[frame.settled :] = [s for s in recent if not isinstance(s, tree.Assignment)]
            frame.settled = len(scope.body)
        scope.specification.append(statement)

    def execute(self, statement: tree.Stmt) -> None:
        """Add a statement to the open block."""
        frame = self.top(statement.loc)
        if frame.body is None:
            raise CompileError(statement.loc, f"an executable statement {_misplaced(frame)}")
        if not frame.executable and not (
            isinstance(frame.node, tree.Unit) and _may_define_function(statement)
        ):
            frame.executable = statement.loc
        frame.body.append(statement)


def _misplaced(frame: Frame) -> str:
    if frame.after_contains:
        return "cannot follow CONTAINS"
    if frame.keyword == "select":
        return "cannot come before the first case"
    return f"cannot stand in {frame.describe()}"


def _may_define_function(statement: tree.Stmt) -> bool:
    match statement:
        case tree.Assignment(target=tree.Apply(base=tree.Name(), args=args)):
            return all(isinstance(arg, tree.Name) for arg in args)
    return False


def _check_order(frame: Frame, statement: tree.Stmt) -> None:
    match statement:
        case tree.Use() | tree.Import() | tree.Implicit() | tree.ImplicitNone():
            if frame.declared:
                word = type(statement).__name__.removesuffix("None").upper()
                raise CompileError(statement.loc, f"{word} must come before the declarations")
        case tree.Declaration(type=None, attributes=[tree.Attribute(name="parameter")]):
            pass
        case _:
            frame.declared = True
