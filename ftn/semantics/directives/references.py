"""Which variables a stretch of code takes from outside."""

from collections.abc import Iterator, Sequence
from dataclasses import fields

from ftn.semantics import tree
from ftn.semantics.directives.nodes import Directive, LoopNest, Reason
from ftn.semantics.tree import Variable
from ftn.support.source import Location

# Constructs with a data environment of their own: each gives every variable an attribute.
GENERATING = ("parallel", "teams", "task", "taskloop", "target", "serial", "kernels")


def is_same(a: object, b: object) -> bool:
    """Whether two expressions are written alike."""
    if isinstance(a, tree.Node):
        names = [each.name for each in fields(a) if each.name not in ("loc", "type")]
        return type(a) is type(b) and all(is_same(getattr(a, n), getattr(b, n)) for n in names)
    if isinstance(a, dict) and isinstance(b, dict):
        return is_same(list(a.values()), list(b.values()))
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(is_same, a, b))
    return a == b


def own_nodes(roots: Sequence[tree.Node]) -> Iterator[tree.Node]:
    """Like `tree.walk`, but nothing that lies inside a directive."""
    return tree.walk(roots, opaque=Directive)


def _declared_by(node: tree.Node) -> list[Variable]:
    if isinstance(node, tree.Block):
        return node.scope.variables
    if isinstance(node, tree.Associate | tree.Let):
        return node.variables
    if isinstance(node, tree.Guard):
        return [node.variable]
    return []


def _mentioned_by(node: tree.Node) -> list[Variable]:
    if isinstance(node, tree.VariableRef | tree.LoopRange):
        return [node.variable.cray_pointer or node.variable]
    if isinstance(node, tree.DoConcurrent):
        return [*node.local_init, *(variable for _, variable in node.reductions)]
    return []


def free_variables(roots: Sequence[tree.Node]) -> dict[Variable, Location]:
    """With the first use of each. What an inner construct only makes private is not used."""
    used: dict[Variable, Location] = {}
    declared: set[Variable] = set()
    for node in own_nodes(roots):
        found = dict.fromkeys(_mentioned_by(node), node.loc)
        declared.update(_declared_by(node))
        if isinstance(node, Directive):
            found = _used_by_directive(node)
        elif isinstance(node, tree.Block):
            bounds = [e for v in node.scope.variables for e in tree.specification_expressions(v)]
            found = free_variables(bounds)
        elif isinstance(node, tree.LoopRange) and tree.is_construct_entity(node.variable):
            declared.add(node.variable)
        for variable, loc in found.items():
            used.setdefault(variable, loc)
    return {v: loc for v, loc in used.items() if v not in declared and _is_data(v)}


def _is_data(variable: Variable) -> bool:
    """A groupprivate variable is found anew by whichever team uses it."""
    is_found_anew = variable.parameter or "groupprivate" in variable.marks
    return not (is_found_anew or tree.is_dummy_procedure(variable))


def _used_by_directive(node: Directive) -> dict[Variable, Location]:
    body = set(tree.walk(node.body))
    outside = [n for n in tree.walk(node) if n not in body]
    used = free_variables([n for n in outside if isinstance(n, tree.Expr | tree.LoopRange)])
    if node.body and isinstance(node.body[0], LoopNest):
        bounds = [e for r in node.nest.ranges for e in (r.start, r.stop, r.step) if e is not None]
        used |= free_variables(bounds)
    for variable, loc in free_variables(node.body).items():
        if variable not in node.sharing:
            used.setdefault(variable, loc)
    for variable, entry in node.sharing.items():
        if entry.uses_original:
            used.setdefault(variable, entry.loc)
    return used


def sequential_indices(roots: Sequence[tree.Node]) -> dict[Variable, Location]:
    """The variables of loops that one thread runs, unless an inner construct has its own copy."""
    found: dict[Variable, Location] = {}
    for node in own_nodes(roots):
        if isinstance(node, tree.LoopRange) and not tree.is_construct_entity(node.variable):
            found.setdefault(node.variable, node.loc)
        elif isinstance(node, Directive) and (
            node.name not in GENERATING or (node.name, node.language) == ("loop", "acc")
        ):
            for variable, loc in sequential_indices(node.body).items():
                entry = node.sharing.get(variable)
                if entry is None or (is_sequential(node) and entry.reason is Reason.PREDETERMINED):
                    found.setdefault(variable, loc)
    return found


def is_sequential(node: Directive) -> bool:
    """Whether it is a loop construct that the thread which meets it runs whole."""
    return node.name == "simd" or (node.name == "loop" and node.keyword("bind") == "thread")
