"""gcov, gprof and AddressSanitizer."""

import re
import shutil

import pytest

SOURCE = """\
module m
contains
  subroutine work(a, n)
    real :: a(n)
    !$omp parallel do
    do i = 1, n
      if (a(i) > 2) a(i) = 0
    end do
  end subroutine
end module
use m
real, allocatable :: a(:)
allocate (a(100), source=1.)
do k = 1, 3
  call work(a, 100 + command_argument_count())
end do
if (a(1) > 5) then
  print *, 'never'
else if (a(1) > 0) then
  stop
end if
end
"""


@pytest.mark.skipif(not shutil.which("gcov"), reason="needs gcov")
def test_gcov_shows_the_counts_of_all_runs(pyflang):
    pyflang.write("a.f90", SOURCE)
    pyflang.succeed("--coverage", "-fopenmp", "-c", "a.f90", "-o", "object.o")
    pyflang.succeed("--coverage", "-fopenmp", "object.o")
    assert [pyflang.run("./a.out").returncode for _ in range(2)] == [0, 0]
    listing = pyflang.run("gcov", "-t", "object.o")
    counts = {int(line): n for n, line in re.findall(r"(?m)^ *([\d#]+): *(\d+):", listing.stdout)}
    expected = {3: "6", 5: "6", 7: "600", 15: "6", 18: "#####", 19: "2", 20: "2"}
    assert expected.items() <= counts.items() and not listing.stderr


@pytest.mark.skipif(not shutil.which("gprof"), reason="needs gprof")
def test_gprof_counts_calls(pyflang):
    pyflang.write("a.f90", SOURCE)
    pyflang.succeed("-pg", "-O0", "a.f90")
    pyflang.run("./a.out")
    assert re.search(r" 3 .* __m_MOD_work", pyflang.run("gprof", "-b", "-p").stdout)


def test_the_sanitizer_sees_past_the_end_of_an_allocation(pyflang):
    if "/" not in pyflang("-print-file-name=libasan.so").stdout:
        pytest.skip("needs libasan")
    pyflang.write("a.f90", SOURCE)
    pyflang.succeed("-g", "-fsanitize=address", "a.f90")
    quiet = {"ASAN_OPTIONS": "detect_leaks=0"}  # which needs ptrace
    assert pyflang.run("./a.out", env=quiet).returncode == 0
    report = pyflang.run("./a.out", "more", env=quiet).stderr
    assert "heap-buffer-overflow" in report and "a.f90:7" in report


def test_other_sanitizers_name_the_check_to_use(pyflang):
    assert "use -fcheck=races" in pyflang("-fsanitize=thread", "a.f90").stderr
