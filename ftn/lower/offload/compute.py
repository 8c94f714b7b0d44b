"""Compute constructs: map the data, launch the kernels, and unmap."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

from ftn.ir.builder import as_value
from ftn.ir.core import Region, Value
from ftn.ir.dialects import acc, device, omp, par
from ftn.ir.types import I32, PTR
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.directives import tasks
from ftn.lower.directives.data_sharing import DataSharingProcessor
from ftn.lower.directives.environment import remembering
from ftn.lower.entities import Entity, Storage, entity_of, load, memory_type
from ftn.lower.objects import descriptors, lifetime
from ftn.lower.offload import devices, maps, reach
from ftn.lower.offload.views import View
from ftn.lower.procedures import hosts
from ftn.semantics import tree
from ftn.semantics.analysis import accesses, effects
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Attribute, Reason, Sharing
from ftn.semantics.offload import routines
from ftn.semantics.offload.implied import deep_originals
from ftn.semantics.offload.maps import is_c_pointer, root_of
from ftn.semantics.offload.nodes import ArrayReduction, Compute, Loop
from ftn.semantics.offload.scheduling.scalars import unchanging

_CONSTRUCTS: dict[str, type[par.Privatizing]] = {
    "target": omp.Target,
    "parallel": acc.Parallel,
    "serial": acc.Serial,
    "kernels": acc.Kernels,
}
_PRIVATIZED = (Attribute.PRIVATE, Attribute.FIRSTPRIVATE, Attribute.REDUCTION)


class _Inputs(NamedTuple):
    """What the host reads for a construct's kernels. The scalars travel by value."""

    views: dict[tree.Variable, View]
    scalars: dict[tree.Variable, Value]
    # The host's values of mapped scalars, for the kernel to use if their device address is null.
    parameters: dict[tree.Variable, Value]


def lower_compute(node: Compute, ctx: Context) -> None:
    is_task = node.language == "omp"
    with tasks.target_task(ctx, node, devices.is_queued(ctx, node)) if is_task else nullcontext():
        forms = {variable: entity_of(ctx.b, variable.type) for variable in node.temporaries}
        with ctx.binding({v: lifetime.temporary(ctx, form) for v, form in forms.items()}):
            _offload(node, ctx)


def _form(node: Compute) -> str:
    return "kernels" if node.clause("workdistribute") else node.name


def _offload(node: Compute, ctx: Context) -> None:
    node.hosted = routines.share_host_variables(node, ctx.procedure)
    with ctx.temporaries(), ctx.binding(_snapshots(node, ctx)):
        _map_and_launch(node, ctx)


def _snapshots(node: Compute, ctx: Context) -> dict[tree.Variable, Storage]:
    """Copies that are sure not to be present already, with other values."""
    copies: dict[tree.Variable, Storage] = {}
    for variable in node.snapshots:
        original = ctx.storage(variable)
        if isinstance(original, Entity) and not variable.optional:
            lowers = [dim.lower for dim in original.dims]
            copy = copies[variable] = lifetime.temporary(ctx, original, original.extents, lowers)
            lifetime.construct(ctx, copy, original)
            lifetime.own(ctx, copy)
    return copies


def _dummy_procedures(node: Compute) -> list[tree.Variable]:
    named = (each.variable for each in tree.walk(node.body) if isinstance(each, tree.VariableRef))
    return list(dict.fromkeys(filter(tree.is_dummy_procedure, named)))


def _map_and_launch(node: Compute, ctx: Context) -> None:
    b = ctx.b
    _require_allocations(node, ctx)
    destination = devices.select(ctx, node)
    if node.follows_data:
        holder = b.runtime("pyf_device_unless_empty", destination.device)
        destination = destination._replace(device=holder)
    for variable in _dummy_procedures(node):
        address, name = descriptors.read(ctx, ctx.storage(variable)).address, variable.name.encode()
        arguments = destination.device, address, b.string(name), b.where()
        destination = destination._replace(device=b.runtime("pyf_device_for_procedure", *arguments))
    if ctx.options.cuda and tree.calls_in(node.body):
        b.runtime("pyf_cuda_publish", destination.device, b.where())
    slots = maps.base_slots(ctx, node.maps)
    with maps.directive(ctx, "enter", destination, structured=True) as entry:
        items = [replace(each, flags=[*each.flags, "kernel"]) for each in node.maps]
        maps.add_all(ctx, entry, items, slots)
        reach.follow(node, entry.body.args[0], ctx)
    inputs = _read_inputs(node, slots, destination, ctx)
    for body in _kernels(node):
        b.loc = node.loc if body is node.body else body[0].loc
        _launch(node, body, destination, inputs, ctx)
    b.loc = node.loc
    b.op(device.End, entry.results)
    if node.clause("stream") and any("from" in each.flags for each in node.maps):
        at_once = devices.named("queue_none")
        b.runtime("pyf_device_wait", destination.device, destination.queue, at_once, b.where())
    if ctx.options.offload_arch is not None:
        b.op(device.Wait, movable=not _takes_device_addresses(node, inputs))


