"""References to a specific procedure."""

from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import common_shape, name_of
from ftn.semantics.context import Context
from ftn.semantics.expressions import conditionals
from ftn.semantics.expressions.conversion import boz_as_integer
from ftn.semantics.expressions.definability import require_definable
from ftn.semantics.expressions.operands import (
    analyze_designator,
    analyze_expression,
    analyze_value,
    fold_designator,
    require_value,
)
from ftn.semantics.expressions.procedures import arguments
from ftn.semantics.expressions.procedures.arguments import Actual
from ftn.semantics.intrinsics import calls as intrinsic_calls
from ftn.semantics.intrinsics import catalog, standards
from ftn.semantics.tree import Category, Expr, Procedure
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location


def analyze_actuals(
    args: list[syntax.Expr], ctx: Context, keep_bounds: bool = False
) -> list[Actual]:
    """With `keep_bounds`, a whole named constant stays a reference, which has its lower bounds."""
    actuals: list[Actual] = []
    for node in args:
        keyword = None
        if isinstance(node, syntax.Keyword):
            keyword, node = node.name, node.value
        elif actuals and actuals[-1][0] is not None:
            raise CompileError(node.loc, "an argument after a keyword argument needs a keyword")
        if isinstance(node, syntax.PassBy):
            value = _passed_by(node, ctx)
        elif isinstance(node, syntax.Conditional):
            value = conditionals.analyze_conditional(node, ctx, is_argument=True)
        else:
            value = analyze_designator(node, ctx)
            if not (keep_bounds and value.shape and tree.whole_object(value)):
                value = fold_designator(value)
        actuals.append((keyword, value))
    return actuals


def _passed_by(node: syntax.PassBy, ctx: Context) -> Expr:
    if node.how == "val":
        value = analyze_value(node.value, ctx)
        if value.shape or not value.type.is_trivial:
            raise CompileError(value.loc, "%VAL needs a numeric or logical scalar")
        return tree.ByValue(node.loc, value.type, (), value)
    return analyze_expression(node.value if node.how == "ref" else node, ctx)


def analyze_pass_by(node: syntax.PassBy, ctx: Context) -> Expr:
    if node.how != "loc":
        raise CompileError(node.loc, f"%{node.how.upper()} can only be an actual argument")
    return intrinsic("loc", [(None, analyze_expression(node.value, ctx))], node.loc, ctx, False)


def is_intrinsic(name: str, subroutine: bool) -> bool:
    return catalog.is_intrinsic(name, subroutine)


def is_meant_as_intrinsic(
    name: str, actuals: list[Actual], loc: Location, subroutine: bool
) -> bool:
    """Whether a reference fits the intrinsic, or has keywords, which nothing else would take."""
    if any(keyword for keyword, _ in actuals):
        return True
    return is_intrinsic(name, subroutine) and catalog.takes(name, actuals, loc)


def intrinsic(
    name: str, actuals: list[Actual], loc: Location, ctx: Context, subroutine: bool
) -> Expr:
    if (place := pure_context(ctx)) and not catalog.is_pure(name):
        raise CompileError(loc, f"'{name}' is not pure, so cannot be called in {place}")
    takes_stream = ctx.options.cuda and name in ("sum", "maxval", "minval")
    streams = [each for each in actuals if each[0] == "stream"] if takes_stream else []
    if streams:
        actuals = [each for each in actuals if each[0] != "stream"]
    if _has_choice_of_objects(name, actuals, subroutine):
        again = partial(intrinsic, name, loc=loc, ctx=ctx, subroutine=subroutine)
        if choice := conditionals.distribute(actuals, again):
            return choice
    result = intrinsic_calls.analyze_intrinsic(name, actuals, loc, ctx, subroutine)
    if ctx.diagnostics.checks_standard:
        standards.check(name, actuals, loc, ctx.diagnostics)
        if ctx.wants_constant:
            standards.check_in_constant(name, actuals, result, ctx.diagnostics)
    for _, stream in streams:
        if stream.shape or stream.type.category is not Category.INTEGER:
            raise CompileError(stream.loc, "a stream must be a scalar integer")
        if isinstance(result, tree.IntrinsicCall) and tree.residence_of(result.arguments["array"]):
            result.arguments["stream"] = stream
    if subroutine and isinstance(result, tree.IntrinsicCall):
        for argument in catalog.written_arguments(result):
            require_definable(argument, ctx)
    return result


