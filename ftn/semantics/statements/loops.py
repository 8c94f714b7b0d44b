"""DO, DO CONCURRENT and FORALL, with EXIT and CYCLE."""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.expressions.definability import require_definable
from ftn.semantics.expressions.loop_control import index_variable, loop_range, loop_variable
from ftn.semantics.expressions.operands import analyze_designator
from ftn.semantics.intrinsics import reduction_operators
from ftn.semantics.statements import advice
from ftn.semantics.statements.blocks import analyze_block
from ftn.semantics.statements.control import analyze_condition
from ftn.semantics.tree import Variable
from ftn.support.diagnostics import CompileError, did_you_mean

_Loop = tree.Do | tree.DoWhile | tree.DoConcurrent


def analyze_do(node: syntax.Do, ctx: Context) -> tree.Stmt:
    construct = tree.Construct(node.name)
    # The body is checked even if the DO statement is faulty.
    loop: tree.Do | tree.DoWhile = tree.DoWhile(node.loc, None, [], construct=construct)
    with ctx.diagnostics.recovering():
        range = loop_range(loop_variable(node.variable, ctx), node, ctx)
        loop = tree.Do(node.loc, range, [], construct=construct)
    loop.body = analyze_block(loop, node.body, ctx)
    if node.advice and isinstance(loop, tree.Do):
        loop.advice = advice.harmless(node.advice, loop, ctx)
    return loop


def analyze_do_while(node: syntax.DoWhile, ctx: Context) -> tree.Stmt:
    condition = analyze_condition(node.condition, ctx) if node.condition else None
    loop = tree.DoWhile(node.loc, condition, [], construct=tree.Construct(node.name))
    loop.body = analyze_block(loop, node.body, ctx)
    return loop


def _analyze_concurrent(
    loop: tree.Forall | tree.DoConcurrent, node: syntax.Forall | syntax.DoConcurrent, ctx: Context
) -> None:
    header = node.header
    for each in header.ranges:
        loop.ranges.append(loop_range(index_variable(each.variable, header.type, ctx), each, ctx))
    names = [each.variable.name for each in loop.ranges]
    for used in tree.walk(loop.ranges):
        if isinstance(used, tree.VariableRef) and used.variable.name in names:
            message = (
                f"a bound cannot depend on '{used.variable.name}', an index of the same header"
            )
            raise CompileError(used.loc, message)
    with ctx.nested_scope() as scope:
        for range in loop.ranges:
            if range.variable.name in scope.names:
                raise CompileError(range.loc, f"'{range.variable.name}' is already an index")
            ctx.declare(range.variable)
        ctx.constructs.append(loop)
        loop.mask = analyze_condition(header.mask, ctx) if header.mask else None
        ctx.constructs.pop()
        loop.body = analyze_block(loop, node.body, ctx)


def analyze_forall(node: syntax.Forall, ctx: Context) -> tree.Stmt:
    loop = tree.Forall(node.loc, [], None, [], construct=tree.Construct(node.name))
    _analyze_concurrent(loop, node, ctx)
    for each in loop.body:
        allowed = (tree.Assign, tree.PointerAssign, tree.Where, tree.Forall, tree.Label)
        if not (
            each.is_assignment if isinstance(each, tree.CallStmt) else isinstance(each, allowed)
        ):
            raise CompileError(each.loc, "FORALL can hold only assignments, WHERE and FORALL")
    return loop


def analyze_do_concurrent(node: syntax.DoConcurrent, ctx: Context) -> tree.Stmt:
    loop = tree.DoConcurrent(node.loc, [], None, [], construct=tree.Construct(node.name))
    listed: set[Variable] = set()
    indices = [each.variable.name for each in node.header.ranges]
    for locality in node.locality:
        for name in locality.names:
            variable = _local_variable(name, locality, ctx)
            if variable in listed or name.name in indices:
                raise CompileError(name.loc, f"'{name.name}' already has a locality")
            listed.add(variable)
            if locality.operator is not None:
                loop.reductions.append((locality.operator, variable))
            else:
                getattr(loop, locality.kind).append(variable)
    _analyze_concurrent(loop, node, ctx)
    if any(locality.kind == "default" for locality in node.locality):
        _require_localities(loop, listed, ctx)
    return loop


def _local_variable(name: syntax.Name, locality: syntax.Locality, ctx: Context) -> Variable:
    expr = analyze_designator(name, ctx)
    if not isinstance(expr, tree.VariableRef) or expr.variable.parameter:
        raise CompileError(name.loc, f"'{name.name}' is not a variable")
    variable, operator = expr.variable, locality.operator
    if locality.kind == "shared":
        return variable
    require_definable(expr, ctx, association=variable.pointer)
    if tree.has_form(variable, tree.ArrayForm.ASSUMED_SIZE) or variable.optional:
        raise CompileError(
            name.loc, f"'{name.name}' is optional or of assumed size, so has no copy"
        )
    if operator is not None and not _can_reduce(operator, variable.type):
        raise CompileError(name.loc, f"'{operator}' cannot reduce {variable.type}")
    return variable


def _can_reduce(operator: str, type: tree.Type) -> bool:
    """REDUCE takes only the first of an operator's spellings."""
    rows = reduction_operators.OPERATORS.values()
    return any(row.spellings[0] == operator and type.category in row.categories for row in rows)


def _require_localities(loop: tree.DoConcurrent, listed: set[Variable], ctx: Context) -> None:
    for node in tree.walk(loop.body):
        if isinstance(node, tree.VariableRef) and (variable := node.variable) not in listed:
            listed.add(variable)
            if not variable.parameter and ctx.lookup(variable.name) is variable:
                message = f"'{variable.name}' needs a locality, because of DEFAULT(NONE)"
                ctx.diagnostics.error(node.loc, message)


def _enclosing(node: syntax.Exit | syntax.Cycle, keyword: str, ctx: Context) -> tree.Compound:
    constructs = [each for each in reversed(ctx.constructs) if isinstance(each, tree.Compound)]
    for each in constructs:
        is_named = each.construct.name == node.name.name if node.name else isinstance(each, _Loop)
        if isinstance(each, tree.DoConcurrent) and not (is_named and keyword == "CYCLE"):
            raise CompileError(node.loc, f"{keyword} cannot leave DO CONCURRENT")
        if is_named:
            return each
    if node.name is None:
        raise CompileError(node.loc, f"{keyword} is not inside a loop")
    hint = did_you_mean(node.name.name, [each.construct.name or "" for each in constructs])
    raise CompileError(node.name.loc, f"no enclosing construct is named '{node.name.name}'{hint}")


def analyze_exit(node: syntax.Exit, ctx: Context) -> tree.Stmt:
    construct = _enclosing(node, "EXIT", ctx).construct
    construct.exited = True
    return tree.Exit(node.loc, construct)


def analyze_cycle(node: syntax.Cycle, ctx: Context) -> tree.Stmt:
    loop = _enclosing(node, "CYCLE", ctx)
    if not isinstance(loop, _Loop):
        raise CompileError(node.loc, f"CYCLE needs a loop, which '{loop.construct.name}' is not")
    loop.construct.cycled = True
    return tree.Cycle(node.loc, loop.construct)
