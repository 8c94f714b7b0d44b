import re
from pathlib import Path

import pytest

from ftn.driver.command_line import manual

HELLO = "print '(a)', 'hello'\nend\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no input files"),
        (["absent.f90"], "absent.f90: No such file or directory"),
        (["-fopenpm", "a.f90"], "unsupported option '-fopenpm'; did you mean '-fopenmp'?"),
        (["-fnonsense", "a.f90"], "unsupported option"),
        (["-ff2c", "a.f90"], "the conventions of f2c"),
        (["-fvisibility=some", "a.f90"], "not one of default"),
        (["-fopenmp=other", "a.f90"], "not one of libgomp, libomp"),
        (["-march=z80", "a.f90"], "not one of native"),
        (["-acc=gpus", "a.f90"], "did you mean 'gpu'?"),
        (["-o", "a.f90", "-lm"], "would overwrite the source"),
        (["-emit-ir=nothing", "a.f90"], "takes one of lower"),
        (["a.f90", "-o"], "'-o' needs a value"),
        (["-c", "a.f90", "a.f90", "-o", "a.o"], "takes one source file"),
        (["a.f90", "-o", "./a.f90"], "would overwrite the input"),
        (["-c", "a.f90", "-o", "absent/a.o"], "absent/a.o: No such file or directory"),
        (["-c", "a.f90", "-o", "/dev/full"], "No space left on device"),
        (["@loop"], "includes itself"),
    ],
)
def test_refusal_takes_one_line(pyflang, arguments, message):
    source = pyflang.write("a.f90", HELLO)
    pyflang.write("loop", "@loop")
    result = pyflang(*arguments)
    assert result.returncode == 1
    assert re.fullmatch(rf"pyflang: error: .*{re.escape(message)}.*\n", result.stderr)
    assert source.read_text() == HELLO
    assert sorted(path.name for path in pyflang.directory.iterdir()) == ["a.f90", "loop"]


def test_missing_c_compiler(pyflang):
    pyflang.write("a.f90", HELLO)
    result = pyflang("a.f90", env={"PYFLANG_CC": "no-such-cc"})
    assert result.returncode == 1
    assert re.fullmatch(r"pyflang: error: no C compiler 'no-such-cc'.*\n", result.stderr)


def test_identity(pyflang):
    version = pyflang.succeed("--version").stdout
    assert version.startswith("pyflang ") and "GNU Fortran" in version
    assert pyflang.succeed("-dumpversion").stdout.strip() in version
    assert "-fopenacc" in pyflang.succeed("--help").stdout
    assert "libraries:" in pyflang.succeed("--print-search-dirs").stdout
    assert "GNU" in pyflang.succeed("-Wl,--version").stdout
    macros = pyflang.succeed("-E", "-dM", "-fopenmp", "-DN=3", "-U__linux__", "-").stdout
    for name in ("__GFORTRAN__ 1", "__PYFLANG__ 1", "_OPENMP 2", "__GNUC__", "N 3"):
        assert f"#define {name}" in macros
    assert "__linux__" not in macros


def test_each_kind_of_output(pyflang):
    pyflang.write("a.F90", "print *, N\nend\n")
    assert "print *, 42" in pyflang.succeed("-E", "-DN=42", "a.F90").stdout
    assert "func.func @MAIN__" in pyflang.succeed("-emit-ir", "a.F90").stdout
    assert re.search(r"define .*@main\(", pyflang.succeed("-emit-llvm", "a.F90").stdout)
    pyflang.succeed("-fsyntax-only", "a.F90")
    assert [path.name for path in pyflang.directory.iterdir()] == ["a.F90"]
    pyflang.succeed("-S", "-D", "N=7", "a.F90")
    pyflang.succeed("a.s")
    assert pyflang.run("./a.out").stdout.split() == ["7"]


def test_awkward_names_and_response_files(pyflang):
    name = '-it\'s a "caf\u00e9" $HOME.f90'
    pyflang.write(name, HELLO)
    pyflang.write("flags", "-O1 -o 'my program'\n-Wall -funroll-loops")
    pyflang.succeed("@flags", "--", name)
    assert pyflang.run("./my program").stdout == "hello\n"


def test_output_spares_an_included_file(pyflang):
    included = pyflang.write("n.inc", "n = 1\n")
    pyflang.write("a.f90", "include 'n.inc'\nend\n")
    assert "would overwrite the input file" in pyflang("a.f90", "-o", "n.inc").stderr
    assert included.read_text() == "n = 1\n"


def test_reference_is_up_to_date():
    page = Path(__file__).parents[2] / "docs/command-line.md"
    assert page.read_text() == manual.reference() + "\n", "the command is at the top of the page"


def test_flags_that_change_how_source_is_read(pyflang):
    pyflang.write("free.f", "x = 1\nend\n")
    pyflang.write("fixed.f90", "c comment\n      x =\n     + 1\n      end\n")
    pyflang.succeed("-fsyntax-only", "-ffree-form", "free.f")
    pyflang.succeed("-fsyntax-only", "-ffixed-form", "fixed.f90")
    assert "'x'" in pyflang("-fsyntax-only", "-ffree-form", "-fimplicit-none", "free.f").stderr
    assert pyflang.succeed("-E", "-P", "-Wp,-Dx=y", "-cpp", "free.f").stdout == "y = 1\nend\n"
