"""Choices, branches, calls, and the ways to start and end a procedure."""

from dataclasses import replace
from itertools import pairwise

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import describe
from ftn.semantics.context import Context
from ftn.semantics.expressions import enumerations
from ftn.semantics.expressions.conversion import cast
from ftn.semantics.expressions.definability import require_definable
from ftn.semantics.expressions.operands import analyze_scalar, analyze_value, require_constant
from ftn.semantics.expressions.procedures.calls import pure_context
from ftn.semantics.expressions.references import analyze_subroutine_call
from ftn.semantics.intrinsics import unsigned
from ftn.semantics.statements.blocks import analyze_block
from ftn.semantics.statements.labels import reference_label
from ftn.semantics.tree import Category, Expr
from ftn.support.diagnostics import AlreadyReportedError, CompileError
from ftn.support.source import Location, as_source_text

_Value = int | str | None


def analyze_condition(node: syntax.Expr, ctx: Context) -> Expr:
    """A faulty condition is reported and replaced, so that what it guards is still checked."""
    try:
        return analyze_scalar(node, ctx, Category.LOGICAL, "a condition")
    except CompileError as error:
        ctx.diagnostics.add(error.diagnostic)
    except AlreadyReportedError:
        pass
    return tree.Constant(node.loc, ctx.default_logical, (), False)


def analyze_if(node: syntax.If, ctx: Context) -> tree.Stmt:
    result = tree.If(node.loc, [], construct=tree.Construct(node.name))
    for branch in node.branches:
        condition = analyze_condition(branch.condition, ctx) if branch.condition else None
        body = analyze_block(result, branch.body, ctx)
        result.branches.append(tree.Branch(branch.loc, condition, body))
    return result


def analyze_select_case(node: syntax.SelectCase, ctx: Context) -> tree.Stmt:
    selector = analyze_value(node.selector, ctx)
    type = selector.type
    if tree.is_enumeration(type):
        selector = enumerations.number_of(selector)
    elif type.category is Category.UNSIGNED:
        selector = unsigned.in_order(selector, ctx)
    category = selector.type.category
    if selector.shape or category not in (Category.INTEGER, Category.LOGICAL, Category.CHARACTER):
        message = f"SELECT CASE needs an integer, logical or string, not {describe(selector)}"
        raise CompileError(selector.loc, message)
    result = tree.SelectCase(node.loc, selector, [], construct=tree.Construct(node.name))
    for case in node.cases:
        ranges: list[tuple[_Value, _Value]] = []
        with ctx.diagnostics.recovering():
            ranges = [each for v in case.values or () if (each := _range(v, type, ctx))]
            if case.values and not ranges:
                ctx.diagnostics.warning("surprising", case.loc, "this case can never be selected")
        body = analyze_block(result, case.body, ctx)
        if ranges or case.values is None:
            result.cases.append(tree.Case(case.loc, ranges, body))
    _check_distinct(result.cases)
    return result


def _range(node: syntax.Expr, type: tree.Type, ctx: Context) -> tuple[_Value, _Value] | None:
    """The values that a case selects; None if the selector can have none of them."""

    def constant(node: syntax.Expr | None) -> _Value:
        if node is not None and tree.is_enumeration(type):
            return enumerations.case_value(analyze_value(node, ctx), type)
        value = analyze_scalar(node, ctx, type.category, "a case") if node else None
        if value is not None and type.category is Category.UNSIGNED:
            return int(require_constant(value).value) - (1 << 8 * type.kind - 1)
        return require_constant(value).value if value else None

    if not isinstance(node, syntax.Triplet):
        low = high = constant(node)
    elif type.category is Category.LOGICAL or node.stride or not (node.lower or node.upper):
        raise CompileError(node.loc, "this is not a valid range of cases")
    else:
        low, high = constant(node.lower), constant(node.upper)
    if type.category is Category.INTEGER:
        limit = 1 << (8 * type.kind - 1)
        if (isinstance(low, int) and low >= limit) or (isinstance(high, int) and high < -limit):
            return None
        low = None if isinstance(low, int) and low < -limit else low
        high = None if isinstance(high, int) and high >= limit else high
    return None if low is not None and high is not None and _is_less(high, low) else (low, high)


