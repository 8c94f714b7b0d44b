"""The parts of a construct: its header, its own variables, and the statements inside it."""

from collections.abc import Iterator, Sequence

from ftn.semantics import tree
from ftn.semantics.directives.nodes import Attribute, Directive, LoopNest, Reason, Sharing


def blocks(statement: tree.Stmt) -> list[list[tree.Stmt]]:
    """The lists of statements directly inside one."""
    for field in ("branches", "cases", "guards"):
        if isinstance(parts := getattr(statement, field, None), list):
            return [part.body for part in parts]
    body = getattr(statement, "body", None)
    return [] if body is None else [body]


def statements(body: Sequence[tree.Stmt]) -> Iterator[tree.Stmt]:
    """At any depth, parents first."""
    for statement in body:
        yield statement
        for block in blocks(statement):
            yield from statements(block)


def header(statement: tree.Stmt) -> list[tree.Node | None]:
    """What a construct evaluates apart from its blocks."""
    match statement:
        case tree.If() | tree.Where():
            return [branch.condition for branch in statement.branches]
        case tree.Do():
            return [statement.range]
        case tree.DoWhile():
            return [statement.condition]
        case tree.Forall():
            return [*statement.ranges, statement.mask]
        case tree.DoConcurrent():
            copied = [*statement.local_init, *(variable for _, variable in statement.reductions)]
            originals = [tree.reference(variable, statement.loc) for variable in copied]
            return [*originals, *statement.ranges, statement.mask]
        case tree.Block():
            return [e for v in statement.scope.variables for e in tree.specification_expressions(v)]
        case LoopNest():
            return [*statement.ranges]
        case tree.SelectCase() | tree.SelectType() | tree.SelectRank():
            return [statement.selector]
        case tree.Associate():
            return [name.selector for name in statement.variables]
        case Directive():
            entries = statement.sharing.values()
            read = [
                e
                for e in entries
                if e.attribute is Attribute.FIRSTPRIVATE and _is_stated(e, statement)
            ]
            originals = [tree.reference(each.variable, each.loc) for each in read]
            return [*statement.clauses, *originals, *entries]
    return []


def _is_stated(entry: Sharing, node: Directive) -> bool:
    """OpenACC makes every scalar firstprivate by default; only a use of the copy reads it."""
    return node.language == "omp" or entry.reason is Reason.EXPLICIT


def declared(statement: tree.Stmt) -> list[tree.Variable]:
    """The variables that exist only while a construct runs, apart from its indices."""
    match statement:
        case tree.Block():
            return [variable for variable in statement.scope.variables if not variable.save]
        case tree.Associate():
            return statement.variables
        case tree.SelectType() | tree.SelectRank():
            return [guard.variable for guard in statement.guards]
    return []


def always_runs_a_block(statement: tree.Stmt) -> bool:
    if isinstance(statement, tree.If):
        return statement.branches[-1].condition is None
    if isinstance(statement, tree.SelectCase):
        return any(not case.ranges for case in statement.cases)
    if isinstance(statement, tree.SelectType | tree.SelectRank):
        return any(guard.default for guard in statement.guards)
    return isinstance(statement, tree.Block | tree.Associate)


def backward_labels(body: Sequence[tree.Stmt]) -> set[int]:
    seen, found = set(), set()
    for node in tree.walk(body):
        if isinstance(node, tree.Label):
            seen.add(node.number)
        elif isinstance(node, tree.Goto) and node.number in seen:
            found.add(node.number)
    return found
