"""Joins each directive to the statements that it applies to."""

from ftn.parser import tree
from ftn.parser.blocks.nesting import Frame, Nesting, Scope
from ftn.parser.directives.tables import LEAVES, TRANSFORMATIONS, Association
from ftn.parser.syntax import markers
from ftn.parser.syntax.classifier import Position
from ftn.parser.tree import Directive
from ftn.support.diagnostics import CompileError

_WITH_BODY = (Association.LOOP, Association.STATEMENT, Association.BLOCK)


def _association(directive: Directive) -> Association:
    names = [clause.name for clause in directive.clauses]
    if directive.name == "ordered" and ("depend" in names or "doacross" in names):
        return Association.STANDALONE
    if directive.name == "nothing" and names:
        return Association.LOOP
    if directive.name == "error" and any(
        isinstance(word, tree.Name) and word.name == "execution"
        for clause in directive.clauses
        if clause.name == "at"
        for word in clause.arguments
    ):
        return Association.STANDALONE
    if directive.name == "metadirective":
        variants = [_association(c.directive) for c in directive.clauses if c.directive]
        for association in (*_WITH_BODY, Association.STANDALONE):
            if association in variants:
                return Association.STATEMENT if association is Association.BLOCK else association
    return LEAVES[directive.language][directive.leaves[-1]].association


def _waiting(frame: Frame) -> Association | None:
    """LOOP or STATEMENT for a directive that ends with the statements that it awaits."""
    if not isinstance(frame.node, Directive):
        return None
    association = _association(frame.node)
    return association if association in (Association.LOOP, Association.STATEMENT) else None


def begin(nesting: Nesting, directive: Directive) -> None:
    is_nameless_routine = directive.name == "routine" and directive.argument is None
    if is_nameless_routine and nesting.position() is not Position.INSIDE:
        message = "'routine' belongs inside its procedure; it is taken to be for the next one"
        nesting.diagnostics.warning("legacy", directive.loc, message)
        nesting.early_routine = directive
        return
    association = _association(directive)
    frame = nesting.top(directive.loc)
    declaring = not frame.executable and isinstance(frame.node, Scope)
    if association is Association.DECLARATIVE:
        in_definition = frame.body is None and frame.keyword != "select"
        if directive.language == "omp" and not declaring and not in_definition:
            message = f"'{directive.name}' belongs among the declarations"
            raise CompileError(directive.loc, message)
        nesting.scope(directive.loc).specification.append(directive)
    elif association is Association.UTILITY and (
        frame.body is None or (declaring and not frame.body)
    ):
        nesting.scope(directive.loc).specification.append(directive)
    elif association is Association.SECTION:
        _next_section(nesting, directive)
    elif association in _WITH_BODY:
        _open(nesting, directive)
    else:
        nesting.execute(directive)


def _open(nesting: Nesting, directive: Directive) -> None:
    directive.body = []
    with nesting.diagnostics.recovering():
        nesting.execute(directive)
    nesting.push(Frame(directive.language, directive, directive.loc, directive.body))


def _is(frame: Frame, leaf: str) -> bool:
    return isinstance(frame.node, Directive) and frame.node.leaves[-1] == leaf


def _next_section(nesting: Nesting, section: Directive) -> None:
    frames = nesting.frames
    if _is(frames[-1], "section"):
        frames.pop()
    elif isinstance(block := frames[-1].node, tree.Block) and _is(frames[-2], "section"):
        _wrap_sections(frames, block)
    parent = frames[-2] if isinstance(frames[-1].node, tree.Block) else frames[-1]
    if not _is(parent, "sections"):
        raise CompileError(section.loc, "'section' must stand directly inside 'sections'")
    _open(nesting, section)


def _wrap_sections(frames: list[Frame], block: tree.Block) -> None:
    """A BLOCK that seemed to start the first section turns out to hold them all."""
    first, sections = frames[-2].node, frames[-3].body
    assert isinstance(first, Directive) and sections is not None
    if first.loc == block.loc:  # no directive opened it
        first.body, sections[:] = block.body[:], [block]
        block.body[:] = [first] if first.body else []
        del frames[-2]


def before_statement(nesting: Nesting, statement: tree.Stmt) -> None:
    """Close what could have taken an end directive, and check what an open directive awaits."""
    nesting.just_closed.clear()
    frame = nesting.frames[-1]
    directive = frame.node
    if not isinstance(directive, Directive):
        return
    if directive.name == "section" and isinstance(nesting.frames[-2].node, tree.Block):
        if isinstance(statement, markers.End):
            nesting.frames.pop()
    elif directive.leaves[-1] == "sections":
        if not (isinstance(statement, Directive) and statement.name == "section"):
            _open(nesting, Directive(statement.loc, "omp", ("section",), None, []))
    elif (waiting := _waiting(frame)) and not isinstance(statement, (tree.Format, tree.Data)):
        if waiting is Association.LOOP:
            fits, wanted = _starts_loop(statement), "a DO loop with a loop variable"
        else:
            closing = isinstance(statement, (markers.End, markers.Part, markers.Contains))
            nested = isinstance(statement, Directive) and directive.name != "metadirective"
            fits = not closing and not nested
            wanted = "another statement" if directive.body else "the statement that it applies to"
        if not fits:
            message = f"{frame.describe()} must be followed by {wanted}"
            nesting.diagnostics.error(frame.loc, message)
            abandon_waiting(nesting)


def _starts_loop(statement: tree.Stmt) -> bool:
    if isinstance(statement, Directive):
        is_empty = statement.name == "nothing" and not statement.clauses
        return statement.name in (*TRANSFORMATIONS, "metadirective") and not is_empty
    return isinstance(statement, markers.Opening) and isinstance(
        statement.construct, (tree.Do, tree.DoConcurrent)
    )


