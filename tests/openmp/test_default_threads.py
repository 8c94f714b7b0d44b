"""How many threads a program takes in a container, and as one rank of an MPI job."""

import os

import pytest
from harness.compiler import Compiler

# The program finds /proc and /sys under its own directory.
REDIRECT = """#include <fcntl.h>
#include <stdio.h>
FILE *fopen(const char *path, const char *mode) {
  int file = open(path + 1, O_RDONLY);
  return file < 0 ? NULL : fdopen(file, mode);
}
"""
PROGRAM = """use omp_lib
interface
  pure integer function omp_get_num_threads_in_c() bind(c, name='omp_get_num_threads')
  end function
end interface
integer :: team, concurrent(100000), gangs(100000)
!$omp parallel
!$omp masked
team = omp_get_num_threads()
!$omp end masked
!$omp end parallel
do concurrent (i = 1:size(concurrent))
  concurrent(i) = omp_get_num_threads_in_c()
end do
!$acc parallel loop
do i = 1, size(gangs)
  gangs(i) = omp_get_num_threads_in_c()
end do
print *, omp_get_max_threads(), team, concurrent(1), gangs(1)
end
"""
CORES = len(os.sched_getaffinity(0))
V2, V1 = "sys/fs/cgroup", "sys/fs/cgroup/cpu"

pytestmark = pytest.mark.skipif(CORES < 2, reason="there is only one core")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    compiler = Compiler(tmp_path_factory.mktemp("program"))
    sources = compiler.write("a.f90", PROGRAM), compiler.write("redirect.c", REDIRECT)
    compiler.succeed("-fopenmp", "-fopenacc", "-fdo-concurrent=host", *sources)
    return compiler.directory / "a.out"


def threads(pyflang, program, **environment):
    settings = [f"{name}={value}" for name, value in environment.items()]
    return list(map(int, pyflang.run("env", "-i", *settings, program).stdout.split()))


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {f"{V2}/cpu.max": "max 100000"}, CORES),
        ("0::/", {f"{V2}/cpu.max": "50000 100000"}, 1),
        ("0::/", {f"{V2}/cpu.max": "150000 100000"}, 2),
        ("0::/a/b", {f"{V2}/a/cpu.max": "100000 100000", f"{V2}/a/b/cpu.max": "max 100000"}, 1),
        ("3:cpu,cpuacct:/hidden\n0::/", {f"{V1}/cpu.cfs_quota_us": "100000"}, 1),
        ("3:cpu:/", {f"{V1}/cpu.cfs_quota_us": "-1"}, CORES),
    ],
)
def test_quota_of_a_cgroup(pyflang, program, groups, files, expected):
    common = {"proc/self/cgroup": groups, f"{V1}/cpu.cfs_period_us": "100000"}
    for name, text in (common | files).items():
        pyflang.write(name, f"{text}\n")
    assert threads(pyflang, program) == [expected] * 4
    assert threads(pyflang, program, OMP_NUM_THREADS=3) == [3] * 4


@pytest.mark.parametrize(
    "name", ["OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"]
)
def test_ranks_share_the_cores_unless_they_asked_for_threads(pyflang, program, name):
    ranks = {name: os.cpu_count()}
    assert threads(pyflang, program, **ranks) == [CORES, CORES, 1, 1]
    assert threads(pyflang, program, **ranks, OMP_NUM_THREADS=3) == [3] * 4
