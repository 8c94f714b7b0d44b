"""What cannot run on a GPU is an error at its source line."""

import re

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Op, Region, constant_of, find, free_values, walk
from ftn.ir.dialects import fir, func
from ftn.ir.effects import is_local, root_of
from ftn.ir.types import F80, F128, I128
from ftn.passes.gpu import library
from ftn.passes.gpu.indirection import DISPATCHER
from ftn.passes.gpu.program import SPMD, Program, callee_of
from ftn.support.diagnostics import Diagnostics

# Patterns of operations' and runtime functions' names, and what the user wrote to need them.
_FEATURES = {
    r"pyf_io_read": "READ from an external unit",
    r"pyf_io_member": "a namelist",
    r"pyf_io_defined": "defined input or output",
    r"pyf_io_": "input or output other than PRINT, WRITE, FLUSH and internal READ",
    r"pyf_random_": "RANDOM_SEED or RANDOM_INIT",
    r"omp\.task": "a detached task",
    r"device\.|pyf_(acc_device|omp_device|is_gpu|gpu_launch)": "a nested device directive",
}
_DIRECTIVES = ("omp.", "acc.", "par.", "device.")


def _feature(name: str) -> str:
    found = (text for pattern, text in _FEATURES.items() if re.match(pattern, name))
    return next(found, f"'{name.removeprefix('pyf_').removesuffix('_')}'")


def source_name(symbol: str) -> str:
    return re.sub(r"^__.*_(MOD|IN)_|(\.\w+)+$|_$", "", symbol.removesuffix(SPMD))


def _call_fault(op: fir.Call, program: Program) -> str | None:
    name = callee_of(op)
    if name.startswith(DISPATCHER) and op.by_value:
        return "an indirect call that passes a large structure by VALUE"
    if name == "pyf_io_begin" and constant_of(op.arguments[1]) != 0:
        return "IOSTAT=, ERR= or END= on an external unit"
    is_known = name in program.functions or library.is_available(name)
    return None if is_known or not library.is_reserved(name) else _feature(name)


def _fault(op: Op, program: Program) -> str | None:
    types = {value.type for value in (*op.operands, *op.results)}
    if any(each in (F80, F128) for type in types for each in (type, *type.members)):
        return "a real of kind 10 or 16"
    if isinstance(op, fir.Convert) and I128 in types and any(type.is_float for type in types):
        return "a conversion between a real and an integer of kind 16"
    if op.name.startswith(_DIRECTIVES):
        return _feature(op.name)
    passed = op.arguments if isinstance(op, fir.Call) else op.operands
    symbols = [each.symbol for each in passed if isinstance(each, Address)]
    fault = _call_fault(op, program) if isinstance(op, fir.Call) else None
    is_passed = not program.functions.keys().isdisjoint(symbols)
    return fault or ("this use of a type with allocatable components" if is_passed else None)


def _faults(function: Op, program: Program, present: set[str]) -> list[func.Reason]:
    """One for each line is enough."""
    messages = {}
    for op in reversed(list(walk(function.body.ops))):
        line = op.loc.file, op.loc.line
        if fault := _fault(op, program):
            messages[line] = op.loc, f"{fault} cannot run on a GPU"
        for operand in op.operands:
            name = operand.symbol if isinstance(operand, Address) else ""
            if name in program.globals and name not in present:
                why = "is threadprivate, and " * program.globals[name].thread_local
                messages[line] = op.loc, f"'{source_name(name)}' {why}has no copy on the GPU"
    return [func.Reason(loc, [], message=message) for loc, message in messages.values()]


def _sure_to_run(program: Program) -> set[Op]:
    """Kernels, the procedures that a directive marks, and all that those call."""
    functions = {op.sym_name: op for op in func.functions_of(program.device)}
    marked = {name for name, op in program.functions.items() if op.device not in (None, "implicit")}
    pending = [op for name, op in functions.items() if op.convention or name in marked]
    found: set[Op] = set(pending)
    for function in pending:
        for name in dict.fromkeys(map(callee_of, walk(function.body.ops))):
            if name in functions and functions[name] not in found:
                found.add(functions[name])
                pending.append(functions[name])
    return found


def check(program: Program, diagnostics: Diagnostics) -> None:
    """Other procedures keep their faults, for the link step to report if a kernel calls one."""
    symbols, needed = program.device.body.ops, _sure_to_run(program)
    present = {op.sym_name for op in symbols if isinstance(op, func.Symbol)}
    said = {(each.loc, each.message) for each in diagnostics.items}  # of a kernel's other version
    for position, op in enumerate(symbols):
        reasons = _faults(op, program, present) if isinstance(op, func.Function) else []
        if reasons and op not in needed:
            assert isinstance(op, func.Function)
            body = Region((), list(reasons))
            symbols[position] = func.Refused(op.loc, [], (), [body], sym_name=op.sym_name)
        for reason in reasons if op in needed else ():
            if (reason.loc, reason.message) not in said:
                said.add((reason.loc, reason.message))
                diagnostics.error(reason.loc, reason.message)


def refuse_on_sim(host: func.Module, program: Program) -> None:
    """A pointer or a binding may lead a kernel to a procedure that has no code for the GPU. That
    stops the program there, so the host's version stops it if a kernel on `sim` calls it."""
    refused = {op.sym_name: op for op in find(func.Refused, program.device.body.ops)}
    b = Builder(host)
    for function in func.functions_of(host):
        if function.sym_name in refused:
            reason = list(find(func.Reason, [refused[function.sym_name]]))[-1]
            b.loc, message = reason.loc, reason.message
        elif function.source_name and not function.device and function.sym_name != "MAIN__":
            b.loc, message = function.loc, f"'{function.source_name}' cannot run on a GPU"
        else:
            continue
        with b.inside(prologue := Region()):
            b.runtime("pyf_device_refuse", b.string(message.encode()), b.where())
        function.body.ops[:0] = prologue.ops


def check_host_memory(kernel: Op, diagnostics: Diagnostics) -> None:
    """To make a private copy of an object with allocatable parts, code reads the original."""
    on_host = {value for value in free_values(kernel.body) if is_local(root_of(value))}
    for op in walk(kernel.body.ops):
        used = op.operands
        reads = isinstance(op, fir.Load | fir.Copy | fir.Call)
        if reads and any(value in on_host or root_of(value) in on_host for value in used):
            diagnostics.error(op.loc, "this needs data that is on the host, and not on the GPU")
            return
