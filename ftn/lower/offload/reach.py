"""The graphs of `semantics.offload.reach`, as the tables that runtime/include/reach.h describes."""

from collections.abc import Iterator
from typing import NamedTuple

from ftn.ir.core import NULL, Address, Label, Value
from ftn.ir.dialects import fir
from ftn.ir.dialects.device import runtime_constants
from ftn.ir.types import I64
from ftn.lower.context import Context, ModuleContext
from ftn.lower.objects import descriptors, parameterized, statics, structures, type_info
from ftn.lower.offload import maps
from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.directives.nodes import Attribute, Sharing
from ftn.semantics.offload import reach, routines
from ftn.semantics.offload.maps import root_of
from ftn.semantics.offload.nodes import Compute
from ftn.semantics.offload.reach import Export, Reach

_WORD = 8
_EDGE_SIZE = 12 * _WORD


class _Edge(NamedTuple):
    kind: str
    flags: tuple[str, ...] = ()
    offset: int = 0
    size: int = 0
    objects: int = 0
    element_size: int = 0
    child: "list[_Edge] | None" = None
    whole: "list[_Edge] | None" = None
    type: Value = NULL
    name: str = ""
    address: Value = NULL


class _Table:
    """Nodes are lists of edges, which may form cycles until they are laid out."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._nodes: dict[Reach | str, list[_Edge]] = {}

    def node(self, of: Reach | str) -> list[_Edge] | None:
        if isinstance(of, Reach) and not (of.parts or of.elements or of.includes):
            return None
        if of not in self._nodes:
            edges = self._nodes[of] = []
            if isinstance(of, str):
                edges.append(_Edge("key", name=of))
            elif of.guard is None:
                edges += self._edges(of)
            else:
                guard = self._type(structures.type_of(of.guard))
                edges.append(_Edge("include", child=list(self._edges(of)), type=guard))
        return self._nodes[of]

    def _edges(self, of: Reach) -> Iterator[_Edge]:
        for other in of.includes:
            if isinstance(other, str):
                yield _Edge("key", name=other)
            elif (child := self.node(other)) is not None:
                yield _Edge("include", child=child)
        for position, element in of.elements.items():
            if (child := self.node(element)) is not None:
                yield _Edge("element", offset=position, child=child)
        for component, part in of.parts.items():
            yield from self._part(component, part, component.offset)

    def _type(self, type: tree.Type) -> Value:
        is_known = type.derived is not None and not type.polymorphic
        return type_info.of_type(self._ctx, type) if is_known else NULL

    def _part(self, variable: tree.Variable, part: Reach, offset: int) -> Iterator[_Edge]:
        type, child = variable.type, self.node(part)
        is_holder = reach.is_holder(variable)
        if variable.residence == "device":
            return
        if not ((part.reads or part.moves) if is_holder else child is not None):
            return
        edge = _Edge("part", offset=offset, element_size=tree.type_size(type) or 0, child=child)
        edge = edge._replace(name=part.name, type=NULL if child is None else self._type(type))
        if owner := variable.marks.get("varies_in"):
            edge = edge._replace(address=parameterized.locator(self._ctx, owner, variable))
        elif type.is_open and not is_holder:
            return  # a variable of such a type is automatic, so no table describes it
        if not is_holder:
            lower = tree.constant_int(variable.array.lower[0]) if variable.array else None
            count = tree.element_count(tree.declared_shape(variable))
            yield edge._replace(objects=count or 0, size=1 if lower is None else lower)
            return
        facts = {
            "reads": part.reads,
            "writes": part.writes,
            "moves": part.moves,
            "pointer": variable.pointer,
            "described": tree.has_descriptor(variable),
            "polymorphic": type.polymorphic,
        }
        is_owner = part.moves and not variable.pointer and reach.is_deep(type)
        yield edge._replace(
            kind="holder",
            flags=tuple(name for name, holds in facts.items() if holds),
            size=tree.storage_size(variable) or 0,
            objects=variable.rank,
            whole=self.node(reach.whole(type, is_replaced=True)) if is_owner else None,
        )

    def of_allocatable(self, variable: tree.Variable, part: Reach) -> list[_Edge]:
        edges = self._part(variable, part, 0)
        return [edge._replace(flags=(*edge.flags, "variable"), child=None) for edge in edges]

    def of_call(self, procedure: tree.Procedure, root: Reach) -> list[_Edge]:
        """What a call reaches apart from its arguments."""
        edges = [_Edge("key", name=key) for key in root.includes if isinstance(key, str)]
        for variable, part in root.parts.items():
            if not self._ctx.module.unit.has_device_code:
                edges += self._host_global(variable)
            elif _must_be_mapped(self._ctx, variable, part, procedure):
                edges += self._global(variable, part)
        return edges

    def _host_global(self, variable: tree.Variable) -> Iterator[_Edge]:
        is_named = (variable.storage or variable).link_name and tree.is_global(variable)
        if is_named and not _is_never_mapped(variable):
            holds = ("reads", "described") if tree.has_descriptor(variable) else ("reads",)
            yield _Edge(
                "host_global",
                holds if reach.is_holder(variable) else (),
                objects=variable.rank,
                element_size=tree.type_size(variable.type) or 0,
                offset=variable.offset if variable.storage else 0,
                size=tree.storage_size(variable) or 0,
                name=variable.name,
                address=statics.start_of(self._ctx, variable),
            )

    def _global(self, variable: tree.Variable, part: Reach) -> Iterator[_Edge]:
        block, size = variable.storage, tree.storage_size(variable) or 0
        inner = list(self._part(variable, part, 0))
        if variable.marks.get("device", "link") != "link" and not inner:
            return
        is_written = part.moves if reach.is_holder(variable) else part.writes or part.moves
        yield _Edge(
            "global",
            ("writes",) * is_written,
            offset=variable.offset if block else 0,
            size=size,
            objects=block.size if block else size,
            child=inner or None,
            name=variable.name,
            address=statics.share_with_devices(self._ctx, variable),
        )

    def lay_out(self, roots: list[list[_Edge]]) -> list[Value]:
        """Gives the address of each."""
        b, starts, nodes, length = self._ctx.b, {}, list(roots), 0
        laid: list[list[_Edge]] = []
        for edges in nodes:
            if id(edges) not in starts:
                starts[id(edges)], length = length, length + len(edges) + 1
                laid.append(edges)
                nodes += [n for edge in edges for n in (edge.child, edge.whole) if n is not None]
        pieces: list[fir.Piece] = []
        constants = runtime_constants("reach.h")
        for position, edge in enumerate(e for edges in laid for e in (*edges, _Edge("end"))):
            flags = sum(constants[f"edge_{flag}"] for flag in edge.flags)
            links = [0 if n is None else starts[id(n)] - position for n in (edge.child, edge.whole)]
            words = [constants[f"edge_{edge.kind}"], flags, edge.offset, edge.size]
            words += edge.objects, edge.element_size, *links
            pieces.append(b"".join(n.to_bytes(_WORD, "little", signed=True) for n in words))
            name = b.string(edge.name.encode()) if edge.name else NULL
            owner = Address("__dso_handle") if edge.kind in ("key", "export") else edge.address
            for address in (edge.type, name, owner, NULL):
                pieces.append(address if isinstance(address, Address) else _WORD)
        table = Address(f"reach.{Label().number}")
        attrs = {"size": length * _EDGE_SIZE, "align": _WORD, "linkage": "internal"}
        b.symbol(fir.Global, table.symbol, init=pieces, **attrs)
        return [b.offset(table, starts[id(edges)] * _EDGE_SIZE) for edges in roots]


def _is_never_mapped(variable: tree.Variable) -> bool:
    return variable.parameter or variable.threadprivate or "groupprivate" in variable.marks


def _must_be_mapped(
    ctx: Context, variable: tree.Variable, part: Reach, procedure: tree.Procedure
) -> bool:
    """A saved variable stays with a procedure that is marked for the device, or only reads it."""
    if _is_never_mapped(variable) or not statics.is_static(ctx, variable):
        return False
    if variable.residence not in (None, "pinned"):
        return False
    is_own = tree.is_local_to(variable, procedure) and not tree.is_global(variable)
    if is_own and not (procedure.internals or procedure.entries or variable.storage):
        return "device" not in procedure.marks and (part.writes or part.moves or bool(part.parts))
    return not tree.is_dummy_procedure(variable)


def _indirect_calls(unit: tree.Unit) -> Iterator[Export]:
    """What the file adds to the keys of pointers, bindings and families of types."""
    scopes = list(unit.static_scopes)
    for procedure in routines.all_procedures(unit):
        scopes += [procedure.inner] if procedure.inner else []
        yield from reach.of_pointer_targets(procedure.body or ())
    for scope in scopes:
        yield from reach.of_pointer_targets(each.init for each in scope.variables)
        for derived in routines.types_of(scope):
            yield from reach.of_type(derived)
            yield from reach.of_pointer_targets(each.init for each in derived.components)


def export(module: ModuleContext) -> None:
    """Tells the runtime what this file's procedures reach, and what its types own."""
    ctx = Context(module)
    table, edges = _Table(ctx), []
    exports = list(_indirect_calls(module.unit))
    for procedure in filter(routines.may_run_in_kernels, routines.all_procedures(module.unit)):
        root = reach.of_procedure(procedure)
        exports += reach.of_arguments(procedure, root)
        if called := table.of_call(procedure, root):
            names = (each.link_name for each in (procedure, *procedure.entries))
            edges += [_Edge("export", name=name, child=called) for name in names]
    for key, part in dict.fromkeys(exports):
        if (child := table.node(part)) is not None:
            edges.append(_Edge("export", name=key, child=child))
    _register(ctx, table, edges)


