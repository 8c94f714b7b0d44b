"""Work on other cores: each pool waits for its own processes and no others."""

import os
import time

from ftn.driver.compiling.workers import Workers


def test_an_inner_pool_leaves_the_workers_of_an_outer_one():
    with Workers() as outer:
        outer.start("quick", lambda: 1)
        with Workers() as inner:
            inner.start("slow", lambda: time.sleep(0.2) or 0)
    assert (outer.status, inner.status) == (1, 0)


def test_a_small_file_before_one_that_is_compiled_in_parts(pyflang):
    body = "real :: a(:,:,:), b(:,:,:)\na = a + cshift(b, 1, 2)\nprint *, sum(a), minval(b)\nend\n"
    pyflang.write("small.f90", "subroutine tiny\nend\n")
    pyflang.write("big.f90", "".join(f"subroutine s{n}(a, b)\n{body}" for n in range(40)))
    pyflang.succeed("-O1", "-c", "small.f90", "big.f90")
    assert sorted(os.listdir(pyflang.directory)) == ["big.f90", "big.o", "small.f90", "small.o"]
