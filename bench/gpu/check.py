"""`make gpu-check`: tests and times pyflang on this machine's GPU, within eight minutes.

Without a GPU everything runs on the emulator, and kernels are counted, not timed. A part that fails
or lacks a tool costs only its own rows of the table. Whole messages go to a log.
"""

import argparse
import os
import re
import statistics
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import programs
from programs import PYFLANG, ROOT, Failure, Overdue, Unavailable, output_of

from ftn.codegen.nvptx.installed import driver_version, installed_gpus

SECONDS = 450
RUN_SECONDS = 40  # for one program, so that a kernel that hangs leaves time for the others
CORES = len(os.sched_getaffinity(0))
MOST_TEST_PROCESSES = 8  # each may take a sixteenth of the GPU's memory for its heap
WORST_RATIO, WORST_MEAN = 1.3, 1.05
SANITIZED = {
    "memcheck": ["stencil", "columns", "particles", "sparse", "fluxes", "chain", "pipeline"],
    "racecheck": ["norms", "batches", "routine", "histogram", "transpose", "window"],
}
STARTUP_KERNELS = 200


class Check:
    def __init__(self, arguments, directory, log):
        self.directory, self.log = directory, log
        self.names, self.is_small = arguments.only or programs.NAMES, arguments.small
        self.gpus = [] if arguments.emulate else installed_gpus()
        self.architecture = f"sm_{self.gpus[0][1] if self.gpus else 80}"
        self.rows, self.has_failed = [], False
        self.fortran = cache(partial(self.build, programs.build_fortran))

    def row(self, subject, text):
        self.rows.append(f"{subject:12}{text}")
        print(self.rows[-1], file=self.log, flush=True)

    def fail(self, subject, failure):
        print(f"--- {subject}\n{failure}\n---", file=self.log, flush=True)
        is_missing = isinstance(failure, Unavailable)
        self.has_failed |= not is_missing
        first_line = str(failure).partition("\n")[0][:80]
        self.row(subject, f"{'skipped' if is_missing else 'FAILED'}: {first_line}")

    def build(self, builder, name):
        """In a directory of its own, since the programs' module files have one name."""
        return builder(name, tempfile.mkdtemp(dir=self.directory), self.architecture)


def attempt(action, *arguments):
    """The result, or the failure."""
    try:
        return action(*arguments)
    except Failure as failure:
        return failure


def on_all_cores(action, items):
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(partial(attempt, action), items))


# The parts.


def kernels(check):
    attempt(check.fortran, check.names[0])  # The first build also compiles the runtime.
    pairs = _timed(check) if check.gpus else _counted(check)
    ratios, cuda_failures = [], {}
    for name, ours, cuda in pairs:
        if isinstance(cuda, Failure):
            cuda_failures.setdefault(str(cuda), (f"{name}.cu", cuda))
            cuda = None
        if isinstance(ours, Failure):
            check.fail(name, ours)
        elif cuda and not ours.agrees_with(cuda):
            check.fail(name, Failure(f"the checksum is {ours.checksum}, not {cuda.checksum}"))
        else:
            text, ratio = (_times if check.gpus else _counts)(ours, cuda)
            check.row(name, text)
            ratios += [ratio] if ratio else []
    if ratios:
        mean = statistics.geometric_mean(ratios)
        aim = f"; the aims are {WORST_MEAN}, and {WORST_RATIO} for each" if check.gpus else ""
        check.row("mean", f"{mean:27.2f}   geometric, of {len(ratios)}{aim}")
    for subject, failure in cuda_failures.values():
        check.fail(subject, failure)


def _timed(check):
    """Everything is built first, so that nothing else runs while a program is timed."""
    check.row("ms", f"{'pyflang':>10}{'CUDA':>10}{'ratio':>7}{'first run':>12}{'CUDA':>10}")
    ours = on_all_cores(check.fortran, check.names)
    theirs = on_all_cores(partial(check.build, programs.build_cuda), check.names)

    def run(program):
        if isinstance(program, Failure):
            raise program
        return programs.run(program, *["small"] * check.is_small, timeout=RUN_SECONDS)

    for name, *versions in zip(check.names, ours, theirs, strict=True):
        yield name, *(attempt(run, version) for version in versions)


