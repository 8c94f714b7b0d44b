"""Each map and data-sharing clause on each kind of variable, in both languages."""

import pytest
from harness import device_matrix


@pytest.mark.parametrize("language", ["acc", "omp"])
@pytest.mark.parametrize("clauses", ["maps", "sharing"])
def test_matrix(pyflang, language, clauses):
    source, cells = device_matrix.program(language, clauses)
    pyflang.write("matrix.f90", source)
    level = "-O2" if (language, clauses) == ("acc", "sharing") else "-O0"
    pyflang.succeed(level, "-fverify-ir", "-fopenmp", "-fopenacc", "matrix.f90")
    for device in ["sim"] if clauses == "maps" else ["sim", "cpu"]:
        result = pyflang.run("./a.out", env={"PYFLANG_DEVICE": device})
        assert (result.stdout, result.stderr, result.returncode) == (f"{cells}\n", "", 0), device
