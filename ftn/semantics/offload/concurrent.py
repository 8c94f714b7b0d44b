"""DO CONCURRENT as a compute construct, for -fdo-concurrent=device."""

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, effects, overlap
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Attribute, Directive
from ftn.semantics.offload import implied, maps
from ftn.semantics.offload.nodes import LEVELS, Compute, Data, Loop, Map

_UNSIZED = tree.ArrayForm.ASSUMED_SIZE


def as_loop(directive: Directive, levels: list[str]) -> Loop:
    """The directive has the loop's locality as its data sharing, and the nest as its body."""
    local = {v: entry for v, entry in directive.sharing.items() if entry.has_copy}
    return Loop(directive.loc, "acc", "loop", [], local, directive.body, levels=levels)


def as_compute(directive: Directive, is_spread: bool) -> Compute:
    loop = as_loop(directive, list(LEVELS) if is_spread else [])
    loop.shares_result = any(entry.operator is not None for entry in loop.sharing.values())
    node = Compute(directive.loc, "acc", "parallel", body=[loop])
    changed, found = accesses.written(node.body), effects.of(node.body, are_pure=True)
    writes = effects.Index(each for each in found if each.writes)
    for variable, loc in references.free_variables(node.body).items():
        is_procedure = variable.type.category is tree.Category.PROCEDURE
        is_scalar = tree.is_plain_scalar(variable) and variable not in changed
        if is_procedure or (is_scalar and not writes.other_names(variable)):
            maps.share(node, variable, loc, Attribute.FIRSTPRIVATE, "the loop only reads it")
        else:
            maps.share(node, variable, loc, Attribute.MAPPED, "the iterations share it")
            node.maps.append(maps.implied(variable, loc, ["to", "from"]))
            node.follows_data |= tree.has_form(variable, _UNSIZED)
    implied.complete(node)
    return node


def needs_host(directive: Directive) -> bool:
    """Whether the loop changes a variable that it also reaches by a name which would still mean the
    host's copy: a Cray pointee, or what a procedure finds for itself and no `declare` names."""
    found = effects.of(directive.body, directive.sharing.values(), are_pure=True)
    hidden = [
        each
        for each in found
        if each.variable.cray_pointer or (each.callee and "device" not in each.variable.marks)
    ]
    named = [each for each in found if not each.callee and each.variable is not overlap.TARGETS]
    return any(
        (a.writes or b.writes) and overlap.may_overlap(a.memory, b.memory)
        for a in hidden
        for b in named
    )


def updates(directive: Directive) -> tuple[Data, Data]:
    """For a loop that runs on the host: what to fetch from the device first, and to send back."""
    node = as_compute(directive, is_spread=False)
    written = [each.memory for each in effects.of(node.body, are_pure=True) if each.writes]
    items = [each.object for each in node.maps if not each.of_descriptor]
    scalars = [v for v, e in node.sharing.items() if e.has_copy and tree.is_plain_scalar(v)]
    items += [tree.reference(variable, node.loc) for variable in scalars]
    items = [each for each in items if not tree.has_form(tree.whole_object(each), _UNSIZED)]
    results = [each for each in items if any(overlap.may_overlap(each, w) for w in written)]
    before, after = (Data(node.loc, "acc", "update", action="update") for _ in range(2))
    before.maps = [Map(node.loc, each, ["from", "if_present", "implicit"]) for each in items]
    after.maps = [Map(node.loc, each, ["to", "if_present", "implicit"]) for each in results]
    return before, after
