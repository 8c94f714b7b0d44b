"""Values for variables that the program does not initialize: the -finit flags."""

from dataclasses import replace

from ftn.lower.context import Context
from ftn.lower.entities import Entity, byte_size, memory_type
from ftn.lower.values import arithmetic
from ftn.semantics import tree
from ftn.semantics.fold import to_bytes
from ftn.semantics.tree import Category
from ftn.support.options import Options

# Where the bit that makes a NaN quiet is, for each real kind.
_QUIET_BITS = {4: 22, 8: 51, 10: 62, 16: 111}


def _real(choice: str, kind: int, variable: tree.Variable) -> bytes:
    value = {"zero": "0", "snan": "nan"}.get(choice, choice)
    data = to_bytes(tree.Constant(variable.loc, tree.Type(Category.REAL, kind), (), float(value)))
    if choice != "snan":
        return data
    signalling = int.from_bytes(data, "little") ^ 3 << _QUIET_BITS[kind] - 1
    return signalling.to_bytes(len(data), "little")


def element(options: Options, variable: tree.Variable) -> bytes | None:
    """The bytes to repeat all over the variable, if a flag asks for any."""
    category, kind = variable.type.category, variable.type.kind
    if variable.allocatable or variable.pointer or variable.equivalenced or variable.data:
        return None
    if category in (Category.REAL, Category.COMPLEX):
        return None if options.init_real is None else _real(options.init_real, kind, variable)
    number = {
        Category.INTEGER: options.init_integer,
        Category.LOGICAL: options.init_logical,
        Category.CHARACTER: options.init_character,
    }.get(category)
    return None if number is None else (number % 256**kind).to_bytes(kind, "little")


def components(options: Options, variable: tree.Variable) -> list[tuple[int, bytes]]:
    """Under -finit-derived, the bytes at each offset of an element that no default sets."""
    derived = variable.type.derived
    if not options.init_derived or derived is None or derived.is_open:
        return []
    if variable.allocatable or variable.pointer or variable.init or variable.data:
        return []
    pieces = []
    defaults = [_span(each) for each in derived.components if each.init is not None]
    for each in derived.components:
        span, size = _span(each), tree.type_size(each.type) or 1
        if any(span.start < other.stop and other.start < span.stop for other in defaults):
            continue
        if data := element(options, replace(each, equivalenced=False)):
            pieces.append((each.offset, data * (len(span) // len(data))))
        elif inner := components(options, each):
            pieces += [(start + at, data) for start in span[::size] for at, data in inner]
    return pieces


def _span(component: tree.Variable) -> range:
    return range(component.offset, component.offset + (tree.storage_size(component) or 0))


def apply(ctx: Context, variable: tree.Variable, entity: Entity) -> None:
    """To storage that is not static.

    A scalar is zero by default. That costs nothing where it is set before use, and where it is not,
    the optimizer cannot make the program's behaviour differ from one level to another.
    """
    b, data = ctx.b, element(ctx.options, variable)
    if data is not None:
        with b.loop(0, b.sub(byte_size(b, entity), 1), len(data)) as offset:
            b.copy(b.offset(entity.address, offset), b.string(data), len(data))
    elif pieces := components(ctx.options, variable):
        with b.loop(0, b.sub(byte_size(b, entity), 1), entity.size) as start:
            for at, data in pieces:
                b.copy(b.offset(entity.address, b.add(start, at)), b.string(data), len(data))
    elif variable.type.is_trivial and not entity.dims:
        b.store(arithmetic.number(b, 0, memory_type(variable.type)), entity.address)
