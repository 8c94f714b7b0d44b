"""Objects from `nvcc -rdc=true`, whose device code has yet to be linked."""

import re
import subprocess
from pathlib import Path

from ftn.codegen.gpu.backend import BackendError
from ftn.codegen.nvptx import toolkit
from ftn.support.files import scratch_directory

_UNLINKED, _LINKED = b"__nv_relfatbin\0", b"__cudaPrelinkedFatbins"


def among(paths: list[str]) -> list[str]:
    """The objects and archives that have such code."""
    return [path for path in paths if _UNLINKED in Path(path).read_bytes()]


def _run(tool: str, *arguments: str) -> None:
    path = toolkit.find_tool(tool)
    if path is None:
        raise BackendError(f"objects from nvcc -rdc=true need {tool} to link; set CUDA_HOME")
    result = subprocess.run([path, *arguments], capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise BackendError(f"{tool} could not link the GPU code:\n{result.stderr.strip()}")


def link_own_kernels(paths: list[str], architectures: list[int], output: str) -> bool:
    """Writes the object that registers their kernels, unless there is no need or the build has."""
    objects = among(paths)
    if not objects or any(_LINKED in Path(path).read_bytes() for path in paths):
        return False
    codes = [f"-gencode=arch=compute_{each},code=sm_{each}" for each in architectures]
    _run("nvcc", "-dlink", "-Xcompiler=-fPIC", *codes, *objects, "-o", output)
    return True


class LinkingPtxas(toolkit.Ptxas):
    """It adds the device functions that a kernel takes from such objects."""

    def __init__(self, path: str, objects: list[str], functions: list[str]) -> None:
        super().__init__(path)
        self._objects, self._functions = objects, set(functions)
        contents = [Path(each).read_bytes() for each in objects]
        self.identity = repr((self.identity, contents))
        # Each kernel is a module, which would have its own copy of them.
        if any(b"__cudaRegisterVar\0" in each for each in contents):
            raise BackendError(
                f"device code calls '{functions[0]}', but cannot use objects from nvcc that have "
                "__device__ or __constant__ variables"
            )

    def assemble(self, assembly: str, architecture: int) -> bytes:
        if self._functions.isdisjoint(re.findall(r"[\w$]+", assembly)):
            return super().assemble(assembly, architecture)
        with scratch_directory() as scratch:
            source, own, cubin = (str(Path(scratch, name)) for name in ("k.ptx", "k.cubin", "all"))
            Path(source).write_text(assembly)
            _run("ptxas", "-c", f"-arch=sm_{architecture}", source, "-o", own)
            _run("nvlink", f"-arch=sm_{architecture}", own, *self._objects, "-o", cubin)
            return Path(cubin).read_bytes()
