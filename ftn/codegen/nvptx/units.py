"""The device code of one source file, as a record in a section of its object."""

import json
import struct
from dataclasses import dataclass, replace

from ftn.codegen import llvm, spelling
from ftn.codegen.module import write_module
from ftn.codegen.nvptx import GPU_SECTION
from ftn.codegen.nvptx.target import gpu_target
from ftn.codegen.writer import ModuleWriter
from ftn.ir.core import Address, Op, walk
from ftn.ir.dialects import fir
from ftn.support.options import Options
from ftn.support.source import Location, SourceFile

_MAGIC = b"pyfgpu01"
_HEADER = struct.Struct("<8sII")
_SPACES = {
    "shared": (3, "", "undef"),
    "constant": (4, "externally_initialized ", "zeroinitializer"),
}


@dataclass(frozen=True, slots=True)
class Unit:
    architecture: int
    bitcode: bytes
    # What the driver looks up by name: kernels, and words of constant memory.
    exported: list[str]
    # The first use of each symbol that other files must define.
    uses: dict[str, Location]
    most_parameters: int

    def record(self) -> bytes:
        uses = {
            name: [loc.file.path, *loc[1:], "".join(loc.file.lines[loc.line - 1 : loc.line])]
            for name, loc in self.uses.items()
        }
        facts = json.dumps([self.architecture, self.exported, uses, self.most_parameters]).encode()
        return _HEADER.pack(_MAGIC, len(facts), len(self.bitcode)) + facts + self.bitcode


def read_units(section: bytes) -> list[Unit] | None:
    """Of the records that the linker has put end to end. None if any is not this version's."""
    units, position = {}, 0
    while position < len(section):
        magic, facts_size, code_size = _HEADER.unpack_from(section.ljust(_HEADER.size), position)
        if magic != _MAGIC:
            return None
        start = position + _HEADER.size + facts_size
        architecture, exported, uses, most = json.loads(section[start - facts_size : start])
        places = {
            name: Location(SourceFile(path, [""] * (line - 1) + [text]), line, column, length)
            for name, (path, line, column, length, text) in uses.items()
        }
        position = start + code_size
        bitcode = section[start:position]
        units[bitcode] = Unit(architecture, bitcode, exported, places, most)
    return list(units.values())


def _declare_in_space(writer: ModuleWriter, op: Op) -> None:
    """Code sees a generic address."""
    attrs, name = op.attrs, spelling.symbol(op.attrs["sym_name"])
    number, note, value = _SPACES[attrs["space"]]
    writer.symbols[attrs["sym_name"]] = f"addrspacecast (ptr addrspace({number}) {name} to ptr)"
    writer.declarations[attrs["sym_name"]] = (
        f"{name} = {attrs['linkage']} addrspace({number}) {note}global [{attrs['size']} x i8] "
        f"{value}, align {attrs['align']}"
    )


def take_unit(module: Op, options: Options, architecture: int) -> Unit | None:
    """Removes the device's code from a module."""
    device = next((op for op in module.body.ops if op.name == "builtin.module"), None)
    if device is None:
        return None
    module.body.ops.remove(device)
    symbols, target = device.body.ops, gpu_target(architecture)
    options = replace(options, opt_level=max(options.opt_level, 1), shared_library_code=False)
    writer = ModuleWriter(options, target)
    for op in symbols:
        if "space" in op.attrs:
            _declare_in_space(writer, op)
    device.body.ops = [op for op in symbols if "space" not in op.attrs]
    bitcode = llvm.parse(write_module(device, options, target, writer)).as_bitcode()
    kernels = [op for op in symbols if "convention" in op.attrs]
    words = [op for op in symbols if op.attrs.get("space") == "constant"]
    defined = {op.attrs["sym_name"] for op in symbols}
    uses: dict[str, Location] = {}
    for op in walk(symbols):
        for operand in op.operands:
            if isinstance(operand, Address) and operand.symbol not in defined:
                uses.setdefault(operand.symbol, op.loc)
    exported = [op.attrs["sym_name"] for op in (*kernels, *words)]
    most_parameters = max((len(op.body.args) for op in kernels), default=0)
    return Unit(architecture, bitcode, exported, uses, most_parameters)


def embed(module: Op, unit: Unit) -> None:
    """The module's constructor refers to this, so that no linker discards it."""
    record = unit.record()
    attrs = {"sym_name": "gpu.code", "linkage": "internal", "constant": True, "align": 1}
    attrs |= {"size": len(record), "init": [record], "section": GPU_SECTION}
    module.body.ops.append(fir.Global(module.loc, [], **attrs))
