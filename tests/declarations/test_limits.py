"""Input past a documented limit is refused in seconds, with a place, in little memory."""

import sys
from pathlib import Path

import pytest

import ftn


def _doubling(first, step):
    return first + "".join(step.format(old=n, new=n + 1) for n in range(40))


PAST_LIMITS = {
    "elements": ("integer, parameter :: a(*) = [(i, i = 1, 2000000000)]", "at most 16777216"),
    "doubled string": (
        _doubling(
            "character(*), parameter :: s0 = 'ab'",
            "\ncharacter(*), parameter :: s{new} = s{old} // s{old}",
        ),
        "at most 16777216",
    ),
    "steps": (
        "integer, parameter :: n = sum([(((1, i = 1, 0), j = 1, 10**7), k = 1, 10**6)])",
        "at most 2097152 steps",
    ),
    "matmul": ("real, parameter :: a(999, 999) = 1, b(999, 999) = matmul(a, a)", "2097152 steps"),
    "initializer": ("integer :: a(2000000000) = 1", "at most 256 MiB"),
    "data": ("integer a(1000000000)\ndata a(1000000000) /7/", "at most 256 MiB"),
    "first element": ("integer a(2000000000)\ndata a(1) /7/", "at most 1 GiB"),
    "default initialization": (
        "type t\nreal :: a(1000) = 1\nend type\ntype(t), save :: x(1000000)",
        "at most 256 MiB",
    ),
    "scattered data": ("integer a(2000000000)\ndata a(::2) /1000000000*1/", "at most 4194304"),
    "statement functions": (
        _doubling("f0(x) = x + 1", "\nf{new}(x) = f{old}(x) + f{old}(x)"),
        "more than 4096 references",
    ),
    "components": (
        _doubling(
            "type t0\ninteger :: i = 1\nend type", "\ntype t{new}\ntype(t{old}) a, b\nend type"
        ),
        "more than 262144 components",
    ),
    "includes": ("include 'a.f90'\n" * 2, "includes are nested more than"),
    "parentheses": ("x = " + "(" * 5000 + "1" + ")" * 5000, "nested"),
    "constructs": ("do\n" * 5000 + "end do\n" * 5000, "nested"),
}
WITHIN_LIMITS = {
    "zeros": "real :: a(2000000000) = 0\ninteger b(1000000000)\ndata b /1000000000*0/",
    "continuation lines": "read *, x\nprint *, x" + " &\n, x" * 255,
    "terms": "read *, x\nprint *, x" + " &\n + x" * 10_000,
    "branches": "read *, i\nif (i < 0) then\n"
    + "".join(f"else if (i == {n}) then\nj = {n}\n" for n in range(1000))
    + "end if\nprint *, j",
    "empty loops": "print *, [((((1, i = 1, 0), j = 1, 4000), k = 1, 4000), l = 1, 4000)]",
    "nested constructors": "character(:), allocatable :: s\nprint *, " + "[" * 40 + "s" + "]" * 40,
}


def _compile_capped(pyflang, text):
    pyflang.write("a.f90", text + "\nend\n")
    capped = f'ulimit -v {2 << 20}; ulimit -t 20; exec "$0" -m ftn -O0 -c a.f90'
    root = str(Path(ftn.__file__).parents[1])
    return pyflang.run("sh", "-c", capped, sys.executable, env={"PYTHONPATH": root})


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_refused(pyflang, name):
    text, message = PAST_LIMITS[name]
    result = _compile_capped(pyflang, text)
    first = result.stderr.partition("\n")[0]
    assert result.returncode == 1
    assert first.startswith("a.f90:") and message in first
    assert not (pyflang.directory / "a.o").exists()


@pytest.mark.parametrize("name", WITHIN_LIMITS)
def test_compiled(pyflang, name):
    result = _compile_capped(pyflang, WITHIN_LIMITS[name])
    assert result.returncode == 0, result.stderr
