"""DO CONCURRENT as a loop nest with data sharing."""

from ftn.semantics import tree
from ftn.semantics.directives.nodes import Attribute, Directive, Locality, LoopNest, Reason, Sharing
from ftn.semantics.intrinsics.reduction_operators import BY_SPELLING
from ftn.semantics.tree import Variable
from ftn.support.diagnostics import Diagnostics
from ftn.support.source import Location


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
    indices = [range.variable for range in ranges]
    return LoopNest(loop.loc, ranges, body, construct, indices, True, loop.shared)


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


def as_directive(loop: tree.DoConcurrent, locality: Locality | None = None) -> Directive:
    """Without `locality`, it has only what the loop states."""
    node = Directive(loop.loc, "omp", "do concurrent")
    node.body = [nest_of(loop, node)]
    if locality is not None:
        apply(locality, node)
    return node


def apply(locality: Locality, node: Directive) -> None:
    """The indices that are not spread become plain loops inside the nest."""
    nest = node.nest
    node.sharing.update(locality.copies)
    for range in reversed(nest.ranges):
        if range.variable not in locality.spread:
            nest.body = [tree.Do(nest.loc, range, nest.body, construct=nest.construct)]
            nest.construct = tree.Construct()
    nest.ranges = [range for range in nest.ranges if range.variable in locality.spread]
    nest.indices = [range.variable for range in nest.ranges]


def warn_sequential(loc: Location, locality: Locality, diagnostics: Diagnostics) -> None:
    advice = "name what each iteration needs for itself in LOCAL, and what no two share in SHARED"
    message = f"this DO CONCURRENT runs sequentially: {locality.obstacle}"
    diagnostics.warning("sequential-loop", loc, message, [(loc, advice)])
