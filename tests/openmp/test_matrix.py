"""Each data-sharing clause on each kind of variable, in each construct."""

import pytest
from harness import clause_matrix


@pytest.mark.parametrize("construct", clause_matrix.CLAUSES)
@pytest.mark.parametrize("runtime", ["libgomp", "libomp"])
def test_matrix(pyflang, construct, runtime):
    # Optimizing takes most of the time, and these three cover each way of making a copy.
    is_optimized = runtime == "libgomp" and construct in ("parallel", "simd", "task")
    level = "-O2" if is_optimized else "-O0"
    source, cells = clause_matrix.program(construct)
    pyflang.write("matrix.f90", source)
    pyflang.succeed(level, "-fverify-ir", f"-fopenmp={runtime}", "matrix.f90")
    for threads in ("1", "2", "5"):
        result = pyflang.run("./a.out", env={"OMP_NUM_THREADS": threads})
        assert (result.stdout, result.returncode) == (f"{cells}\n", 0), f"{threads} threads"
