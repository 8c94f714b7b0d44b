"""sink-waits: the host waits for kernels only when it could notice that they are still running.

    !$acc kernels; a = 0      launch                 launch
    !$acc kernels; b = a      wait                   launch
    call system_clock(t)      launch          =>     wait
                              wait                   call system_clock(t)
                              call system_clock(t)

A thread's kernels and copies run in order, and a directive that copies waits for itself. So a wait
may move past other directives without a queue, and past the host's own arithmetic. It may not pass
a call, which might read a clock or hand device memory to a library, nor a queued directive, or
anything by which other threads could learn of it. It passes a return only if every caller is known,
and then the callers wait instead.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ftn.ir.core import Address, Op, Region, constant_of, find, walk
from ftn.ir.dialects import arith, cf, device, fir, func
from ftn.ir.effects import is_pure_call
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_UNOBSERVANT = (
    *(arith.Pure, fir.If, fir.Loop, fir.Result, fir.Allocation, fir.FreeMem, fir.Declare),
    *(fir.BlockWrite, cf.Mark, device.Map, device.End, device.Wait),
)
_PARTS_OF_DIRECTIVES = (
    "pyf_acc_device",
    "pyf_omp_device",
    "pyf_device_unless_empty",
    "pyf_device_value",
    "pyf_maps_follow",
    "pyf_device_guard",
)


def sink_waits(module: func.Module, options: Options, diagnostics: Diagnostics) -> None:
    lazy = _hand_waits_to_callers(module)
    for function in func.functions_of(module):
        if _has_movable_wait(function):
            is_lazy = function.sym_name in lazy
            _sink(function.body, is_lazy, lazy, is_lazy)


def _plain_calls(region: Region) -> Iterator[tuple[Region, fir.Call]]:
    """Those outside any construct."""
    for op in region.ops:
        if isinstance(op, fir.Call):
            yield region, op
        elif isinstance(op, fir.If | fir.Loop):
            for inner in op.regions:
                yield from _plain_calls(inner)


def _hand_waits_to_callers(module: func.Module) -> set[str]:
    """Gives the functions that may be entered and left with a wait owed, and puts one after each
    call of them."""
    uses = Counter(
        each.symbol
        for op in walk(module.body.ops)
        for piece in (op.init if isinstance(op, fir.Global) else op.operands)
        for each in (piece if isinstance(piece, list | tuple) else [piece])
        if isinstance(each, Address)
    )
    calls: dict[str | None, list[tuple[func.Function, Region, Op]]] = defaultdict(list)
    for function in func.functions_of(module):
        for region, call in _plain_calls(function.body):
            calls[call.symbol].append((function, region, call))
    lazy: set[str] = set()
    pending = list(filter(_has_movable_wait, func.functions_of(module)))
    while pending:
        function = pending.pop()
        name = function.sym_name
        if name in lazy or function.linkage != "internal" or not 0 < uses[name] == len(calls[name]):
            continue
        lazy.add(name)
        for caller, region, site in calls[name]:
            region.ops.insert(region.ops.index(site) + 1, device.Wait(site.loc, [], movable=True))
            pending.append(caller)
    return lazy


def _has_movable_wait(op: Op) -> bool:
    return any(wait.movable for wait in find(device.Wait, [op]))


def _may_print(launch: device.Launch) -> bool:
    """A kernel's output is buffered until the host waits, and the buffer is of limited size."""
    calls = find(fir.Call, launch.body.ops)
    return any(not (is_pure_call(call) or call.noreturn) for call in calls)


def _observes(op: Op, lazy: set[str]) -> bool:
    """Whether it must not run before earlier kernels have ended, whatever its regions hold."""
    if isinstance(op, device.Transfer | device.Launch):
        is_queued = constant_of(op.queue) != device.runtime_constants()["queue_none"]
        return is_queued or isinstance(op, device.Translate)
    if isinstance(op, fir.Call):
        return not (is_pure_call(op) or op.symbol in _PARTS_OF_DIRECTIVES or op.symbol in lazy)
    if isinstance(op, fir.Access):
        return not op.is_plain
    return not isinstance(op, _UNOBSERVANT)


def _sink(region: Region, is_owed: bool, lazy: set[str], may_return: bool) -> bool:
    """Takes and gives whether a wait may still be owed. None is at a branch, so a label needs no
    thought. A wait that turns out to have nothing to wait for costs only a call."""
    ops, region.ops = region.ops, []
    has_output = False
    for op in ops:
        if isinstance(op, fir.If):
            is_owed = max(_sink(branch, is_owed, lazy, may_return) for branch in op.regions)
        elif isinstance(op, fir.Loop) and _has_movable_wait(op):
            # It may be owed from the iteration before, and the loop may not run at all.
            is_owed |= _sink(op.body, True, lazy, may_return)
        elif isinstance(op, device.Wait):
            is_owed, has_output = op.movable and not has_output, False
            if is_owed:
                continue
        elif is_owed and not (may_return and isinstance(op, func.Return)):
            parts = [op] if isinstance(op, device.Launch) else walk([op])
            if any(_observes(part, lazy) for part in parts):
                region.ops.append(device.Wait(op.loc, []))
                is_owed = False
        has_output |= isinstance(op, device.Launch) and _may_print(op)
        region.ops.append(op)
    return is_owed
