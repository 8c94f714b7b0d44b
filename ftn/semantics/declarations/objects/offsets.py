"""Where in its variable a designator with constant subscripts lies."""

from ftn.semantics import tree
from ftn.semantics.tree import Expr, Variable
from ftn.support.diagnostics import CompileError


def byte_offsets(designator: Expr, checked: bool = True) -> range | list[int]:
    """The offset of each element, in array element order. `checked` keeps them within bounds."""
    if isinstance(designator, tree.Substring):
        first = 1 if designator.lower is None else _value(designator.lower)
        length = tree.constant_length(designator.base.type) or 0
        last = length if designator.upper is None else _value(designator.upper)
        if first <= last and (first < 1 or last > length):
            raise CompileError(designator.loc, f"the substring is not within 1:{length}")
        return _shifted(byte_offsets(designator.base, checked), (first - 1) * designator.type.kind)
    if isinstance(designator, tree.ComplexPart):
        shift = designator.imaginary * (tree.type_size(designator.type) or 0)
        return _shifted(byte_offsets(designator.base, checked), shift)
    assert isinstance(designator, tree.VariableRef | tree.ComponentRef)
    own = _element_offsets(tree.named_by(designator), designator.subscripts, checked)
    if isinstance(designator, tree.VariableRef):
        return own
    bases = _shifted(byte_offsets(designator.base, checked), designator.component.offset)
    return _shifted(own, bases[0]) if len(bases) == 1 else _shifted(bases, own[0] if own else 0)


def _shifted(offsets: range | list[int], shift: int) -> range | list[int]:
    if isinstance(offsets, range):
        return range(offsets.start + shift, offsets.stop + shift, offsets.step)
    return [offset + shift for offset in offsets]


def _element_offsets(
    variable: Variable, subscripts: list[tree.Subscript] | None, checked: bool
) -> range | list[int]:
    if variable.array is None or variable.pointer:
        return range(1)
    stride = tree.type_size(variable.type) or 1
    if subscripts is None:
        return range(0, (tree.element_count(tree.declared_shape(variable)) or 0) * stride, stride)
    offsets = [0]
    bounds = zip(variable.array.lower, variable.array.upper, strict=True)
    for subscript, (lower, upper) in zip(subscripts, bounds, strict=False):
        assert lower is not None and upper is not None
        low, high = _value(lower), _value(upper)
        indices = _indices(subscript, low, high)
        for index in indices if checked else ():
            if not low <= index <= high:
                message = f"the subscript {index} of '{variable.name}' is not within {low}:{high}"
                raise CompileError(subscript.loc, message)
        offsets = [offset + (index - low) * stride for index in indices for offset in offsets]
        stride *= high - low + 1
    return offsets


def _indices(subscript: tree.Subscript, low: int, high: int) -> range | list[int]:
    if isinstance(subscript, tree.Triplet):
        first = low if subscript.lower is None else _value(subscript.lower)
        last = high if subscript.upper is None else _value(subscript.upper)
        step = 1 if subscript.stride is None else _value(subscript.stride)
        return inclusive_range(first, last, step or 1)
    if isinstance(subscript, tree.Constant) and subscript.shape:
        return list(subscript.value)
    return [_value(subscript)]


def inclusive_range(first: int, last: int, step: int) -> range:
    return range(first, last + (1 if step > 0 else -1), step)


def _value(expr: Expr) -> int:
    value = tree.constant_int(expr)
    if value is None:
        raise CompileError(expr.loc, "a subscript must be constant here")
    return value
