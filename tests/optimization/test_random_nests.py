"""Random loop nests give the same bits whatever is done to them."""

from harness import random_transformations
from harness.loop_nests import program

from ftn.passes.loops import planner

NESTS = 25


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        first, count = metafunc.config.getoption("seeds")
        metafunc.parametrize("seed", range(first // 10, (first + count) // 10))


def _printed(pyflang, *flags):
    pyflang.succeed(*flags, "-ffp-contract=off", "-fverify-ir", "a.f90")
    return pyflang.run("./a.out").stdout.splitlines()


def test_optimized_nests_give_the_same_bits(pyflang, seed, monkeypatch):
    pyflang.write("a.f90", program(seed, NESTS))
    expected = _printed(pyflang, "-O0")
    assert len(expected) == 3 * NESTS
    assert _printed(pyflang, "-O2") == expected
    assert _printed(pyflang, "-O3", *["-march=native"] * (seed % 2)) == expected
    monkeypatch.setattr(planner, "STRATEGIES", random_transformations.strategies(seed))
    assert _printed(pyflang, "-O2", "-fno-trapping-math") == expected


def test_a_wrong_transformation_is_noticed(pyflang, monkeypatch):
    pyflang.write("a.f90", program(0, NESTS))
    expected = _printed(pyflang, "-O0")
    wrong = random_transformations.strategies(0, random_transformations.WRONG)
    monkeypatch.setattr(planner, "STRATEGIES", wrong[1:2])
    assert _printed(pyflang, "-O2", "-fno-trapping-math") != expected
