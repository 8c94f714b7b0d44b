"""The table of passes: its order, its tests and its documentation, and turning a pass off."""

import importlib
import re
from pathlib import Path

import pytest

from ftn.passes import pipeline

NAMES = [entry.name for entry in pipeline.PASSES]

# The second statement reads what the first has just stored.
FORWARDED = "subroutine s(a, b)\nreal a, b\na = 1\nb = a\nend\n"


def test_every_pass_has_an_ir_test():
    texts = (path.read_text() for path in Path(__file__).parents[1].rglob("*.ir"))
    lines = (line for text in texts for line in re.findall(r"^// PASSES:(.*)", text, re.MULTILINE))
    assert set(NAMES) <= {name for line in lines for name in line.split()}


@pytest.mark.parametrize("entry", pipeline.PASSES, ids=NAMES)
def test_a_pass_opens_with_its_name(entry):
    opening = importlib.import_module(pipeline.load(entry.name).__module__).__doc__
    assert opening.replace("`", "").startswith(f"{entry.name}: ")


def test_the_tables_name_only_passes():
    assert {*pipeline.OPTIONAL, *pipeline.PREREQUISITES} <= set(NAMES)


@pytest.mark.parametrize("first", sorted({first for first, _ in pipeline.ORDER}))
def test_a_wrong_order_is_refused(first):
    passes = list(pipeline.PASSES)
    pipeline.check_order(passes)
    passes.append(passes.pop(NAMES.index(first)))
    with pytest.raises(AssertionError, match=f"{first} must come before"):
        pipeline.check_order(passes)


def test_a_pass_can_be_disabled(pyflang):
    pyflang.write("a.f90", FORWARDED)
    flags = "-O2", "-emit-ir=convert-hlfir-to-fir", "a.f90"
    assert "fir.load" not in pyflang.succeed(*flags).stdout
    assert "fir.load" in pyflang.succeed("-fdisable-pass=cse", *flags).stdout


@pytest.mark.parametrize("name", ["expand-threads", "no-such-pass"])
def test_only_an_optimization_can_be_disabled(pyflang, name):
    pyflang.write("a.f90", FORWARDED)
    result = pyflang("-c", f"-fdisable-pass={name}", "a.f90")
    assert result.returncode != 0
    assert name in result.stderr and "Traceback" not in result.stderr


def test_a_program_runs_with_every_optimization_disabled(pyflang):
    source = """
        integer :: a(100), i
        !$omp parallel do
        do i = 1, 100
          a(i) = i
        end do
        print '(i0)', sum(a)
        end
    """
    pyflang.write("a.f90", source)
    disabled = [f"-fdisable-pass={name}" for name in pipeline.OPTIONAL]
    pyflang.succeed("-O3", "-fopenmp", *disabled, "a.f90")
    assert pyflang.run("./a.out").stdout == "5050\n"
