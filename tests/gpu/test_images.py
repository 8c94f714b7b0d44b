"""Machine code in programs: which version is loaded and when, and the cache behind linking."""

import pytest
from harness import gpu

pytestmark = pytest.mark.skipif(not gpu.find_tool("ptxas"), reason="ptxas is not installed")

PROGRAM = """\
module data
  integer :: step = 3
  !$acc declare copyin(step)
end module
use data
integer :: a(50)
!$acc parallel loop
do i = 1, 50
  a(i) = step*i
end do
if (a(1) == 0) then
  !$acc kernels
  a = 0
  !$acc end kernels
end if
!$acc parallel loop
do i = 1, 50
  a(i) = a(i) + step + 1
end do
print '(i0)', sum(a)
end
"""


def loads(emulated, **settings):
    result = emulated.count(**settings)
    assert result.stdout == "4025\n"
    return result.counts.loads


def test_only_what_is_launched_is_loaded_and_in_the_best_form(emulated):
    emulated.build(PROGRAM, "--offload-arch=sm_86,sm_90")
    assert loads(emulated, MOCK_CUDA_REASSEMBLE="80") == ["sm_80"] * 2
    assert loads(emulated, MOCK_CUDA_ARCH="89") == ["sm_86"] * 2
    assert loads(emulated, MOCK_CUDA_ARCH="90", MOCK_CUDA_REASSEMBLE="90") == ["sm_90"] * 2
    for obstacle in ({"MOCK_CUDA_ARCH": "100"}, {"MOCK_CUDA_VERSION": "11000"}):
        assert loads(emulated, **obstacle) == ["ptx_80"] * 2
    assert loads(emulated, CUDA_FORCE_PTX_JIT="1") == ["ptx_80"] * 2


def test_without_an_assembler_for_the_architecture(pyflang, emulated):
    pyflang.write("a.f90", PROGRAM)
    pyflang.succeed("-fopenacc", gpu.ARCHITECTURE_FLAG, "a.f90", env={"PYFLANG_PTXAS": ""})
    assert loads(emulated) == ["ptx_80"] * 2
    pyflang.succeed("-fopenacc", "--offload-arch=sm_81", "a.f90")
    assert loads(emulated, MOCK_CUDA_ARCH="86") == ["ptx_80"] * 2
    result = pyflang("-fopenacc", gpu.ARCHITECTURE_FLAG, "a.f90", env={"PYFLANG_PTXAS": "true"})
    assert result.returncode == 1 and "does not work as NVIDIA's assembler" in result.stderr


def test_an_edit_compiles_only_the_kernel_that_it_changes(pyflang, emulated):
    script = f'#!/bin/sh\necho "$1" >> runs\nexec "{gpu.find_tool("ptxas")}" "$@"\n'
    assembler = pyflang.write("assembler", script)
    assembler.chmod(0o755)
    # No other test or earlier run has these kernels in the cache.
    unique = PROGRAM.replace("a = 0", f"a = {assembler.stat().st_mtime_ns % 10**9}")

    def assembled(source):
        runs = pyflang.write("runs", "")
        pyflang.write("a.f90", source)
        flags = "-fopenacc", gpu.ARCHITECTURE_FLAG
        pyflang.succeed(*flags, "a.f90", env={"PYFLANG_PTXAS": str(assembler)})
        return runs.read_text().count("-arch")

    assembled(PROGRAM)
    new_kernel = "!$acc parallel loop\ndo i = 1, 50\n  a(i) = step*i\nend do\n"
    assert assembled(unique) == 1
    assert assembled(unique.replace("if (a(1)", f"{new_kernel}if (a(1)")) <= 1
    assert assembled(unique.replace("if (a(1)", "\nif (a(1)")) == 0
    result = emulated.count(MOCK_CUDA_REASSEMBLE="80")
    assert result.stdout == "4025\n" and result.counts.of("line17")


def test_kernels_that_share_a_saved_variable_share_a_module(emulated):
    emulated.build("""\
        !$acc routine(next) seq
        !$acc serial copyout(i)
        i = next()
        !$acc end serial
        !$acc serial copyout(j)
        j = 7
        !$acc end serial
        !$acc serial copyout(k)
        k = next()
        !$acc end serial
        print '(3i2)', i, j, k
        end
        function next()
          !$acc routine seq
          integer, save :: calls = 0
          calls = calls + 1
          next = calls
        end
    """)
    result = emulated.count()
    assert result.stdout == " 1 7 2\n" and len(result.counts.loads) == 2
