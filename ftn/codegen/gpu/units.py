"""The device code of one source file, as a record in a section of its object."""

import json
import struct
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ftn.codegen import llvm, spelling
from ftn.codegen.gpu import GPU_SECTION
from ftn.codegen.gpu.backend import AddressSpace, Backend
from ftn.codegen.module import write_module
from ftn.codegen.writer import ModuleWriter
from ftn.ir.core import Address, Op, find, walk
from ftn.ir.dialects import fir, func
from ftn.passes.gpu import library
from ftn.support.options import Options
from ftn.support.source import Location, SourceFile

_MAGIC = b"pyfgpu03"
_HEADER = struct.Struct("<8sII")


class Facts(NamedTuple):
    """What resolving indirect calls takes. The first three are as in `func.Module`."""

    types: dict[str, func.DynamicType]
    targets: list[str]
    symbols: dict[str, str]
    calls: dict[str, list[str]]  # for each function, the users' procedures that it calls


def _encoded(loc: Location) -> list[str | int]:
    return [loc.file.path, *loc[1:], "".join(loc.file.lines[loc.line - 1 : loc.line])]


def _decoded(path: str, line: int, column: int, length: int, text: str) -> Location:
    return Location(SourceFile(path, [""] * (line - 1) + [text]), line, column, length)


@dataclass(frozen=True, slots=True)
class Unit:
    architectures: list[int]
    bitcode: bytes
    # What the driver looks up by name: kernels, and words of constant memory.
    kernels: list[str]
    words: list[str]
    # The first use of each symbol that other files must define.
    uses: dict[str, list[Any]]
    most_parameters: int
    # Why each of these procedures has no code: messages, and where.
    refused: dict[str, list[tuple[str, list[Any]]]]
    facts: Facts

    def first_use(self, name: str) -> Location | None:
        return _decoded(*self.uses[name]) if name in self.uses else None

    def reasons(self, name: str) -> list[tuple[Location, str]]:
        return [(_decoded(*loc), message) for message, loc in self.refused.get(name, ())]

    def record(self) -> bytes:
        fields = self.architectures, self.kernels, self.words, self.uses, self.most_parameters
        facts = json.dumps([*fields, self.refused, self.facts]).encode()
        return _HEADER.pack(_MAGIC, len(facts), len(self.bitcode)) + facts + self.bitcode


def read_units(section: bytes) -> list[Unit] | None:
    """Of the records that the linker has put end to end. None if any is not this version's."""
    units, position = {}, 0
    while position < len(section):
        magic, facts_size, code_size = _HEADER.unpack_from(section.ljust(_HEADER.size), position)
        if magic != _MAGIC:
            return None
        start = position + _HEADER.size + facts_size
        architectures, *fields, facts = json.loads(section[start - facts_size : start])
        position = start + code_size
        bitcode = section[start:position]
        kernels, words, uses, most, refused = fields
        unit = Unit(architectures, bitcode, kernels, words, uses, most, refused, Facts(*facts))
        units[section[start - facts_size : position]] = unit
    return list(units.values())


def _declare_in_space(writer: ModuleWriter, variable: fir.Global, space: AddressSpace) -> None:
    """Code sees a generic address."""
    name, qualifier = spelling.symbol(variable.sym_name), f"addrspace({space.number})"
    writer.symbols[variable.sym_name] = f"addrspacecast (ptr {qualifier} {name} to ptr)"
    if variable.linkage == "external":  # its size comes with the launch
        text = f"{name} = external {qualifier} global [0 x i8], align {variable.align}"
        writer.declarations[variable.sym_name] = text
        return
    note = "externally_initialized " if space.is_set_by_host else ""
    value = "zeroinitializer" if space.is_set_by_host else "undef"
    writer.declarations[variable.sym_name] = (
        f"{name} = {variable.linkage} {qualifier} {note}global [{variable.size} x i8] "
        f"{value}, align {variable.align}"
    )


def take_unit(
    module: func.Module, options: Options, architectures: list[int], backend: Backend
) -> Unit | None:
    """Removes the device's code from a module."""
    device = next((op for op in module.body.ops if isinstance(op, func.Module)), None)
    if device is None:
        return None
    module.body.ops.remove(device)
    refused = {
        op.sym_name: [(each.message, _encoded(each.loc)) for each in find(func.Reason, [op])]
        for op in find(func.Refused, device.body.ops)
    }
    device.body.ops = [op for op in device.body.ops if not isinstance(op, func.Refused)]
    symbols, target = device.body.ops, backend.target(min(architectures))
    options = replace(options, opt_level=max(options.opt_level, 1), shared_library_code=False)
    options.debug_info, device.source = options.gpu_line_info, module.source * options.gpu_line_info
    writer = ModuleWriter(options, target)
    if options.gpu_fast_math:
        writer.float_flags += "arcp afn " * (not options.fast_math)
        writer.renamed |= {name: f"@{fast}" for name, fast in backend.approximations().items()}
    if options.gpu_registers:
        writer.kernel_attributes = f" {backend.register_limit(options.gpu_registers)}"
    device.body.ops, words = [], []
    for op in symbols:
        if isinstance(op, fir.Global) and op.space:
            space = backend.address_spaces[op.space]
            _declare_in_space(writer, op, space)
            if space.is_set_by_host:
                words.append(op.sym_name)
        else:
            device.body.ops.append(op)
    bitcode = llvm.parse(write_module(device, options, target, writer)).as_bitcode()
    kernels = [op for op in symbols if isinstance(op, func.Function) and op.convention]
    defined = {op.sym_name for op in symbols if isinstance(op, func.Symbol)}
    uses: dict[str, list[Any]] = {}
    for op in walk(symbols):
        for operand in op.operands:
            name = operand.symbol if isinstance(operand, Address) else ""
            if name and name not in defined and name not in uses:
                uses[name] = _encoded(op.loc)
    most_parameters = max((len(op.body.args) for op in kernels), default=0)
    names = [op.sym_name for op in kernels]
    calls = {op.sym_name: _callees(op) for op in symbols if isinstance(op, func.Function)}
    facts = Facts(dict(device.types), list(device.targets), dict(device.words), calls)
    return Unit(architectures, bitcode, names, words, uses, most_parameters, refused, facts)


def _callees(function: Op) -> list[str]:
    names = dict.fromkeys(op.symbol for op in find(fir.Call, [function]))
    return [name for name in names if name and not library.is_reserved(name)]


def embed(module: func.Module, unit: Unit) -> None:
    """The module's constructor refers to this, so that no linker discards it."""
    record = unit.record()
    code = fir.Global(module.loc, [], sym_name="gpu.code", linkage="internal", constant=True)
    code.size, code.align, code.init, code.section = len(record), 1, [record], GPU_SECTION
    module.body.ops.append(code)