def _takes_device_addresses(node: Compute, inputs: _Inputs) -> bool:
    """Whether the program gives the kernel device addresses of its own.

    Those may be of managed memory, which the host can read without a copy.
    """
    mapped = {root_of(each.object) for each in node.maps} | inputs.scalars.keys()
    return any(
        (variable not in mapped and not entry.has_copy) or is_c_pointer(variable)
        for variable, entry in node.sharing.items()
        if variable in inputs.views
    )


def _may_be_on_host(node: Compute, entry: Sharing) -> bool:
    """The program has given its device address, or lets it be absent."""
    variable = entry.variable
    items = [each for each in node.maps if root_of(each.object) is variable]
    is_pointer = entry.attribute is Attribute.FIRSTPRIVATE and variable.pointer and items
    if not (entry.attribute is Attribute.MAPPED or is_pointer) or variable in node.fetched:
        return False
    if not items:
        # The address of an assumed-size array may lie before the part that is on the device.
        return not (tree.has_form(variable, tree.ArrayForm.ASSUMED_SIZE) or is_c_pointer(variable))
    return all("if_present" in each.flags for each in items)


def _read_inputs(
    node: Compute, slots: dict[tree.Variable, Value], to: devices.Destination, ctx: Context
) -> _Inputs:
    used = {*references.free_variables([*node.body, *node.sharing.values()]), *node.hosted}
    used.update(deep_originals(node))
    described = {root_of(each.object) for each in node.maps if maps.has_device_descriptor(each)}
    passed = {root_of(each.object) for each in node.maps if "parameter" in each.flags}
    inputs = _Inputs({}, {}, {})
    for variable, entry in node.sharing.items():
        if variable not in used and not entry.has_copy:
            continue
        view = inputs.views[variable] = View(ctx, variable, ctx.storage(variable), entry.loc)
        if variable in passed:
            inputs.parameters[variable] = view.read(ctx)
        if variable in slots:
            view.move_to(ctx.b.load(PTR, slots[variable]), variable in described)
        if _may_be_on_host(node, entry) and variable not in described:
            section, name = descriptors.embox(ctx, view.entity), variable.name.encode()
            guard = to.device, section, ctx.b.string(name), ctx.b.where()
            view.move_to(ctx.b.runtime("pyf_device_guard", *guard))
        if entry.attribute is Attribute.FIRSTPRIVATE and tree.is_plain_scalar(variable):
            inputs.scalars[variable] = view.read(ctx)
        elif variable in node.fetched:
            inputs.scalars[variable] = _current_value(variable, view, to, ctx)
    # A copy that an inner construct makes takes its bounds from the original's descriptor.
    for inner in tree.walk(node.body):
        if isinstance(inner, Sharing) and inner.has_copy and inner.variable not in inputs.views:
            variable, scope = inner.variable, inner.variable.scope
            is_outside = variable in ctx.bindings or (scope and scope.kind not in tree.INNER_SCOPES)
            if is_outside and (variable.allocatable or variable.pointer):
                inputs.views[variable] = View(ctx, variable, ctx.storage(variable), inner.loc)
    return inputs


def _require_allocations(node: Compute, ctx: Context) -> None:
    for variable, ctx.b.loc in node.assigned_whole.items():
        if "reassociated" not in variable.marks:
            is_missing = ctx.b.is_null(descriptors.read(ctx, ctx.storage(variable)).address)
            message = (
                f"'{variable.name}' must be allocated before a compute construct assigns to it"
            )
            checks.fail_if(ctx, is_missing, message)
    ctx.b.loc = node.loc


def _current_value(
    variable: tree.Variable, view: View, to: devices.Destination, ctx: Context
) -> Value:
    b, scalar = ctx.b, view.entity
    arguments = scalar.address, scalar.size, b.alloca(32, 16), b.string(variable.name.encode())
    address = b.runtime("pyf_device_value", to.device, to.queue, *arguments, b.where())
    return b.load(memory_type(scalar.type), address)


