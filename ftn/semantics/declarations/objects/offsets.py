"""Where in its variable a designator with constant subscripts lies."""

from ftn.semantics import tree
from ftn.semantics.tree import Expr, Variable
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

MAX_SCATTERED = 1 << 22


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
    return _repeated(own, bases, designator.loc)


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
    offsets: range | list[int] = range(1)
    bounds = zip(variable.array.lower, variable.array.upper, strict=True)
    for subscript, (lower, upper) in zip(subscripts, bounds, strict=False):
        assert lower is not None and upper is not None
        low, high = _value(lower), _value(upper)
        indices = _indices(subscript, low, high)
        extremes = [*indices[:1], *indices[-1:]] if isinstance(indices, range) else indices
        for index in extremes if checked else ():
            if not low <= index <= high:
                message = f"the subscript {index} of '{variable.name}' is not within {low}:{high}"
                raise CompileError(subscript.loc, message)
        offsets = _repeated(offsets, _scaled(_shifted(indices, -low), stride), subscript.loc)
        stride *= high - low + 1
    return offsets


def _scaled(offsets: range | list[int], factor: int) -> range | list[int]:
    if isinstance(offsets, range) and factor:
        return range(offsets.start * factor, offsets.stop * factor, offsets.step * factor)
    return [offset * factor for offset in offsets]


def _repeated(
    inner: range | list[int], outer: range | list[int], loc: Location
) -> range | list[int]:
    """All of `inner` from each of `outer`, as a range if they are evenly spaced."""
    if len(inner) == 1 or len(outer) == 1:
        return _shifted(outer, inner[0]) if len(inner) == 1 else _shifted(inner, outer[0])
    if isinstance(inner, range) and isinstance(outer, range):
        span = len(inner) * inner.step
        if span == outer.step:
            first = inner.start + outer.start
            return range(first, first + span * len(outer), inner.step)
    check_scattered(len(inner) * len(outer), loc)
    return [start + offset for start in outer for offset in inner]


def check_scattered(count: int, loc: Location) -> None:
    if count > MAX_SCATTERED:
        message = f"DATA takes at most {MAX_SCATTERED} elements out of their order in storage"
        raise CompileError(loc, message)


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
