"""Writes constants and default initialization into the bytes that static storage starts with."""

from ftn.ir.core import Address, Const, Region, Value, constant_of
from ftn.ir.dialects import fir, hlfir
from ftn.lower.context import Context
from ftn.lower.objects import descriptors, parameterized, structures
from ftn.lower.static_data import Image
from ftn.semantics import tree
from ftn.semantics.fold import to_bytes
from ftn.support.diagnostics import CompileError


def write_variable(ctx: Context, image: Image, offset: int, variable: tree.Variable) -> None:
    """Its initializer, or else its type's default initialization; then its DATA."""
    _write_object(ctx, image, offset, variable, variable.init)
    for item in variable.data:
        write_value(ctx, image, offset + item.offset, item.value, item.count)


def _write_object(
    ctx: Context, image: Image, offset: int, variable: tree.Variable, value: tree.Expr | None
) -> None:
    count = tree.element_count(tree.declared_shape(variable)) or 0
    derived = variable.type.derived
    if variable.allocatable or variable.pointer:
        if value is not None and not isinstance(value, tree.Null):
            _write_pointer(ctx, image, offset, variable, value)
    elif value is not None:
        write_value(ctx, image, offset, value, 1 if value.shape else count)
    elif derived is not None and structures.needs(derived, "initialize") and variable.equivalenced:
        for start in range(offset, offset + count * derived.size, derived.size or 1):
            for component in derived.components:  # another member may set the rest
                _write_object(ctx, image, start + component.offset, component, component.init)
    elif derived is not None and structures.needs(derived, "initialize"):
        element = Image()
        for component in derived.components:
            _write_object(ctx, element, component.offset, component, component.init)
        image.repeat(offset, element, derived.size, count, variable.loc)


def write_value(ctx: Context, image: Image, offset: int, value: tree.Expr, count: int = 1) -> None:
    derived = value.type.derived
    if isinstance(value, tree.Null):
        return
    if not isinstance(value, tree.Constant | tree.StructureConstructor):
        raise CompileError(value.loc, "this initial value is not constant")
    element = Image()
    if derived is None:
        assert isinstance(value, tree.Constant)
        element.write(0, to_bytes(value))
        image.repeat(offset, element, len(element.data), count, value.loc)
        return
    scalars = value.value if isinstance(value, tree.Constant) else value
    scalars = scalars if isinstance(scalars, list) else [scalars]
    for position, constructor in enumerate(scalars):
        for component, part in zip(derived.components, constructor.values, strict=True):
            _write_object(ctx, element, position * derived.size + component.offset, component, part)
    image.repeat(offset, element, derived.size * len(scalars), count, value.loc)


def _write_pointer(
    ctx: Context, image: Image, offset: int, pointer: tree.Variable, target: tree.Expr
) -> None:
    """Lower the association as usual, off to the side, and keep the constants that it gives."""
    with ctx.inside(Region()):
        entity = ctx.entity(target)
        words = [entity.address]
        if tree.has_descriptor(pointer):
            words = descriptors.fields(ctx, entity, descriptors.POINTER, pointer.type.polymorphic)
        if pointer.type.is_open:
            words += parameterized.lengths_of(ctx, entity)[: len(pointer.type.lengths)]
    for position, word in enumerate(words):
        symbol, number = _link_time_value(word, target)
        image.write(offset + 8 * position, number.to_bytes(8, "little", signed=True))
        if symbol is not None:
            image.addresses[offset + 8 * position] = symbol, number


def _link_time_value(value: Value, target: tree.Expr) -> tuple[Address | None, int]:
    if isinstance(value, Address):
        return value, 0
    if isinstance(value, Const):
        return None, int(value.value)
    op = value.op
    numbers = [n for n in map(constant_of, op.operands[1:]) if n is not None] if op else []
    if op is None or len(numbers) != len(op.operands) - 1 or isinstance(op, fir.Load):
        raise CompileError(target.loc, "the address of this initial target is not constant")
    symbol, offset = _link_time_value(op.operands[0], target)
    if isinstance(op, hlfir.Designate):
        triples = zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True)
        numbers = [(index - lower) * stride for index, lower, stride in triples]
    return symbol, offset + sum(numbers)
