"""Whether an actual argument lies in the memory that its dummy asks for, as CUDA Fortran has it."""

from __future__ import annotations

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.offload import nodes

UNFIT = 1000

# The guide's matching distances, for each kind of dummy and then of actual argument. `either` is
# what `host_data` names: a device address, in a variable that was declared for the host.
_DISTANCES = {
    "host": {"host": 0, "managed": 3, "either": 1},
    "device": {"device": 0, "managed": 2, "either": 0},
    "managed": {"managed": 0},
}
_KINDS = {"device": "device", "constant": "device", "shared": "device", "managed": "managed"}


def in_device_code(ctx: Context) -> bool:
    procedure = ctx.procedure
    if procedure is not None and (procedure.execution or (procedure.host or procedure).execution):
        return True
    return ctx.uses_devices and any(isinstance(each, nodes.Compute) for each in ctx.constructs)


def kind_of(value: tree.Expr, ctx: Context) -> str:
    kind = _KINDS.get(tree.residence_of(value) or "", "host")
    if kind == "host" and ctx.options.managed_memory and _may_be_managed(tree.path_of(value)):
        return "managed"
    may_be_translated = kind == "host" and ctx.uses_devices
    if may_be_translated and nodes.has_device_address(tree.path_of(value), ctx.constructs):
        return "either"
    return kind


def _may_be_managed(path: tuple[tree.Variable, ...]) -> bool:
    """Under -gpu=managed. An array argument is taken to have been allocated by some caller."""
    is_argument = bool(path) and path[0].dummy and path[0].array is not None
    return is_argument or any(map(tree.is_managed_by_default, path))


def wanted_by(dummy: tree.Variable, procedure: tree.Procedure) -> str:
    return "device" if tree.is_kernel(procedure) else _KINDS.get(dummy.residence or "", "host")


def distance(
    dummy: tree.Variable, value: tree.Expr | None, procedure: tree.Procedure, ctx: Context
) -> int:
    """0 for a perfect match. Of a generic's specifics, that with the least sum is called."""
    if value is None or not (dummy.residence or ctx.options.cuda):
        return 0
    if dummy.value or dummy.type.interface or isinstance(value, tree.Null) or in_device_code(ctx):
        return 0
    kind = kind_of(value, ctx)
    found = _DISTANCES[wanted_by(dummy, procedure)].get(kind, UNFIT)
    is_ignored = dummy.no_arg_check or "d" in dummy.ignored or procedure.execution == "both"
    if is_ignored or ("m" in dummy.ignored and "device" not in (kind, dummy.residence)):
        return min(found, 4)
    return found


def total_distance(procedure: tree.Procedure, values: list[tree.Expr | None], ctx: Context) -> int:
    pairs = zip(procedure.dummies, values, strict=True)
    total = sum(distance(dummy, value, procedure, ctx) for dummy, value in pairs)
    if ctx.options.cuda and procedure.execution in (None, "device"):
        total += 10 * (in_device_code(ctx) != (procedure.execution == "device"))
    return total


def problem(
    dummy: tree.Variable, value: tree.Expr, procedure: tree.Procedure, ctx: Context
) -> str | None:
    if distance(dummy, value, procedure, ctx) < UNFIT:
        return None
    return f"must be {wanted_by(dummy, procedure)} data, not {kind_of(value, ctx)} data"


def check_pointer(pointer: tree.Expr, target: tree.Expr, ctx: Context) -> None:
    """Only a warning, since a program may just pass the address on."""
    if not ctx.options.cuda or isinstance(target, tree.Null) or pointer.type.interface:
        return
    wanted, kind = _KINDS.get(tree.residence_of(pointer) or "", "host"), kind_of(target, ctx)
    if {wanted, kind} == {"host", "device"} and not in_device_code(ctx):
        message = f"'{tree.spelling(pointer)}' is a pointer to {wanted} data"
        message += f", but '{tree.spelling(target)}' is {kind} data"
        ctx.diagnostics.warning("cuda", target.loc, message)