def export_host_code(module: ModuleContext) -> None:
    """A file without device code uses the host's globals even on `sim`. It tells of those and of
    its calls, so that the runtime can refuse a kernel that would miss the device's copy."""
    ctx = Context(module)
    table, edges = _Table(ctx), []
    for procedure in filter(routines.may_run_in_kernels, routines.all_procedures(module.unit)):
        if called := table.of_call(procedure, reach.of_procedure(procedure)):
            child = [_Edge("host_code", child=called)]
            names = (each.link_name for each in (procedure, *procedure.entries))
            edges += [_Edge("export", name=name, child=child) for name in names]
    for key, target in dict.fromkeys(_indirect_calls(module.unit)):
        if isinstance(target, str) and "#" not in key:
            child = [_Edge("host_code", child=table.node(target))]
            edges.append(_Edge("export", name=key, child=child))
    _register(ctx, table, edges)


def _register(ctx: Context, table: _Table, edges: list[_Edge]) -> None:
    if edges:
        with ctx.new_function("reach.export", 0, linkage="internal", constructor=True):
            ctx.b.runtime("pyf_reach_export", *table.lay_out([edges]))


def whole_of(ctx: Context, type: tree.Type) -> Value:
    """The node for all that an assignment replaces in an object."""
    table = _Table(ctx)
    return table.lay_out([table.node(reach.whole(type, is_replaced=True)) or []])[0]


