"""The emulated GPU notices the mistakes that the other tests rely on it to notice."""

import pytest

MISTAKES = {
    "a data race in global memory": "!$acc parallel loop\ndo i = 1, 9\na(1) = i\nend do",
    "which the thread cannot reach": "!$acc serial\na(n) = 1\n!$acc end serial",
    "a divergent barrier": "!$omp target parallel\n"
    "if (omp_get_thread_num() > 0) then\n!$omp barrier\nend if\n!$omp end target parallel",
}


@pytest.mark.parametrize("message", MISTAKES)
def test_it_reports(emulated, message):
    emulated.build(
        f"use omp_lib\ninteger :: a(4)\nn = 1000\n{MISTAKES[message]}\nend\n", "-fopenmp"
    )
    assert message in emulated.run().stderr
