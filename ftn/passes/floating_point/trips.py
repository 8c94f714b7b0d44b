"""Which loops may become straight-line code."""

import math

from ftn.ir.core import Const
from ftn.ir.dialects import fir
from ftn.ir.folding import evaluated

# LLVM's limit is on the size of the unrolled code, which a body with arithmetic reaches by here.
_MOST_UNROLLED = 64


def may_be_unrolled(loop: fir.Loop) -> bool:
    values = [evaluated(operand, {}) for operand in loop.operands]
    numbers = [int(value.value) for value in values if isinstance(value, Const)]
    if len(numbers) < len(values):
        return False
    if not isinstance(loop, fir.DoLoop):
        return math.prod(numbers) <= _MOST_UNROLLED
    start, stop, step = numbers
    return abs(stop - start) < _MOST_UNROLLED * abs(step)