def _times(ours, cuda):
    if cuda is None:
        return f"{1e3 * ours.seconds:10.3f}{1e3 * ours.first_seconds:29.3f}", None
    ratio = ours.seconds / cuda.seconds
    best = f"{1e3 * ours.seconds:10.3f}{1e3 * cuda.seconds:10.3f}{ratio:7.2f}"
    first = f"{1e3 * ours.first_seconds:12.3f}{1e3 * cuda.first_seconds:10.3f}"
    return best + first + "  slow" * (ratio > WORST_RATIO), ratio


def _counted(check):
    check.row("PTX issued", f"{'pyflang':>10}{'CUDA':>10}{'ratio':>7}   launches, copies, waits")

    def cuda(name):
        directory = tempfile.mkdtemp(dir=check.directory)
        return programs.emulate(programs.build_emulated_cuda(name, directory))

    ours = on_all_cores(lambda name: programs.emulate(check.fortran(name)), check.names)
    return zip(check.names, ours, on_all_cores(cuda, check.names), strict=True)


def _counts(ours, cuda):
    def issued(result):
        return sum(launch.warp_instructions for launch in result.counts.launches)

    counts, ratio = ours.counts, issued(ours) / issued(cuda) if cuda else None
    beside = f"{issued(cuda):10}{ratio:7.2f}" if cuda else ""
    calls = f"{len(counts.launches)}, {len(counts.uploads + counts.downloads)}, {counts.waits}"
    return f"{issued(ours):10}{beside:17}   {calls}", ratio


def startup(check):
    """The first launch of a program with many kernels, and the first launches of them all."""
    loop = "!$acc parallel loop\ndo i = 1, n\na(i) = sqrt(a(i) + {0}) + exp(-a(i)/{0})\nend do\n"
    first, *others = (loop.format(number + 1) for number in range(STARTUP_KERNELS))
    source = check.directory / "startup.f90"
    source.write_text(
        "include 'benchmark.inc'\nuse benchmark\nparameter (n = 256)\nreal(dp) :: a(n) = 0.5_dp\n"
        f"!$acc data copy(a)\ndo while (repeating())\n{first}if (sized(1, 2) == 1) cycle\n"
        f"{''.join(others)}end do\n!$acc end data\ncall report(checksum(a, n))\nend\n"
    )
    flags = ["-O3", "-fopenacc", f"--offload-arch={check.architecture}", "-I", programs.KERNELS]
    output_of([*PYFLANG, *flags, source, "-o", "startup"], check.directory)
    program = check.directory / "startup"
    if not check.gpus:
        loads = programs.emulate(program).counts.loads
        check.row("start-up", f"one launch of {STARTUP_KERNELS} kernels loads {', '.join(loads)}")
        return
    from_ptx = {"CUDA_FORCE_PTX_JIT": "1", "CUDA_CACHE_DISABLE": "1"}
    for form, settings in (("machine code", {}), ("PTX", from_ptx)):
        run = partial(programs.run, program, settings=settings, timeout=RUN_SECONDS)
        text = f"from {form}: one kernel {1e3 * run('small').first_seconds:.1f} ms"
        if not check.is_small and not settings:
            text += f", all {STARTUP_KERNELS} {1e3 * run().first_seconds:.1f} ms"
        check.row("start-up", text)


def tests(check):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    command += ["tests/offload", "tests/gpu", *["--device=gpu"] * bool(check.gpus)]
    if find_spec("xdist"):
        command += ["-n", min(CORES, MOST_TEST_PROCESSES)]
    try:
        check.row("tests", output_of(command, ROOT, timeout=SECONDS).splitlines()[-1])
    except Failure as failure:
        totals = re.findall(r"^\d+ \w+.* in [\d.]+s.*", str(failure), re.MULTILINE)
        heading = "out of time, after " * isinstance(failure, Overdue)
        check.fail("tests", Failure(f"{heading}{totals[-1]}\n{failure}") if totals else failure)
        for name in re.findall(r"^(?:FAILED|ERROR) (tests/\S+)", str(failure), re.MULTILINE)[:6]:
            check.row("", name)