def _kernels(node: Compute) -> list[list[tree.Stmt]]:
    """Each parallel loop or array assignment of `kernels` is a kernel, and so is what lies between.

    They stay one if a branch or a private variable ties them together.
    """
    if _form(node) != "kernels":
        return [node.body]
    groups: list[list[tree.Stmt]] = []
    for statement in node.body:
        if not groups or _is_parallel(statement) or _is_parallel(groups[-1][0]):
            groups.append([])
        groups[-1].append(statement)
    private = {variable for variable, entry in node.sharing.items() if entry.has_copy}
    if node.language == "omp":  # what no kernel changes may be copied for each
        private &= accesses.written(node.body)
    is_tied = any(isinstance(statement, tree.Label) for statement in node.body) or any(
        not private.isdisjoint(_brought_in(group)) for group in groups
    )
    return [node.body] if is_tied or len(groups) < 2 else groups


def _brought_in(group: list[tree.Stmt]) -> set[tree.Variable]:
    """The variables that the statements use, less DO indices read only inside their own loops."""
    indices = references.sequential_indices(group)
    reads = (each for each in effects.of(group) if each.reads and each.variable in indices)
    early = {e.variable for e in reads if all(r.variable is not e.variable for r in e.place.loops)}
    return (references.free_variables(group).keys() - indices) | early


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


def _launch(
    node: Compute, body: list[tree.Stmt], to: devices.Destination, inputs: _Inputs, ctx: Context
) -> None:
    is_openmp = _form(node) == "target"
    geometry = [] if is_openmp else _geometry(node, body, ctx)
    limit = devices.count(ctx, node.expression("thread_limit"))
    implied = {v for v, entry in node.sharing.items() if entry.reason is not Reason.EXPLICIT}
    constants = (implied & inputs.scalars.keys()) - accesses.written(body)
    unused = implied - references.free_variables([*body, *node.sharing.values()]).keys()
    unused -= {*node.hosted, *deep_originals(node)}
    entries = [
        entry
        for variable, entry in node.sharing.items()
        if entry.attribute in _PRIVATIZED and variable not in constants and variable not in unused
    ]
    attrs = {
        "calls_gang_routine": node.calls_gang_routine,
        "has_state": not is_openmp and any(e.reason is not Reason.PREDETERMINED for e in entries),
    }
    region, on_host = Region(), _image_inquiries(body, ctx)
    ctx.b.op(device.Launch, [to.device, to.queue, limit], (), [region], initial_thread=is_openmp)
    with ctx.inside(region), ctx.binding(_storages(node, body, inputs, constants, unused, ctx)):
        processor = DataSharingProcessor(ctx, entries, "omp" if is_openmp else "acc")
        with (
            processor.privatize(_CONSTRUCTS[_form(node)], geometry, **attrs),
            remembering(ctx, in_gpu_kernel=ctx.options.offload_arch is not None),
            hosts.in_kernel(ctx, node.hosted),
            ctx.evaluated(on_host),
        ):
            ctx.lower_block(body)


def _image_inquiries(body: Sequence[tree.Stmt], ctx: Context) -> dict[tree.Expr, Value]:
    """Only the host knows THIS_IMAGE() and NUM_IMAGES(), which no kernel can change."""
    calls = (node for node in tree.walk(body) if isinstance(node, tree.IntrinsicCall))
    return {
        call: ctx.scalar(call)
        for call in calls
        if call.name in ("this_image", "num_images") and not call.arguments
    }


def _storages(
    node: Compute,
    body: Sequence[tree.Stmt],
    inputs: _Inputs,
    constants: set[tree.Variable],
    unused: set[tree.Variable],
    ctx: Context,
) -> dict[tree.Variable, Storage]:
    """What the variables stand for in one kernel."""
    nodes = list(tree.walk([*body, *node.sharing.values()]))
    whole = {n.variable for n in nodes if isinstance(n, tree.VariableRef) and not n.subscripts}
    whole |= {n.variable for n in nodes if isinstance(n, Sharing) and n.has_copy}
    whole.update(each for each in node.hosted if isinstance(each, tree.Variable))
    storages: dict[tree.Variable, Storage] = {
        variable: view.by_value(ctx, inputs.scalars[variable], variable in constants)
        if variable in inputs.scalars
        else view.storage(ctx, variable in whole)
        for variable, view in inputs.views.items()
        if variable not in unused
    }
    for variable, storage in storages.items():
        entry = node.sharing.get(variable)
        if entry and entry.attribute is Attribute.MAPPED and "reassociated" not in variable.marks:
            ctx.fixed_descriptors.add(storage.address)
    for variable, value in inputs.parameters.items():
        if variable in storages:
            storages[variable] = inputs.views[variable].present_or(ctx, value)
    for variable in unchanging(node, body):
        if isinstance(entity := storages.get(variable), Entity) and entity.value is None:
            storages[variable] = replace(entity, value=load(ctx.b, entity))
    return storages
