"""What semantics decided about each construct and loop, gathered into rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ftn.semantics import tree
from ftn.semantics.analysis.liveness import AnyLoop
from ftn.semantics.analysis.nesting import blocks, statements
from ftn.semantics.directives import concurrent, references
from ftn.semantics.directives.nodes import (
    Attribute,
    Directive,
    LoopNest,
    Reason,
    ScheduledConcurrent,
    Sharing,
)
from ftn.semantics.intrinsics.reduction_operators import OPERATORS
from ftn.semantics.offload.concurrent import as_compute
from ftn.semantics.offload.nodes import ACC_LEVELS, Compute, Data, Loop, Map
from ftn.support.options import Options
from ftn.support.source import Location

_OMP_LEVELS = {"distribute": "teams", "do": "threads", "taskloop": "tasks", "simd": "simd"}
_BINDINGS = {"teams": ["teams", "threads"], "parallel": ["threads"], "thread": ["simd"]}
_MOTIONS = {(True, True): "tofrom", (True, False): "to", (False, True): "from"}
_QUALIFIERS = {"always": "always", "present": "present", "if_present": "if present", "zero": "zero"}


@dataclass(slots=True)
class VariableRow:
    name: str
    attribute: str
    mapping: str | None
    reason: str
    why: str


@dataclass(slots=True)
class ConstructRow:
    loc: Location
    name: str
    variables: list[VariableRow]


@dataclass(slots=True)
class LoopRow:
    loc: Location
    kind: str  # do, do concurrent, do while, forall or array
    indices: list[str]
    spread: list[str]  # empty for a sequential loop
    places: list[Location]  # those that its loops may have in the IR
    schedule: str | None = None
    obstacle: str | None = None
    holds_loops: bool = False
    vectorized: bool = False
    width: int | None = None
    remark: str | None = None
    optimizations: list[str] = field(default_factory=list)  # made, and wanted but illegal


@dataclass(slots=True)
class KernelRow:
    loc: Location
    shape: str
    warnings: list[str]


@dataclass(slots=True)
class ProcedureRows:
    name: str
    rows: list[ConstructRow | LoopRow | KernelRow] = field(default_factory=list)


def gather(unit: tree.Unit, options: Options) -> list[ProcedureRows]:
    found = []
    for outer in unit.procedures:
        for procedure in (outer, *outer.internals) if not outer.generated else ():
            declared = procedure.inner.directives if procedure.inner else []
            rows = _rows([*declared, *(procedure.body or [])], [], options)
            found.append(ProcedureRows(procedure.name, list(rows)))
    return found


def _rows(
    body: Sequence[tree.Stmt], around: list[Directive], options: Options
) -> Iterator[ConstructRow | LoopRow]:
    for node in body:
        for row in _own_rows(node, around, options):
            if isinstance(row, LoopRow):
                inside = (each for block in blocks(node) for each in statements(block))
                row.holds_loops = any(isinstance(each, AnyLoop) for each in inside)
            yield row
        inner = [*around, node] if isinstance(node, Directive) else around
        for block in blocks(node):
            yield from _rows(block, inner, options)


def _own_rows(
    node: tree.Stmt, around: list[Directive], options: Options
) -> Iterator[ConstructRow | LoopRow]:
    """The inner leaves of a compound directive are in the row of its outermost one."""
    if isinstance(node, tree.DoConcurrent):
        yield from _concurrent(node, options)
    elif isinstance(node, Directive) and not (around and node.loc == around[-1].loc):
        yield from _construct(node)
    elif isinstance(node, LoopNest) and node.ranges:
        yield _nest(node, around)
    elif isinstance(node, tree.Do):
        indices = [node.range.variable.name]
        yield LoopRow(node.loc, "do", indices, [], [node.loc], obstacle=_obstacle(node, around))
    elif isinstance(node, tree.DoWhile):
        yield LoopRow(node.loc, "do while", [], [], [node.loc])
    elif isinstance(node, tree.Forall):
        indices = [range.variable.name for range in node.ranges]
        yield LoopRow(node.loc, "forall", indices, _for_arrays(around), [node.loc])
    elif isinstance(node, tree.Assign | tree.Where):
        yield LoopRow(node.loc, "array", [], _for_arrays(around), [node.loc])


def _for_arrays(around: Sequence[Directive]) -> list[str]:
    """The levels that an array statement has, if the passes divide it."""
    return list(ACC_LEVELS.values()) if around and around[-1].language == "acc" else ["threads"]


def _title(leaves: Sequence[Directive]) -> str:
    words: list[str] = []
    for leaf in leaves:
        if leaf.clause("distribute") and words[-1:] == ["parallel"]:
            words[-1:] = ["distribute", "parallel"] if leaf.name == "do" else []
        words += [leaf.name, "simd"] if leaf.clause("simd") else [leaf.name]
    return " ".join([leaves[0].language, *words])


def _construct(node: Directive, title: str | None = None) -> Iterator[ConstructRow]:
    """One table for all the leaves of a directive. The innermost copy is the one the body sees."""
    leaves = [node, *node.inner_leaves()]
    entries: dict[tree.Variable, Sharing] = {}
    for leaf in leaves:
        for variable, entry in leaf.sharing.items():
            if entry.has_copy or variable not in entries:
                entries[variable] = entry
    items: dict[str, list[Map]] = {}
    for each in node.maps if isinstance(node, Compute | Data) else ():
        items.setdefault(tree.spelling(each.object), []).append(each)
    action = node.action if isinstance(node, Data) else "region"
    used = references.free_variables(node.body) if isinstance(node, Compute) else {}
    rows = []
    for variable, entry in entries.items():
        is_idle = entry.attribute is Attribute.MAPPED and variable not in used
        if is_idle and entry.reason is Reason.IMPLICIT and variable.name not in items:
            continue  # the loops inside have turned out to need only their own copies
        mapping = ", ".join(
            dict.fromkeys(_mapping(m, action) for m in items.pop(variable.name, ()))
        )
        row = VariableRow(
            variable.name, _attribute(entry), mapping or None, entry.reason.value, entry.why
        )
        rows.append(row)
    for name, listed in items.items():
        mapping = ", ".join(dict.fromkeys(_mapping(each, action) for each in listed))
        if "implicit" in listed[0].flags:
            reason, why = Reason.IMPLICIT, "the construct uses this component"
        else:
            reason, why = Reason.EXPLICIT, "it is in a data clause"
        rows.append(VariableRow(name, Attribute.MAPPED.value, mapping, reason.value, why))
    is_written = node.name != "return"  # the compiler's own, which ends the lifetime of locals
    if is_written and (rows or node.name in references.GENERATING):
        yield ConstructRow(
            node.loc, title or _title(leaves), sorted(rows, key=lambda row: row.name)
        )


def _attribute(entry: Sharing) -> str:
    name = entry.attribute.value
    if isinstance(entry.operator, str):
        return f"{name}({OPERATORS[entry.operator].spellings[0]})"
    if entry.operator is not None:
        return f"{name}({entry.operator.name})"
    if entry.last:
        return "lastprivate" if entry.attribute is Attribute.PRIVATE else f"{name}, lastprivate"
    return name


def _mapping(item: Map, action: str) -> str:
    """In OpenMP's words, which say which way the data moves."""
    flags = item.flags
    words = [word for flag, word in _QUALIFIERS.items() if flag in flags]
    if "pointer" in flags:
        return "detach" if action == "exit" else "attach"
    motion = _MOTIONS.get(("to" in flags, "from" in flags))
    if motion is None and action == "exit":
        motion = "delete" if "delete" in flags else "release"
    elif motion is None and {"present", "if_present"}.isdisjoint(flags):
        motion = "alloc"
    if action == "update":
        return motion or ""
    return " ".join([motion, *words] if motion else words)


