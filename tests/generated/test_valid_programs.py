"""Random valid programs print the same however they are compiled and wherever they run."""

from functools import partial

from harness import peers
from harness.programs.source import fixtures, source

BATCH = 20
DIRECTIVES = ["-fopenmp", "-fopenacc"]
BUILDS = [(["-O0"], [None]), (["-O3", "-march=native", *DIRECTIVES], ["cpu", "sim"])]
# These take turns, since each build costs as much as the two above.
OTHER_BUILDS = [(["-O3"], [None]), (["-O0", "-fcheck=all", *DIRECTIVES], ["cpu", "sim"])]


def pytest_generate_tests(metafunc):
    first, count = metafunc.config.getoption("seeds")
    starts = range(first, first + count, BATCH)
    metafunc.parametrize("seeds", [range(start, start + BATCH) for start in starts], ids=str)


def _lines(pyflang, device=None):
    result = pyflang.run("./a.out", env={"PYFLANG_DEVICE": device or "cpu", "OMP_NUM_THREADS": "3"})
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def _peer_lines(pyflang, peer, seeds):
    """Those of the seeds that it gets through: the peers have faults of their own."""
    pyflang.write("random.f90", source(seeds))
    if pyflang.run(peer, "-w", "fixtures.f90", "random.f90").returncode:
        return []
    return pyflang.run("./a.out").stdout.splitlines()


def _prepare(pyflang, seeds):
    pyflang.write("fixtures.f90", fixtures())
    pyflang.write("random.f90", source(seeds))
    pyflang.succeed("-c", "-O0", "fixtures.f90")


def test_builds_agree(pyflang, seeds):
    _prepare(pyflang, seeds)
    outputs = {}
    for flags, devices in [*BUILDS, OTHER_BUILDS[seeds[0] // BATCH % 2]]:
        pyflang.succeed(*flags, "random.f90", "fixtures.o")
        outputs |= {f"{' '.join(flags)} {device}": _lines(pyflang, device) for device in devices}
    expected = next(iter(outputs.values()))
    assert [int(line.split()[0]) for line in expected] == list(seeds)
    disagreements = [
        (seed, build)
        for build, lines in outputs.items()
        for seed, line, wanted in zip(seeds, lines, expected, strict=True)
        if line != wanted
    ]
    assert not disagreements


def test_a_peer_agrees(pyflang, seeds):
    peers.require()
    _prepare(pyflang, seeds)
    pyflang.succeed("-O0", "random.f90", "fixtures.o")
    expected = dict(zip(seeds, _lines(pyflang), strict=True))
    assert not peers.unconfirmed(expected, partial(_peer_lines, pyflang))
