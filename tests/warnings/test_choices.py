"""Which flags turn a warning on, and the forms that messages take."""

import json
from pathlib import Path

import pytest

from ftn.support import warnings

SOURCE = "integer :: idle\nprint *, 'é', 1/2, unset\nend\n"


@pytest.mark.parametrize(
    ("flags", "shown", "status"),
    [
        ("", [], 0),
        ("-Wall", ["unused-variable", "integer-division", "uninitialized"], 0),
        ("-Wno-unused -Wall -Wno-uninitialized", ["integer-division"], 0),
        ("-Wall -Wno-unused -Werror", ["error=integer-division", "uninitialized"], 1),
        ("-Werror=uninitialized", ["error=uninitialized"], 1),
        ("-Wall -w", [], 0),
    ],
)
def test_flags_choose_warnings(pyflang, flags, shown, status):
    pyflang.write("a.f90", SOURCE)
    result = pyflang("-fsyntax-only", "a.f90", *flags.split())
    lines = [line for line in result.stderr.splitlines() if "[-W" in line]
    assert [line.split("[-W")[1][:-1] for line in lines] == shown
    assert result.returncode == status


def test_werror_passes_an_unused_polymorphic_argument_as_gfortran_does(pyflang):
    pyflang.write("a.f90", "subroutine s(self)\nclass(*) :: self\nend\n")
    assert pyflang("-fsyntax-only", "a.f90", "-Wall", "-Werror").returncode == 0
    assert pyflang("-fsyntax-only", "a.f90", "-Werror=unused-dummy-argument").returncode == 1


def test_one_sarif_log_holds_every_file_and_the_drivers_errors(pyflang):
    pyflang.write("a b.f90", SOURCE)
    pyflang.write("c.f90", "subroutine s\ncall 1\nend\n")
    result = pyflang("-c", "-Winteger-division", "-fdiagnostics-format=sarif", "a b.f90", "c.f90")
    (run,) = json.loads(result.stderr)["runs"]
    warning, error = run["results"]
    assert (warning["ruleId"], error["level"]) == ("-Winteger-division", "error")
    assert warning["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b.f90", "uriBaseId": "PWD"},
        "region": {"startLine": 2, "startColumn": 16, "endColumn": 17},
    }
    assert result.returncode == 1

    missing = pyflang("-fdiagnostics-format=sarif", "absent.f90")
    (invocation,) = json.loads(missing.stderr)["runs"][0]["invocations"]
    assert not invocation["executionSuccessful"]
    assert "absent.f90" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_the_manual_has_the_current_table():
    assert warnings.table() in (Path(__file__).parents[2] / "docs" / "diagnostics.md").read_text()
