"""Random valid programs print the same however they are compiled and wherever they run."""

import shutil

from harness.programs.source import fixtures, source

BATCH = 20
PEERS = ["gfortran", "flang-22"]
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


def _peer_lines(pyflang, peer):
    """Those of the seeds that it gets through: the peers have faults of their own."""
    if pyflang.run(peer, "-w", "fixtures.f90", "random.f90").returncode:
        return []
    return pyflang.run("./a.out").stdout.splitlines()


def test_builds_agree(pyflang, seeds):
    pyflang.write("fixtures.f90", fixtures())
    pyflang.write("random.f90", source(seeds))
    pyflang.succeed("-c", "-O0", "fixtures.f90")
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
    if all(map(shutil.which, PEERS)):
        unconfirmed = set(expected)
        for peer in PEERS:
            unconfirmed -= set(_peer_lines(pyflang, peer) if unconfirmed else ())
        assert not [line.split()[0] for line in unconfirmed]
