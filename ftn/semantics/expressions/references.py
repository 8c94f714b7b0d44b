"""What a name, `a(...)` and `a%b` turn out to be, in an expression or a CALL statement."""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import describe, name_of
from ftn.semantics.context import Context
from ftn.semantics.expressions import constructors, designators, type_parameters
from ftn.semantics.expressions.operands import analyze_designator, fold_designator, require_value
from ftn.semantics.expressions.procedures import calls, generics, residence
from ftn.semantics.expressions.procedures.arguments import Actual
from ftn.semantics.expressions.procedures.statement_functions import StatementFunction, expand
from ftn.semantics.intrinsics import catalog, wrappers
from ftn.semantics.intrinsics.table import cuda
from ftn.semantics.tree import Category, Expr, ScopeKind, Type, Variable
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

_KINDS_OF_SYMBOL: dict[type[tree.Symbol], str] = {
    tree.Generic: "a generic name",
    tree.DerivedType: "a type",
    tree.Namelist: "a namelist group",
    StatementFunction: "a statement function",
}


def _misused(symbol: tree.Symbol, loc: Location, wanted: str) -> CompileError:
    kind = _KINDS_OF_SYMBOL.get(type(symbol))
    what = f"{kind}, not {wanted}" if kind else f"not {wanted}"
    return CompileError(loc, f"'{symbol.name}' is {what}")


def analyze_name(node: syntax.Name, ctx: Context) -> Expr:
    symbol = ctx.lookup(node.name, node.loc)
    if symbol.__class__ is not Variable and (value := _predefined(node, symbol, ctx)):
        return value
    symbol = symbol or ctx.declare_implicitly(node.name, node.loc)
    if isinstance(symbol, Variable):
        if symbol.array is not None:
            return tree.reference(symbol, node.loc)
        ctx.referenced.add(symbol)
        return tree.VariableRef(node.loc, symbol.type, (), symbol)
    specifics = symbol.specifics if isinstance(symbol, tree.Generic) else []
    if len({tree.interface_of(s).link_name for s in specifics if s.name == symbol.name}) > 1:
        message = f"'{node.name}' is ambiguous: two of its specific procedures have this name"
        raise CompileError(node.loc, message)
    symbol = tree.namesake(symbol, symbol.name) or symbol
    if isinstance(symbol, tree.IntrinsicName):
        symbol = wrappers.as_procedure(symbol.name, node.loc, ctx)
    if isinstance(symbol, tree.Procedure) and not symbol.abstract:
        if symbol.host is not None:
            symbol.marks["escapes"] = True
        return tree.ProcedureRef(node.loc, Type(Category.PROCEDURE, interface=symbol), (), symbol)
    if isinstance(symbol, Variable):
        return tree.reference(symbol, node.loc)
    raise _misused(symbol, node.loc, "a variable")


def _is_device_intrinsic(name: str, ctx: Context) -> bool:
    return ctx.options.cuda and catalog.is_for_device_code(name) and residence.in_device_code(ctx)


def _predefined(node: syntax.Name, symbol: tree.Symbol | None, ctx: Context) -> Expr | None:
    """`threadIdx` and its like."""
    name = symbol.name if symbol else node.name
    if not ctx.options.cuda or name not in (*cuda.REGISTERS, "warpsize"):
        return None
    is_meant = isinstance(symbol, tree.IntrinsicName) if symbol else _is_device_intrinsic(name, ctx)
    return cuda.predefined(name, node.loc, ctx) if is_meant else None


def _parent(node: syntax.Component, ctx: Context) -> Expr:
    base = analyze_designator(node.base, ctx)
    if not isinstance(base, tree.Designator) and not isinstance(node.base, syntax.Component):
        message = "a function's result has no parts to select; give it a name with ASSOCIATE"
        raise CompileError(node.loc, message)
    return base


def analyze_component(node: syntax.Component, ctx: Context) -> Expr:
    if ctx.options.cuda and isinstance(node.base, syntax.Name) and node.name in ("x", "y", "z"):
        register = _predefined(node.base, ctx.lookup(node.base.name, node.loc), ctx)
        if isinstance(register, tree.StructureConstructor):
            return register.values["xyz".index(node.name)] or register
    base = _parent(node, ctx)
    category = base.type.category
    if category is Category.COMPLEX and node.name in ("re", "im"):
        type = Type(Category.REAL, base.type.kind)
        return tree.ComplexPart(node.loc, type, base.shape, require_value(base), node.name == "im")
    if tree.kinds_of(category) and (
        node.name == "kind" or (node.name == "len" and category is Category.CHARACTER)
    ):
        return calls.intrinsic(node.name, [(None, fold_designator(base))], node.loc, ctx, False)
    is_instance = base.type.derived is not None and base.type.derived.origin is not None
    if is_instance and (value := type_parameters.inquiry(base, node)):
        return value
    whole = designators.select_component(base, node, ctx)
    return designators.check_part_ranks(whole, whole.component.array is not None)


