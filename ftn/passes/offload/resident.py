"""redirect-globals: on the host's cores, one routine serves the host and every device.

So where device code names a variable that has a device copy, it asks which copy is its own.

    !$acc declare create(g)            own => pyf_device_global(g)
    x = g*y                     =>     x = own*y

Asking once, on entry, is legal because a thread stays on one device throughout a routine or a
kernel, and the data of a running kernel does not move.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Op, Region, Value, find, walk
from ftn.ir.dialects import device, fir
from ftn.ir.dialects.func import Function, Module, functions_of
from ftn.ir.types import PTR
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

FIND_COPY = "pyf_device_global"
_COPY_ALIGNMENT = 16  # up to this, it is aligned as the host's variable is


def device_functions(module: Module) -> list[Function]:
    """Those that are marked for the device, and those that they or kernels refer to."""
    functions = {op.sym_name: op for op in functions_of(module)}
    found = [function for function in functions.values() if function.device]
    seen = set(found)
    pending: list[Op] = [*found, *find(device.Launch, module.body.ops)]
    while pending:
        for op in walk([pending.pop()]):
            for operand in op.operands:
                function = functions.get(operand.symbol) if isinstance(operand, Address) else None
                if function is not None and function not in seen:
                    seen.add(function)
                    found.append(function)
                    pending.append(function)
    return found


def redirect_globals(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    resident = {
        op.sym_name: op for op in module.body.ops if isinstance(op, fir.Global) and op.device
    }
    b = Builder(module)
    for op in (*find(device.Launch, module.body.ops), *device_functions(module)):
        _redirect(b, op, resident)


def _own_copy(b: Builder, variable: fir.Global) -> Value:
    facts = {"dereferenceable": variable.size, "align": min(variable.align, _COPY_ALIGNMENT)}
    return b.call(FIND_COPY, PTR, Address(variable.sym_name), pure=True, **facts)


def _redirect(b: Builder, owner: Op, resident: dict[str, fir.Global]) -> None:
    prologue = Region()
    copies: dict[str, Value] = {}
    b.loc = owner.loc
    with b.inside(prologue):
        for op in walk(owner.body.ops):
            for position, operand in enumerate(op.operands):
                if isinstance(operand, Address) and operand.symbol in resident:
                    if operand.symbol not in copies:
                        copies[operand.symbol] = _own_copy(b, resident[operand.symbol])
                    op.operands[position] = copies[operand.symbol]
    owner.body.ops[:0] = prologue.ops
