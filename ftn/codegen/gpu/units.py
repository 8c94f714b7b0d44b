"""The device code of one source file, as a record in a section of its object."""

import json
import struct
from dataclasses import dataclass, replace

from ftn.codegen import llvm, spelling
from ftn.codegen.gpu import GPU_SECTION
from ftn.codegen.gpu.backend import AddressSpace, Backend
from ftn.codegen.module import write_module
from ftn.codegen.writer import ModuleWriter
from ftn.ir.core import Address, walk
from ftn.ir.dialects import fir, func
from ftn.support.options import Options
from ftn.support.source import Location, SourceFile

_MAGIC = b"pyfgpu02"
_HEADER = struct.Struct("<8sII")


@dataclass(frozen=True, slots=True)
class Unit:
    architectures: list[int]
    bitcode: bytes
    # What the driver looks up by name: kernels, and words of constant memory.
    kernels: list[str]
    words: list[str]
    # The first use of each symbol that other files must define.
    uses: dict[str, Location]
    most_parameters: int

    def record(self) -> bytes:
        uses = {
            name: [loc.file.path, *loc[1:], "".join(loc.file.lines[loc.line - 1 : loc.line])]
            for name, loc in self.uses.items()
        }
        fields = self.architectures, self.kernels, self.words, uses, self.most_parameters
        facts = json.dumps(fields).encode()
        return _HEADER.pack(_MAGIC, len(facts), len(self.bitcode)) + facts + self.bitcode


def read_units(section: bytes) -> list[Unit] | None:
    """Of the records that the linker has put end to end. None if any is not this version's."""
    units, position = {}, 0
    while position < len(section):
        magic, facts_size, code_size = _HEADER.unpack_from(section.ljust(_HEADER.size), position)
        if magic != _MAGIC:
            return None
        start = position + _HEADER.size + facts_size
        architectures, kernels, words, uses, most = json.loads(section[start - facts_size : start])
        places = {
            name: Location(SourceFile(path, [""] * (line - 1) + [text]), line, column, length)
            for name, (path, line, column, length, text) in uses.items()
        }
        position = start + code_size
        bitcode = section[start:position]
        units[bitcode] = Unit(architectures, bitcode, kernels, words, places, most)
    return list(units.values())


def _declare_in_space(writer: ModuleWriter, variable: fir.Global, space: AddressSpace) -> None:
    """Code sees a generic address."""
    name, qualifier = spelling.symbol(variable.sym_name), f"addrspace({space.number})"
    writer.symbols[variable.sym_name] = f"addrspacecast (ptr {qualifier} {name} to ptr)"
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
    symbols, target = device.body.ops, backend.target(min(architectures))
    options = replace(options, opt_level=max(options.opt_level, 1), shared_library_code=False)
    writer = ModuleWriter(options, target)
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
    uses: dict[str, Location] = {}
    for op in walk(symbols):
        for operand in op.operands:
            if isinstance(operand, Address) and operand.symbol not in defined:
                uses.setdefault(operand.symbol, op.loc)
    most_parameters = max((len(op.body.args) for op in kernels), default=0)
    names = [op.sym_name for op in kernels]
    return Unit(architectures, bitcode, names, words, uses, most_parameters)


def embed(module: func.Module, unit: Unit) -> None:
    """The module's constructor refers to this, so that no linker discards it."""
    record = unit.record()
    code = fir.Global(module.loc, [], sym_name="gpu.code", linkage="internal", constant=True)
    code.size, code.align, code.init, code.section = len(record), 1, [record], GPU_SECTION
    module.body.ops.append(code)
