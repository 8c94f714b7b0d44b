"""Each program in `inputs` reads a number and makes that mistake; given 0, it makes none.

A comment `! 3: text` marks the line that mistake 3 is reported at, and part of the message.
"""

import re
from pathlib import Path

import pytest

INPUTS = Path(__file__).parent / "inputs"
FLAGS = {
    "undefined": ["-fcheck=undefined,pointer", "-fopenmp"],
    "dangling": ["-fcheck=dangling"],
    "overflow": ["-fcheck=overflow"],
    "lengths": ["-fcheck=all"],
    "status": ["-fcheck=all"],
    "calls": ["-fcheck=all", str(INPUTS / "callees.f90")],
    "races": ["-fcheck=races", "-fopenmp", "-fopenacc"],
}


@pytest.mark.parametrize("level", ["-O0", "-O3"])
@pytest.mark.parametrize("name", FLAGS)
def test_mistakes_are_reported_at_their_lines(pyflang, name, level):
    source = INPUTS / f"{name}.f90"
    pyflang.succeed(level, "-w", "-fverify-ir", *FLAGS[name], str(source))
    clean = pyflang.run("./a.out", stdin="0\n")
    assert (clean.returncode, clean.stderr) == (0, "")
    lines = enumerate(source.read_text().splitlines(), 1)
    marks = [
        (n, *found.groups()) for n, line in lines if (found := re.search(r"! (\d+): (.*)", line))
    ]
    assert len(marks) >= 6
    for line, number, message in marks:
        result = pyflang.run("./a.out", stdin=f"{number}\n")
        assert result.returncode == 2, number
        assert f"{name}.f90:{line}:" in result.stderr and message in result.stderr, result.stderr


def test_files_without_the_checks_mix_with_those_that_have_them(pyflang):
    pyflang.succeed("-c", str(INPUTS / "callees.f90"))
    checks = "-fcheck=all,undefined,dangling,overflow,races"
    pyflang.succeed(checks, "-w", str(INPUTS / "calls.f90"), "callees.o")
    assert pyflang.run("./a.out", stdin="0\n").returncode == 0


def test_the_thorough_checks_are_refused_for_a_gpu(pyflang):
    result = pyflang("-fcheck=races", "--offload-arch=sm_80", "-c", str(INPUTS / "races.f90"))
    assert result.returncode == 1 and "checked on the cores" in result.stderr


def test_the_plain_files_of_a_cuda_fortran_program_can_be_checked(pyflang):
    pyflang.write("k.cuf", "subroutine k\ninteger, device :: d(4)\nd = 1\nend\n")
    pyflang.write("p.f90", "call k\nprint *, x + 1\nend\n")
    for flag in ("-fcheck=undefined", "--coverage"):
        result = pyflang(flag, "k.cuf", "p.f90")
        assert result.returncode == 1 and "without -cuda" in result.stderr
    pyflang.succeed("-c", "k.cuf")
    pyflang.succeed("-c", "-fcheck=undefined", "--coverage", "p.f90")
    pyflang.succeed("-cuda", "-fcheck=undefined", "--coverage", "k.o", "p.o")
    assert "p.f90:2:1: error: 'x' is used" in pyflang.run("./a.out").stderr


def test_components_that_a_flag_initializes_have_values(pyflang):
    source = "type t\ninteger i\nend type\ntype(t) a\nblock\ntype(t) b\nprint *, a%i + b%i\n"
    pyflang.write("a.f90", source + "end block\nend\n")
    pyflang.succeed("-fcheck=undefined", "-finit-derived", "-finit-integer=7", "a.f90")
    assert pyflang.run("./a.out").stdout.split() == ["14"]
