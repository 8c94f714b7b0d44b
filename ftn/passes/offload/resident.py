"""redirect-globals: on the host's cores, one routine serves the host and every device.

So where device code names a variable that has a device copy, it asks which copy is its own.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Op, Region, Value, walk
from ftn.ir.dialects.func import Function, functions_of
from ftn.ir.types import PTR
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def device_functions(module: Op) -> list[Function]:
    """Those that are marked for the device, and those that they or kernels refer to."""
    functions = {op.attrs["sym_name"]: op for op in functions_of(module)}
    found = [function for function in functions.values() if "device" in function.attrs]
    seen = set(found)
    pending = found + [op for op in walk(module.body.ops) if op.name == "device.launch"]
    while pending:
        for op in walk([pending.pop()]):
            for operand in op.operands:
                function = functions.get(operand.symbol) if isinstance(operand, Address) else None
                if function is not None and function not in seen:
                    seen.add(function)
                    found.append(function)
                    pending.append(function)
    return found


def redirect_globals(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    globals_ = [op.attrs for op in module.body.ops if op.name == "fir.global"]
    resident = {attrs["sym_name"] for attrs in globals_ if "device" in attrs}
    b = Builder(module)
    launches = [op for op in walk(module.body.ops) if op.name == "device.launch"]
    for op in (*launches, *device_functions(module)):
        _redirect(b, op, resident)


def _redirect(b: Builder, owner: Op, resident: set[str]) -> None:
    """The answer is the same throughout a function, so the call may leave loops."""
    prologue = Region()
    copies: dict[str, Value] = {}
    b.loc = owner.loc
    with b.inside(prologue):
        for op in walk(owner.body.ops):
            for position, operand in enumerate(op.operands):
                if isinstance(operand, Address) and operand.symbol in resident:
                    if operand.symbol not in copies:
                        copy = b.call("pyf_device_global", PTR, operand, pure=True)
                        copies[operand.symbol] = copy
                    op.operands[position] = copies[operand.symbol]
    owner.body.ops[:0] = prologue.ops
