"""DO CONCURRENT as a loop nest with data sharing."""

from collections.abc import Iterator

from ftn.semantics import tree
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Attribute, Directive, LoopNest, Reason, Sharing
from ftn.semantics.intrinsics.reduction_operators import BY_SPELLING
from ftn.semantics.tree import Variable


def nest_of(loop: tree.DoConcurrent, node: Directive) -> LoopNest:
    """Its locality joins the data sharing of `node`. The first index varies fastest, unless the
    subscripts in the body call for another order."""

    def enter(variable: Variable, attribute: Attribute, reason: Reason, why: str) -> Sharing:
        entry = Sharing(loop.loc, variable, attribute, reason, why)
        return node.sharing.setdefault(variable, entry)

    for range in loop.ranges:
        enter(range.variable, Attribute.PRIVATE, Reason.PREDETERMINED, "it is the loop's index")
    for variable in loop.local:
        enter(variable, Attribute.PRIVATE, Reason.EXPLICIT, "it is LOCAL")
    for spelling, variable in loop.reductions:
        entry = enter(variable, Attribute.REDUCTION, Reason.EXPLICIT, "it is in REDUCE")
        entry.operator = BY_SPELLING[spelling].name
    body = loop.body
    if loop.local_init:
        fresh = Directive(loop.loc, "omp", "locality", body=[])
        for variable in loop.local_init:
            why = "it is LOCAL_INIT"
            entry = Sharing(loop.loc, variable, Attribute.FIRSTPRIVATE, Reason.EXPLICIT, why)
            fresh.sharing[variable] = entry
        # CYCLE must stay inside, so that the copies are ended.
        fresh.body = [LoopNest(loop.loc, [], body, loop.construct, [])]
        body = [fresh]
    if loop.mask is not None:
        body = [tree.If(loop.loc, [tree.Branch(loop.loc, loop.mask, body)])]
    construct = tree.Construct() if loop.local_init else loop.construct
    ranges = _in_storage_order(loop)
    return LoopNest(loop.loc, ranges, body, construct, [range.variable for range in ranges])


def _in_storage_order(loop: tree.DoConcurrent) -> list[tree.LoopRange]:
    """Slowest first, by the dimensions that each index subscripts."""
    positions: dict[Variable, list[int]] = {range.variable: [] for range in loop.ranges}
    for node in tree.walk(loop.body):
        if isinstance(node, tree.VariableRef | tree.ComponentRef):
            for position, subscript in enumerate(node.subscripts or ()):
                for used in tree.variables_in(subscript):
                    if used in positions:
                        positions[used].append(position)

    def mean_position(range: tree.LoopRange) -> float:
        seen = positions[range.variable]
        return sum(seen) / len(seen) if seen else tree.MAX_RANK

    return sorted(loop.ranges, key=mean_position)[::-1]


def _defined(body: list[tree.Stmt]) -> Iterator[tree.Expr]:
    """What the statements may give a value."""
    from ftn.semantics.analysis.accesses import outputs

    for node in tree.walk(body):
        if isinstance(node, tree.Assign):
            yield node.target
        elif isinstance(node, tree.Associate):
            yield from (v.selector for v in node.variables if v.selector and _is_set(v, node.body))
        else:
            yield from (each for each in outputs(node) if isinstance(each, tree.Expr))


def _is_set(variable: Variable, body: list[tree.Stmt]) -> bool:
    return any(tree.base_variable(each) is variable for each in _defined(body))


def add_implied_locality(loop: tree.DoConcurrent, node: Directive) -> bool:
    """Give each thread the scratch variables that have no stated locality.

    The answer is whether threads can then share the iterations. They cannot if one may read what
    it has written to a place that others write too, and that is not just a scalar.
    """
    outside = references.free_variables(loop.body).keys() - node.sharing.keys()
    outside -= {*loop.shared, *loop.local_init}
    indices = references.sequential_indices(loop.body)
    defined = list(_defined(loop.body))
    assigned = {each.target for each in tree.walk(loop.body) if isinstance(each, tree.Assign)}
    always = {tree.whole_object(s.target) for s in loop.body if isinstance(s, tree.Assign)}
    bases = {tree.parts(each)[0] for each in assigned if tree.parts(each)}
    uses = [n for n in tree.walk(loop.body) if isinstance(n, tree.VariableRef) and n not in bases]
    read = {use.variable for use in uses}
    scratch = {variable: False for variable in indices if variable in outside}
    for target in defined:
        variable = tree.base_variable(target)
        if variable is None or variable not in outside & read or variable in indices:
            continue
        named = set(tree.variables_in(target))
        if not named.isdisjoint(node.nest.indices):
            continue
        if not tree.is_plain_scalar(variable):
            return False
        # If just one iteration sets it, it keeps that value after the loop.
        may_last = target in assigned and (variable not in always or loop.mask is not None)
        scratch[variable] = scratch.get(variable, False) or may_last
    for variable, may_last in scratch.items():
        entry = Sharing(loop.loc, variable, Attribute.PRIVATE, Reason.IMPLICIT, "it is scratch")
        if may_last:
            entry.attribute, entry.last = Attribute.FIRSTPRIVATE, True
            entry.modifier = "conditional"
        node.sharing[variable] = entry
    return True
