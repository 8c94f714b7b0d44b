import os

import pytest
from harness.loop_nests import program


@pytest.mark.parametrize("seed", range(int(os.environ.get("PYFLANG_TEST_NESTS", "1"))))
def test_optimized_nests_give_the_same_bits(pyflang, seed):
    pyflang.write("a.f90", program(seed, nests=40))
    printed = []
    for level in ("-O0", "-O3"):
        pyflang.succeed(level, "-ffp-contract=off", "-fverify-ir", "a.f90")
        printed.append(pyflang.run("./a.out").stdout.splitlines())
    assert len(printed[0]) == 3 * 40
    assert printed[0] == printed[1]
