"""Source forms, preprocessing, files as people save them, limits and damage."""

import random
from pathlib import Path

import pytest

from ftn.parser.files import parse_file, preprocess_file
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

FREE = {
    "ca&\n  ! comment\n\n  &ll s": "Call(s)",
    "call&\ns": "Call(s)",
    "x = 'a! &\n  &b' ! it's": "x=<a! b>",
    "x = 'a'&\n&'b'": "x=<a'b>",
    "1 format('a'&\n'b')": "Format(1 ('a''b'))",
    "!$ x = 4&\n!$2\n!$y = 1\n!$ompx barrier": "x=42",
    "!$omp bar&\n!$omprier": "Directive(omp [barrier])",
    "x = 1;; 10 call s;": "x=1 Call(10 s)",
}
FIXED = {
    "      x = 1\nc note\n     !+2 ! note": "x=(1 + 2)",
    "      x = 1".ljust(72) + "+2": "x=1",
    "      x = 'a\n     +b'": f"x=<a{' ' * 60}b>",
    "      x = 1 2ha b\n      y = 1": f"x=HollerithLiteral(a b{' ' * 9}) y=1",
    "1 0\tcall\n\t1s": "Call(10 s)",
    "c$ 10 x = 1\nc$   +2\nc$ 10&3": "Assignment(10 x 12)",
    "     0x = 1\nd     x = 2": "x=1",
}
PREPROCESSED = {
    "! see src/*.f90\nx = 1 /* a\n b */ + 2\n! */": "x=(1 + 2)",
    "!$Id: src/*.f90\nx = 1": "x=1",
    "  # define N 3\nx = N + n + 'N'": "x=((3 + n) + <N>)",
    "#define F(a, b) \\\n a/**/b + 'a'\nx = F(p,q)": "x=(pq + <p>)",
    "#define G(a) a##1 + #a\n#define H G\nx = H(p)": "x=(p1 + <p>)",
    "#define F(...) g(__VA_ARGS__)\nx = F(F(1), &\n & 2)": "x=g(g(1),2)",
    "#define N 1 /* a\n b */ + 2\nx = N": "x=(1 + 2)",
    "#define x x\nx = __LINE__": "x=2",
    "#if defined A || 7/2 != 3\n#error\n#elif !B && (1 ? 2 : 0)\nx = 1\n#else\n?\n#endif": "x=1",
    "#if 0\n#if (\n#endif\n#nonsense\n#endif\nx = 1": "x=1",
    "#define N 3\nx = 'a&\n&N' // N": "x=(<aN> // 3)",
    "#define N a\n!$omp flush(N)": "Directive(omp [flush] Clause(flush [a]))",
}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (name, text, expected)
        for name, cases in {"a.f90": FREE, "a.f": FIXED, "a.F90": PREPROCESSED}.items()
        for text, expected in cases.items()
    ],
)
def test_text(parser, name, text, expected):
    assert parser.statements(text, name) == expected


def test_macros_do_not_push_text_past_the_margin(parser):
    text = f"#define N {'n' * 60}\n" + "      x = N + 12345".ljust(72) + "678"
    assert parser.statements(text, "a.F") == f"x=({'n' * 60} + 12345)"


def test_backslash_option(parser):
    assert parser.statements(r"x = 'a\'\n'", backslash=True) == "x=<a'\n>"
    assert parser.statements(r"1 format('\'\t')", backslash=True) == "Format(1 ('''\t'))"


def test_errors_point_at_the_text_as_written(parser):
    assert parser.errors("#define N 1 + 2 + 3\nx = N + &\n  N + )\nend", "a.F90") == [
        "3:7: this ')' closes nothing"
    ]
    assert parser.errors("      x = a b +\n     &   * 2\n      end", "a.f") == [
        "2:10: expected an expression, not '*'"
    ]


def test_the_margin_is_named_as_a_cause(parser):
    (error,) = parser.errors("      x = f(".ljust(71) + "a, b)\n      end", "a.f")
    assert "text after column 72 is ignored" in error


def test_preprocessed_output_remembers_its_origin(tmp_path):
    (tmp_path / 'it"s.h').write_text("\nx = N +\n")
    (tmp_path / "a.F90").write_text('#define N 1\n#include <it"s.h>\nend\n')
    options, diagnostics = Options(), Diagnostics()
    text = preprocess_file(str(tmp_path / "a.F90"), options, diagnostics)
    assert options.files_read == [str(tmp_path / 'it"s.h')]
    (tmp_path / "b.f90").write_text(text)
    parse_file(str(tmp_path / "b.f90"), Options(), diagnostics)
    assert [(d.loc.file.path, d.loc.line) for d in diagnostics.items] == [
        (options.files_read[0], 2)
    ]


def test_large_statements(parser):
    text = "x = 1" + " &\n + 1" * 10_000 + "\nif (p) then\n" + "else if (p) then\n" * 1000
    (main,) = parser.units(text + "end if\nend")
    assert len(main.body[1].branches) == 1001


DOUBLING = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40))
PAST_A_LIMIT = {
    "parentheses are nested more than": "x = " + "(" * 1001 + "1" + ")" * 1001 + "\nend",
    "constructs are nested more than": "do\n" * 1001,
    "is too long or nested too deeply": DOUBLING + "M40",
    "the condition is nested too deeply": "#if " + "(" * 1000,
    "digits": "x = " + "1" * 5000 + "\nend",
    "UTF-16": "\xff\xfex\0",
}


@pytest.mark.parametrize("message", PAST_A_LIMIT)
def test_refused(parser, message):
    (error,) = parser.errors(PAST_A_LIMIT[message], "a.F90")
    assert message in error


@pytest.mark.parametrize("word", ["include", "#include"])
def test_a_file_that_includes_itself(parser, tmp_path, word):
    text = f'{word} "a.F90"\n' * 2
    (tmp_path / "a.F90").write_text(text)
    (error,) = parser.errors(text, str(tmp_path / "a.F90"))
    assert "includes are nested more than" in error


def test_damaged_programs_get_located_errors(parser):
    generator = random.Random(1)
    paths = sorted(Path(__file__).parent.glob("*.[fF]*"))
    rejected = 0
    for path in paths * 60:
        text = path.read_text(encoding="latin-1")
        for _ in range(4):
            at, other = generator.randrange(len(text)), generator.randrange(len(text))
            piece = text[other : other + generator.choice([0, 1, 5, 40])]
            text = text[:at] + piece + text[at + generator.choice([0, 1, 5]) :]
        diagnostics = parser.run(text, path.name)[1]
        assert all(item.loc.line > 0 and item.loc.column > 0 for item in diagnostics)
        rejected += bool(diagnostics)
    assert rejected
