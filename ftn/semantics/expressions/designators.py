"""Array elements and sections, substrings and components, with their static shapes."""

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.analysis import affine
from ftn.semantics.compatibility import describe, name_of
from ftn.semantics.context import Context
from ftn.semantics.expressions import vectors
from ftn.semantics.expressions.conversion import cast
from ftn.semantics.expressions.operands import analyze_value, require_value
from ftn.semantics.tree import ArrayForm, Category, DerivedType, Expr, Variable
from ftn.support.diagnostics import CompileError, did_you_mean
from ftn.support.source import Location


def analyze_subscripts(
    array: Variable, node: syntax.Apply, ctx: Context
) -> tuple[list[tree.Subscript], tree.Shape]:
    spec = array.array
    assert spec is not None
    given = [each for argument in node.args for each in _subscripts(argument, ctx)]
    if len(given) != len(spec.lower):
        if spec.form is ArrayForm.ASSUMED_RANK:
            raise CompileError(node.loc, f"'{array.name}' has assumed rank, so takes no subscripts")
        count = f"{len(given)} subscript{'' if len(given) == 1 else 's'}"
        message = f"'{array.name}' has rank {array.rank}, but is given {count}"
        raise CompileError(node.loc, message)
    shape: tree.Shape = ()
    for dimension, index in enumerate(given):
        if isinstance(index, tree.Triplet):
            triplet = index
            shape += (_extent(triplet, spec.lower[dimension], spec.upper[dimension]),)
            for bound in (triplet.lower, None if triplet.stride else triplet.upper):
                if shape[-1] and isinstance(bound, tree.Constant) and not array.dummy:
                    _warn_if_outside(bound, array, dimension, ctx)
            if spec.form is ArrayForm.ASSUMED_SIZE and not (triplet.upper or spec.upper[dimension]):
                message = f"the size of '{array.name}' is unknown; give its last upper bound"
                raise CompileError(triplet.loc, message)
        elif index.shape:
            if index.rank > 1:
                raise CompileError(index.loc, "a vector subscript must have rank 1")
            shape += index.shape
        elif isinstance(index, tree.Constant) and not array.dummy:
            _warn_if_outside(index, array, dimension, ctx)
    return given, shape


def _subscripts(node: syntax.Expr, ctx: Context) -> list[tree.Subscript]:
    if isinstance(node, syntax.Triplet):
        return [_triplet(node, ctx)]
    if isinstance(node, syntax.Multiple):
        return _multiple(node, ctx)
    index = analyze_value(node, ctx)
    return [index if index.type.category is Category.INTEGER else _as_integer(index, ctx)]


def _multiple(node: syntax.Multiple, ctx: Context) -> list[tree.Subscript]:
    value = node.value
    is_range = isinstance(value, syntax.Triplet)
    nodes = (
        [value.lower, value.upper, value.stride] if isinstance(value, syntax.Triplet) else [value]
    )
    parts = [analyze_value(each, ctx) if each else None for each in nodes]
    if not any(part and part.shape for part in parts):
        raise CompileError(node.loc, "'@' needs a vector, with an element for each dimension")
    rows = vectors.spread(parts, ctx)
    if is_range:
        return [tree.Triplet(node.loc, *row) for row in rows]
    return [index for (index,) in rows if index is not None]


def _as_integer(index: Expr, ctx: Context) -> Expr:
    if index.type.category is not Category.REAL:
        raise CompileError(index.loc, f"a subscript must be an integer, not {describe(index)}")
    ctx.diagnostics.extension(index.loc, "a real subscript is an extension")
    return cast(index, tree.INTEGER8)


def _warn_if_outside(index: tree.Constant, array: Variable, dimension: int, ctx: Context) -> None:
    assert array.array is not None
    lower = tree.constant_int(array.array.lower[dimension])
    upper = tree.constant_int(array.array.upper[dimension])
    if lower is None or upper is None or array.parameter or array.cray_pointer:
        return
    if not lower <= index.value <= upper:
        message = f"subscript {index.value} is outside the bounds {lower}:{upper} of '{array.name}'"
        ctx.diagnostics.warning("array-bounds", index.loc, message)


def _bound(node: syntax.Expr | None, ctx: Context) -> Expr | None:
    if node is None:
        return None
    bound = analyze_value(node, ctx)
    if bound.shape:
        raise CompileError(bound.loc, f"a bound must be a scalar, not {describe(bound)}")
    return bound if bound.type.category is Category.INTEGER else _as_integer(bound, ctx)