def _has_choice_of_objects(name: str, actuals: list[Actual], subroutine: bool) -> bool:
    """Whether an intrinsic needs more of a conditional argument than its value."""
    return any(
        isinstance(value, tree.Conditional)
        and (subroutine or None in value.values or catalog.is_inquiry(name))
        for _, value in actuals
    )


def with_passed_object(
    actuals: list[Actual], object: Expr, interface: Procedure, position: int | None
) -> list[Actual]:
    if position is None:
        return actuals
    if position <= sum(keyword is None for keyword, _ in actuals):
        return [*actuals[:position], (None, object), *actuals[position:]]
    return [*actuals, (interface.dummies[position].name, object)]


def call_symbol(
    symbol: Procedure | tree.Variable,
    actuals: list[Actual],
    loc: Location,
    ctx: Context,
    subroutine: bool,
) -> tree.Call:
    """A reference to a procedure, a dummy procedure or a procedure pointer."""
    if isinstance(symbol, tree.Variable):
        assert symbol.type.interface is not None
        callee = tree.reference(symbol, loc)
        return call(symbol.type.interface, actuals, loc, ctx, subroutine, callee)
    if symbol.abstract:
        raise CompileError(loc, f"'{symbol.name}' is an abstract interface, so cannot be called")
    return call(symbol, actuals, loc, ctx, subroutine)


def call(
    procedure: Procedure,
    actuals: list[Actual],
    loc: Location,
    ctx: Context,
    subroutine: bool,
    callee: Expr | tree.Dispatch | None = None,
) -> tree.Call:
    if callee is None and "variants" in procedure.marks:
        procedure, callee = ctx.dispatch.variant(procedure, loc, ctx)
    ctx.complete(procedure, loc)
    name = name_of(callee) if isinstance(callee, Expr) else f"'{procedure.name}'"
    result = procedure.result
    if subroutine and result is not None:
        raise CompileError(loc, f"{name} is a function, so cannot be used in a CALL statement")
    if result is None and not subroutine:
        raise CompileError(loc, f"{name} is a subroutine, so needs a CALL statement")
    if not procedure.pure and (place := pure_context(ctx)):
        raise CompileError(loc, f"{name} is not pure, so cannot be called in {place}")
    if ctx.procedure is not None and ctx.procedure.simple and not procedure.simple:
        message = f"{name} is not simple, so cannot be called in '{ctx.procedure.name}', which is"
        raise CompileError(loc, message)
    type, shape = (result.type, tree.declared_shape(result)) if result else (tree.VOID, ())
    if not procedure.explicit:
        values = [_implicit_argument(actual, name, ctx) for actual in actuals]
        node = tree.Call(loc, type, shape, procedure, list(values), callee)
        if callee is None:
            ctx.implicit_calls.append(node)
        return node
    ordered = arguments.associate(procedure, actuals, name, loc, ctx)
    if procedure.elemental:
        shape = common_shape(ordered)
        if subroutine:
            arguments.check_elemental_results(procedure, ordered, shape)
    node = tree.Call(loc, type, shape, procedure, ordered, callee)
    for loop in ctx.constructs if callee is None and not procedure.pure else ():
        if isinstance(loop, tree.Do) and (procedure.host or tree.is_global(loop.range.variable)):
            ctx.calls_in_loops.append((node, loop.range.variable))
    return node


def pure_context(ctx: Context) -> str | None:
    """What, if anything, forbids side effects here."""
    for construct in ctx.constructs:
        if isinstance(construct, tree.Forall | tree.DoConcurrent):
            return "FORALL" if isinstance(construct, tree.Forall) else "DO CONCURRENT"
    if ctx.procedure is not None and ctx.procedure.pure:
        return f"pure procedure '{ctx.procedure.name}'"
    return None


def _implicit_argument(actual: Actual, name: str, ctx: Context) -> Expr:
    keyword, value = actual
    if keyword is not None:
        raise CompileError(value.loc, f"a keyword argument needs an explicit interface for {name}")
    category = value.type.category
    if category is Category.BOZ:
        return boz_as_integer(value, ctx)
    if isinstance(value, tree.Conditional) and None in value.values:
        raise CompileError(value.loc, f".NIL. needs an explicit interface for {name}")
    if isinstance(value, tree.Null):
        raise CompileError(value.loc, f"NULL() needs an explicit interface for {name}")
    if (
        isinstance(value, tree.ProcedureRef)
        and value.procedure.elemental
        and not value.procedure.generated
    ):
        raise CompileError(value.loc, "an elemental procedure cannot be an actual argument")
    if category is Category.VOID or tree.is_assumed_rank(value):
        require_value(value)
    return value
