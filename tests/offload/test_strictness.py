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


FIRSTPRIVATE = """\
integer, target :: a(4) = 1
integer, pointer :: p(:)
p => a
!$acc data copy(a) if(command_argument_count() > 0)
!$acc serial firstprivate(p)
p(2) = 7
!$acc end serial
!$acc end data
print '(i0)', a(2)
end
"""


def test_a_firstprivate_pointer_leads_to_the_devices_copy(pyflang):
    pyflang.write("a.f90", FIRSTPRIVATE)
    pyflang.succeed("-fopenacc", "a.f90")
    assert "uses 'p', which is in the host's" in pyflang.run("./a.out", env=SIM).stderr
    assert pyflang.run("./a.out", "present", env=SIM).stdout == "7\n"


AS_NUMBER = """\
use iso_c_binding
integer, target :: a(4)
integer, pointer :: view(:)
integer :: pointee(4)
pointer (number, pointee)
type(c_ptr) :: address
a = 1
!$acc data copy(a)
!$acc host_data use_device(a) if(command_argument_count() > 0)
address = c_loc(a)
number = loc(a)
!$acc end host_data
!$acc serial private(view)
{statements}
!$acc end serial
!$acc end data
print '(i0)', a(2)
end
"""
THROUGH = {
    "view": "call c_f_pointer(address, view, [4]); view(2) = 7",
    "pointee": "call set(number)",
}
CRAY = (
    "subroutine set(number)\npointer (number, pointee)\ninteger pointee(4)\npointee(2) = 7\nend\n"
)


@pytest.mark.parametrize("name", THROUGH)
def test_a_kernel_stops_at_a_host_address_in_a_number(pyflang, name):
    pyflang.write("a.f90", AS_NUMBER.format(statements=THROUGH[name]) + CRAY)
    pyflang.succeed("-fopenacc", "a.f90")
    assert f"uses '{name}', which is in the host's" in pyflang.run("./a.out", env=SIM).stderr
    assert pyflang.run("./a.out", "device", env=SIM).stdout == "7\n"


def test_named_devices_stand_in_for_the_gpu(pyflang):
    count = "acc_get_num_devices(acc_device_nvidia)"
    choice = f"call acc_set_device_num(mod(3, {count}), acc_device_nvidia)"
    pyflang.write("a.f90", f"use openacc\n{choice}\nprint '(i0)', {count}\nend\n")
    pyflang.succeed("-fopenacc", gpu.ARCHITECTURE_FLAG, "a.f90")
    for device, expected in {"cpu": "1\n", "sim:2": "2\n"}.items():
        assert pyflang.run("./a.out", env={"PYFLANG_DEVICE": device}).stdout == expected
