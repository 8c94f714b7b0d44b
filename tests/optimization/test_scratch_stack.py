"""Where large automatic arrays are, and when their memory goes back to the system."""

import os

import pytest
from harness.compiler import require

pytestmark = pytest.mark.skipif(
    "sanitize" in os.environ.get("PYFLANG_RUNTIME_FLAGS", ""), reason="a sanitizer has the heap"
)

PEAK = """\
module peaks
contains
  integer function resident_megabytes()
    open (10, file='/proc/self/statm', action='read')
    read (10, *) ignored, resident_megabytes
    close (10)
    resident_megabytes = resident_megabytes/256
  end function
  subroutine fill(n, address)
    integer(8) :: address
    integer(1), volatile :: a(n)
    a(::4096) = 1
    address = loc(a)
  end subroutine
end module
use peaks
integer(8) :: first, second
integer(1), allocatable, volatile :: other(:)
call fill(100*2**20, first)
print '(l1)', resident_megabytes() > 90
call fill(90*2**20, second)
print '(l1)', first == second
allocate (other(100*2**20))
print '(l1)', resident_megabytes() < 50
call fill(100*2**20, first)
do i = 1, 30
  if (resident_megabytes() > 50) call sleep(1)
end do
print '(l1)', resident_megabytes() < 50
end
"""

OVERRUN = """\
call overrun(1000 + command_argument_count())
end
subroutine overrun(n)
  integer, volatile :: a(n), b(n)
  b(1) = 0
  a(n + 1) = 1
end
"""


def test_a_peak_is_reused_and_then_given_back(pyflang):
    pyflang.write("peak.f90", PEAK)
    pyflang.succeed("peak.f90")
    assert pyflang.run("./a.out").stdout.split() == ["T"] * 4


def test_valgrind_sees_an_overrun(pyflang):
    require("valgrind")
    pyflang.write("overrun.f90", OVERRUN)
    pyflang.succeed("overrun.f90")
    assert "0 bytes after a block of size 4,000" in pyflang.run("valgrind", "./a.out").stderr