def _fixed_integers(node: Compute) -> list[tree.Variable]:
    """Those that have the host's value throughout the construct."""
    changed = accesses.written(node.body)
    changed |= {
        each.variable
        for each in tree.walk(node.body)
        if isinstance(each, Sharing) and each.has_copy
    }
    return [
        variable
        for variable, entry in node.sharing.items()
        if entry.attribute is Attribute.FIRSTPRIVATE
        and variable.type.category is tree.Category.INTEGER
        and tree.is_plain_scalar(variable)
        and not variable.optional
        and variable not in changed
    ]


def _returned_allocatables(node: Compute) -> list[tree.Variable]:
    """Those that go to the device with their descriptors, and whose values come back."""
    items = (
        each for each in node.maps if "from" in each.flags and maps.has_device_descriptor(each)
    )
    return list(dict.fromkeys(v for each in items if (v := root_of(each.object)).allocatable))


def follow(node: Compute, records: Value, ctx: Context) -> None:
    """Adds to a construct's map records the places from which the runtime finds more."""
    b, table = ctx.b, _Table(ctx)
    analysis = reach.Analysis([*node.sharing.values(), *node.body], _fixed_integers(node))
    root = analysis.root
    for procedure in routines.internal_callees(node.body, ctx.procedure):
        for variable, part in reach.of_procedure(procedure).parts.items():
            root.part(variable).includes[part] = None
    mapped = dict.fromkeys(root_of(each.object) for each in node.maps)
    found = {
        v: table.node(root.parts[v]) for v in mapped if v in root.parts and reach.is_deep(v.type)
    }
    nodes = {variable: edges for variable, edges in found.items() if edges is not None}
    keys = [_Edge("key", name=key) for key in root.includes if isinstance(key, str)]
    reallocated = [each for each in _returned_allocatables(node) if root.part(each).moves]
    holders = [table.of_allocatable(each, root.parts[each]) for each in reallocated]
    if not (nodes or keys or holders):
        return
    called, *starts = table.lay_out([keys, *holders, *nodes.values()])
    if keys:
        b.runtime("pyf_maps_follow", records, NULL, called, NULL)
    subscripts = b.alloca(_WORD * len(analysis.subscripts)) if analysis.subscripts else NULL
    for position, each in enumerate(analysis.subscripts):
        value = each if isinstance(each, int) else ctx.index(tree.reference(each, node.loc))
        b.store(b.convert(value, I64), b.offset(subscripts, _WORD * position))
    for variable, start in zip(reallocated, starts, strict=False):
        descriptor = maps.raw_bytes(ctx.storage(variable).address, tree.storage_size(variable) or 0)
        b.runtime("pyf_maps_follow", records, descriptors.embox(ctx, descriptor, True), start, NULL)
    for variable, start in zip(nodes, starts[len(holders) :], strict=True):
        objects = descriptors.read(ctx, ctx.storage(variable), variable.optional)
        with ctx.if_(b.not_null(objects.address)):
            box = descriptors.embox(ctx, objects, polymorphic=True)
            b.runtime("pyf_maps_follow", records, box, start, subscripts)
