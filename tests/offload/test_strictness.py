"""What would go wrong on a GPU goes wrong on `sim`."""

import pytest
from harness import gpu

SIM = {"PYFLANG_DEVICE": "sim"}

WAITS = """\
integer :: a(4), b(4), c(4)
a = 1; b = 1; c = 1
!$acc enter data copyin(a, b, c)
!$acc parallel loop async(1)
do i = 1, 4
  a(i) = 2
end do
!$acc update self(a)
print '(i0)', a(1)
!$acc parallel loop async(2)
do i = 1, 4
  b(i) = a(i)
end do
!$acc parallel loop async(3) wait(1)
do i = 1, 4
  c(i) = a(i)
end do
!$acc update self(b) async(2)
!$acc update self(c) async(3)
!$acc wait(2)
print '(2i2)', b(1), c(1)
!$acc wait(3)
print '(i0)', c(1)
end
"""

NOWAIT = """\
integer :: a(4)
a = 1
!$omp target nowait map(a)
a = 2
!$omp end target
print '(i0)', a(1)
!$omp taskwait
print '(i0)', a(1)
end
"""

ON_HOST = """\
integer :: a(4)
call fill(a, .false.)
print '(a)', 'untouched'
call fill(a, .true.)
contains
subroutine fill(x, wanted)
integer :: x(4)
logical :: wanted
!$acc serial {clause}(x)
if (wanted) x = 1
!$acc end serial
end subroutine
end
"""


def test_queued_work_is_done_only_when_it_is_waited_for(pyflang):
    pyflang.write("a.f90", WAITS)
    pyflang.succeed("-fopenacc", "a.f90")
    assert pyflang.run("./a.out", env=SIM).stdout.splitlines() == ["1", " 1 1", "2"]


def test_nowait_is_deferred_as_on_a_gpu(pyflang):
    pyflang.write("a.f90", NOWAIT)
    pyflang.succeed("-fopenmp", gpu.ARCHITECTURE_FLAG, "a.f90")
    assert pyflang.run("./a.out", env=SIM).stdout == "1\n2\n"


@pytest.mark.parametrize("clause", ["no_create", "deviceptr"])
def test_a_kernel_stops_at_the_hosts_memory(pyflang, clause):
    pyflang.write("a.f90", ON_HOST.format(clause=clause))
    pyflang.succeed("-fopenacc", "a.f90")
    result = pyflang.run("./a.out", env=SIM)
    assert result.returncode != 0 and result.stdout == "untouched\n"
    assert "a.f90:9:7: error: the kernel uses 'x', which is in the host's memory" in result.stderr
    assert pyflang.run("./a.out", env={"PYFLANG_DEVICE": "cpu"}).returncode == 0
