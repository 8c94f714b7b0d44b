"""Constructs that introduce names: BLOCK, ASSOCIATE, SELECT TYPE and SELECT RANK."""

from dataclasses import replace

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import describe, is_type_compatible, name_of
from ftn.semantics.context import Context
from ftn.semantics.declarations import specification
from ftn.semantics.declarations.type_specs import analyze_type_spec
from ftn.semantics.expressions.operands import analyze_expression, constant_integer
from ftn.semantics.expressions.pointers import is_target
from ftn.semantics.statements.assignment import analyze_bounded_value
from ftn.semantics.statements.blocks import analyze_block
from ftn.semantics.tree import ArrayForm, ArraySpec, Category, Expr, Type, Variable
from ftn.support.diagnostics import CompileError


def analyze_block_construct(node: syntax.Block, ctx: Context) -> tree.Stmt:
    scope = specification.analyze_block(node.specification, ctx)
    block = tree.Block(node.loc, scope, [], construct=tree.Construct(node.name))
    with ctx.inside(scope):
        block.body = analyze_block(block, node.body, ctx)
    return block


def associate_name(name: syntax.Name, selector: Expr, type: Type) -> Variable:
    if tree.has_run_time_length(type):
        type = replace(type, length=tree.Length.ASSUMED)
    if type.derived is not None and type.is_open:
        type = replace(type, lengths=(tree.Length.ASSUMED,) * len(type.derived.length_parameters))
    variable = Variable(name.name, name.loc, type, _bounds(selector), selector=selector)
    variable.target = is_target(selector)
    if tree.coindexing(selector):
        raise CompileError(selector.loc, "a selector cannot be coindexed; put it in parentheses")
    if coarray := tree.coarray_of(selector):
        variable.coshape = tree.named_by(coarray).coshape
    if base := tree.base_variable(selector):
        variable.volatile, variable.asynchronous = base.volatile, base.asynchronous
    return variable


def _bounds(selector: Expr) -> ArraySpec | None:
    if not selector.shape:
        return None
    lower: list[Expr | None] = [tree.integer_constant(1)] * selector.rank
    if (whole := tree.whole_object(selector)) and whole.array:
        lower = [bound if isinstance(bound, tree.Constant) else None for bound in whole.array.lower]
    elif tree.is_pointer(selector):
        lower = [None] * selector.rank
    upper: list[Expr | None] = [
        None if first is None or extent is None else tree.integer_constant(first + extent - 1)
        for first, extent in zip(map(tree.constant_int, lower), selector.shape, strict=True)
    ]
    return ArraySpec(ArrayForm.ASSUMED_SHAPE, lower, upper)


def body_with(
    variables: list[Variable], owner: tree.Compound, nodes: list[syntax.Stmt], ctx: Context
) -> list[tree.Stmt]:
    with ctx.nested_scope() as scope:
        for variable in variables:
            if variable.name in scope.names:
                raise CompileError(variable.loc, f"'{variable.name}' is associated twice")
            ctx.declare(variable)
        return analyze_block(owner, nodes, ctx)


def analyze_associate(node: syntax.Associate, ctx: Context) -> tree.Stmt:
    result = tree.Associate(node.loc, [], [], construct=tree.Construct(node.name))
    for name, value in node.associations:
        selector = analyze_bounded_value(value, ctx)
        if selector.type.category is Category.BOZ:
            raise CompileError(selector.loc, "a BOZ literal has no type, so cannot be a selector")
        result.variables.append(associate_name(name, selector, selector.type))
    result.body = body_with(result.variables, result, node.body, ctx)
    return result


def _selected_name(node: syntax.SelectType | syntax.SelectRank) -> syntax.Name:
    name = node.associate or node.selector
    if not isinstance(name, syntax.Name):
        raise CompileError(name.loc, "a selector that is not a name needs one: 'name => selector'")
    return name


