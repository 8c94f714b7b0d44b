"""Managed memory on the emulator."""

from pathlib import Path

STEPS = """\
real, allocatable :: a(:), b(:)
allocate(a(500), b(500), source=1.0)
do step = 1, 10
  do concurrent (i = 1:500)
    a(i) = a(i) + b(i)
  end do
  if (a(step) /= step + 1) error stop 1
end do
end
"""


def test_loops_without_data_directives_copy_nothing(emulated):
    emulated.build(STEPS, "-stdpar=gpu")
    counts = emulated.count().counts
    assert (len(counts.launches), counts.uploads, counts.downloads) == (10, [], [])
    emulated.build(STEPS, "-stdpar=gpu", "-gpu=mem:separate")
    assert sum(emulated.count().counts.uploads) >= 10 * 4000


def test_the_program_for_sim(emulated):
    source = (Path(__file__).parents[1] / "offload" / "managed_memory.f90").read_text()
    emulated.build(source, "-acc", "-mp=gpu", "-stdpar=gpu", "-w")
    assert emulated.count().counts.launches
