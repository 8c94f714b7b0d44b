"""Another compiler's OpenMP code waits for target tasks, and knows nothing of streams."""

import pytest

MAIN = """\
integer :: a(4) = 0
!$omp parallel num_threads(2)
!$omp single
!$omp target nowait map(a)
a = 7
!$omp end target
call join()
print '(i0)', sum(a)
!$omp end single
!$omp end parallel
end
"""
JOIN = "void join_(void) {\n#pragma omp taskwait\n}\n"


def build_c(pyflang, *flags):
    pyflang.write("join.c", JOIN)
    assert pyflang.run("cc", "-fPIC", *flags, "join.c").returncode == 0


@pytest.mark.parametrize(
    "flags", [["-c", "-o", "join.o"], ["-shared", "-o", "./libjoin.so"]], ids=["object", "library"]
)
def test_a_taskwait_in_c_waits_for_the_work(pyflang, emulated, flags):
    build_c(pyflang, "-fopenmp", *flags)
    emulated.build(MAIN, "-fopenmp", flags[-1])
    assert emulated.run(PYFLANG_DEVICE="sim").stdout == "28\n"
    assert emulated.run().stdout == "28\n"


def test_plain_c_leaves_the_work_on_its_queue(pyflang, emulated):
    build_c(pyflang, "-c")
    emulated.build(MAIN, "-fopenmp", "join.o", "-Wl,--gc-sections")
    assert emulated.run(PYFLANG_DEVICE="sim").stdout == "0\n"  # nothing has waited
