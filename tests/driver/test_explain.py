import json

import pytest

SOURCE = """\
subroutine work(a, b, n, s)
  integer :: n, i, j
  real :: a(n, n), b(n), s, t
  !$omp parallel do private(t) reduction(+:s) schedule(dynamic, 4)
  do j = 1, n
    do i = 1, n
      t = a(i, j)
      s = s + t
    end do
  end do
  !$acc kernels copyin(a)
  do i = 2, n
    b(i) = b(i - 1) + a(i, 1)
  end do
  b = 2*b
  !$acc end kernels
  !$omp target teams distribute parallel do map(from: b)
  do i = 1, n
    b(i) = s
  end do
  do i = 1, n
    s = s*s + b(i)
  end do
  do concurrent (i = 1:n)
    t = b(i)
    b(i) = t*t
  end do
  !$omp parallel workshare
  a = a + 1
  !$omp end parallel workshare
end
"""
FLAGS = ["-fopenmp", "-fopenacc", "-fdo-concurrent=host", "a.f90"]


def explained(pyflang, *flags):
    pyflang.write("a.f90", SOURCE)
    report = json.loads(pyflang.succeed("--explain=json", "-c", *FLAGS, *flags).stdout)
    assert (pyflang.directory / "a.o").exists()
    return [{row["line"]: row for row in report[kind]} for kind in ("constructs", "loops")]


def table(construct):
    rows = construct["variables"]
    return {row["name"]: (row["attribute"], row["mapping"], row["reason"]) for row in rows}


def test_variables_and_loops(pyflang):
    constructs, loops = explained(pyflang)
    assert table(constructs[4]) == {
        "a": ("shared", None, "implicit"),
        "i": ("private", None, "predetermined"),
        "j": ("private", None, "predetermined"),
        "n": ("shared", None, "implicit"),
        "s": ("reduction(+)", None, "explicit"),
        "t": ("private", None, "explicit"),
    }
    assert table(constructs[11])["a"] == ("mapped", "to", "explicit")
    assert table(constructs[11])["b"] == ("mapped", "tofrom", "implicit")
    assert constructs[17]["name"] == "omp target teams distribute parallel do"
    assert table(constructs[17])["b"] == ("mapped", "from", "explicit")
    assert table(constructs[17])["s"] == ("firstprivate", None, "implicit")
    assert table(constructs[24])["t"] == ("private", None, "implicit")
    assert {line: row["spread"] for line, row in loops.items()} == {
        5: ["threads"],
        6: [],
        12: [],
        15: ["gang", "worker", "vector"],
        18: ["teams", "threads"],
        21: [],
        24: ["threads"],
        29: ["threads"],
    }
    assert loops[5]["schedule"] == "dynamic, 4"
    assert loops[12]["obstacle"].startswith("what line 13 writes to 'b', another iteration may use")
    assert [line for line, row in loops.items() if row["vectorized"]] == [6, 15, 18, 24, 29]
    assert "from one iteration to the next" in loops[21]["remark"]


@pytest.mark.parametrize(
    ("flag", "width"),
    [("-O1", None), ("-O2", 4), ("-march=x86-64-v3", 8)],
)
def test_vectorization_agrees_with_the_code(pyflang, flag, width):
    pyflang.write("b.f90", SOURCE[: SOURCE.index("  !$acc kernels")] + "end\n")
    report = json.loads(pyflang.succeed("--explain=json", "-c", "-fopenmp", flag, "b.f90").stdout)
    assert report["loops"][1]["width"] == width
    code = pyflang.succeed("-emit-llvm", "-fopenmp", flag, "b.f90").stdout
    assert f"load <{width} x float>" in code if width else "x float>" not in code


def test_text_for_several_files(pyflang):
    pyflang.write("a.f90", SOURCE)
    pyflang.write("main.f90", "do i = 1, 3\nprint *, i\nend do\nend\n")
    result = pyflang.succeed("--explain", "-fsyntax-only", *FLAGS, "main.f90")
    assert not result.stderr
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert "t private - explicit: it is in a 'private' clause" in lines
    assert "a.f90:6: do i: sequential; vectorized, 4 wide" in lines
    assert lines[-1].startswith("main.f90:1: do i: sequential; not vectorized")


def test_race_warnings_obey_the_flags(pyflang):
    pyflang.write("a.f90", SOURCE.replace(" private(t)", ""))
    assert "add private(t)" in pyflang.succeed("-fsyntax-only", *FLAGS).stderr
    assert not pyflang.succeed("-fsyntax-only", "-w", *FLAGS).stderr
    assert pyflang("-c", "-Werror", *FLAGS).returncode == 1
    assert not (pyflang.directory / "a.o").exists()
