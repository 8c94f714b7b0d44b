"""Large arrays ask the kernel for huge pages, which shows in the flags of their mappings."""

from pathlib import Path

import pytest

PROGRAM = """\
real, save, target :: static(4000000)
real, allocatable, target :: large(:), small(:)
allocate (large(4000000), small(100000))
print '(3l1)', asks(loc(static(2000000))), asks(loc(large(2000000))), asks(loc(small(50000)))
contains
  logical function asks(address)
    integer(8) :: address, low, high
    integer :: dash
    character(300) :: line
    open (10, file='/proc/self/smaps', action='read')
    do
      read (10, '(a)') line
      dash = index(line(:17), '-')
      if (line(:8) == 'VmFlags:' .and. low <= address .and. address < high) exit
      if (dash == 0) cycle
      read (line(:dash - 1), '(z16)') low
      read (line(dash + 1:index(line, ' ')), '(z16)') high
    end do
    close (10)
    asks = index(line, ' hg') > 0
  end function
end
"""


@pytest.mark.skipif(
    not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="the kernel has none"
)
def test_only_large_arrays_ask(pyflang):
    pyflang.write("a.f90", PROGRAM)
    pyflang.succeed("a.f90")
    assert pyflang.run("./a.out").stdout == "TTF\n"
    assert pyflang.run("env", "PYFLANG_HUGE_PAGES=0", "./a.out").stdout == "FFF\n"
