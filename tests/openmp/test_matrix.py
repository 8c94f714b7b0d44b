"""Each data-sharing clause on each kind of variable, in each construct."""

import pytest
from harness import clause_matrix


@pytest.mark.parametrize("construct", clause_matrix.CLAUSES)
@pytest.mark.parametrize(("runtime", "level"), [("libgomp", "-O2"), ("libomp", "-O0")])
def test_matrix(pyflang, construct, runtime, level):
    source, cells = clause_matrix.program(construct)
    pyflang.write("matrix.f90", source)
    pyflang.succeed(level, "-fverify-ir", f"-fopenmp={runtime}", "matrix.f90")
    for threads in ("1", "2", "5"):
        result = pyflang.run("./a.out", env={"OMP_NUM_THREADS": threads})
        assert (result.stdout, result.returncode) == (f"{cells}\n", 0), f"{threads} threads"
