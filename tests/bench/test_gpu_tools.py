"""The tools of bench/gpu. The mock driver passes for a GPU, so that the timed path runs too."""

import re
import sys

import pytest
from harness import gpu

BENCH = gpu.HERE.parents[2] / "bench" / "gpu"

# NVIDIA's runtime library refuses the mock driver. `window` stands for a program that is broken.
CHECK = f"""
import sys
sys.path.insert(0, {str(BENCH)!r})
import check, programs
programs.build_cuda = lambda name, directory, _: programs.build_emulated_cuda(name, directory)
build = programs.build_fortran
programs.build_fortran = lambda name, *rest: build(name.replace("window", "missing"), *rest)
check.STARTUP_KERNELS = 3
sys.exit(check.main())
"""


def require_tools(*names):
    if not all(map(gpu.find_tool, names)):
        pytest.skip(f"it needs {', '.join(names)}")


def test_a_failure_costs_only_its_own_row(pyflang):
    require_tools("nvcc", "g++")
    arguments = "--small --log=log --only=window --only=triad --part=kernels --part=startup"
    result = pyflang.run(sys.executable, "-c", CHECK, *arguments.split(), env=gpu.emulation())
    assert result.returncode == 1, result.stderr
    for row in (
        r"device +Emulated GPU 0",
        r"window +FAILED: ",
        r"triad( +\d+\.\d+){5}",
        r"mean +\d+\.\d+ ",
        r"start-up +from machine code: one kernel \d",
        r"start-up +from PTX: one kernel \d",
    ):
        assert re.search(f"^{row}", result.stdout, re.MULTILINE), result.stdout
    assert "missing.f90" in (pyflang.directory / "log").read_text()


def test_the_same_inner_loop_costs_the_same(pyflang):
    require_tools("nvcc", "g++", "cuobjdump", "nvdisasm")
    result = pyflang.run(sys.executable, BENCH / "instructions.py", "nbody")
    ours, cuda = map(int, re.search(r"nbody +(\d+) (\d+)", result.stdout).groups())
    iterations = 500 * 16  # of 16 warps
    assert 35 * iterations < cuda < 65 * iterations and ours < 1.15 * cuda, result.stdout
