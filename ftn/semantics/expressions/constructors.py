"""Array and structure constructors, and implied DO loops."""

from collections.abc import Callable, Iterator

from ftn.parser import tree as syntax
from ftn.semantics import fold, tree
from ftn.semantics.context import Context
from ftn.semantics.expressions import designators
from ftn.semantics.expressions.compatibility import (
    conform,
    describe,
    is_same_type,
    is_type_compatible,
)
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.definability import require_definable
from ftn.semantics.expressions.dispatch import (
    analyze_designator,
    analyze_expression,
    analyze_value,
    analyzes,
    require_value,
)
from ftn.semantics.expressions.pointers import check_pointer_target
from ftn.semantics.expressions.procedures.arguments import Actual
from ftn.semantics.tree import Category, DerivedType, Expr, Type, Variable
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

_Item = Expr | tree.ImpliedDo
_ItemAnalyzer = Callable[[syntax.Expr, Context], Expr]
_Loop = syntax.ImpliedDo | syntax.Do | syntax.IndexRange


def type_of_name(node: syntax.Name, ctx: Context) -> Type:
    """The type that a name would have as a variable of the scope at hand."""
    symbol = ctx.lookup(node.name, node.loc)
    return symbol.type if isinstance(symbol, Variable) else ctx.implicit_type(node.name, node.loc)


def analyze_type_spec(node: syntax.TypeSpec, ctx: Context) -> Type:
    from ftn.semantics import declarations

    return declarations.analyze_type_spec(node, ctx)


def index_variable(node: syntax.Name, spec: syntax.TypeSpec | None, ctx: Context) -> Variable:
    """A new variable, for an index whose scope is one construct."""
    type = analyze_type_spec(spec, ctx) if spec else type_of_name(node, ctx)
    if type.category is not Category.INTEGER:
        raise CompileError(node.loc, f"index '{node.name}' must be an integer, not {type}")
    return Variable(node.name, node.loc, type)


def loop_variable(node: syntax.Name, ctx: Context) -> Variable:
    """The existing variable that a DO statement or an implied DO of I/O counts with."""
    expr = analyze_designator(node, ctx)
    if expr.shape or expr.type.category not in (Category.INTEGER, Category.REAL):
        raise CompileError(node.loc, f"a DO variable must be an integer, not {describe(expr)}")
    require_definable(expr, ctx)
    assert isinstance(expr, tree.VariableRef)
    if expr.type.category is Category.REAL:
        ctx.diagnostics.warning(node.loc, "a real DO variable is a deleted feature")
    return expr.variable


def loop_range(variable: Variable, node: _Loop, ctx: Context) -> tree.LoopRange:
    def bound(node: syntax.Expr) -> Expr:
        value = analyze_value(node, ctx)
        if value.shape or value.type.category not in (Category.INTEGER, Category.REAL):
            raise CompileError(value.loc, f"a loop bound must be an integer, not {describe(value)}")
        if value.type.category is Category.REAL and variable.type.category is Category.INTEGER:
            ctx.diagnostics.warning(value.loc, "a real loop bound is cut to an integer")
        return convert(value, variable.type, ctx)

    start, stop = bound(node.start), bound(node.stop)
    step = bound(node.step) if node.step else None
    if isinstance(step, tree.Constant) and step.value == 0:
        raise CompileError(step.loc, "the step of a loop cannot be zero")
    return tree.LoopRange(node.variable.loc, variable, start, stop, step)


def analyze_implied_do(
    node: syntax.ImpliedDo, ctx: Context, analyze_item: _ItemAnalyzer, own_variable: bool = False
) -> tree.ImpliedDo:
    if own_variable:
        variable = index_variable(node.variable, node.type, ctx)
    else:
        variable = loop_variable(node.variable, ctx)
    range = loop_range(variable, node, ctx)
    with ctx.nested_scope():
        if own_variable:
            ctx.declare(variable)
        items = _items(node.items, ctx, analyze_item, own_variable)
    for item in items:
        if isinstance(item, tree.ImpliedDo) and item.range.variable is variable:
            message = f"'{variable.name}' is already the variable of an enclosing loop"
            raise CompileError(item.range.loc, message)
    return tree.ImpliedDo(node.loc, range, items)


def _items(
    nodes: list[syntax.Expr], ctx: Context, analyze: _ItemAnalyzer, own: bool
) -> list[_Item]:
    return [
        analyze_implied_do(node, ctx, analyze, own)
        if isinstance(node, syntax.ImpliedDo)
        else analyze(node, ctx)
        for node in nodes
    ]


def _values(items: list[_Item]) -> Iterator[Expr]:
    for item in items:
        if isinstance(item, tree.ImpliedDo):
            yield from _values(item.items)
        else:
            yield item


def _count(items: list[_Item]) -> int | None:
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


@analyzes(syntax.ArrayConstructor)
def _array(node: syntax.ArrayConstructor, ctx: Context) -> Expr:
    if node.type is None:
        items = _items(node.items, ctx, analyze_value, True)
        type = _common_type(list(_values(items)), node.loc, ctx)
    else:
        type = analyze_type_spec(node.type, ctx)
        if isinstance(type.length, tree.Length):
            raise CompileError(node.type.loc, "an array constructor needs an explicit length")

        def converted(item: syntax.Expr, ctx: Context) -> Expr:
            return convert(require_value(analyze_expression(item, ctx)), type, ctx)

        items = _items(node.items, ctx, converted, True)
    return fold.fold(tree.ArrayConstructor(node.loc, type, (_count(items),), items))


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
    if type.category is not Category.CHARACTER:
        return Type(type.category, type.kind, derived=type.derived)
    lengths = {tree.constant_length(value.type) for value in values} - {None}
    longest = max((length or 0 for length in lengths), default=None)
    if len(lengths) > 1:
        message = f"these strings differ in length; write [character({longest}) :: ...] to pad them"
        ctx.diagnostics.warning(loc, message)
    return tree.with_length(type, longest)


def structure(derived: DerivedType, actuals: list[Actual], loc: Location, ctx: Context) -> Expr:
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
    for component, value in given.items():
        message = f"component '{component.name}' is given twice, once within its parent"
        raise CompileError(value.loc, message)
    return result


def _positional_order(derived: DerivedType, first: Expr | None) -> list[Variable]:
    """By extension, a value of the parent type may stand first for all that is inherited."""
    if derived.parent is None:
        return derived.components
    inherited = _positional_order(derived.parent, first)
    is_ambiguous = inherited and first and is_type_compatible(inherited[0].type, first.type)
    if first is not None and first.type.derived is derived.parent and not is_ambiguous:
        return derived.components
    return inherited + tree.own_components(derived)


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
        elif component.init is not None or component.allocatable:
            values.append(component.init)
        elif (inner := component.type.derived) and not component.pointer and _has_default(inner):
            values.append(_build(inner, {}, loc, ctx))
        else:
            message = f"the constructor of '{derived.name}' needs a value for '{component.name}'"
            raise CompileError(loc, message)
    type = Type(Category.DERIVED, derived=derived)
    return fold.fold(tree.StructureConstructor(loc, type, (), values))


def _has_default(derived: DerivedType) -> bool:
    """Whether a constructor with no arguments is complete."""
    return all(
        c.init is not None
        or c.allocatable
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