def _triplet(node: syntax.Triplet, ctx: Context) -> tree.Triplet:
    lower, upper, stride = (
        _bound(node.lower, ctx),
        _bound(node.upper, ctx),
        _bound(node.stride, ctx),
    )
    if stride is not None and tree.constant_int(stride) == 0:
        raise CompileError(stride.loc, "a stride cannot be zero")
    return tree.Triplet(node.loc, lower, upper, stride)


def _extent(triplet: tree.Triplet, lower: Expr | None, upper: Expr | None) -> int | None:
    return tree.trip_count(triplet.lower or lower, triplet.upper or upper, triplet.stride)


def is_substring(type: tree.Type, node: syntax.Apply) -> bool:
    return (
        type.category is Category.CHARACTER
        and len(node.args) == 1
        and isinstance(node.args[0], syntax.Triplet)
    )


def substring(base: Expr, node: syntax.Apply, ctx: Context) -> Expr:
    range = node.args[0]
    assert isinstance(range, syntax.Triplet)
    if range.stride is not None:
        raise CompileError(range.stride.loc, "a substring cannot have a stride")
    lower, upper = _bound(range.lower, ctx), _bound(range.upper, ctx)
    length = tree.trip_count(lower or tree.integer_constant(1), upper or _length(base.type), None)
    first, last = tree.constant_int(lower), tree.constant_int(upper)
    whole = tree.constant_length(base.type)
    if length and ((first is not None and first < 1) or (last and whole and last > whole)):
        ctx.diagnostics.warning(
            "array-bounds", range.loc, f"this substring is outside {name_of(base)}"
        )
    if length is None and lower and upper:
        distance = affine.difference(affine.affine(upper), affine.affine(lower))
        length = None if distance is None else max(distance + 1, 0)
    return tree.Substring(
        node.loc, tree.with_length(base.type, length), base.shape, base, lower, upper
    )


def _length(type: tree.Type) -> Expr | None:
    return type.length if isinstance(type.length, tree.Constant) else None


def is_inside_module_of(derived: DerivedType, ctx: Context) -> bool:
    """Whether the private parts of a type are accessible."""
    return derived.scope is None or derived.scope in names.hosts(ctx.scope)


def find_component(derived: DerivedType, name: str) -> list[Variable] | None:
    """The component, after the parent components through which it is inherited."""
    for component in derived.components:
        if component.name == name and not component.type_parameter:
            return [component]
    path = derived.parent and find_component(derived.parent, name)
    return [derived.components[0], *path] if path else None


def no_such_component(derived: DerivedType, name: str, loc: Location) -> CompileError:
    known = [component.name for each in tree.ancestry(derived) for component in each.components]
    hint = did_you_mean(name, [*known, *derived.bindings, *derived.generics])
    return CompileError(loc, f"type '{derived.name}' has no component '{name}'{hint}")


def select_component(base: Expr, node: syntax.Component, ctx: Context) -> tree.ComponentRef:
    """`base%name`, whole. Subscripts may yet make its rank acceptable; see `check_part_ranks`."""
    derived = require_value(base).type.derived
    if derived is None:
        what = "class(*); it needs SELECT TYPE" if base.type.polymorphic else describe(base)
        raise CompileError(node.loc, f"{name_of(base)} has no components: it is {what}")
    path = find_component(derived, node.name)
    if path is None:
        if node.name in derived.bindings or node.name in derived.generics:
            message = f"'{node.name}' is a type-bound procedure; a call needs parentheses"
            raise CompileError(node.loc, message)
        raise no_such_component(derived, node.name, node.loc)
    for parent in path[:-1]:
        base = tree.ComponentRef(node.loc, parent.type, base.shape, base, parent)
    component = path[-1]
    if (inner := component.type.derived) and inner.abstract and not component.type.polymorphic:
        message = f"parent component '{node.name}' has an abstract type, so cannot stand alone"
        raise CompileError(node.loc, message)
    owner = base.type.derived or derived
    if component.private and not is_inside_module_of(owner, ctx):
        raise CompileError(node.loc, f"component '{node.name}' of type '{owner.name}' is private")
    if base.shape and (component.pointer or component.allocatable):
        attribute = "POINTER" if component.pointer else "ALLOCATABLE"
        message = f"{attribute} component '{node.name}' needs one element of {name_of(base)}"
        raise CompileError(node.loc, message + ", not an array")
    shape = base.shape or tree.declared_shape(component)
    return tree.ComponentRef(node.loc, component.type, shape, base, component)


def check_part_ranks(expr: tree.ComponentRef, is_array: bool) -> tree.ComponentRef:
    if is_array and expr.base.shape:
        message = f"only one part of {name_of(expr)} can be an array; the others need subscripts"
        raise CompileError(expr.loc, message)
    return expr
