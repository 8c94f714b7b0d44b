"""Giving each parallel loop its levels, where the user named none."""

from collections.abc import Callable, Collection, Iterator, Sequence

from ftn.semantics import tree
from ftn.semantics.analysis.nesting import blocks, statements
from ftn.semantics.offload.nodes import LEVELS, Loop
from ftn.support.diagnostics import CompileError

OF_ROUTINE = {"gang": LEVELS, "worker": LEVELS[1:], "vector": LEVELS[2:]}

# The levels that a procedure keeps for its own loops.
Reserved = Callable[[tree.Procedure], Sequence[str]]


def outermost_loops(body: Sequence[tree.Stmt]) -> Iterator[Loop]:
    for statement in body:
        if isinstance(statement, Loop):
            yield statement
        else:
            for block in blocks(statement):
                yield from outermost_loops(block)


def taken_inside(body: Sequence[tree.Stmt], reserved: Reserved) -> set[str]:
    taken: set[str] = set()
    for node in tree.walk(body):
        if isinstance(node, Loop):
            taken.update(node.levels)
        elif isinstance(node, tree.Call):
            taken.update(reserved(node.procedure))
    return taken


def assign(
    body: Sequence[tree.Stmt], available: Sequence[str], reserved: Reserved, add_teams: bool = False
) -> None:
    """The outermost loop gets the teams and the innermost the lanes, which suits the cores. For a
    GPU, the pass `launch-on-gpu` chooses among these loops by their trip counts and strides.

    With `add_teams` an outermost loop gets them even if it names only other levels.
    """
    for loop in outermost_loops(body):
        if loop.mode == "seq":
            loop.levels = []
            assign(loop.body, available, reserved, add_teams)
            continue
        loop.calls_parallel = any(reserved(call.procedure) for call in tree.calls_in(loop.body))
        taken = taken_inside(loop.body, reserved)
        limit = min(map(LEVELS.index, taken), default=len(LEVELS))
        free = [level for level in available if LEVELS.index(level) < limit]
        if not loop.levels:
            has_inner = any(_is_open(node) for node in tree.walk(loop.body))
            loop.levels = free[:-1][:1] if has_inner and "lane" in free else free
            if has_inner and "lane" not in free:
                loop.levels = free[:1]
        elif add_teams and "team" in free and "team" not in loop.levels:
            loop.levels.insert(0, "team")
        lowest = max(map(LEVELS.index, loop.levels), default=-1)
        rest = [level for level in available if LEVELS.index(level) > lowest]
        assign(loop.body, available if loop.dimension > 1 else rest, reserved)


def runs_along_memory(do: tree.Do, outer: Collection[tree.Variable]) -> bool:
    """Whether more of its array elements have its index as the first subscript than have one of
    the `outer` ones, and it holds no loop that has been given a level."""
    votes = 0
    for node in tree.walk(do.body):
        if isinstance(node, Loop) and node.mode != "seq":
            return False
        if (
            isinstance(node, tree.VariableRef | tree.ComponentRef)
            and len(node.subscripts or ()) > 1
        ):
            assert node.subscripts
            first = set(tree.variables_in(node.subscripts[:1]))
            votes += (do.range.variable in first) - (not first.isdisjoint(outer))
    return votes > 0


def _is_open(node: tree.Node) -> bool:
    return isinstance(node, Loop) and node.mode != "seq" and not node.levels


def check_calls(construct: tree.Stmt, reserved: Reserved) -> None:
    """A routine's loops cannot use a level that a loop around its call has taken."""
    for loop in statements([construct]):
        if isinstance(loop, Loop) and loop.levels and loop.dimension == 1:
            for call in tree.calls_in(loop.body):
                if loop.levels[-1] in reserved(call.procedure):
                    name = call.procedure.name
                    message = f"the routine '{name}' needs a level that a loop around it has taken"
                    raise CompileError(call.loc, message, [(loop.loc, "that loop starts here")])
