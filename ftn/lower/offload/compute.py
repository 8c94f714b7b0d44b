"""Compute constructs: map the data, launch the kernels, and unmap."""

from collections.abc import Sequence
from dataclasses import replace

from ftn.ir.builder import as_value
from ftn.ir.core import Region, Value
from ftn.ir.types import I32, PTR
from ftn.lower.context import Context, lowers
from ftn.lower.directives import tasks
from ftn.lower.directives.data_sharing import DataSharingProcessor
from ftn.lower.entities import Entity, Storage, entity_of, load, memory_type
from ftn.lower.objects import descriptors, lifetime
from ftn.lower.offload import devices, maps
from ftn.lower.offload.views import View
from ftn.lower.values import designators
from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Attribute, Directive, Reason, Sharing
from ftn.semantics.offload import concurrent
from ftn.semantics.offload.maps import root_of
from ftn.semantics.offload.nodes import ArrayReduction, Compute, Loop
from ftn.semantics.offload.scheduling.scalars import unchanging

_PRIVATIZED = (Attribute.PRIVATE, Attribute.FIRSTPRIVATE, Attribute.REDUCTION)


@lowers(Compute)
def lower_compute(node: Compute, ctx: Context) -> None:
    if node.language == "omp":
        with tasks.target_task(ctx, node):
            _offload(node, ctx)
    else:
        forms = {variable: entity_of(ctx.b, variable.type) for variable in node.temporaries}
        with ctx.binding({v: lifetime.temporary(ctx, form) for v, form in forms.items()}):
            _offload(node, ctx)


def lower_concurrent(ctx: Context, directive: Directive) -> None:
    _offload(concurrent.as_compute(directive, ctx.procedure), ctx)


def _offload(node: Compute, ctx: Context) -> None:
    b = ctx.b
    _require_allocations(node, ctx)
    destination = devices.select(ctx, node)
    slots = maps.base_slots(ctx, node.maps)
    with maps.directive(ctx, "enter", destination, structured=True) as entry:
        maps.add_all(ctx, entry, node.maps, slots)
    used = references.free_variables([*node.body, *node.sharing.values()])
    described = {root_of(each.object) for each in node.maps if maps.has_device_descriptor(each)}
    views: dict[tree.Variable, View] = {}
    for variable, sharing in node.sharing.items():
        if variable in used or sharing.has_copy:
            view = views[variable] = View(ctx, variable, ctx.storage(variable), sharing.loc)
            if variable in slots:
                view.move_to(b.load(PTR, slots[variable]), variable in described)
    scalars = {v: views[v].read(ctx) for v, each in node.sharing.items() if _is_argument(each)}
    scalars |= {
        v: _current_value(v, views[v], destination, ctx) for v in node.fetched if v in views
    }
    for body in _kernels(node):
        b.loc = node.loc if body is node.body else body[0].loc
        _launch(node, body, destination, views, scalars, ctx)
    b.loc = node.loc
    b.op("device.end", entry.results)


def _require_allocations(node: Compute, ctx: Context) -> None:
    for variable, ctx.b.loc in node.assigned_whole.items():
        if "reassociated" not in variable.marks:
            is_missing = ctx.b.is_null(descriptors.read(ctx, ctx.storage(variable)).address)
            message = (
                f"'{variable.name}' must be allocated before a compute construct assigns to it"
            )
            designators.fail_if(ctx, is_missing, message)
    ctx.b.loc = node.loc


def _current_value(
    variable: tree.Variable, view: View, to: devices.Destination, ctx: Context
) -> Value:
    b, scalar = ctx.b, view.entity
    arguments = scalar.address, scalar.size, b.alloca(32, 16), b.string(variable.name.encode())
    address = b.runtime("pyf_device_value", to.device, to.queue, *arguments, b.where())
    return b.load(memory_type(scalar.type), address)


def _is_argument(entry: Sharing) -> bool:
    return entry.attribute is Attribute.FIRSTPRIVATE and accesses.is_plain_scalar(entry.variable)