def analyze_select_type(node: syntax.SelectType, ctx: Context) -> tree.Stmt:
    name, selector = _selected_name(node), analyze_expression(node.selector, ctx)
    if not selector.type.polymorphic:
        message = f"SELECT TYPE needs a polymorphic selector, not {describe(selector)}"
        raise CompileError(selector.loc, message)
    result = tree.SelectType(node.loc, selector, [], construct=tree.Construct(node.name))
    seen = set()
    for case in node.cases:
        with ctx.diagnostics.recovering():
            if ctx.options.nvfortran_dialect and _is_for_half_precision(case, ctx):
                message = "there is no real(2) here, so this block is never chosen"
                ctx.diagnostics.warning("legacy", case.loc, message)
                continue
            type = _guard_type(case, selector, ctx)
            key = case.type and (type.category, type.kind, type.derived, type.polymorphic)
            if key in seen:
                raise CompileError(case.loc, "an earlier block already has this guard")
            seen.add(key)
            variable = associate_name(name, selector, type)
            if (whole := tree.whole_object(selector)) and whole.array and not _has_shape(whole):
                variable.array = whole.array
            body = body_with([variable], result, case.body, ctx)
            result.guards.append(tree.Guard(case.loc, variable, body, case.type is None))
    return result


def _is_for_half_precision(case: syntax.TypeGuard, ctx: Context) -> bool:
    spec = case.type
    if spec is None or spec.name != "real" or spec.kind is None:
        return False
    return constant_integer(spec.kind, ctx, "a kind") == 2


def _has_shape(array: Variable) -> bool:
    forms = (ArrayForm.ASSUMED_SIZE, ArrayForm.ASSUMED_RANK)
    return not any(tree.has_form(array, form) for form in forms)


def _guard_type(case: syntax.TypeGuard, selector: Expr, ctx: Context) -> Type:
    if case.type is None:
        return selector.type
    type = replace(analyze_type_spec(case.type, ctx), polymorphic=not case.exact)
    if type.polymorphic and type.derived is None:
        raise CompileError(case.type.loc, "CLASS IS needs a derived type; use TYPE IS")
    if type.category is Category.CHARACTER and type.length is not tree.Length.ASSUMED:
        raise CompileError(case.type.loc, "a guard must assume the length: write character(*)")
    if any(length is not tree.Length.ASSUMED for length in tree.opened(type).lengths):
        raise CompileError(case.type.loc, "a guard must have '*' for each length parameter")
    if not is_type_compatible(selector.type, type):
        raise CompileError(case.type.loc, f"{selector.type} can never be {type}")
    return type


def analyze_select_rank(node: syntax.SelectRank, ctx: Context) -> tree.Stmt:
    name, selector = _selected_name(node), analyze_expression(node.selector, ctx)
    whole = tree.whole_object(selector)
    if whole is None or not tree.is_assumed_rank(selector):
        raise CompileError(selector.loc, f"{name_of(selector)} does not have assumed rank")
    result = tree.SelectRank(node.loc, selector, [], construct=tree.Construct(node.name))
    seen = set()
    for case in node.cases:
        variable = associate_name(name, selector, selector.type)
        variable.array = _guard_bounds(case, whole, ctx)
        variable.allocatable, variable.pointer = whole.allocatable, whole.pointer
        if whole.allocatable or whole.pointer:
            variable.type = whole.type
        key = variable.array and (variable.array.form, variable.rank)
        if key in seen:
            raise CompileError(case.loc, "an earlier block already has this rank")
        seen.add(key)
        body = body_with([variable], result, case.body, ctx)
        result.guards.append(tree.Guard(case.loc, variable, body, case.rank is None))
    return result


def _guard_bounds(case: syntax.RankCase, array: Variable, ctx: Context) -> ArraySpec | None:
    if case.rank is None:
        return array.array
    is_deferred = array.allocatable or array.pointer
    if isinstance(case.rank, syntax.Star):
        if is_deferred:
            raise CompileError(case.loc, "an allocatable or a pointer never has RANK(*)")
        return ArraySpec(ArrayForm.ASSUMED_SIZE, [tree.integer_constant(1)], [None])
    rank = constant_integer(case.rank, ctx, "a rank")
    if not 0 <= rank <= tree.MAX_RANK:
        raise CompileError(case.rank.loc, f"a rank must be from 0 to {tree.MAX_RANK}")
    form = ArrayForm.DEFERRED if is_deferred else ArrayForm.ASSUMED_SHAPE
    return ArraySpec(form, [None] * rank, [None] * rank) if rank else None
