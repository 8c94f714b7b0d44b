"""Threads that have to share a core go to sleep when they wait, with no setting to tell them so."""

import os

import pytest
from harness.compiler import require

PROGRAM = """\
program crowded
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function sched_setaffinity(thread, size, mask) bind(c)
      import
      integer(c_int), value :: thread
      integer(c_size_t), value :: size
      integer(c_long) :: mask(*)
    end function
    integer(c_int) function getrusage(who, usage) bind(c)
      import
      integer(c_int), value :: who
      integer(c_long) :: usage(*)
    end function
  end interface
  integer, parameter :: rounds = 2000, voluntary_switches = 17
  integer(c_long) :: mask(0:63), usage(18)
  integer :: round
  integer, volatile :: arrivals = 0
  mask = 0
  mask(CORE/64) = ibset(0_c_long, mod(CORE, 64))
  !$omp parallel
  if (sched_setaffinity(0, c_sizeof(mask), mask) /= 0) error stop 1
  !$omp end parallel
WAITS
  if (arrivals /= 2*rounds .or. getrusage(0, usage) /= 0) error stop 2
  print '(l1)', usage(voluntary_switches) > rounds/2
contains
  subroutine arrive
    !$omp atomic
    arrivals = arrivals + 1
  end subroutine
end program
"""

WAITS = {
    "regions": "do round = 1, rounds\n!$omp parallel\ncall arrive\n!$omp end parallel\nend do",
    "barriers": "!$omp parallel\ndo round = 1, rounds\ncall arrive\n!$omp barrier\nend do\n"
    "!$omp end parallel",
    "light barriers": "!$omp parallel\ndo round = 1, rounds\n!$omp atomic\n"
    "arrivals = arrivals + 1\n!$omp barrier\nend do\n!$omp end parallel",
}

UNSET = ["env", "-u", "OMP_WAIT_POLICY", "-u", "GOMP_SPINCOUNT"]

needs_statistics = pytest.mark.skipif(
    not os.path.exists("/proc/thread-self/schedstat"), reason="the kernel keeps no statistics"
)


@needs_statistics
@pytest.mark.parametrize("waits", WAITS)
def test_waiting_threads_sleep(pyflang, waits):
    require("taskset")
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))[:2]]
    pyflang.write("a.f90", PROGRAM.replace("CORE", cores[0]).replace("WAITS", WAITS[waits]))
    pyflang.succeed("-fopenmp", "a.f90")
    assert pyflang.run(*UNSET, "taskset", "-c", ",".join(cores), "./a.out").stdout == "T\n"


TURNS = """\
program turns
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function getrusage(who, usage) bind(c)
      import
      integer(c_int), value :: who
      integer(c_long) :: usage(*)
    end function
  end interface
  integer, parameter :: rounds = 20000, voluntary_switches = 17, other_switches = 18
  integer(c_long) :: usage(18)
  integer :: round, i, position, sum, positions(12)
  do round = 1, rounds
    position = 0
    sum = 0
    !$omp parallel do firstprivate(position) reduction(+:sum) num_threads(4)
    do i = 1, 12
      position = position + 1
      positions(i) = position
      sum = sum + i
    end do
    if (sum /= 78 .or. any(positions /= [(1, 2, 3, i = 1, 4)])) error stop 1
  end do
  if (getrusage(0, usage) /= 0) error stop 2
  print '(l1)', usage(voluntary_switches) + usage(other_switches) < 2*rounds
end program
"""


@needs_statistics
@pytest.mark.parametrize("runtime", ["libgomp", "libomp"])
def test_short_regions_run_in_turns_with_the_results_of_a_team(pyflang, runtime):
    """A team of four on one core would need at least four switches for each region."""
    require("taskset")
    pyflang.succeed(f"-fopenmp={runtime}", pyflang.write("a.f90", TURNS))
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    assert pyflang.run(*UNSET, *one_core, "./a.out").stdout == "T\n"
