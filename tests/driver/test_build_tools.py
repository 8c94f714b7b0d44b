"""One project, with a submodule, C, OpenMP and (where it is installed) MPI, under each tool."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from harness.compiler import require

WITH_MPI = shutil.which("mpifort") is not None and "PYFLANG_CC" not in os.environ


@pytest.fixture
def project(tmp_path):
    shutil.copytree(Path(__file__).parent / "inputs/project", tmp_path, dirs_exist_ok=True)
    return tmp_path


def check(shell, program, with_mpi=WITH_MPI):
    printed = shell(f"mpirun -n 2 {program}" if with_mpi else program)
    assert printed == f"338350 from {2 if with_mpi else 1} x 2\n"


def test_the_builds_below_use_mpi():
    """They leave it out where it is missing, which this shows as a skip."""
    require("mpifort")
    assert shutil.which("mpirun")


def test_make(project, shell):
    shell("make -j4 FC=mpifort MPI=1" if WITH_MPI else "make -j4")
    check(shell, "./main")


def test_cmake_with_makefiles_and_a_link_by_cc(project, shell):
    shell("cmake -B build -DCMAKE_BUILD_TYPE=Release -DLINKER=C")
    shell("cmake --build build -j4")
    check(shell, "build/main", with_mpi=False)


def test_cmake_with_ninja_and_a_shared_library(project, shell):
    require("ninja")
    shell(f"cmake -B build -GNinja -DBUILD_SHARED_LIBS=ON -DLINKER=Fortran -DMPI={WITH_MPI}")
    shell("ninja -C build")
    check(shell, "build/main")
    assert "no work to do" in shell("ninja -C build")


def test_meson(project, shell):
    require("ninja")
    shell(f"meson setup build -Dmpi={str(WITH_MPI).lower()}")
    shell("ninja -C build")
    check(shell, "build/main")


def test_fpm(project, shell):
    shell("fpm install --compiler pygfortran --prefix installed")
    check(shell, "installed/bin/main", with_mpi=False)


def test_f2py(pyflang, shell):
    pytest.importorskip("numpy")
    require("meson")
    pyflang.write(
        "norms.f90",
        """subroutine norm(x, n, text, length)
  real(8), intent(in) :: x(n)
  character(8), intent(out) :: text
  real(8), intent(out) :: length
  length = norm2(x)
  write (text, '(f8.3)') length
end
""",
    )
    shell(f"{sys.executable} -m numpy.f2py -c --backend meson -m norms norms.f90")
    printed = shell(f"{sys.executable} -c 'import norms; print(norms.norm([3, 4]))'")
    assert printed == "(b'   5.000', 5.0)\n"