def analyze_apply(node: syntax.Apply, ctx: Context) -> Expr:
    base = node.base
    if isinstance(base, syntax.Name):
        symbol = ctx.lookup(base.name, base.loc)
        if isinstance(symbol, Variable):
            if symbol.array is not None:
                subscripts, shape = designators.analyze_subscripts(symbol, node, ctx)
                return tree.VariableRef(node.loc, symbol.type, shape, symbol, subscripts)
            if designators.is_substring(symbol.type, node):
                return designators.substring(analyze_name(base, ctx), node, ctx)
        elif symbol is None and any(isinstance(each, syntax.Triplet) for each in node.args):
            if not designators.is_substring(ctx.implicit_type(base.name, base.loc), node):
                raise CompileError(base.loc, f"'{base.name}' is not declared as an array")
            return designators.substring(analyze_name(base, ctx), node, ctx)
        return _call_name(base, symbol, node.args, ctx, subroutine=False)
    if isinstance(base, syntax.Component):
        return _apply_component(base, node, ctx)
    if constructor := _parameterized_constructor(node, ctx):
        return constructor
    string = analyze_designator(base, ctx)
    is_object = isinstance(
        string, tree.VariableRef | tree.ComponentRef | tree.Coindexed | tree.Constant
    )
    if not is_object or not designators.is_substring(string.type, node):
        raise CompileError(node.loc, f"{name_of(string)} cannot be followed by another '(...)'")
    return designators.substring(string, node, ctx)


def _parameterized_constructor(node: syntax.Apply, ctx: Context) -> Expr | None:
    """`t(parameters)(components)`."""
    if not (
        isinstance(node.base, syntax.Apply) and isinstance(name := node.base.base, syntax.Name)
    ):
        return None
    symbol = ctx.lookup(name.name, name.loc)
    origin = symbol.derived if isinstance(symbol, tree.Generic) else symbol
    if not isinstance(origin, tree.DerivedType):
        return None
    type = type_parameters.constructed_type(origin, name.name, node.base.args, node.loc, ctx)
    return constructors.structure(type, calls.analyze_actuals(node.args, ctx), node.loc, ctx)


def _constructor(
    derived: tree.DerivedType, node: syntax.Name, actuals: list[Actual], ctx: Context
) -> Expr:
    type = Type(Category.DERIVED, derived=derived)
    if derived.template is not None:
        type = type_parameters.constructed_type(derived, node.name, [], node.loc, ctx)
    return constructors.structure(type, actuals, node.loc, ctx)


def _apply_component(selector: syntax.Component, node: syntax.Apply, ctx: Context) -> Expr:
    base = _parent(selector, ctx)
    if call := _call_binding(base, selector, node.args, ctx, subroutine=False):
        return call
    part = designators.select_component(base, selector, ctx)
    component = part.component
    if component.array is not None:
        part.subscripts, shape = designators.analyze_subscripts(component, node, ctx)
        part.shape = base.shape or shape
        return designators.check_part_ranks(part, bool(shape))
    if designators.is_substring(component.type, node):
        return designators.substring(part, node, ctx)
    return _call_component(base, part, node.args, ctx, subroutine=False)


def analyze_subroutine_call(callee: syntax.Expr, args: list[syntax.Expr], ctx: Context) -> Expr:
    if isinstance(callee, syntax.Name):
        return _call_name(callee, ctx.lookup(callee.name, callee.loc), args, ctx, subroutine=True)
    if not isinstance(callee, syntax.Component):
        raise CompileError(callee.loc, "this is not a subroutine")
    base = _parent(callee, ctx)
    return _call_binding(base, callee, args, ctx, subroutine=True) or _call_component(
        base, designators.select_component(base, callee, ctx), args, ctx, subroutine=True
    )


def _call_binding(
    base: Expr, node: syntax.Component, args: list[syntax.Expr], ctx: Context, subroutine: bool
) -> Expr | None:
    derived = base.type.derived
    if derived is None or not (node.name in derived.bindings or node.name in derived.generics):
        return None
    actuals = calls.analyze_actuals(args, ctx)
    return generics.call_binding(fold_designator(base), node, actuals, ctx, subroutine)


