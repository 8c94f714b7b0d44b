"""Actual arguments of the runtime's interfaces to C, converted as a C prototype converts them.

Such a dummy has `v` among the letters of its `ignore_tkr`. One interface then serves for counts of
any kind, and for data that is named by an array or by its address.
"""

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.intrinsics import building


def converted(dummy: tree.Variable, value: tree.Expr, ctx: Context) -> tree.Expr:
    derived = value.type.derived
    if dummy.array is not None:
        is_address = derived is not None and derived.name in ("c_ptr", "c_devptr")
        if is_address and not value.shape:
            address = building.only_component(value)
            return tree.ByValue(value.loc, address.type, (), address)
        return value
    if derived is not None and derived.scope and derived.scope.name == "pyf_cuda_enumerations":
        value = building.only_component(value)
    if value.type.category is dummy.type.category and value.type.kind != dummy.type.kind:
        return convert(value, dummy.type, ctx)
    return value
