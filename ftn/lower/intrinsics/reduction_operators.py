"""The identity and the combiner of each reduction operator, named as the IR names it."""

from ftn.ir.builder import Builder
from ftn.ir.core import Value
from ftn.lower.intrinsics.scalars.numeric import extreme
from ftn.lower.values import arithmetic, unsigned
from ftn.lower.values.arithmetic import scalar_constant
from ftn.semantics import tree
from ftn.semantics.intrinsics.reduction_operators import OPERATORS, identity_value

# Lets LLVM keep a partial result in each vector lane.
ANY_ORDER = "reassoc nsz contract"

# The logical operator that does to each bit what these do.
_BITWISE = {"iand": "and", "ior": "or", "ieor": "neqv"}


def identity(operator: str, type: tree.Type, b: Builder) -> Value:
    return scalar_constant(identity_value(operator, type), type, b)


def combine(
    operator: str, type: tree.Type, x: Value, y: Value, b: Builder, reassociate: bool = False
) -> Value:
    """Of two scalars; logicals are i1 values."""
    combiner = OPERATORS[operator].combiner
    if combiner in _BITWISE or type.category is tree.Category.LOGICAL:
        return arithmetic.OPERATORS[_BITWISE.get(combiner, combiner)](b, x, y)
    if combiner in ("max", "min"):
        is_unsigned = type.category is tree.Category.UNSIGNED
        return (unsigned.extreme if is_unsigned else extreme)(b, combiner, x, y)
    if x.type.is_integer:
        return (b.add if combiner == "+" else b.mul)(x, y, wraps=True)
    fastmath = ANY_ORDER if reassociate else None
    return (arithmetic.add if combiner == "+" else arithmetic.multiply)(b, x, y, fastmath)