def _call_component(
    base: Expr, part: tree.ComponentRef, args: list[syntax.Expr], ctx: Context, subroutine: bool
) -> Expr:
    interface, passed = part.type.interface, part.component.passed_object
    if interface is None:
        wanted = "a subroutine" if subroutine else "an array or a function"
        raise CompileError(part.loc, f"{name_of(part)} is {describe(part)}, not {wanted}")
    actuals = calls.with_passed_object(calls.analyze_actuals(args, ctx), base, interface, passed)
    return calls.call(interface, actuals, part.loc, ctx, subroutine, part)


def _call_name(
    node: syntax.Name,
    symbol: tree.Symbol | None,
    args: list[syntax.Expr],
    ctx: Context,
    subroutine: bool,
) -> Expr:
    name, loc = node.name, node.loc
    is_untold = symbol is None or (isinstance(symbol, Variable) and not symbol.type.interface)
    if isinstance(symbol, Variable) and is_untold:
        _require_unused(symbol, args, loc, ctx, subroutine)
    is_dummy = isinstance(symbol, Variable) and symbol.dummy
    if is_untold and not is_dummy and name in catalog.OFTEN_EXTERNAL:
        actuals = calls.analyze_actuals(args, ctx)
        if calls.is_meant_as_intrinsic(name, actuals, loc, subroutine):
            return calls.intrinsic(name, actuals, loc, ctx, subroutine)
        external = ctx.external(name, loc, function=not subroutine)
        return calls.call_symbol(external, actuals, loc, ctx, subroutine)
    if is_untold and not is_dummy and _names_intrinsic(name, subroutine, ctx):
        if isinstance(symbol, Variable):
            ctx.retract(symbol, symbol := tree.IntrinsicName(name, symbol.loc))
        else:
            symbol = tree.IntrinsicName(name, loc)
    if isinstance(symbol, tree.IntrinsicName):
        actuals = calls.analyze_actuals(args, ctx, keep_bounds=symbol.name in ("lbound", "ubound"))
        return calls.intrinsic(symbol.name, actuals, loc, ctx, subroutine)
    if symbol is None or isinstance(symbol, Variable | tree.Procedure):
        if not (isinstance(symbol, tree.Procedure) and symbol.explicit):
            symbol = ctx.external(name, loc, function=not subroutine)
        return calls.call_symbol(symbol, calls.analyze_actuals(args, ctx), loc, ctx, subroutine)
    if isinstance(symbol, tree.Generic):
        actuals = calls.analyze_actuals(args, ctx)
        if specific := generics.resolve(symbol, actuals, subroutine, ctx):
            return calls.call_symbol(specific, actuals, loc, ctx, subroutine)
        if symbol.derived is not None and not subroutine:
            return _constructor(symbol.derived, node, actuals, ctx)
        return generics.call_extended_intrinsic(symbol, actuals, loc, ctx, subroutine)
    if isinstance(symbol, tree.DerivedType) and not subroutine:
        return _constructor(symbol, node, calls.analyze_actuals(args, ctx), ctx)
    if isinstance(symbol, StatementFunction) and not subroutine:
        return expand(symbol, args, loc, ctx)
    raise _misused(symbol, loc, "a subroutine" if subroutine else "a function")


def _names_intrinsic(name: str, subroutine: bool, ctx: Context) -> bool:
    is_usual = calls.is_intrinsic(name, subroutine) and catalog.is_enabled(name, ctx.options)
    return is_usual or _is_device_intrinsic(name, ctx)


def _require_unused(
    variable: Variable, args: list[syntax.Expr], loc: Location, ctx: Context, subroutine: bool
) -> None:
    """A name that was given only a type may become a procedure, unless it has been a variable."""
    in_module = variable.scope is not None and variable.scope.kind is ScopeKind.MODULE
    is_section = any(isinstance(argument, syntax.Triplet) for argument in args)
    is_unused = ctx.may_be_procedure(variable) and not (variable in ctx.referenced or is_section)
    if is_unused and not in_module and not tree.is_construct_entity(variable):
        return
    wanted = "a subroutine" if subroutine else "an array or a function"
    message = f"'{variable.name}' is a variable, not {wanted}"
    if variable.result and ctx.procedure and ctx.procedure.name == variable.name:
        message += "; a function that calls itself needs a RESULT clause"
    elif variable.type.category is Category.CHARACTER and len(args) == 1 and not subroutine:
        message += "; a substring needs a ':'"
    raise CompileError(loc, message)