def _obstacle(loop: tree.Stmt, around: Sequence[Directive]) -> str | None:
    compute = next((each for each in around if isinstance(each, Compute)), None)
    found = (each.reason for each in compute.obstacles if each.loc == loop.loc) if compute else ()
    return next(iter(found), None)


def _spread(node: Directive) -> list[str]:
    if isinstance(node, Loop):
        return [ACC_LEVELS[level] for level in node.levels] if node.mode != "seq" else []
    if node.name == "loop":
        return _BINDINGS[node.keyword("bind") or "thread"]
    return [level for name, level in _OMP_LEVELS.items() if name == node.name or node.clause(name)]


def _schedule(node: Directive) -> str | None:
    clause = node.clause("schedule")
    if clause is None:
        return "static" if (node.language, node.name) == ("omp", "do") else None
    chunk = tree.constant_int(node.expression("schedule"))
    return f"{clause.keyword}, {chunk}" if chunk else clause.keyword


def _nest(nest: LoopNest, around: Sequence[Directive]) -> LoopRow:
    node = around[-1]
    indices = [range.variable.name for range in nest.ranges]
    places = [nest.loc, node.loc]
    obstacle = _obstacle(node, around)
    return LoopRow(nest.loc, "do", indices, _spread(node), places, _schedule(node), obstacle)


def _concurrent(loop: tree.DoConcurrent, options: Options) -> Iterator[ConstructRow | LoopRow]:
    locality = loop.locality if isinstance(loop, ScheduledConcurrent) else None
    is_spread = locality is not None and bool(locality.spread)
    node = concurrent.as_directive(loop, locality if is_spread else None)
    indices = [range.variable.name for range in node.nest.ranges]
    row = LoopRow(loop.loc, node.name, indices, [], [loop.loc])
    if isinstance(loop, ScheduledConcurrent) and loop.is_nested:
        row.spread = [ACC_LEVELS["lane"]]
    elif locality is not None:
        row.spread, row.obstacle = ["threads"] * is_spread, locality.obstacle
        if is_spread and locality.obstacle:
            row.obstacle = f"its other indices must stay in order: {locality.obstacle}"
        if options.do_concurrent == "device":
            node = as_compute(node, is_spread)
            row.spread = _spread([node, *node.inner_leaves()][-1])
        yield from _construct(node, "do concurrent")
    yield row
