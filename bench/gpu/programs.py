"""Builds and runs the programs of `kernels/`, on a GPU or on the emulator."""

import math
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT), str(ROOT / "tests")]

from harness import gpu  # noqa: E402
from harness.gpu.counters import Counts, read_counts  # noqa: E402

KERNELS = Path(__file__).resolve().parent / "kernels"
NAMES = sorted(path.stem for path in KERNELS.glob("*.f90"))
PYFLANG = [sys.executable, "-m", "ftn"]
TOLERANCE = 1e-9


class Failure(Exception):
    """Of one command. The first line of the message suits a table."""


@dataclass
class Result:
    seconds: float  # the best of the runs
    first_seconds: float
    checksum: float
    counts: Counts | None = None

    def agrees_with(self, other):
        return math.isclose(self.checksum, other.checksum, rel_tol=TOLERANCE)


def output_of(command, directory, settings=None, timeout=300):
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    try:
        finished = subprocess.run(
            [str(word) for word in command],
            cwd=directory,
            env=os.environ | {"PYTHONPATH": path} | (settings or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{Path(command[0]).name} did not end in {timeout:.0f} s") from None
    except OSError as error:
        raise Failure(f"{command[0]}: {error.strerror}") from None
    if finished.returncode:
        message = (finished.stderr + finished.stdout).strip()
        raise Failure(message or f"{Path(command[0]).name} gave status {finished.returncode}")
    return finished.stdout


def tool(name):
    if path := gpu.find_tool(name):
        return path
    raise Failure(f"{name} is not installed")


def build_fortran(name, directory, architecture):
    flags = ["-O3", "-fopenacc", "-fopenmp", "-fdo-concurrent=device"]
    source = KERNELS / f"{name}.f90"
    output_of([*PYFLANG, *flags, f"--offload-arch={architecture}", source, "-o", name], directory)
    return Path(directory, name)


def build_cuda(name, directory, architecture):
    """NVIDIA's wheels keep their libraries in `lib`, where nvcc does not look."""
    nvcc, program = tool("nvcc"), Path(directory, f"{name}-cuda")
    flags = ["-O3", f"-arch={architecture}", "-L", Path(nvcc).parents[1] / "lib"]
    output_of([nvcc, *flags, KERNELS / f"{name}.cu", "-o", program], directory)
    return program


def build_emulated_cuda(name, directory, *flags):
    """Its PTX goes beside it."""
    program, runtime = Path(directory, f"{name}-cuda"), gpu.HERE / "cudart.c"
    driver = Path(gpu.emulation()["LD_LIBRARY_PATH"], "libcuda.so.1")
    command = [tool("nvcc"), "-O3", "-arch=sm_80", "--keep", *flags, "-c", KERNELS / f"{name}.cu"]
    output_of(command, directory)
    Path(directory, f"{name}.ptx").rename(program.with_suffix(".ptx"))
    inputs = ["-I", gpu.API_DIRECTORY, runtime, f"{name}.o", driver, "-lstdc++", "-lm"]
    output_of(["cc", *inputs, "-o", program], directory)
    return program


def run(program, *arguments, settings=None, timeout=300):
    settings = {"PYFLANG_DEVICE": "gpu"} | (settings or {})
    words = output_of([program, *arguments], program.parent, settings, timeout).split()
    try:
        return Result(*map(float, words[-3:]))
    except (TypeError, ValueError):
        raise Failure(f"{program.name} printed no result") from None


def emulate(program, timeout=300):
    """The PTX that it loads is kept in the directory `PROGRAM.loaded`."""
    log, loaded = program.with_suffix(".log"), program.with_suffix(".loaded")
    log.write_text("")
    loaded.mkdir(exist_ok=True)
    settings = gpu.emulation() | {"MOCK_CUDA_COUNT": "1", "MOCK_CUDA_LOG": str(log)}
    settings |= {"MOCK_CUDA_KEEP": str(loaded), "MOCK_CUDA_PTX": str(program.with_suffix(".ptx"))}
    result = run(program, "small", settings=settings, timeout=timeout)
    result.counts = read_counts(line.split() for line in log.read_text().splitlines())
    return result