def _kernels(node: Compute) -> list[list[tree.Stmt]]:
    """Each parallel loop or array assignment of `kernels` is a kernel, and so is what lies between.

    They stay one if a branch or a private variable ties them together.
    """
    if node.name != "kernels":
        return [node.body]
    groups: list[list[tree.Stmt]] = []
    for statement in node.body:
        if not groups or _is_parallel(statement) or _is_parallel(groups[-1][0]):
            groups.append([])
        groups[-1].append(statement)
    private = {variable for variable, entry in node.sharing.items() if entry.has_copy}
    is_tied = any(isinstance(statement, tree.Label) for statement in node.body) or any(
        not private.isdisjoint(
            references.free_variables(group).keys() - references.sequential_indices(group)
        )
        for group in groups
    )
    return [node.body] if is_tied or len(groups) < 2 else groups


def _is_parallel(statement: tree.Stmt) -> bool:
    if isinstance(statement, Loop):
        return "team" in statement.levels
    if isinstance(statement, tree.Assign):
        return bool(statement.target.shape)
    return isinstance(statement, ArrayReduction | tree.Where)


def _geometry(node: Compute, body: Sequence[tree.Stmt], ctx: Context) -> list[Value]:
    """The operands of device.teams. In `kernels`, the loops' own clauses may say."""
    if node.name == "serial":
        return [as_value(1, I32)] * 5
    gangs = node.clause("num_gangs")
    sizes: list[tree.Expr | None] = [*(gangs.expressions if gangs else ()), None, None, None][:3]
    sizes += node.expression("num_workers"), node.expression("vector_length")
    for loop in tree.walk(body):
        if isinstance(loop, Loop):
            for position, name in ((0, "gang"), (3, "worker"), (4, "vector")):
                size = loop.expression(name)
                if node.name == "kernels" and isinstance(size, tree.Constant):
                    sizes[position] = size
    return [devices.count(ctx, size) for size in sizes]


def _needing_descriptors(body: Sequence[tree.Stmt]) -> set[tree.Variable]:
    found = set()
    for node in tree.walk(body):
        if (isinstance(node, tree.VariableRef) and node.subscripts is None) or (
            isinstance(node, Sharing) and node.has_copy
        ):
            found.add(node.variable)
    return found


def _launch(
    node: Compute,
    body: list[tree.Stmt],
    destination: devices.Destination,
    views: dict[tree.Variable, View],
    scalars: dict[tree.Variable, Value],
    ctx: Context,
) -> None:
    b, is_openmp = ctx.b, node.language == "omp"
    geometry = [] if is_openmp else _geometry(node, body, ctx)
    limit = devices.count(ctx, node.expression("thread_limit"))
    changed, whole = accesses.written(body), _needing_descriptors(body)
    implied = {v for v, entry in node.sharing.items() if entry.reason is not Reason.EXPLICIT}
    constants = (implied & scalars.keys()) - changed
    needless = constants | (implied - references.free_variables(body).keys())
    entries = [
        entry
        for entry in node.sharing.values()
        if entry.attribute in _PRIVATIZED and entry.variable not in needless
    ]
    region = Region()
    b.op(
        "device.launch",
        [destination.device, destination.queue, limit],
        (),
        [region],
        initial_thread=is_openmp,
    )
    with ctx.inside(region):
        storages: dict[tree.Variable, Storage] = {}
        for variable, view in views.items():
            if variable in scalars:
                storages[variable] = view.by_value(ctx, scalars[variable], variable in constants)
            else:
                storages[variable] = view.storage(
                    ctx, variable in whole or node.sharing[variable].has_copy
                )
        for variable in unchanging(node, body):
            if isinstance(entity := storages.get(variable), Entity) and entity.value is None:
                storages[variable] = replace(entity, value=load(b, entity))
        name = f"{node.language}.{node.name}"
        with ctx.binding(storages):
            processor = DataSharingProcessor(ctx, entries, node.language)
            has_state = not is_openmp and any(e.reason is not Reason.PREDETERMINED for e in entries)
            with processor.privatize(
                name, geometry, calls_gang_routine=node.calls_gang_routine, has_state=has_state
            ):
                ctx.lower_block(body)
