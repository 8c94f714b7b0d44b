"""Constants and array bounds, as gfortran writes them."""

import re
from fractions import Fraction
from typing import Any

from ftn.semantics import tree
from ftn.semantics.modules.gfortran.bridging import UnbridgeableError
from ftn.semantics.tree import ArrayForm, Category, Type, Variable
from ftn.support.source import Location


def integer(fields: list[Any]) -> tree.Constant | None:
    return tree.integer_constant(int(fields[3])) if fields[:1] == ["CONSTANT"] else None


def array_spec(fields: list[Any]) -> tree.ArraySpec:
    """To a caller, bounds that are not constant are as good as an assumed size."""
    rank, corank, word, *bounds = fields
    if corank:
        raise UnbridgeableError("is a coarray")
    form = ArrayForm[word]
    upper: list[tree.Expr | None] = [integer(bound) for bound in bounds[1::2]]
    lower: list[tree.Expr | None] = [integer(bound) for bound in bounds[::2]]
    if form is ArrayForm.DEFERRED or (form is ArrayForm.EXPLICIT and all(upper + lower)):
        return tree.ArraySpec(form, lower, upper)
    one = tree.integer_constant(1)
    form = ArrayForm.ASSUMED_SIZE if form is ArrayForm.EXPLICIT else form
    return tree.ArraySpec(form, [one] * max(rank, 0), [None] * max(rank, 0))


def constant(fields: list[Any], variable: Variable, loc: Location) -> tree.Constant:
    """The value of a named constant or a component."""
    type, shape = variable.type, tree.declared_shape(variable)
    if fields[0] == "ARRAY":
        values = [_scalar(item, type, loc) for item, _ in fields[3]]
    else:
        values = [_scalar(fields, type, loc)] * (tree.element_count(shape) or 0)
    return tree.Constant(loc, type, shape, values if shape else values[0])


def _scalar(fields: list[Any], type: Type, loc: Location) -> Any:
    if type.derived is not None:
        items = [item for item, _ in fields[3]] if fields[0] == "STRUCTURE" else []
        components = type.derived.components
        if not items and len(components) == 1:  # c_null_ptr and c_null_funptr
            items = [["CONSTANT", None, 0, "0"]]
        values: list[tree.Expr | None] = [
            constant(item, component, loc) if item and item[0] != "NULL" else None
            for item, component in zip(items, components, strict=True)
        ]
        return tree.StructureConstructor(loc, type, (), values)
    if fields[0] != "CONSTANT":
        raise UnbridgeableError("has a value that gfortran left unevaluated")
    if type.category is Category.CHARACTER:
        text = re.sub(r"\\\\|\\U(\w{8})", _unescape, fields[4])
        return text.ljust(tree.constant_length(type) or 0)
    if type.category is Category.COMPLEX:
        return _real(fields[3], type.kind), _real(fields[4], type.kind)
    if type.category is Category.REAL:
        return _real(fields[3], type.kind)
    return bool(fields[3]) if type.category is Category.LOGICAL else int(fields[3])


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1], 16)) if match[1] else "\\"


def _real(text: str, kind: int) -> tree.Real:
    """`-0.37e1@9` is a hexadecimal fraction and a power of 16."""
    if "@Inf@" in text or "@NaN@" in text:
        return float(text.replace("@", ""))
    digits, _, exponent = text.rpartition(".")[2].partition("@")
    value = int(digits, 16) * Fraction(16) ** (int(exponent) - len(digits))
    magnitude = value if value and kind > 8 else float(value)
    return -magnitude if text.startswith("-") else magnitude
