"""sink-waits: the host waits for kernels only when it could notice that they are still running.

    !$acc kernels; a = 0      launch                 launch
    !$acc kernels; b = a      wait                   launch
    call system_clock(t)      launch          =>     wait
                              wait                   call system_clock(t)
                              call system_clock(t)

A thread's kernels and copies run in order, and a directive that copies waits for itself. So a wait
may move past other directives without a queue, and past the host's own arithmetic. It may not pass
a call, which might read a clock or hand device memory to a library, nor a return, a queued
directive, or anything by which other threads could learn of it.
"""

from ftn.ir.core import Op, Region, constant_of, find, walk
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
    for function in func.functions_of(module):
        if _has_movable_wait(function):
            _sink(function.body, is_owed=False)


def _has_movable_wait(op: Op) -> bool:
    return any(wait.movable for wait in find(device.Wait, [op]))


def _may_print(launch: device.Launch) -> bool:
    """A kernel's output is buffered until the host waits, and the buffer is of limited size."""
    calls = find(fir.Call, launch.body.ops)
    return any(not (is_pure_call(call) or call.noreturn) for call in calls)


def _observes(op: Op) -> bool:
    """Whether it must not run before earlier kernels have ended, whatever its regions hold."""
    if isinstance(op, device.Transfer | device.Launch):
        is_queued = constant_of(op.queue) != device.runtime_constants()["queue_none"]
        return is_queued or isinstance(op, device.Translate)
    if isinstance(op, fir.Call):
        return not is_pure_call(op) and op.symbol not in _PARTS_OF_DIRECTIVES
    if isinstance(op, fir.Access):
        return not op.is_plain
    return not isinstance(op, _UNOBSERVANT)


def _sink(region: Region, is_owed: bool) -> bool:
    """Takes and gives whether a wait may still be owed. None is at a branch, so a label needs no
    thought. A wait that turns out to have nothing to wait for costs only a call."""
    ops, region.ops = region.ops, []
    has_output = False
    for op in ops:
        if isinstance(op, fir.If):
            is_owed = _sink(op.regions[0], is_owed) | _sink(op.regions[1], is_owed)
        elif isinstance(op, fir.Loop) and _has_movable_wait(op):
            # It may be owed from the iteration before, and the loop may not run at all.
            is_owed |= _sink(op.body, is_owed=True)
        elif isinstance(op, device.Wait):
            is_owed, has_output = op.movable and not has_output, False
            if is_owed:
                continue
        elif is_owed and any(map(_observes, [op] if isinstance(op, device.Launch) else walk([op]))):
            region.ops.append(device.Wait(op.loc, []))
            is_owed = False
        has_output |= isinstance(op, device.Launch) and _may_print(op)
        region.ops.append(op)
    return is_owed
