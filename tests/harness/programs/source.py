"""Whole source files. Each seed gives one program, and a file runs several in turn to save time."""

import random
import textwrap
from pathlib import Path

from harness.programs.statements import Statements

_STATEMENTS = 6
_PROGRAM = """subroutine case{seed}(one, dummy)
use support
implicit none
integer, intent(in) :: one
integer, intent(inout) :: dummy(2:)
integer :: s1, s2, s3, amount, total, i1, i2, f, q
integer :: fixed(-3:8), left(12), right(12), m1(4, 4), m2(4*one, 4)
equivalence (left(4), right(1))
integer, target :: goal(24)
integer, pointer :: view(:)
integer, allocatable :: heap(:), loose(:)
type(crate) :: box, spare
type(pair) :: pairs(12)
character(10) :: word
character(:), allocatable :: text
allocate (heap(0:11))
s1 = 5*one; s2 = -7*one; s3 = 11*one
call fill(fixed, 1); call fill(heap, 2); call fill(dummy, 3); call fill(shared, 4)
call fill(left, 5); call fill(right, 6); call fill(goal, 7)
call fill(pairs%x, 8); call fill(pairs%y, 9); call prepare(box, 10); call prepare(spare, 12)
m1 = reshape(goal(:16), [4, 4]); m2 = reshape(goal(9:), [4, 4])
view => goal(23:1:-2); loose = [1]; word = 'abc def gh'; text = 'xy'
{body}
call show([{seed}, s1, s2, s3]); call show(fixed); call show(heap); call show(dummy)
call show(shared); call show(left); call show(right); call show(goal); call show(loose)
call show(pairs%x); call show(pairs%y); call show(box%inline); call show(box%grown)
call show(spare%grown); call show([m1, m2])
print '(*(a, "|"))', word, text, box%label, spare%label
end subroutine
"""
_MAIN = """program main
implicit none
interface
subroutine case(one, dummy)
integer, intent(in) :: one
integer, intent(inout) :: dummy(2:)
end subroutine
end interface
procedure(case) :: {names}
integer :: space(36), one
one = command_argument_count() + 1
{calls}
end program
"""


def fixtures():
    return Path(__file__).with_name("fixtures.inc").read_text()


def _continued(line):
    if line.startswith("!$"):
        return line
    return "&\n&".join(textwrap.wrap(line, 120, drop_whitespace=False, break_on_hyphens=False))


def program(seed):
    lines = Statements(random.Random(seed)).block(_STATEMENTS)
    return _PROGRAM.format(seed=seed, body="\n".join(map(_continued, lines)))


def source(seeds):
    """It prints a line for each seed, which starts with the seed."""
    actuals = ["space(:12)", "space(36:1:-3)"]
    calls = "\n".join(f"call case{seed}(one, {actuals[seed % 2]})" for seed in seeds)
    main = _MAIN.format(names=", &\n".join(f"case{seed}" for seed in seeds), calls=calls)
    support = Path(__file__).with_name("support.inc").read_text()
    return support + "".join(map(program, seeds)) + main
