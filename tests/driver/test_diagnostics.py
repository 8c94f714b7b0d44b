MISMATCH = "call s(1)\nend\nsubroutine s(x)\nprint *, x\nend\n"


def test_error_quotes_the_line_and_leaves_nothing(pyflang):
    pyflang.write("a.f90", "module m\nend module\nimplicit none\n\tprint *, 'é', total\nend\n")
    result = pyflang("a.f90")
    first, quote, caret = result.stderr.splitlines()
    assert result.returncode == 1
    assert first.startswith("a.f90:4:17: error: ")
    assert quote == "    4 | \tprint *, 'é', total"
    assert caret == "      | \t              ^^^^^"
    assert [path.name for path in pyflang.directory.iterdir()] == ["a.f90"]


def test_error_in_an_included_file(pyflang):
    pyflang.write("a.f90", "implicit none\ninclude 'b.inc'\nend\n")
    pyflang.write("b.inc", "\n\nx = 1\n")
    lines = pyflang("-c", "a.f90").stderr.splitlines()
    assert "b.inc:3:1: error: " in lines[0]
    assert lines[3].startswith("a.f90:2:") and lines[3].endswith("included from here")


def test_warning_flags(pyflang):
    pyflang.write("a.f90", MISMATCH)
    assert "warning: " in pyflang.succeed("-fsyntax-only", "a.f90").stderr
    assert pyflang.succeed("-fsyntax-only", "-w", "a.f90").stderr == ""
    assert "\x1b[" in pyflang.succeed("-fsyntax-only", "-fdiagnostics-color", "a.f90").stderr
    result = pyflang("-c", "-Werror", "a.f90")
    assert result.returncode == 1 and "error: " in result.stderr
    assert not (pyflang.directory / "a.o").exists()


def test_internal_error_quotes_the_innermost_line(pyflang, monkeypatch):
    monkeypatch.setattr("ftn.lower.context.Context.goto", lambda ctx, number: {}[number])
    pyflang.write("a.f90", "do i = 1, 2\n  goto 9\nend do\n9 end\n")
    result = pyflang("-c", "a.f90", env={"PYFLANG_DEBUG": ""})
    first, quote, _, *advice = result.stderr.splitlines()
    assert result.returncode == 70
    assert first == "a.f90:2:3: error: internal compiler error: KeyError: 9"
    assert quote == "    2 |   goto 9"
    assert len(advice) == 2 and "Please report it" in advice[0]
    assert [path.name for path in pyflang.directory.iterdir()] == ["a.f90"]
