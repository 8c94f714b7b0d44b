"""The shape of the kernels whose speed matters most."""

import re
from pathlib import Path

import pytest
from harness import gpu

from ftn.codegen.nvptx.target import ARCHITECTURES

KERNELS = """
subroutine triad(a, b, c, n)
  real(8) :: a(n), b(n), c(n)
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = b(i) + 0.5_8*c(i)
  end do
end
subroutine dot(a, b, total, n)
  real(8) :: a(:), b(:), total
  !$acc parallel loop reduction(+:total)
  do i = 1, n
    total = total + a(i)*b(i)
  end do
end
subroutine stencil(u, v, n)
  real(8) :: u(n, n, n), v(n, n, n)
  !$acc kernels
  do k = 2, n - 1
    do j = 2, n - 1
      do i = 2, n - 1
        v(i, j, k) = u(i - 1, j, k) + u(i, j + 1, k) + u(i, j, k + 1)
      end do
    end do
  end do
  !$acc end kernels
end
subroutine matvec(a, x, y, n)
  real(8) :: a(n, n), x(n), y(n), s
  !$acc parallel loop gang private(s)
  do j = 1, n
    s = 0
    !$acc loop vector reduction(+:s)
    do i = 1, n
      s = s + a(i, j)*x(i)
    end do
    y(j) = s
  end do
end
"""


@pytest.fixture
def ptx(pyflang):
    pyflang.write("a.f90", KERNELS)
    flags = "-fopenacc", "-fopenmp", "--offload-arch=sm_90", "-emit-ptx"
    pyflang.succeed(*flags, "a.f90", "-o", "a.ptx")
    return (pyflang.directory / "a.ptx").read_text()


def test_instructions(ptx):
    kernels = dict(re.findall(r"\.entry ([a-z]+)_line(.*?)^\}", ptx, re.DOTALL | re.MULTILINE))
    assert list(kernels) == ["triad", "dot", "stencil", "matvec"]
    for text in kernels.values():
        assert "ld.global.nc" in text
        assert not re.search(r"\bcall|\.local|\b(ld|st)\.[bf]\d", text), "calls or generic accesses"
    assert not re.search(r"barrier|div\.|\.shared", kernels["triad"])
    assert "barrier" not in kernels["stencil"], "the three loops are one"
    assert "shfl.sync" in kernels["dot"] and kernels["dot"].count("atom.global.add.f64") == 1
    assert "shfl.sync" in kernels["matvec"] and "atom" not in kernels["matvec"]


def test_registers(pyflang, ptx):
    ptxas = gpu.find_tool("ptxas") or pytest.skip("ptxas is not installed")
    report = pyflang.run(ptxas, "-v", "-arch=sm_90", "a.ptx", "-o", "a.cubin").stderr
    assert report.count(" 0 bytes stack frame, 0 bytes spill stores") == 4, report
    assert all(int(count) <= 48 for count in re.findall(r"Used (\d+) registers", report)), report


def test_routines_with_vector_loops_assemble(pyflang):
    """Each has an SPMD version, which one file's PTX exports."""
    ptxas = gpu.find_tool("ptxas") or pytest.skip("ptxas is not installed")
    source = Path(__file__).parent / "inputs" / "columns.f90"
    pyflang.succeed("-fopenacc", "--offload-arch=sm_90", "-emit-ptx", source, "-o", "a.ptx")
    assert "$spmd" in (pyflang.directory / "a.ptx").read_text()
    result = pyflang.run(ptxas, "-arch=sm_90", "a.ptx", "-o", "a.cubin")
    assert result.returncode == 0, result.stderr


def test_every_architecture_assembles(pyflang):
    """Each as its own PTX version, for the oldest GPU that this ptxas still knows."""
    ptxas = gpu.find_tool("ptxas") or pytest.skip("ptxas is not installed")
    known = set(map(int, re.findall(r"'sm_(\d+)'", pyflang.run(ptxas, "--help").stdout)))
    pyflang.write("a.f90", KERNELS)
    for wanted in (each for each in ARCHITECTURES if each in known or each < min(known)):
        flags = "-fopenacc", f"--offload-arch=sm_{wanted}", "-emit-ptx"
        pyflang.succeed(*flags, "a.f90", "-o", "a.ptx")
        result = pyflang.run(ptxas, f"-arch=sm_{max(wanted, min(known))}", "a.ptx", "-o", "a.cubin")
        assert result.returncode == 0, result.stderr
