"""Data that programs stored under an earlier release opens whole.

`inputs/format_1` holds what `inputs/stored_data.f90` wrote when it was built by commit c066be1,
which defines format version 1. Those files must never be made again: a new format adds a directory.
"""

import shutil
from pathlib import Path

INPUTS = Path(__file__).parent / "inputs"


def test_format_1(pyflang):
    shutil.copytree(INPUTS / "format_1", pyflang.directory, dirs_exist_ok=True)
    pyflang.succeed(INPUTS / "stored_data.f90")
    result = pyflang.run("./a.out")
    assert (result.stdout, result.stderr) == ("whole\n", "")