def abandon_waiting(nesting: Nesting) -> None:
    """After an error, forget the directives that await a statement."""
    while nesting.frames and _waiting(nesting.frames[-1]):
        nesting.frames.pop()
        nesting.tolerate_end_directives = True


def after_statement(nesting: Nesting) -> None:
    """Close the directives whose statements are now complete."""
    while isinstance(directive := nesting.frames[-1].node, Directive) and _is_complete(directive):
        nesting.frames.pop()
        nesting.just_closed.append(directive)


def _is_complete(directive: Directive) -> bool:
    body = directive.body
    if not body:
        return False
    if directive.name == "atomic":
        return _atomic_is_complete(directive, body)
    association = _association(directive)
    if association is Association.BLOCK:
        return isinstance(body[0], tree.Block) and directive.name != "begin metadirective"
    return association is not Association.SECTION


def _atomic_is_complete(directive: Directive, body: list[tree.Stmt]) -> bool:
    """A capture takes a second statement, or an ELSE; `r = x == e` only prepares a compare."""
    clauses = [clause.name for clause in directive.clauses]
    count = 0
    for statement in body:
        match statement:
            case tree.If(branches=branches):
                count += len(branches)
            case tree.Assignment(value=tree.Binary(op="==" | ".eqv.")) if "compare" in clauses:
                pass
            case _:
                count += 1
    return count > ("capture" in clauses)


def end(nesting: Nesting, ending: Directive) -> None:
    directive = _ended(nesting, ending)
    if not directive:
        if nesting.tolerate_end_directives:
            return
        message = f"this '!${ending.language} end {ending.name}' closes nothing"
        frames = [frame for frame in nesting.within_unit() if isinstance(frame.node, Directive)]
        if frames and not nesting.just_closed:
            message += f"; expected {frames[0].ending()}"
            frames[0].damaged = True
        elif nesting.just_closed:
            message += f"; the directive before it is '{nesting.just_closed[-1].name}'"
        raise CompileError(ending.loc, message)
    if directive.name == "begin metadirective":
        directive.leaves = ("metadirective",)
    if _argument_name(directive) != _argument_name(ending):
        note = directive.loc, "it starts here"
        raise CompileError(ending.loc, "both ends of 'critical' must have the same name", [note])
    for clause in ending.clauses:
        if clause.name == "nowait" and any(other.name == "nowait" for other in directive.clauses):
            message = "'nowait' is already given where the construct starts"
            nesting.diagnostics.extension(clause.loc, message)
        else:
            directive.clauses.append(clause)


def _argument_name(directive: Directive) -> str | None:
    match directive.argument:
        case tree.Clause(arguments=[tree.Name(name=name)]):
            return name
    return None


def _matches(node: tree.Node, ending: Directive) -> bool:
    return (
        isinstance(node, Directive)
        and node.language == ending.language
        and node.name.removeprefix("begin ") == ending.name
    )


def _ended(nesting: Nesting, ending: Directive) -> Directive | None:
    """Close the directive that `ending` ends, and return it."""
    closed = nesting.just_closed
    for index, directive in enumerate(closed):
        if _matches(directive, ending) and ending.name != "metadirective":
            del closed[: index + 1]
            return directive
    frame = next((frame for frame in nesting.within_unit() if _matches(frame.node, ending)), None)
    is_combined = ending.language == "acc" and len(ending.leaves) > 1
    if not frame and is_combined and nesting.frames and _is(nesting.frames[-1], ending.leaves[0]):
        # `end parallel loop` after `parallel`, which nvfortran takes.
        ending.leaves = ending.leaves[:1]
        return _ended(nesting, ending)
    if not frame:
        return _ended_loosely(nesting, ending)
    if _is(nesting.frames[-1], "section") and _is(frame, "sections"):
        nesting.frames.pop()
    nesting.unwind_to(frame, ending.loc)
    nesting.frames.pop()
    closed.clear()
    assert isinstance(frame.node, Directive)
    if _waiting(frame) and not frame.body:
        raise CompileError(frame.loc, f"{frame.describe()} has nothing to apply to")
    after_statement(nesting)
    return frame.node


def _ended_loosely(nesting: Nesting, ending: Directive) -> Directive | None:
    """Two things that older codes do: end `parallel loop` with `end parallel`, and go on with a
    region after a BLOCK construct that starts it."""
    for directive in nesting.just_closed:
        if directive.language == "acc" == ending.language and directive.leaves[:1] == ending.leaves:
            nesting.just_closed.clear()
            return directive
    body = nesting.frames[-1].body if nesting.frames else None
    for index, statement in reversed(list(enumerate(body or ()))):
        if body and isinstance(statement, Directive) and _matches(statement, ending):
            if not statement.body or not isinstance(statement.body[0], tree.Block):
                break
            statement.body += body[index + 1 :]
            del body[index + 1 :]
            return statement
    return None


def around_allocate(nesting: Nesting, statement: tree.Allocate) -> tree.Stmt:
    """The statement, inside the `allocate` directives just before it that are about it."""
    frame = nesting.top(statement.loc)
    before = frame.body or (frame.node.specification if isinstance(frame.node, Scope) else [])
    allocated = {name.name for name in map(tree.base_name, statement.objects) if name}
    result: tree.Stmt = statement
    while before and isinstance(last := before[-1], Directive):
        listed = last.argument.arguments if last.argument else []
        about_it = all(name and name.name in allocated for name in map(tree.base_name, listed))
        if last.name != "allocate" or last.body or not about_it:
            break
        last.body, result = [result], before.pop()
    return result
