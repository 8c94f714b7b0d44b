"""The variables that choose a device, and those that trace it."""

import re

import pytest

WHERE = """
use omp_lib
use openacc
logical :: omp_host, acc_host
!$omp target map(from: omp_host)
omp_host = omp_is_initial_device()
!$omp end target
!$acc serial copyout(acc_host)
acc_host = acc_on_device(acc_device_host)
!$acc end serial
print '(2l1)', omp_host, acc_host
end
"""

SOLVER = """\
real :: u(100), v(100), w(100), f(100), total
u = 1
f = 2
!$acc data create(u, v, w, f) copyin(u) copyin(f) copyout(w)
do step = 1, 3
  f = f + 1
  !$acc update device(f)
  !$acc parallel loop
  do i = 1, 100
    v(i) = u(i) + f(i)
  end do
  !$acc parallel loop
  do i = 1, 100
    u(i) = v(i)/2
  end do
  !$acc update self(u)
  u(1) = 0
  !$acc update device(u)
end do
!$acc parallel loop
do i = 1, 100
  w(i) = 2*u(i)
end do
!$acc end data
print *, sum(w)
end
"""


def test_choosing_a_device(pyflang):
    pyflang.write("a.f90", WHERE)
    pyflang.succeed("-O0", "-fopenmp", "-fopenacc", "a.f90")

    def run(**env):
        result = pyflang.run("./a.out", env={"PYFLANG_DEVICE": ""} | env)
        return result.stdout.strip() if result.returncode == 0 else result.stderr

    assert run() == run(PYFLANG_DEVICE="cpu") == "TT"
    assert run(PYFLANG_DEVICE="sim") == run(ACC_DEVICE_TYPE="SIM") == "FF"
    assert run(PYFLANG_DEVICE="sim", ACC_DEVICE_TYPE="host") == "FT"
    assert run(PYFLANG_DEVICE="sim", OMP_TARGET_OFFLOAD="disabled") == "TF"
    assert run(PYFLANG_DEVICE="sim", OMP_DEFAULT_DEVICE="1") == "TF"
    assert run(PYFLANG_DEVICE="sim", OMP_TARGET_OFFLOAD="mandatory") == "FF"
    assert "a.f90:5:7: error: OMP_TARGET_OFFLOAD is mandatory" in run(
        OMP_TARGET_OFFLOAD="mandatory"
    )
    assert "PYFLANG_DEVICE is 'tpu'" in run(PYFLANG_DEVICE="tpu")
    assert "PYFLANG_DEVICE is 'gpu'" in run(PYFLANG_DEVICE="gpu")
    assert "PYFLANG_TRACE is 'all'" in run(PYFLANG_TRACE="all")


def traced(pyflang, source, trace):
    pyflang.write("a.f90", source)
    pyflang.succeed("-O0", "-fopenacc", "a.f90")
    result = pyflang.run("./a.out", env={"PYFLANG_DEVICE": "sim", "PYFLANG_TRACE": trace})
    assert result.returncode == 0, result.stderr
    return result.stderr


def test_log_and_profile(pyflang):
    text = traced(pyflang, SOLVER.replace("f + 1", "f"), "data,profile")
    assert "a.f90:4:7: allocate v(1:100), 400 bytes\n" in text
    assert text.count("a.f90:16:9: to host u(1:100), 400 bytes\n") == 3
    assert re.search(r" 3 +\S+ +1200  a.f90:7:9: to device f \(2 with unchanged data\)\n", text)
    assert re.search(r" 3 +\S+ +1200  a.f90:18:9: to device u\n", text)
    assert re.search(r" 3 +\S+ +0  a.f90:8:9: launch\n", text)


def test_the_profile_leads_with_totals_and_the_costliest_rows(pyflang):
    totals, rows = (part.splitlines() for part in traced(pyflang, SOLVER, "profile").split("\n\n"))
    assert [line.split(maxsplit=4)[1::3] for line in totals[1:]] == [
        ["7", "total: launch"],
        ["4", "total: to host"],
        ["8", "total: to device"],
    ]
    seconds = [float(line.split()[2]) for line in rows]
    assert len(seconds) == 9 and seconds == sorted(seconds, reverse=True)


def test_mandatory_when_libgomp_knows_of_no_device(pyflang):
    """From version 13, its default device is then omp_invalid_device."""
    pyflang.write("newer.c", "int omp_get_default_device(void) { return -4; }\n")
    pyflang.write("a.f90", WHERE.replace("print", "print '(i0)', omp_get_default_device()\nprint"))
    pyflang.succeed("-O0", "-fopenmp", "-fopenacc", "a.f90", "newer.c")
    result = pyflang.run(
        "./a.out", env={"PYFLANG_DEVICE": "sim", "OMP_TARGET_OFFLOAD": "mandatory"}
    )
    assert (result.stdout, result.stderr) == ("0\nFF\n", "")


def test_nothing_is_stale(pyflang):
    assert traced(pyflang, SOLVER, "stale") == ""


@pytest.mark.parametrize(
    ("dropped", "warning", "note"),
    [
        ("copyin(u)", "8:9: warning: 'u' is read here, but the device copy was never", "4:7"),
        ("!$acc update device(f)", "8:9: warning: 'f' is read here, but the device copy is", "4:7"),
        ("!$acc update self(u)", "18:9: warning: 'u' has results on the device", "12:9"),
        ("copyout(w)", "4:7: warning: 'w' leaves the device with results", "20:7"),
    ],
)
def test_stale(pyflang, dropped, warning, note):
    first, second, *_ = traced(pyflang, SOLVER.replace(dropped, ""), "stale").splitlines()
    assert first.startswith(f"a.f90:{warning}")
    assert second.startswith(f"a.f90:{note}: note: ")
    assert dropped.removeprefix("!$acc ") in second
