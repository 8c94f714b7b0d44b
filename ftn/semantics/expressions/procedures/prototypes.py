"""Actual arguments of the runtime's interfaces to C, converted as a C prototype converts them.

Such a dummy has `v` among the letters of its `ignore_tkr`. One interface then serves for counts of
any kind, and for data that is named by an array or by its address.
"""

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.intrinsics import building


def stands_for_argument(dummy: tree.Variable, value: tree.Expr) -> bool:
    """Whether the value is a structure whose only component is what the dummy takes."""
    derived = value.type.derived
    if derived is None or value.shape:
        return False
    if dummy.array is not None:
        return derived.name in ("c_ptr", "c_devptr")
    is_enumeration = derived.scope is not None and derived.scope.name == "pyf_cuda_enumerations"
    return is_enumeration and dummy.type.category is tree.Category.INTEGER


def converted(dummy: tree.Variable, value: tree.Expr, ctx: Context) -> tree.Expr:
    if stands_for_argument(dummy, value):
        value = building.only_component(value)
        if dummy.array is not None:
            return tree.ByValue(value.loc, value.type, (), value)
    is_alike = dummy.array is None and value.type.category is dummy.type.category
    if is_alike and value.type.kind != dummy.type.kind:
        return convert(value, dummy.type, ctx)
    return value