def _is_less(a: int | str, b: int | str) -> bool:
    if isinstance(a, str) and isinstance(b, str):
        return a.ljust(len(b)) < b.ljust(len(a))
    return int(a) < int(b)


def _check_distinct(cases: list[tree.Case]) -> None:
    for extra in [case for case in cases if not case.ranges][1:]:
        raise CompileError(extra.loc, "there is already a CASE DEFAULT")
    ranges = [(low, high, case.loc) for case in cases for low, high in case.ranges]
    ranges.sort(key=lambda each: (each[0] is not None, each[0]))
    for (_, high, one), (low, _, other) in pairwise(ranges):
        if high is None or low is None or not _is_less(high, low):
            first, second = sorted((one, other), key=lambda loc: loc.line)
            raise CompileError(second, "this case overlaps another", [(first, "the other is here")])


def _goto(number: int, loc: Location, ctx: Context) -> list[tree.Stmt]:
    return [tree.Goto(loc, reference_label(number, loc, ctx))]


def _switch(
    selector: Expr, targets: dict[int, int], loc: Location, ctx: Context
) -> tree.SelectCase:
    """Branch to the label that `targets` gives for the selector's value, if there is one."""
    cases = [tree.Case(loc, [(key, key)], _goto(label, loc, ctx)) for key, label in targets.items()]
    return tree.SelectCase(loc, selector, cases)


def analyze_goto(node: syntax.Goto, ctx: Context) -> list[tree.Stmt]:
    return _goto(node.target, node.loc, ctx)


def analyze_computed_goto(node: syntax.ComputedGoto, ctx: Context) -> tree.Stmt:
    selector = analyze_scalar(node.selector, ctx, Category.INTEGER, "the selector of a GO TO")
    return _switch(selector, dict(enumerate(node.targets, 1)), node.loc, ctx)


def analyze_assign_label(node: syntax.AssignLabel, ctx: Context) -> tree.Stmt:
    variable = analyze_scalar(node.variable, ctx, Category.INTEGER, "the variable of ASSIGN")
    require_definable(variable, ctx)
    if node.target not in ctx.labels.formats:
        reference_label(node.target, node.loc, ctx)
    value = tree.integer_constant(node.target, node.loc, variable.type)
    return tree.Assign(node.loc, variable, value)


def analyze_assigned_goto(node: syntax.AssignedGoto, ctx: Context) -> tree.Stmt:
    variable = analyze_scalar(node.variable, ctx, Category.INTEGER, "the variable of a GO TO")
    possible = ctx.labels.assigned & ctx.labels.targets.keys()
    if node.targets:
        possible &= {reference_label(number, node.loc, ctx) for number in node.targets}
    switch = _switch(variable, {number: number for number in sorted(possible)}, node.loc, ctx)
    place = as_source_text(str(node.loc))
    message = f"{place}: '{node.variable.name}' was not assigned a label to go to"
    stop = tree.Stop(node.loc, _string(message, node.loc, ctx), error=True)
    switch.cases.append(tree.Case(node.loc, [], [stop]))
    return switch


def _string(text: str, loc: Location, ctx: Context) -> Expr:
    return tree.Constant(loc, tree.with_length(ctx.default_character, len(text)), (), text)


