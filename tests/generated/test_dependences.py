"""Loops with dependences give the results of sequential execution, wherever they run."""

import re

from harness import peers
from harness.programs.dependences import ROUND, module, program, source

FLAGS = ["-fopenmp", "-fopenacc", "-fcray-pointer", "-w"]
LAG = 60_000  # steps of arithmetic: time enough for a sleeping thread to wake
# Batches take turns. A module in the same file shows its bodies, and in another its summaries.
BUILDS = [
    ("-O0", "device", True),
    ("-O2", "host", False),
    ("-O0", "host", True),
    ("-O1", "device", False),
]


def pytest_generate_tests(metafunc):
    if "batch" in metafunc.fixturenames:
        first, count = metafunc.config.getoption("seeds")
        start = first // ROUND
        metafunc.parametrize("batch", range(start, start + max(2, -(-count // ROUND))))


def _seeds(batch):
    return range(batch * ROUND, (batch + 1) * ROUND)


def _lines(pyflang, device="cpu", place="host", lag=0):
    environment = {"PYFLANG_DEVICE": device, "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
    result = pyflang.run("./a.out", lag, place, env=environment)
    assert result.returncode == 0, f"{result.stdout[-200:]}{result.stderr}"
    return result.stdout.splitlines()


def _sequential(pyflang, seeds):
    pyflang.write("whole.f90", module() + source(seeds))
    pyflang.succeed("-O0", "-fcray-pointer", "-w", "whole.f90")
    lines = _lines(pyflang)
    assert [int(line.split()[0]) for line in lines] == list(seeds)
    return lines


def test_parallel_runs_agree(pyflang, batch):
    seeds, (level, place, is_whole) = _seeds(batch), BUILDS[batch % len(BUILDS)]
    expected = _sequential(pyflang, seeds)
    pyflang.write("routes.f90", module())
    pyflang.write("cases.f90", source(seeds))
    files = ["whole.f90"] if is_whole else ["routes.f90", "cases.f90"]
    pyflang.succeed(level, *FLAGS, f"-fdo-concurrent={place}", *files)
    for device in ("cpu", "sim"):
        lines = zip(seeds, _lines(pyflang, device, place, LAG), expected, strict=True)
        wrong = [seed for seed, line, wanted in lines if line != wanted]
        assert not wrong, f"on {device}, of {wrong}:\n{program(wrong[0])}"


def test_many_loops_are_spread(pyflang):
    """Otherwise their agreement would show nothing."""
    pyflang.write("whole.f90", module() + source(_seeds(0)))
    ir = pyflang.succeed(*FLAGS, "-fdo-concurrent=device", "-emit-ir=lower", "whole.f90").stdout
    cases = re.split(r"func\.func", ir)
    assert sum(bool(re.search(r"acc\.loop.*gang", case)) for case in cases) > ROUND // 4


def test_a_peer_agrees(pyflang):
    """Sequential execution has temporaries and finalizers too, which only a peer can judge."""
    peers.require()
    seeds = _seeds(0)

    def run_peer(peer, some):
        pyflang.write("peer.f90", module() + source(some))
        flags = ["-fcray-pointer"] * (peer == "gfortran")
        if pyflang.run(peer, "-w", *flags, "peer.f90").returncode:
            return []
        return pyflang.run("./a.out", 0, "host").stdout.splitlines()

    expected = dict(zip(seeds, _sequential(pyflang, seeds), strict=True))
    assert not peers.unconfirmed(expected, run_peer)
