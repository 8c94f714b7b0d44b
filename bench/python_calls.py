"""Compares pyflang.load with f2py: the cost of a call, of the first load, and of a cached one.

f2py needs gfortran, meson and ninja on the PATH. Each figure is the least of several runs, taken in
turns. Calls are timed in CPU time; builds and loads in both that and wall time.
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np

import pyflang

SOURCE = Path(__file__).with_suffix(".f90")
CALLS = {
    "no arguments": "nothing()",
    "two reals, and a result": "hypotenuse(3.0, 4.0)",
    "the same by keyword": "hypotenuse(a=3.0, b=4.0)",
    "two integers in, two out": "divide(17, 5)",
    "two assumed-shape arrays": "axpy(0.0, x, y)",
    "an explicit-shape matrix": "trace(a, 4)",
    "a new array returned": "ramp(8)",
    "a string": "blanks('text  ')",
    "a Python callback": "apply(identity, 1.0)",
    "a strided array of 10,000": "axpy(0.0, strided, long)",
}
LOAD = """
import time, numpy
clocks = lambda: (time.perf_counter(), time.process_time())
before = clocks()
import pyflang
pyflang.load({!r}, "-O3").page.hypotenuse(3.0, 4.0)
print(*(b - a for a, b in zip(before, clocks())))
"""


def timed(command, directory):
    """Gives wall and CPU seconds, and the output."""
    before, started = os.times(), time.perf_counter()
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=True)
    after = os.times()
    return time.perf_counter() - started, sum(after[2:4]) - sum(before[2:4]), done.stdout


def compare_builds(directory, runs):
    """Both builds are whole commands, from the start of Python."""
    source, found = directory / "page.f90", {"f2py build": [], "first load": [], "cached load": []}
    load = [sys.executable, "-c", LOAD.format(str(source))]
    f2py = [sys.executable, "-m", "numpy.f2py", "-c", "--backend", "meson", "-m", "theirs", source]
    for run in range(runs):
        source.write_text(f"{SOURCE.read_text()}! {run}\n")
        found["f2py build"].append(timed(f2py, directory)[:2])
        found["first load"].append(timed(load, directory)[:2])
        found["cached load"].append([float(word) for word in timed(load, directory)[2].split()])
    print(f"{'':28}{'wall ms':>10}{'CPU ms':>10}")
    for name, times in found.items():
        wall, cpu = (1000 * min(column) for column in zip(*times, strict=True))
        print(f"{name:28}{wall:10.0f}{cpu:10.0f}")


def compare_calls(libraries, runs):
    data = {"x": np.ones(8), "y": np.ones(8), "a": np.eye(4, order="F"), "identity": lambda x: x}
    data |= {"strided": np.ones(20000)[::2], "long": np.ones(10000)}
    print(f"\n{'ns for a call with':28}{'pyflang':>10}{'f2py':>10}")
    for label, call in CALLS.items():
        name = call.partition("(")[0]
        functions = [getattr(lib if name == "apply" else lib.page, name) for lib in libraries]
        spaces = [data | {name: function} for function in functions]
        assert np.array_equal(*(eval(call, space) for space in spaces)), call
        timers = [timeit.Timer(call, timer=time.process_time, globals=space) for space in spaces]
        count = 2000 if "strided" in call else 50000
        samples = [[timer.timeit(count) / count for timer in timers] for _ in range(3 * runs)]
        ours, theirs = (1e9 * min(column) for column in zip(*samples, strict=True))
        print(f"{label:28}{ours:10.0f}{theirs:10.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    ours = pyflang.load(SOURCE, "-O3")  # which also builds the runtime, once for each installation
    with tempfile.TemporaryDirectory() as directory:
        compare_builds(Path(directory), runs)
        sys.path.insert(0, directory)
        compare_calls([ours, importlib.import_module("theirs")], runs)


if __name__ == "__main__":
    main()
