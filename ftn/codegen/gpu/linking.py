"""Joins the device code of a program's files and libraries, and compiles it to assembly."""

from collections.abc import Container, Iterable

from llvmlite import binding

from ftn.codegen import llvm
from ftn.codegen.gpu import dispatchers
from ftn.codegen.gpu.backend import Backend
from ftn.codegen.gpu.units import Unit
from ftn.codegen.target import Target
from ftn.support.options import Options

_OPTIONS = Options(opt_level=3)


def _symbols(module: llvm.Module) -> Iterable[llvm.Module]:
    return (*module.functions, *module.global_variables)


def to_assembly(module: llvm.Module, exported: Container[str], target: Target) -> str:
    """Optimizes a module as a whole: nothing else can refer to what it does not export."""
    for symbol in _symbols(module):
        if not symbol.is_declaration and not symbol.name.startswith("llvm."):
            symbol.linkage = binding.Linkage["external" if symbol.name in exported else "internal"]
    machine = llvm.target_machine(target, _OPTIONS)
    llvm.optimize(module, machine, _OPTIONS)
    return str(machine.emit_assembly(module))


class Program:
    def __init__(self, units: list[Unit], backend: Backend) -> None:
        self._builtins, self._units = backend.builtins, units
        self._constant_space = backend.address_spaces["constant"].number
        self.kernels = [name for unit in units for name in unit.kernels]
        self.exported = {name for unit in units for name in (*unit.kernels, *unit.words)}
        # A GPU must be new enough for every file.
        oldest = max(min(unit.architectures) for unit in units)
        named = {architecture for unit in units for architecture in unit.architectures}
        self.architectures = sorted(each for each in named if each >= oldest)
        self.target = backend.target(oldest, max(unit.most_parameters for unit in units))
        self._machine = llvm.target_machine(self.target, _OPTIONS)
        self.module = binding.parse_bitcode(units[0].bitcode)
        for unit in units[1:]:
            self.module.link_in(binding.parse_bitcode(unit.bitcode))

    def declared(self) -> list[str]:
        return [function.name for function in self.module.functions if function.is_declaration]

    def add_dispatchers(self) -> None:
        """While the procedures that only they call are still there."""
        text, words = dispatchers.write(self.module, self._units, self._constant_space)
        if text:
            module = llvm.parse(text)
            module.triple, module.data_layout = self.target.triple, self.target.data_layout
            self.module.link_in(module)
            self.exported.update(words)

    def export_procedures(self) -> None:
        """For showing one file's code, which other files may call."""
        public = (f for f in self.module.functions if f.linkage == binding.Linkage.external)
        self.exported.update(function.name for function in public if not function.is_declaration)

    def undefined(self) -> list[str]:
        """After dropping whatever no kernel can reach."""
        passes = binding.create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        for symbol in _symbols(self.module):
            is_local = symbol.linkage in (binding.Linkage.internal, binding.Linkage.private)
            if not (is_local or symbol.is_declaration or symbol.name in self.exported):
                symbol.linkage = binding.Linkage.linkonce_odr
        tuning = binding.create_pipeline_tuning_options()
        passes.run(self.module, binding.create_pass_builder(self._machine, tuning))
        names = (symbol.name for symbol in _symbols(self.module) if symbol.is_declaration)
        return [n for n in names if not n.startswith("llvm.") and n not in self._builtins]

    def add_library(self, bitcode: bytes, exported: Iterable[str] = ()) -> None:
        """Takes only what is needed."""
        library = binding.parse_bitcode(bitcode)
        library.triple, library.data_layout = self.target.triple, self.target.data_layout
        for function in library.functions:
            if not function.is_declaration and function.linkage == binding.Linkage.external:
                function.linkage = binding.Linkage.linkonce_odr
        self.exported.update(exported)
        self.module.link_in(library)