def sanitizer(check):
    if not check.gpus:
        raise Unavailable("it needs a GPU; the emulator makes checks of its own")
    # The runtime asks for variables that a module may lack, which is no error.
    command = [programs.tool("compute-sanitizer"), "--report-api-errors=no", "--error-exitcode=9"]
    for kind, names in SANITIZED.items():
        clean, sample = 0, [name for name in names if name in check.names]
        for name in sample:
            try:
                words = [*command, f"--tool={kind}", check.fortran(name), "small"]
                output_of(words, check.directory, {"PYFLANG_DEVICE": "gpu"}, RUN_SECONDS)
                clean += 1
            except Failure as failure:
                if refusal := re.search(r"Device not supported|Failed to initialize", str(failure)):
                    raise Unavailable(f"{refusal[0]}\n{failure}") from None
                found = re.search(r"^=+ (?!COMPUTE-SANITIZER)(\S.*)", str(failure), re.MULTILINE)
                summary = f"{found[1]}\n" if found else ""
                check.fail(kind, Failure(f"{name}: {summary}{failure}"))
        check.row(kind, f"{clean} of {len(sample)} programs are clean")


def threads(check):
    """OpenMP loops, and OpenACC loops on the cores."""
    for name in ("threads", "accelerator"):
        flags = ["-O3", "-march=native", "-fopenmp", "-fopenacc"]
        source = ROOT / "bench" / "kernels" / f"{name}.f90"
        output_of([*PYFLANG, *flags, source, "-o", name], check.directory)

        def rows(count, name=name):
            settings = {"OMP_NUM_THREADS": str(count), "PYFLANG_DEVICE": "cpu"}
            printed = output_of([f"./{name}"], check.directory, settings, RUN_SECONDS)
            words = (line.split() for line in printed.splitlines())
            return {kernel: programs.Result(float(t), 0, float(sum)) for kernel, t, sum in words}

        one, every = rows(1), rows(CORES)
        if wrong := [kernel for kernel in one if not one[kernel].agrees_with(every[kernel])]:
            raise Failure(f"the checksums of {', '.join(wrong)} depend on the number of threads")
        gains = (f"{kernel} {one[kernel].seconds / every[kernel].seconds:.1f}" for kernel in one)
        check.row(f"{CORES} threads", f"speed-up: {', '.join(gains)}")


# Each with the seconds that the earlier ones must leave for it.
PARTS = {kernels: 0, tests: 140, sanitizer: 40, startup: 40, threads: 30}


def main():
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=parts, help="default: all")
    parser.add_argument("--only", action="append", choices=programs.NAMES, metavar="KERNEL")
    parser.add_argument("--small", action="store_true", help="time the emulator's sizes")
    parser.add_argument("--emulate", action="store_true", help="even if there is a GPU")
    parser.add_argument("--log", type=Path, default=ROOT / "build" / "gpu-check.log")
    arguments = parser.parse_args()
    chosen, started = [parts[name] for name in arguments.part or parts], time.monotonic()
    arguments.log.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as directory, arguments.log.open("w") as log:
        check = Check(arguments, Path(directory), log)
        device = f"{check.gpus[0][0]}, {driver_version()}" if check.gpus else "the emulator"
        check.row("device", f"{device} ({check.architecture}), {CORES} cores")
        while chosen:
            part = chosen.pop(0)
            print(f"{time.monotonic() - started:3.0f} s  {part.__name__}", flush=True)
            programs.deadline = started + SECONDS - sum(PARTS[later] for later in chosen)
            try:
                part(check)
            except Failure as failure:
                check.fail(part.__name__, failure)
            except Exception as error:
                check.fail(part.__name__, Failure(f"{error!r}\n{traceback.format_exc()}"))
        verdict = "FAILED" if check.has_failed else "passed"
        check.row(verdict, f"in {time.monotonic() - started:.0f} s; see {arguments.log}")
    print("", *check.rows, sep="\n")
    return int(check.has_failed)


if __name__ == "__main__":
    sys.exit(main())
