"""Folding a call through its row."""

from copy import copy
from typing import Any

from ftn.semantics import tree
from ftn.semantics.fold.constants import (
    as_constant,
    check_size,
    elementwise,
    fit,
    make_constant,
)
from ftn.semantics.intrinsics.catalog import ROWS, forms_of
from ftn.semantics.intrinsics.rows import Row


def _operands(row: Row, call: tree.IntrinsicCall) -> list[tree.Expr | None]:
    parameters = forms_of(row)[0].parameters
    if parameters and parameters[-1].repeats:
        return list(call.arguments.values())
    operands: list[tree.Expr | None] = []
    for parameter in parameters:
        operand = call.arguments.get(parameter.name)
        if operand is not None and "mold" in parameter.words and row.category != "inquiry":
            operand = tree.Constant(operand.loc, operand.type, (), operand.type)
        if parameter.name != "kind":
            operands.append(operand)
    return operands


def fold_call(call: tree.IntrinsicCall, required: bool) -> tree.Expr | None:
    row = ROWS[call.name]
    folder = row.fold
    if folder is None:
        return None
    operands = _operands(row, call)
    if row.category != "inquiry":
        constants = [as_constant(operand) if operand else None for operand in operands]
        if any(
            operand and not constant for operand, constant in zip(operands, constants, strict=True)
        ):
            return None
        if row.check is not None:
            row.check(call)
        if row.category == "elemental":
            assert constants[0] is not None
            kind, type = constants[0].type.kind, call.type
            return elementwise(lambda *v: fit(folder(kind, *v), type), constants, call.loc, type)
        operands = list(constants)
    if row.shape is not None:
        # Inside an implied DO, the arguments may only now have their shapes.
        call = copy(call)
        call.shape = row.shape(call)
        largest_given = max((tree.element_count(o.shape) or 0 for o in operands if o), default=0)
        if (count := tree.element_count(call.shape) or 0) > largest_given:
            check_size(count, required, call.loc)
    return _as_result(call, folder(call, *operands))


def _as_result(call: tree.IntrinsicCall, result: Any) -> tree.Expr | None:
    if result is None or isinstance(result, tree.Constant):
        return result
    values = result if isinstance(result, list) else [result]
    shape = (len(values),) if call.rank == 1 else call.shape
    if call.type.is_trivial:
        values = [fit(value, call.type) for value in values]
    return make_constant(call.loc, call.type, shape, values)
