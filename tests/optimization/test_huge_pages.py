"""Large arrays get huge pages where they are filled, which the flags of their mappings show."""

from pathlib import Path

import pytest

PROGRAM = """\
integer, parameter :: n = 6000000
real, save, target, volatile :: static(n)
real, allocatable, target, volatile :: full(:), downward(:), sparse(:), only_read(:), half(:)
allocate (full(n), downward(n), sparse(2*n), only_read(2*n), half(8*n))
sparse(::5000) = 1
total = sum(only_read)
half(:n/4) = 1
half(::5000) = 1
static = 1
full = 1
downward(n:1:-1) = 1
do attempt = 1, 20000*(1 - command_argument_count())
  if (asks(static(n/2)) .and. asks(full(n/2)) .and. asks(downward(n/2))) exit
end do
print '(*(l1))', asks(static(n/2)), asks(full(n/2)), asks(downward(n/2)), asks(sparse(n)), &
                 asks(only_read(n)), asks(half(4*n))
contains
  logical function asks(element)
    real, volatile :: element
    integer(8) :: address, low, high
    integer :: dash
    character(300) :: line
    address = loc(element)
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
SPARSE_AFTER_FULL = """\
real, allocatable, target, volatile :: a(:)
integer(8) :: pages, resident
allocate (a(40000000))
a = 1
call execute_command_line('sleep 0.2')
deallocate (a)
allocate (a(40000000))
a(::200000) = 1
open (10, file='/proc/self/statm', action='read')
read (10, *) pages, resident
if (resident > 10000) error stop 'more than 40 MB'
end
"""
SETTING = Path("/sys/kernel/mm/transparent_hugepage/enabled")

pytestmark = pytest.mark.skipif(
    not SETTING.exists() or "[madvise]" not in SETTING.read_text(),
    reason="the kernel does not leave huge pages to the program",
)


def test_large_sparse_array_inherits_no_huge_pages(pyflang):
    pyflang.write("a.f90", SPARSE_AFTER_FULL)
    pyflang.succeed("a.f90")
    assert pyflang.run("./a.out").returncode == 0


def test_only_filled_parts_ask(pyflang):
    pyflang.write("a.f90", PROGRAM)
    pyflang.succeed("a.f90")
    assert pyflang.run("./a.out").stdout == "TTTFFF\n"
    assert pyflang.run("env", "PYFLANG_HUGE_PAGES=0", "./a.out", "no wait").stdout == "FFFFFF\n"
