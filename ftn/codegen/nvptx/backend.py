"""NVIDIA's GPUs as a `Backend`: the assembly is PTX, and the machine code is a cubin."""

import re
from pathlib import Path

from ftn.codegen.gpu.backend import AddressSpace, Assembler, Backend, BackendError, Needs
from ftn.codegen.nvptx import installed, relocatable, toolkit
from ftn.codegen.nvptx.target import ARCHITECTURES, DEFAULT_ARCHITECTURE, LOCAL_OR_ANY, gpu_target
from ftn.codegen.nvptx.toolkit import GET_TOOLKIT
from ftn.codegen.target import Target

# In bytes: a block's static shared memory, and what aligning a variable there may add.
_MOST_SHARED, _PADDING = 48 << 10, 16


class Nvptx(Backend):
    def __init__(self) -> None:
        self.default_architecture = DEFAULT_ARCHITECTURE
        self.address_spaces = {"shared": AddressSpace(3, False), "constant": AddressSpace(4, True)}
        self.builtins = {"malloc", "free", "__nvvm_reflect", "pyf_dynamic_shared"}
        self.checks = [
            ("libdevice", toolkit.find_libdevice, f"for mathematics on a GPU, {GET_TOOLKIT}"),
            ("ptxas", toolkit.find_ptxas, f"for GPU programs that start quickly, {GET_TOOLKIT}"),
            ("GPU driver", installed.driver_version, "to run on a GPU, install NVIDIA's driver"),
            ("GPUs", installed.described_gpus, "programs will run on the processor's cores"),
        ]

    def architectures(self, name: str) -> list[int]:
        if name == LOCAL_OR_ANY:
            found = [each for _, each in installed.installed_gpus() if each >= ARCHITECTURES[0]]
            return found or ARCHITECTURES[:1]
        if name != "native":
            found = [int(re.sub(r"\D", "", name))]
        elif not (found := [architecture for _, architecture in installed.installed_gpus()]):
            raise BackendError("--offload-arch=native found no GPU; name one, such as sm_80")
        if usable := [architecture for architecture in found if architecture >= ARCHITECTURES[0]]:
            return usable
        raise BackendError(
            f"sm_{max(found)} is too old; GPU code needs {DEFAULT_ARCHITECTURE} or later"
        )

    def target(self, architecture: int, most_parameters: int = 0) -> Target:
        return gpu_target(architecture, most_parameters)

    def absence(self) -> str | None:
        return None if toolkit.find_libdevice() or installed.installed_gpus() else GET_TOOLKIT

    def approximations(self) -> dict[str, str]:
        names = "cos exp exp10 log log10 log2 pow sin tan"
        return {f"__nv_{name}f": f"__nv_fast_{name}f" for name in names.split()}

    def register_limit(self, count: int) -> str:
        return f'"nvvm.maxnreg"="{count}"'

    def vendor_library(self, undefined: list[str]) -> bytes | None:
        if not any(name.startswith("__nv_") for name in undefined):
            return None
        path = toolkit.find_libdevice()
        if path is None:
            raise BackendError(f"mathematics on a GPU needs NVIDIA's libdevice; {GET_TOOLKIT}")
        return Path(path).read_bytes()

    def find_host_library(self, files: tuple[str, ...]) -> str | None:
        return toolkit.find_library(files)

    def needs(self, assembly: str) -> Needs:
        sizes = re.findall(r"\.shared \.align \d+ \.b8 [\w$]+\[(\d+)\]", assembly)
        is_crowded = sum(int(size) + _PADDING for size in sizes) > _MOST_SHARED
        return Needs("malloc" in assembly, _has_recursion(assembly), is_crowded)

    def assembler(self) -> Assembler | None:
        path = toolkit.find_ptxas()
        return toolkit.Ptxas(path) if path else None

    def linking_assembler(self, paths: list[str], functions: list[str]) -> Assembler | None:
        path, objects = toolkit.find_ptxas(), relocatable.among(paths)
        return relocatable.LinkingPtxas(path, objects, functions) if path and objects else None

    def link_foreign_kernels(self, paths: list[str], architectures: list[int], output: str) -> bool:
        return relocatable.link_own_kernels(paths, architectures, output)


def _has_recursion(ptx: str) -> bool:
    """Whether the call graph has a cycle, so that the driver cannot size a kernel's stack."""
    pattern = r"^(?:\.\w+ )?\.func\s+(?:\([^)]*\)\s*)?([\w$]+)[^;{]*\{(.*?)^\}"
    bodies = dict(re.findall(pattern, ptx, re.MULTILINE | re.DOTALL))
    calls = {name: bodies.keys() & re.findall(r"[\w$]+", body) for name, body in bodies.items()}
    while leaves := [name for name, callees in calls.items() if not callees & calls.keys()]:
        for name in leaves:
            del calls[name]
    return bool(calls)
