"""Builds and runs the programs of `kernels/`, on a GPU or on the emulator."""

import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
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

deadline = math.inf  # no command runs past this reading of time.monotonic()


class Failure(Exception):
    """Of one command. The first line of the message suits a table."""


class Overdue(Failure):
    """It was stopped at its time limit, or never started."""


class Unavailable(Failure):
    """This machine lacks something that is optional."""


@dataclass
class Result:
    seconds: float  # the best of the runs
    first_seconds: float
    checksum: float
    counts: Counts | None = None

    def agrees_with(self, other):
        return math.isclose(self.checksum, other.checksum, rel_tol=TOLERANCE)


def output_of(command, directory, settings=None, timeout=300):
    """What it prints, errors included."""
    name, timeout = Path(command[0]).name, min(timeout, deadline - time.monotonic())
    if timeout <= 0:
        raise Overdue("no time was left")
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        child = subprocess.Popen(
            [str(word) for word in command],
            cwd=directory,
            env=os.environ | gpu.own_python_path() | (settings or {}),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            process_group=0,
        )
        try:
            status = child.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            _end(child)
        output.seek(0)
        printed = output.read()
    if status is None:
        raise Overdue(f"{name} did not end in {timeout:.0f} s\n{printed}")
    if status:
        raise Failure(printed.strip() or f"{name} gave status {status}")
    return printed


def _end(child):
    """With its own children. An interrupt comes first, so that pytest says what it has found."""
    for number in (signal.SIGINT, signal.SIGKILL) if child.poll() is None else ():
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(child.pid, number)
            child.wait(10)


def tool(name):
    if path := gpu.find_tool(name):
        return path
    raise Unavailable(f"{name} is not installed")


def _nvcc():
    if not shutil.which("g++"):
        raise Unavailable("nvcc needs g++, which is not installed")
    return tool("nvcc")


def build_fortran(name, directory, architecture):
    flags = ["-O3", "-fopenacc", "-fopenmp", "-fdo-concurrent=device"]
    source = KERNELS / f"{name}.f90"
    output_of([*PYFLANG, *flags, f"--offload-arch={architecture}", source, "-o", name], directory)
    return Path(directory, name)


def build_cuda(name, directory, architecture):
    """NVIDIA's wheels keep their libraries in `lib`, where nvcc does not look."""
    nvcc, program = _nvcc(), Path(directory, f"{name}-cuda")
    flags = ["-O3", f"-arch={architecture}", "-L", Path(nvcc).parents[1] / "lib"]
    output_of([nvcc, *flags, KERNELS / f"{name}.cu", "-o", program], directory)
    return program


def build_emulated_cuda(name, directory, *flags):
    """Its PTX goes beside it."""
    program, runtime = Path(directory, f"{name}-cuda"), gpu.HERE / "cudart.c"
    driver = Path(gpu.emulation()["LD_LIBRARY_PATH"], "libcuda.so.1")
    command = [_nvcc(), "-O3", "-arch=sm_80", "--keep", *flags, "-c", KERNELS / f"{name}.cu"]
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
    settings |= {"MOCK_CUDA_KEEP": str(loaded)}
    result = run(program, "small", settings=settings, timeout=timeout)
    result.counts = read_counts(line.split() for line in log.read_text().splitlines())
    return result
