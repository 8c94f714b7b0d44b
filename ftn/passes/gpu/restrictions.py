"""What cannot run on a GPU is an error at its source line."""

import re

from ftn.ir.core import Address, Op, Value, constant_of, find, free_values, walk
from ftn.ir.dialects import arith, fir, func
from ftn.ir.effects import is_local, root_of
from ftn.ir.types import F80, F128, I128
from ftn.passes.gpu import library
from ftn.passes.gpu.program import SPMD, Program, callee_of
from ftn.passes.gpu.variables import is_type_information
from ftn.support.diagnostics import Diagnostics

# Patterns of operations' and runtime functions' names, and what the user wrote to need them.
_FEATURES = {
    r"pyf_io_read": "READ",
    r"pyf_io_set_internal": "an internal file",
    r"pyf_io_member": "namelist output",
    r"pyf_io_defined": "defined output",
    r"pyf_io_": "input or output other than PRINT and WRITE",
    r"pyf_random_": "RANDOM_NUMBER or its seed",
    r"pyf_ieee_": "the floating-point state of the IEEE modules",
    r"pyf_(extends|destroy|duplicate|initialize|for_each)$": "this use of a polymorphic object",
    r"pyf_closure": "an internal procedure as an argument",
    r"pyf_doacross|omp\.call": "a doacross loop",
    r"omp\.share": "copyprivate or a conditional lastprivate",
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
    if not name:
        return "a call through a procedure pointer, a dummy procedure or a polymorphic object"
    if name == "pyf_io_begin" and constant_of(op.arguments[1]) != 0:
        return "IOSTAT=, ERR= or END="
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
    if not program.functions.keys().isdisjoint(symbols):
        return "a procedure as an argument or as a pointer's target"
    if isinstance(op, arith.CmpI) and any(map(is_type_information, symbols)):
        return "a test of an object's dynamic type"
    return _call_fault(op, program) if isinstance(op, fir.Call) else None


def check(function: Op, program: Program, diagnostics: Diagnostics) -> None:
    """One error for each line is enough."""
    present = {op.sym_name for op in program.device.body.ops if isinstance(op, func.Symbol)}
    messages = {}
    for op in reversed(list(walk(function.body.ops))):
        line = op.loc.file, op.loc.line
        if fault := _fault(op, program):
            messages[line] = op.loc, f"{fault} cannot run on a GPU"
        for operand in op.operands:
            name = operand.symbol if isinstance(operand, Address) else ""
            if name in program.globals and name not in present:
                advice = "name it in '!$acc declare create' or '!$omp declare target'"
                messages[line] = op.loc, f"'{source_name(name)}' has no copy on the GPU; {advice}"
    said = {(each.loc, each.message) for each in diagnostics.items}  # of a kernel's other version
    for loc, message in messages.values():
        if (loc, message) not in said:
            diagnostics.error(loc, message)


def check_host_association(kernel: Op, program: Program, diagnostics: Diagnostics) -> None:
    """A kernel cannot hand the frame of a procedure on the host to its internal procedures."""
    for op in find(fir.Call, kernel.body.ops):
        if op.chain and _is_from_host(op.arguments[0], kernel) and _reads_chain(op, program, set()):
            name = source_name(callee_of(op))
            message = f"'{name}' uses variables of its host, which it cannot reach on a GPU"
            diagnostics.error(op.loc, f"{message}; pass them as arguments")


def check_host_memory(kernel: Op, diagnostics: Diagnostics) -> None:
    """To make a private copy of an object with allocatable parts, code reads the original."""
    on_host = {value for value in free_values(kernel.body) if is_local(root_of(value))}
    for op in walk(kernel.body.ops):
        used = op.operands[2 if isinstance(op, fir.Call) and op.chain else 0 :]
        reads = isinstance(op, fir.Load | fir.Copy | fir.Call)
        if reads and any(value in on_host or root_of(value) in on_host for value in used):
            diagnostics.error(op.loc, "this needs data that is on the host, and not on the GPU")
            return


def _is_from_host(value: Value, launch: Op) -> bool:
    return root_of(value).op not in set(walk(launch.body.ops))


def _reads_chain(call: Op, program: Program, seen: set[str]) -> bool:
    callee = program.functions.get(callee_of(call))
    if callee is None or callee_of(call) in seen:
        return False
    seen.add(callee_of(call))
    chain = callee.body.args[0]
    for op in walk(callee.body.ops):
        if isinstance(op, fir.Call) and op.chain and op.arguments[0] is chain:
            if _reads_chain(op, program, seen):
                return True
        elif not op.is_pure and chain in map(root_of, op.operands):
            return True
    return False
