"""Checks that compile time and memory grow linearly.

Each program of `shapes.py` is compiled at one size and at ten times that size. The ratios are of
CPU time and of peak memory; the net ratio leaves out the time that an empty file takes.
"""

import argparse
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from shapes import SHAPES

BENCH = Path(__file__).resolve().parent
GROWTH = 10
ALLOWED = 12


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def cost_of(text: str, command: list[str], limit: int) -> Cost:
    """The time is infinite if the compiler fails, or uses more than `limit` seconds."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "shape.f90").write_text(text)
        child = subprocess.Popen(
            [*command, "-c", "shape.f90"],
            cwd=directory,
            env=os.environ | {"PYTHONPATH": str(BENCH.parent)},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (limit, limit)),
        )
        _, status, usage = os.wait4(child.pid, 0)
    seconds = float("inf") if status else usage.ru_utime + usage.ru_stime
    return Cost(seconds, usage.ru_maxrss / 1024)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--flags", default="-O2", help="as in --flags=-O0")
    parser.add_argument("--compiler", help="a peer to time in place of pyflang")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--limit", type=int, default=60, help="CPU seconds for one compilation")
    arguments = parser.parse_args()
    command = [arguments.compiler] if arguments.compiler else [sys.executable, "-m", "ftn"]
    command += [*shlex.split(arguments.flags), "-fopenmp", "-fopenacc"]
    empty = min(cost_of("subroutine s\nend\n", command, arguments.limit) for _ in range(3))
    print(f"{'':20}{'N':>7}{'s':>7}{'s, 10N':>8}{'ratio':>7}{'net':>7}{'MiB, 10N':>10}{'ratio':>7}")
    worst = 0.0
    for name in arguments.shapes or SHAPES:
        generate, size = SHAPES[name]
        size = round(size * arguments.scale)
        small, large = (
            cost_of(generate(n), command, arguments.limit) for n in (size, GROWTH * size)
        )
        time, memory = large.seconds / small.seconds, large.mebibytes / small.mebibytes
        net = (large.seconds - empty.seconds) / max(small.seconds - empty.seconds, 0.01)
        worst = max(worst, large.seconds if large.seconds == float("inf") else time, memory)
        print(
            f"{name:20}{size:7}{small.seconds:7.2f}{large.seconds:8.2f}{time:7.1f}{net:7.1f}"
            f"{large.mebibytes:10.0f}{memory:7.1f}",
            flush=True,
        )
    return int(worst > ALLOWED)


if __name__ == "__main__":
    sys.exit(main())
