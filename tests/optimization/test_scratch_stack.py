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


THREADS = """\
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
void fill_(int *);
void leave_(void) { pthread_exit(NULL); }
static void *work(void *unused) { return fill_(&(int){3 << 20}), unused; }
int main(void) {
  pthread_t thread;
  struct rusage before, after;
  getrusage(RUSAGE_SELF, &before);
  for (int i = 0; i < 60; i++)
    pthread_create(&thread, NULL, work, NULL), pthread_join(thread, NULL);
  getrusage(RUSAGE_SELF, &after);
  printf("%ld", (after.ru_maxrss - before.ru_maxrss) >> 10);
}
"""


def test_a_thread_that_exits_frees_what_it_was_using(pyflang):
    pyflang.write("main.c", THREADS)
    body = "integer(1), volatile :: a(n), b(n)\na(::4096) = 1\nb(::4096) = 1\ncall leave()"
    pyflang.write("fill.f90", f"subroutine fill(n)\n{body}\nend\n")
    pyflang.succeed("main.c", "fill.f90")
    assert int(pyflang.run("./a.out").stdout) < 50  # megabytes, of the 360 that were filled
