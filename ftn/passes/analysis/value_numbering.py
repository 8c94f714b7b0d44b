"""Value numbering: finds the values that are equal because they are computed alike."""

from collections.abc import Callable, Hashable, Sequence

from ftn.ir.core import Address, Const, Op, Value
from ftn.ir.dialects import arith
from ftn.ir.effects import is_pure_call


def is_function_of_operands(op: Op) -> bool:
    """Whether it gives the same result for the same operands, and does nothing else."""
    return isinstance(op, arith.Pure) or (bool(op.results) and is_pure_call(op))


def expression(op: Op, operands: Sequence[Hashable]) -> Hashable:
    """A key that is equal for operations of one kind whose `operands` are known to be equal."""
    return op.name, op.results[0].type, *operands, *op.attrs.items()


class Leaders(dict[Value, Value]):
    """Maps each value to the one that stands for all that are equal to it.

    It merges equal constants itself, and looks into the operations that `is_repeatable` accepts.
    """

    __slots__ = ("_first", "_is_repeatable")

    def __init__(self, is_repeatable: Callable[[Op], bool] = lambda _: False) -> None:
        self._is_repeatable = is_repeatable
        self._first: dict[Hashable, Value] = {}

    def __missing__(self, value: Value) -> Value:
        key: Hashable = value
        if isinstance(value, Const):
            number = value.value
            if number == number:  # NaNs differ in ways that comparing does not show
                key = value.type, number.hex() if isinstance(number, float) else number
        elif isinstance(value, Address):
            key = value.symbol
        elif value.op is not None and self._is_repeatable(value.op):
            key = expression(value.op, [self[operand] for operand in value.op.operands])
        self[value] = leader = self._first.setdefault(key, value)
        return leader
