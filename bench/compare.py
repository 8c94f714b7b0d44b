"""Times compiling and running Fortran programs with pyflang and with the installed peers.

A program prints one line for each kernel: its name, its seconds and a checksum. A ratio is the
faster peer's time over pyflang's, so above 1 pyflang wins. Checksums must agree.
"""

import argparse
import math
import os
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

BENCH = Path(__file__).resolve().parent
PEER_NAMES = [["gfortran-16", "gfortran"], ["flang-22", "flang", "flang-new"]]
TOLERANCE = 1e-9


@dataclass
class Result:
    """One compiler's figures for one program."""

    compile_seconds: float = math.inf
    seconds: dict[str, float] = field(default_factory=dict)
    checksums: dict[str, float] = field(default_factory=dict)


def installed_peers() -> list[str]:
    found = (next(filter(shutil.which, names), None) for names in PEER_NAMES)
    return [name for name in found if name]


def command_for(compiler: str, source: Path, flags: str) -> list[str]:
    text = source.read_text(errors="replace").lower()
    command = [sys.executable, "-m", "ftn"] if compiler == "pyflang" else [compiler]
    command += [*shlex.split(flags), "-I", str(source.parent), str(source)]
    is_flang = compiler != "pyflang" and "flang" in Path(compiler).name
    if "!$omp" in text:
        command.append("-fopenmp")
    if "!$acc" in text and not is_flang:  # flang generates no code for OpenACC
        command.append("-fopenacc")
    return [*command, "-fveclib=libmvec"] if is_flang else command


def measure(command: list[str], directory: Path, threads: int, result: Result) -> None:
    """Compile and run once, keeping the best times so far."""
    environment = os.environ | {"OMP_NUM_THREADS": str(threads), "PYTHONPATH": str(BENCH.parent)}

    def run(words: list[str]) -> str:
        return subprocess.run(
            words, cwd=directory, env=environment, check=True, capture_output=True, text=True
        ).stdout

    started = time.perf_counter()
    run([*command, "-o", "program"])
    result.compile_seconds = min(result.compile_seconds, time.perf_counter() - started)
    number = r"[-+]?\d[-+.\dEe]*"
    rows = re.findall(rf"^\s*(\w+)\s+({number})\s+(\S+)\s*$", run(["./program"]), re.MULTILINE)
    for name, seconds, checksum in rows:
        result.seconds[name] = min(float(seconds), result.seconds.get(name, math.inf))
        result.checksums[name] = float(checksum)


def measure_all(source: Path, arguments: argparse.Namespace) -> dict[str, Result]:
    """The compilers take turns, so that a busy moment does not fall on one alone."""
    results = {compiler: Result() for compiler in ["pyflang", *arguments.peer]}
    for _ in range(arguments.repeats):
        for compiler, result in list(results.items()):
            with tempfile.TemporaryDirectory() as directory:
                command = command_for(compiler, source, arguments.flags)
                try:
                    measure(command, Path(directory), arguments.threads, result)
                except subprocess.CalledProcessError as error:
                    print(f"{compiler} failed on {source.name}:\n{error.stderr[-600:]}")
                    del results[compiler]
    return results


def print_row(name: str, times: list[float], remark: str = "") -> float | None:
    ratio = min(times[1:]) / times[0] if times[1:] and times[0] else None
    cells = "".join(f"{seconds:12.4f}" for seconds in times)
    print(f"{name:18}{cells}{'' if ratio is None else f'{ratio:8.2f}'}{remark}")
    return ratio


def report(source: Path, results: dict[str, Result]) -> bool:
    """Print the table, and say whether all the checksums agree."""
    ours, *peers = results.values()
    heading = "".join(f"{Path(compiler).name[:11]:>12}" for compiler in results)
    print(f"\n{source.name:18}{heading}{'ratio':>8}")
    ratios, all_agree = [], True
    for name in dict.fromkeys(name for result in results.values() for name in result.seconds):
        sums = [result.checksums.get(name, math.nan) for result in results.values()]
        agrees = all(math.isclose(sums[0], other, rel_tol=TOLERANCE) for other in sums)
        all_agree &= agrees
        times = [result.seconds.get(name, math.inf) for result in results.values()]
        ratios.append(print_row(name, times, "" if agrees else f"  CHECKSUMS DIFFER: {sums}"))
    if known := [ratio for ratio in ratios if ratio]:
        print(f"{'geometric mean':{18 + 12 * len(results)}}{statistics.geometric_mean(known):8.2f}")
    print_row("compile and link", [result.compile_seconds for result in (ours, *peers)])
    return all_agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="default: bench/kernels/*.f90")
    parser.add_argument("--peer", action="append", help="a compiler; default: those installed")
    parser.add_argument("--flags", default="-O3 -march=native", help="default: %(default)s")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeats", type=int, default=2, help="default: %(default)s")
    arguments = parser.parse_args()
    arguments.peer = arguments.peer or installed_peers()
    # The peers put large temporaries on the stack.
    largest = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (largest, largest))
    print(f"{arguments.flags}, {arguments.threads} threads; seconds")
    succeeded = True
    for source in arguments.sources or sorted((BENCH / "kernels").glob("*.f90")):
        results = measure_all(source.resolve(), arguments)
        succeeded &= "pyflang" in results and report(source, results)
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
