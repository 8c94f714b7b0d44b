"""What a call may read and write other than its arguments themselves.

    pure real function weight(cell)
      weight = scale * cell%next%mass      ! reads the module's `scale`, and any target

A summary covers everything that the procedure calls in turn. Where the code is unknown, it has
`overlap.GLOBALS` and `overlap.TARGETS`. Module files carry summaries, so that a pure procedure of
another file need not be unknown.
"""

from collections.abc import Iterable, Iterator
from dataclasses import field

from ftn.semantics import tree
from ftn.semantics.analysis import callees, nesting
from ftn.semantics.analysis.callees import Callee
from ftn.semantics.analysis.direct_effects import DirectEffects
from ftn.semantics.analysis.overlap import GLOBALS, TARGETS
from ftn.semantics.offload.nodes import Compute
from ftn.semantics.tree import Procedure, Variable
from ftn.support.records import record
from ftn.support.source import NOWHERE

# A variable of a module, a common block or a host, or a saved one; then components of it.
Path = tuple[Variable, ...]


@record
class Summary:
    """The dictionaries are sets that keep their order, so that messages and files repeat."""

    reads: dict[Path, None] = field(default_factory=dict)
    writes: dict[Path, None] = field(default_factory=dict)
    has_kernels: bool = False  # a compute construct or a DO CONCURRENT is among what it runs

    @property
    def is_complete(self) -> bool:
        """Whether all the code that it runs is known."""
        return (GLOBALS,) not in self.reads

    def include(self, other: "Summary") -> None:
        self.reads |= other.reads
        self.writes |= other.writes
        self.has_kernels |= other.has_kernels


def of(callee: Callee) -> Summary:
    """Ask only when the module or the file that holds the call has been analyzed to its end."""
    definition = _definition(callee)
    if definition is None:
        return _of_interface(callee)
    if definition.summary is None:
        definition.summary = _summarize(definition)
    assert isinstance(definition.summary, Summary)
    return definition.summary


def _definition(callee: Callee) -> Procedure | None:
    """An ENTRY point has that of its subprogram. `bind` sends a call to other code."""
    procedure = callee.procedure
    if callee.is_indirect or "bind" in procedure.marks:
        return None
    if procedure.body is None and procedure.inner and procedure.inner.procedure:
        procedure = procedure.inner.procedure
    return procedure if procedure.body is not None else None


def _of_interface(callee: Callee) -> Summary:
    """A pure procedure may read anything, but it writes only what its arguments lead to."""
    procedure = callee.procedure
    if not callee.is_indirect and "summary" in procedure.marks:
        return _imported(procedure.marks["summary"])
    everything: dict[Path, None] = {(GLOBALS,): None, (TARGETS,): None}
    if not procedure.pure:
        return Summary(everything, everything)
    outputs = (each for each in procedure.dummies if each.intent != "in")
    is_indirect = procedure.result is None and any(map(_may_hold_pointers, outputs))
    return Summary(everything, {(TARGETS,): None} if is_indirect else {})


def _may_hold_pointers(variable: Variable) -> bool:
    derived = variable.type.derived
    holders = [variable, *(tree.owned_components(derived) if derived else ())]
    types = [each.type.derived for each in holders if each.type.derived]
    return any(each.pointer or each.type.polymorphic for each in holders) or any(
        each.name == "c_ptr" or any(component.pointer for component in each.components)
        for each in types
    )


def _summarize(procedure: Procedure) -> Summary:
    """One search of the call graph, so recursion needs no iteration to a fixed point."""
    total, reached = Summary(), {procedure}
    pending = [procedure]
    while pending:
        for callee in _add_body(pending.pop(), total):
            definition = _definition(callee)
            if definition is None or definition.summary is not None:
                total.include(of(callee))
            elif definition not in reached:
                reached.add(definition)
                pending.append(definition)
    if procedure.pure:
        total.writes.pop((GLOBALS,), None)
    total.reads = dict.fromkeys(_seen_by_callers(total.reads, procedure))
    total.writes = dict.fromkeys(_seen_by_callers(total.writes, procedure))
    return total


def _add_body(procedure: Procedure, total: Summary) -> list[Callee]:
    assert procedure.body is not None and procedure.inner is not None
    bounds = [e for v in procedure.inner.variables for e in tree.specification_expressions(v)]
    body = [*(tree.CallStmt(each.loc, each) for each in bounds), *procedure.body]
    direct = DirectEffects(body)
    for effect in direct.effects:
        path = tree.path_of(effect.memory)
        if effect.writes:
            total.writes[path] = None
        if effect.reads or not effect.writes:
            total.reads[path] = None
    kinds = Compute | tree.DoConcurrent
    total.has_kernels |= any(isinstance(each, kinds) for each in nesting.statements(body))
    return [*(callee for callee, _ in direct.calls), *callees.at_end_of(procedure.inner)]


def _seen_by_callers(paths: Iterable[Path], procedure: Procedure) -> Iterator[Path]:
    """A call's own variables end with it, and the caller accounts for the arguments."""
    for path in paths:
        root = path[0]
        is_hosted = procedure.host is not None and tree.is_local_to(root, procedure.host)
        if is_hosted or tree.is_static(root) or root.cray_pointer or root is GLOBALS:
            yield path
        elif any(each.pointer for each in path):
            yield (TARGETS,)


def export(procedures: Iterable[Procedure]) -> None:
    """Mark a module's procedures for its file.

    An edit that changes a mark makes the module's users stale, so the marks say no more than other
    files need: what a pure procedure reaches, and that an impure one has kernels.
    """
    for procedure in procedures:
        callee = Callee(procedure, tree.Node(procedure.loc))
        summary = of(callee)
        if not procedure.pure:
            if not summary.has_kernels:
                continue
            unknown = _of_interface(callee)
            summary = Summary(unknown.reads, unknown.writes, has_kernels=True)
        lists = [_exported(summary.reads), _exported(summary.writes)]
        procedure.marks["summary"] = [*lists, summary.has_kernels]


def _exported(paths: Iterable[Path]) -> list[Variable | str]:
    found: dict[Variable, None] = {}
    for path in paths:
        found[path[0]] = None
        if any(each.pointer for each in path):
            found[TARGETS] = None
    ordered = sorted(found, key=lambda variable: variable.name)
    return [each.name if each in (GLOBALS, TARGETS) else _stand_in(each) for each in ordered]


def _stand_in(variable: Variable) -> Variable:
    """One that overlaps the same storage, but brings no scope, type or other module with it."""
    type = tree.with_length(tree.Type(tree.Category.CHARACTER, 1), tree.storage_size(variable))
    copy = Variable(variable.name, NOWHERE, type, target=variable.target, offset=variable.offset)
    copy.link_name, copy.threadprivate = variable.link_name, variable.threadprivate
    if "device" in variable.marks:
        copy.marks["device"] = variable.marks["device"]
    if (block := variable.storage) is not None:
        copy.storage = tree.CommonBlock(block.name, NOWHERE, link_name=block.link_name)
    if variable.cray_pointer is not None:
        copy.cray_pointer = Variable(variable.cray_pointer.name, NOWHERE, tree.INTEGER8)
    return copy


def _imported(mark: tuple[list[Variable | str], list[Variable | str], bool]) -> Summary:
    unknowns = {each.name: each for each in (GLOBALS, TARGETS)}
    reads, writes = (
        [(unknowns[each] if isinstance(each, str) else each,) for each in listed]
        for listed in mark[:2]
    )
    return Summary(dict.fromkeys(reads), dict.fromkeys(writes), mark[2])
