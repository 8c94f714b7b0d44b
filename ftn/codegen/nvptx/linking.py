"""Joins the device code of a program, optimizes it as a whole, and writes it as PTX."""

import glob
import os
import sys
from collections.abc import Iterable

from llvmlite import binding

from ftn.codegen import llvm
from ftn.codegen.nvptx.target import gpu_target
from ftn.codegen.nvptx.units import Unit
from ftn.support.options import Options

_FROM_DRIVER = {"malloc", "free", "__nvvm_reflect"}
# More parameters than this need PTX 8.1, which later architectures have anyway.
_MOST_PARAMETERS, _LONG_PARAMETERS_SINCE = 512, 100


def find_libdevice() -> str | None:
    """NVIDIA's mathematical library: in its wheel, or else in a CUDA installation."""
    homes = [os.environ.get(name) for name in ("CUDA_HOME", "CUDA_PATH")]
    for directory in sys.path:
        homes += sorted(glob.glob(os.path.join(glob.escape(directory), "nvidia", "cu*")))
    homes += ["/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"]
    paths = (os.path.join(home, "nvvm/libdevice/libdevice.10.bc") for home in homes if home)
    return next(filter(os.path.isfile, paths), None)


def _symbols(module: llvm.Module) -> Iterable[llvm.Module]:
    return (*module.functions, *module.global_variables)


class Program:
    def __init__(self, units: list[Unit]) -> None:
        self._exported = {name for unit in units for name in unit.exported}
        architecture = max(unit.architecture for unit in units)
        is_long = max(unit.most_parameters for unit in units) > _MOST_PARAMETERS
        features = "+ptx81" if is_long and architecture < _LONG_PARAMETERS_SINCE else ""
        self._target = gpu_target(architecture, features)
        self._options = Options(opt_level=3)
        self._machine = llvm.target_machine(self._target, self._options)
        self._module = binding.parse_bitcode(units[0].bitcode)
        for unit in units[1:]:
            self._module.link_in(binding.parse_bitcode(unit.bitcode))

    def export_procedures(self) -> None:
        """For showing one file's code, which other files may call."""
        public = (f for f in self._module.functions if f.linkage == binding.Linkage.external)
        self._exported.update(function.name for function in public if not function.is_declaration)

    def undefined(self) -> list[str]:
        """After dropping whatever no kernel can reach."""
        passes = binding.create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        for symbol in _symbols(self._module):
            is_local = symbol.linkage in (binding.Linkage.internal, binding.Linkage.private)
            if not (is_local or symbol.is_declaration or symbol.name in self._exported):
                symbol.linkage = binding.Linkage.linkonce_odr
        tuning = binding.create_pipeline_tuning_options()
        passes.run(self._module, binding.create_pass_builder(self._machine, tuning))
        names = (symbol.name for symbol in _symbols(self._module) if symbol.is_declaration)
        return [name for name in names if not name.startswith("llvm.") and name not in _FROM_DRIVER]

    def add_library(self, bitcode: bytes, exported: Iterable[str] = ()) -> None:
        """Takes only what is needed."""
        library = binding.parse_bitcode(bitcode)
        library.triple, library.data_layout = self._target.triple, self._target.data_layout
        for function in library.functions:
            if not function.is_declaration and function.linkage == binding.Linkage.external:
                function.linkage = binding.Linkage.linkonce_odr
        self._exported.update(exported)
        self._module.link_in(library)

    def ptx(self) -> str:
        for symbol in _symbols(self._module):
            if not symbol.is_declaration and not symbol.name.startswith("llvm."):
                is_exported = symbol.name in self._exported
                symbol.linkage = binding.Linkage["external" if is_exported else "internal"]
        llvm.optimize(self._module, self._machine, self._options)
        return str(self._machine.emit_assembly(self._module))
