"""The parts of the CUDA toolkit that pyflang uses: libdevice, ptxas, and the libraries."""

import glob
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ftn.codegen.gpu.backend import BackendError
from ftn.support.files import scratch_directory

GET_TOOLKIT = "install pyflang[gpu], or set CUDA_HOME"


def _find(*relative_paths: str) -> str | None:
    """In the installation that the user names, or NVIDIA's wheels, or the usual places."""
    homes = [os.environ.get(name) for name in ("CUDA_HOME", "CUDA_PATH")]
    for directory in sys.path:
        homes += sorted(glob.glob(os.path.join(glob.escape(directory), "nvidia", "*")))
    homes += ["/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"]
    paths = (os.path.join(home, path) for home in homes if home for path in relative_paths)
    return next(filter(os.path.isfile, paths), None)


def find_libdevice() -> str | None:
    return _find("nvvm/libdevice/libdevice.10.bc")


def find_library(files: tuple[str, ...]) -> str | None:
    """The last directory is for NVIDIA's HPC SDK, whose toolkit lies in `cuda/VERSION`."""
    directories = ("lib", "lib64", "../../math_libs/lib64")
    found = _find(*(f"{directory}/{file}" for file in files for directory in directories))
    return found and os.path.abspath(found)


def find_tool(name: str) -> str | None:
    return _find(f"bin/{name}") or shutil.which(name)


def find_ptxas() -> str | None:
    named = os.environ.get("PYFLANG_PTXAS")
    if named is None:
        return find_tool("ptxas")
    path = shutil.which(named)
    if named and path is None:
        raise BackendError(f"PYFLANG_PTXAS names '{named}', which is not a program")
    return path


class Ptxas:
    def __init__(self, path: str) -> None:
        self._path = path
        self.identity = self._run("--version").stdout
        major = re.search(r"release (\d+)\.", self.identity)
        if major is None:
            raise BackendError(f"'{path}' does not work as NVIDIA's assembler; {GET_TOOLKIT}")
        # Machine code loads with any driver of the same major release of CUDA, or a later one.
        self.release = 1000 * int(major[1])

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [self._path, *arguments]
        return subprocess.run(command, capture_output=True, text=True, errors="replace")

    def assemble(self, assembly: str, architecture: int) -> bytes:
        with scratch_directory() as scratch:
            source, cubin = Path(scratch, "kernel.ptx"), Path(scratch, "kernel.cubin")
            arguments = [f"-arch=sm_{architecture}", str(source), "-o", str(cubin)]
            arguments += ["-lineinfo"] * ("\t.loc\t" in assembly)
            source.write_text(assembly)
            result = self._run(*arguments)
            if not result.returncode:
                return cubin.read_bytes()
            # If the heading alone is refused too, then the code is not at fault.
            source.write_text(
                "".join(re.findall(r"(?m)^\.(?:version|target|address).*\n", assembly))
            )
            if self._run(*arguments).returncode > 0:
                return b""
        raise BackendError(f"NVIDIA's assembler refused the GPU code:\n{result.stderr.strip()}")
