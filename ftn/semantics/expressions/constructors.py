"""Array and structure constructors."""

from collections.abc import Iterator

from ftn.parser import tree as syntax
from ftn.semantics import evaluate, tree
from ftn.semantics.compatibility import conform, is_same_type, is_type_compatible, length_mismatch
from ftn.semantics.context import Context
from ftn.semantics.expressions import designators, enumerations
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.loop_control import Item, analyze_items
from ftn.semantics.expressions.operands import analyze_expression, analyze_value, require_value
from ftn.semantics.expressions.pointers import check_pointer_target
from ftn.semantics.expressions.procedures.arguments import Actual
from ftn.semantics.tree import Category, DerivedType, Expr, Type, Variable
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location


def _values(items: list[Item]) -> Iterator[Expr]:
    for item in items:
        if isinstance(item, tree.ImpliedDo):
            yield from _values(item.items)
        else:
            yield item


def _count(items: list[Item]) -> int | None:
    total = 0
    for item in items:
        if isinstance(item, tree.ImpliedDo):
            trips = tree.trip_count(item.range.start, item.range.stop, item.range.step)
            count = tree.element_count((trips, _count(item.items)))
        else:
            count = tree.element_count(item.shape)
        if count is None:
            return None
        total += count
    return total


def analyze_array_constructor(node: syntax.ArrayConstructor, ctx: Context) -> Expr:
    if node.type is None:
        items = analyze_items(node.items, ctx, analyze_value, True)
        if ctx.options.nvfortran_dialect:
            _promote_integers(items, ctx)
        type = _common_type(list(_values(items)), node.loc, ctx)
    else:
        type = ctx.dispatch.type_spec(node.type, ctx)
        if any(isinstance(length, tree.Length) for length in (type.length, *type.lengths)):
            raise CompileError(node.type.loc, "an array constructor needs an explicit length")

        def converted(item: syntax.Expr, ctx: Context) -> Expr:
            return convert(require_value(analyze_expression(item, ctx)), type, ctx)

        items = analyze_items(node.items, ctx, converted, True)
    result = tree.ArrayConstructor(node.loc, type, (_count(items),), items)
    if node.type is None and type.length is not None:
        result.is_length_assumed = any(tree.has_run_time_length(v.type) for v in _values(items))
    return evaluate.fold(result)


def _promote_integers(items: list[Item], ctx: Context) -> None:
    """nvfortran takes `[0.5, 1]`."""
    first = next(iter(_values(items)), None)
    for position, item in enumerate(
        items if first and first.type.category is Category.REAL else ()
    ):
        if first and isinstance(item, Expr) and item.type.category is Category.INTEGER:
            message = f"this integer is converted to {first.type}, which is an extension"
            ctx.diagnostics.warning("legacy", item.loc, message)
            items[position] = convert(item, first.type, ctx)


def _common_type(values: list[Expr], loc: Location, ctx: Context) -> Type:
    if not values:
        raise CompileError(loc, "an empty array constructor needs a type, as in [integer ::]")
    type = values[0].type
    for value in values:
        if value.type is not type and not is_same_type(type, value.type):
            message = f"this element is {value.type}, but the first is {type}"
            raise CompileError(value.loc, f"{message}; to convert them, write [{type} :: ...]")
    if type.category is Category.ANY:
        raise CompileError(loc, "an array constructor cannot hold class(*) values")
    if type.derived is not None and type.derived.length_parameters:
        for value in values:
            if mismatch := length_mismatch(type, value.type):
                raise CompileError(value.loc, f"this element differs from the first: {mismatch}")
    if type.category is not Category.CHARACTER:
        return Type(type.category, type.kind, derived=type.derived)
    lengths = {tree.constant_length(value.type) for value in values} - {None}
    longest = max((length or 0 for length in lengths), default=None)
    if len(lengths) > 1:
        message = f"these strings differ in length; write [character({longest}) :: ...] to pad them"
        ctx.diagnostics.extension(loc, message)
    return tree.with_length(type, longest)


def structure(type: Type, actuals: list[Actual], loc: Location, ctx: Context) -> Expr:
    derived = type.derived
    assert derived is not None
    if derived.enumeration:
        return enumerations.construct(type, actuals, loc)
    if derived.abstract:
        raise CompileError(loc, f"type '{derived.name}' is abstract, so has no constructor")
    order = _positional_order(derived, actuals[0][1] if actuals else None)
    given: dict[Variable, Expr] = {}
    for position, (keyword, value) in enumerate(actuals):
        if keyword is None and position >= len(order):
            message = f"type '{derived.name}' has only {len(order)} components"
            raise CompileError(value.loc, message)
        path = (
            [order[position]] if keyword is None else designators.find_component(derived, keyword)
        )
        if path is None:
            raise designators.no_such_component(derived, keyword or "", value.loc)
        if path[-1] in given:
            raise CompileError(value.loc, f"component '{keyword}' is given twice")
        given[path[-1]] = value
    result = _build(derived, given, loc, ctx)
    result.type = type
    for component, value in given.items():
        message = f"component '{component.name}' is given twice, once within its parent"
        raise CompileError(value.loc, message)
    return result


def _positional_order(derived: DerivedType, first: Expr | None) -> list[Variable]:
    """By extension, a value of the parent type may stand first for all that is inherited."""
    own = tree.data_components(derived)
    if derived.parent is None:
        return own
    inherited = _positional_order(derived.parent, first)
    is_ambiguous = inherited and first and is_type_compatible(inherited[0].type, first.type)
    if first is not None and is_same_type(own[0].type, first.type) and not is_ambiguous:
        return own
    return inherited + own[1:]


def _build(derived: DerivedType, given: dict[Variable, Expr], loc: Location, ctx: Context) -> Expr:
    values: list[Expr | None] = []
    for component in derived.components:
        value = given.pop(component, None)
        if value is not None:
            if component.private and not designators.is_inside_module_of(derived, ctx):
                message = f"component '{component.name}' of type '{derived.name}' is private"
                raise CompileError(value.loc, message)
            values.append(_component_value(component, value, ctx))
        elif derived.parent is not None and not values:
            values.append(_build(derived.parent, given, loc, ctx))
        elif component.init is not None or component.allocatable or component.type_parameter:
            values.append(component.init)
        elif (inner := component.type.derived) and not component.pointer and _has_default(inner):
            values.append(_build(inner, {}, loc, ctx))
        else:
            message = f"the constructor of '{derived.name}' needs a value for '{component.name}'"
            raise CompileError(loc, message)
    type = Type(Category.DERIVED, derived=derived)
    return evaluate.fold(tree.StructureConstructor(loc, type, (), values))


def _has_default(derived: DerivedType) -> bool:
    """Whether a constructor with no arguments is complete."""
    return all(
        c.init is not None
        or c.allocatable
        or c.type_parameter
        or (not c.pointer and c.type.derived is not None and _has_default(c.type.derived))
        for c in derived.components
    )


def _component_value(component: Variable, value: Expr, ctx: Context) -> Expr | None:
    if component.pointer:
        return check_pointer_target(component, value, ctx)
    if component.allocatable and isinstance(value, tree.Null):
        return None
    if value.rank != component.rank and (value.shape or component.allocatable):
        message = f"component '{component.name}' has rank {component.rank}, not {value.rank}"
        raise CompileError(value.loc, message)
    conform(tree.declared_shape(component), value.shape, value.loc)
    return convert(require_value(value), component.type, ctx)
