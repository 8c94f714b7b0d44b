"""SUM, MAXVAL and MINVAL of a device array in host code, as a kernel on a stream."""

from ftn.semantics import tree
from ftn.semantics.cuda.nodes import Reduced
from ftn.semantics.directives import references
from ftn.semantics.directives.nodes import Attribute, Clause
from ftn.semantics.offload import implied, maps
from ftn.semantics.offload.nodes import Compute
from ftn.semantics.offload.scheduling.array_reductions import reduction_steps

_OPERATORS = {"sum": "add", "maxval": "max", "minval": "min"}


def on_device(call: tree.IntrinsicCall) -> Reduced | None:
    """None if the host is to do it, with a copy of the array."""
    stream = call.arguments.pop("stream", None)
    if call.name not in _OPERATORS or call.shape or "dim" in call.arguments:
        return None
    arrays = [each for each in call.arguments.values() if each.shape]
    is_resident = all(tree.residence_of(each) in ("device", "managed") for each in arrays)
    if not (is_resident and call.type.is_trivial) or tree.calls_in(call):
        return None
    if any(variable.optional for variable in tree.variables_in(call.arguments.get("mask") or [])):
        return None
    result = tree.Variable(call.name, call.loc, call.type)
    kernel = Compute(
        call.loc, "acc", "kernels", [Clause(call.loc, "stream", [stream] if stream else [])]
    )
    kernel.body = reduction_steps(call, _OPERATORS[call.name], result)
    for variable, loc in references.free_variables(kernel.body).items():
        if tree.is_plain_scalar(variable) and variable is not result:
            maps.share(kernel, variable, loc, Attribute.FIRSTPRIVATE, "it is a scalar")
        else:
            maps.share(kernel, variable, loc, Attribute.MAPPED, "the intrinsic uses it")
            kernel.maps.append(
                maps.implied(variable, loc, ["from" if variable is result else "to"])
            )
    implied.complete(kernel)
    return Reduced(call.loc, call.type, (), kernel, result)
