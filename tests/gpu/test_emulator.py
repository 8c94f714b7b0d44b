"""The emulated GPU notices the mistakes that the other tests rely on it to notice."""

import pytest

MISTAKES = {
    "a data race in global memory": "!$acc parallel loop\ndo i = 1, 9\na(1) = i\nend do",
    "which the thread cannot reach": "!$acc serial\na(n) = 1\n!$acc end serial",
    # The kernel itself stops at a barrier that only some of a team reach.
    "the GPU failed": "!$omp target parallel\n"
    "if (omp_get_thread_num() > 0) then\n!$omp barrier\nend if\n!$omp end target parallel",
}


@pytest.mark.parametrize("message", MISTAKES)
def test_it_reports(emulated, message):
    emulated.build(
        f"use omp_lib\ninteger :: a(4)\nn = 1000\n{MISTAKES[message]}\nend\n", "-fopenmp"
    )
    assert message in emulated.run().stderr


def test_it_reports_a_divergent_barrier(emulated):
    kernel = "attributes(global) subroutine k()\nif (threadidx%x > 32) return\ncall syncthreads()"
    main = "use m\ncall k<<<1, 64>>>()\ni = cudadevicesynchronize()\nend\n"
    emulated.build(f"module m\nuse cudafor\ncontains\n{kernel}\nend\nend\n{main}", "-cuda")
    assert "a divergent barrier" in emulated.run().stderr


def test_it_counts(emulated):
    emulated.build("""\
        real(8) :: a(32, 256)
        integer :: hits
        hits = 0
        !$acc data copyout(a) copy(hits)
        !$acc parallel loop async
        do j = 1, 256
          a(1, j) = j
        end do
        !$acc parallel loop async
        do i = 1, 32
          a(i, 1) = i
        end do
        !$acc serial async
        !$acc atomic
        hits = hits + 1
        !$acc end serial
        !$acc wait
        !$acc end data
        end
    """)
    counts = emulated.count().counts
    strided, contiguous, serial = counts.launches
    assert (strided.accesses, strided.sectors, strided.bytes) == (8, 256, 2048)
    assert contiguous.accesses == 1 and contiguous.sectors_per_access in (8, 9)
    assert strided.busy_lanes == strided.balance == 1 and strided.threads == 256
    assert (serial.atomics, serial.busy_lanes, serial.parallelism) == (1, 1 / 32, 1)
    assert sum(counts.uploads) == 4 and sum(counts.downloads) == 4 + 8 * 32 * 256
    assert "launch launch launch wait" in " ".join(counts.events)
