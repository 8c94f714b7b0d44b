import shlex
from pathlib import Path

import pytest

from ftn.driver import toolchain

INPUTS = Path(__file__).parent / "inputs"
EXAMPLES = Path(__file__).parents[2] / "examples"


def test_hybrid_example_gives_one_answer_on_any_number_of_ranks(shell):
    shell(f"mpifort -fopenmp {shlex.quote(str(EXAMPLES / 'heat_mpi_openmp.f90'))}")
    alone = shell("mpirun -n 1 ./a.out", OMP_NUM_THREADS="1").splitlines()
    assert shell("mpirun -n 2 ./a.out").splitlines() == [alone[0], "2 ranks of 2 threads"]


def test_mpi_interfaces(shell):
    shell(f"mpifort -fopenacc {shlex.quote(str(INPUTS / 'mpi_interfaces.f90'))}")
    assert shell("mpirun -n 2 ./a.out", PYFLANG_DEVICE="sim") == "passed\n" * 2


def test_blas_and_lapack(pyflang):
    if toolchain.find_library("liblapack.so") is None:
        pytest.skip("LAPACK is not installed")
    pyflang.succeed(INPUTS / "linear_algebra.f90", "-llapack", "-lblas")
    result = pyflang.run("./a.out")
    assert (result.returncode, result.stderr) == (0, "")


def test_mpich(shell):
    shell(f"mpifort.mpich -fopenacc {shlex.quote(str(INPUTS / 'mpi_interfaces.f90'))}")
    assert shell("mpirun.mpich -n 2 ./a.out", PYFLANG_DEVICE="sim") == "passed\n" * 2
