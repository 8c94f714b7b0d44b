"""A procedure with kernels of its own, as another kernel calls it: they run in place, in order.

    pure subroutine scale(v)              pure subroutine scale(v)
      do concurrent (i = 1:n)      =>       do i = 1, n

That is legal because the data is already where the caller runs.
"""

from ftn.ir.core import Op, clone, find, walk
from ftn.ir.dialects import device, fir, func, par
from ftn.ir.sweep import Rules, Sweep, keep


def _inline(op: Op, sweep: Sweep) -> None:
    for inner in walk(op.body.ops):
        if isinstance(inner, par.Loop | par.Reduce | par.Exclusive | par.Scope):
            inner.levels = ()
        if isinstance(inner, par.Scope):
            inner.members = ()
    sweep.emit(op.body.ops)


def _launch(op: device.Launch, sweep: Sweep) -> None:
    (keep if op.initial_thread else _inline)(op, sweep)


def _call(op: fir.Call, sweep: Sweep) -> None:
    if op.symbol == "pyf_device_value":
        sweep.replace(op.results, [op.arguments[2]])
    else:
        keep(op, sweep)


def without_launches(module: func.Module, function: func.Function) -> func.Function:
    if not function.device or not any(find(device.Launch, [function])):
        return function
    (copy,) = clone([function], {})
    rules: Rules = {device.Launch: _launch, device.Teams: _inline, fir.Call: _call}
    Sweep(module, rules).rewrite(copy.body)
    return copy