def analyze_arithmetic_if(node: syntax.ArithmeticIf, ctx: Context) -> tree.Stmt:
    value, loc = analyze_value(node.value, ctx), node.loc
    if value.shape or value.type.category not in (Category.INTEGER, Category.REAL):
        message = f"an arithmetic IF needs an integer or real, not {describe(value)}"
        raise CompileError(value.loc, message)
    saved = tree.Variable("value", loc, value.type, selector=value)
    zero = cast(tree.integer_constant(0, loc), value.type)
    tests: list[Expr | None] = [
        tree.Binary(loc, ctx.default_logical, (), op, tree.reference(saved, loc), zero)
        for op in ("<", "==")
    ]
    arms = zip([*tests, None], node.targets, strict=True)
    branches = [tree.Branch(loc, test, _goto(number, loc, ctx)) for test, number in arms]
    return tree.Associate(loc, [saved], [tree.If(loc, branches)])


def analyze_call(node: syntax.Call, ctx: Context) -> tree.Stmt:
    returns = [each.target for each in node.args if isinstance(each, syntax.AlternateReturn)]
    args = [each for each in node.args if not isinstance(each, syntax.AlternateReturn)]
    call = analyze_subroutine_call(node.callee, args, ctx)
    is_open = isinstance(call, tree.Call) and not call.procedure.explicit
    wanted = call.procedure.alternate_returns if isinstance(call, tree.Call) else 0
    if len(returns) != wanted and not is_open:
        message = f"this subroutine takes {wanted} alternate returns, not {len(returns)}"
        raise CompileError(node.callee.loc, message)
    if not returns:
        return _call_statement(call, node.loc)
    assert isinstance(call, tree.Call)
    call.type = tree.INTEGER4
    if is_open:
        call.procedure = replace(call.procedure, alternate_returns=len(returns))
    return _switch(call, dict(enumerate(returns, 1)), node.loc, ctx)


def _call_statement(call: Expr, loc: Location) -> tree.Stmt:
    """An intrinsic subroutine with a conditional argument has become a choice among calls."""
    if not isinstance(call, tree.Conditional):
        return tree.CallStmt(loc, call)
    arms = zip([*call.conditions, None], call.values, strict=True)
    return tree.If(loc, [tree.Branch(loc, c, [_call_statement(v, loc)]) for c, v in arms if v])


def analyze_entry(node: syntax.Entry, ctx: Context) -> tree.Stmt:
    if ctx.constructs:
        raise CompileError(node.loc, "ENTRY cannot be inside a construct")
    for entry in ctx.procedure.entries if ctx.procedure else ():
        if entry.name == node.name.name:
            return tree.Entry(node.loc, entry)
    raise CompileError(node.loc, "ENTRY can only be in an external or module subprogram")


def analyze_return(node: syntax.Return, ctx: Context) -> tree.Stmt:
    if any(isinstance(each, tree.DoConcurrent) for each in ctx.constructs):
        raise CompileError(node.loc, "RETURN cannot leave DO CONCURRENT")
    if node.alternate is None:
        return tree.Return(node.loc)
    if ctx.procedure is None or ctx.procedure.result is not None or ctx.procedure.is_main:
        raise CompileError(node.alternate.loc, "only a subroutine can have alternate returns")
    number = analyze_scalar(node.alternate, ctx, Category.INTEGER, "an alternate return")
    return tree.Return(node.loc, cast(number, tree.INTEGER4))


def analyze_stop(node: syntax.Stop, ctx: Context) -> tree.Stmt:
    if node.keyword != "errorstop" and (place := pure_context(ctx)):
        raise CompileError(node.loc, f"{node.keyword.upper()} is not allowed in {place}")
    code = analyze_value(node.code, ctx) if node.code else None
    if code and (code.shape or code.type.category not in (Category.INTEGER, Category.CHARACTER)):
        message = f"a stop code must be an integer or a string, not {describe(code)}"
        raise CompileError(code.loc, message)
    if node.keyword == "pause":
        if code is not None and code.type.category is Category.INTEGER:
            code = _string(str(require_constant(code).value), code.loc, ctx)
        return tree.Pause(node.loc, code)
    quiet = analyze_scalar(node.quiet, ctx, Category.LOGICAL, "QUIET") if node.quiet else None
    return tree.Stop(node.loc, code, node.keyword == "errorstop", quiet)
