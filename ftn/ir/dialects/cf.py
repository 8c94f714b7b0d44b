"""Unstructured control flow. A branch may leave a `fir.if` or `fir.do_loop`, but not enter one."""

from collections.abc import Sequence

from ftn.ir.core import Branch as Branch
from ftn.ir.core import Mark as Mark
from ftn.ir.core import Operand
from ftn.ir.types import I1


class Br(Branch):
    """It has one target."""

    name = "cf.br"


class CondBr(Branch):
    """To the first target if the condition holds, and otherwise to the second."""

    name = "cf.cond_br"
    condition = Operand(0, I1)


class Switch(Branch):
    """The targets are the default, then one for each case."""

    name = "cf.switch"
    selector = Operand(0)
    cases: Sequence[int] = ()


class Unreachable(Branch):
    name = "cf.unreachable"
