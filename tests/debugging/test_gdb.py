import re
from pathlib import Path

from harness.compiler import require

SOURCE = Path(__file__).parent / "inputs/inspected.f90"


def line_of(comment):
    lines = SOURCE.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(comment))


def debug(pyflang, flags, *commands):
    require("gdb")
    pyflang.succeed("-g", "-fverify-ir", *flags, SOURCE)
    script = [word for command in commands for word in ("-ex", command)]
    result = pyflang.run("gdb", "-batch", "-nx", *script, "./a.out")
    return result.stdout, re.findall(r"^\$\d+ = (.*)$", result.stdout + result.stderr, re.MULTILINE)


def test_variables_of_every_kind(pyflang):
    expected = {
        "tolerance": "0.25",
        "a": "(1, 2, 3)",
        "grid(2, 3)": "6",
        "lbound(counts, 1)": "-1",
        "counts": "(4, 4, 4)",
        "unused": "<not allocated>",
        "word": "'hello'",
        "z": "(1,-2)",
        "ready": ".TRUE.",
        "c": "( id = 7, values = (1.5, 2.5), next = 0x0 )",
    }
    in_callee = {"n": "2", "a(0)": "1", "b": "((1, 2) (5, 6))", "label": "'hello'"}
    printed, values = debug(
        pyflang,
        [],
        *(f"break inspected.f90:{line_of('the call')}", "run"),
        *(f"print {name}" for name in expected),
        *("break work", "continue"),
        *(f"print {name}" for name in in_callee),
        "backtrace",
    )
    assert values == [*expected.values(), *in_callee.values()], printed
    assert re.search(rf"#0 .*work \(a=.*n=2.*inspected.f90:{line_of('first statement')}", printed)
    assert re.search(rf"#1 .*inspected \(\).*inspected.f90:{line_of('the call')}", printed)


def test_inside_a_parallel_region(pyflang):
    stop = f"break inspected.f90:{line_of('in the region')} if i == 2"
    prints = (f"print {name}" for name in ("twice", "n", "b(2, 2)", "a(0)"))
    printed, values = debug(pyflang, ["-fopenmp"], stop, "run", *prints)
    assert values == ["4", "2", "6", "5"], printed


def test_lines_of_optimized_code(pyflang):
    printed, _ = debug(pyflang, ["-O2", "-fopenmp"], "break work", "run", "backtrace")
    assert re.search(r"#0 .*work \(.*inspected.f90:\d+", printed)


def test_a_procedure_inlined_from_another_file_has_a_frame(pyflang):
    require("gdb")
    pyflang.write("scale.f90", "subroutine scale(x)\n  x = 3*x\nend\n")
    loop = "do i = 1, 9\n  call scale(a(i))\nend do\n"
    pyflang.write("main.f90", f"real a(9)\n\ncall random_number(a)\n{loop}print *, a\nend\n")
    pyflang.succeed("-g", "-O2", "scale.f90", "main.f90")
    script = ["-ex", "break scale.f90:2", "-ex", "run", "-ex", "backtrace"]
    printed = pyflang.run("gdb", "-batch", "-nx", *script, "./a.out").stdout
    assert re.search(r"#0 +scale \(\) at scale.f90:2\n#1 .* at main.f90:5", printed), printed


def test_a_procedure_in_two_versions_keeps_its_debugging_information(pyflang):
    source = Path(__file__).parents[1] / "optimization/versioned_search.f90"
    assert "debug info" not in pyflang.succeed("-g", "-O3", "-c", source).stderr
