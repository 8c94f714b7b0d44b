"""Image control statements. Each becomes a call of a row in `intrinsics.table.images`."""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import name_of
from ftn.semantics.context import Context
from ftn.semantics.declarations.objects import coarrays
from ftn.semantics.expressions.operands import analyze_expression
from ftn.semantics.expressions.procedures import calls
from ftn.semantics.expressions.procedures.arguments import Actual
from ftn.semantics.intrinsics.building import named_type
from ftn.semantics.statements import association
from ftn.semantics.statements.blocks import analyze_block
from ftn.support.diagnostics import CompileError
from ftn.support.records import record
from ftn.support.source import Location

_OPTIONS = ("stat", "errmsg", "acquired_lock", "until_count", "new_index")
_OPERAND_COUNTS = {"form team": 2} | dict.fromkeys(
    ("sync all", "sync memory", "fail image", "critical", "end team"), 0
)


@record
class _CriticalBlock(tree.Compound):
    """Stands in `Context.constructs` while the body is analyzed."""


def check_place(what: str, loc: Location, ctx: Context) -> None:
    place = calls.pure_context(ctx)
    if any(isinstance(each, _CriticalBlock) for each in ctx.constructs):
        place = "CRITICAL"
    if place:
        raise CompileError(loc, f"{what} is not allowed in {place}")


def _actuals(
    keyword: str, nodes: list[syntax.Specifier], loc: Location, ctx: Context
) -> list[Actual]:
    count = _OPERAND_COUNTS.get(keyword, 1)
    if len(nodes) < count:
        raise CompileError(loc, f"{keyword.upper()} needs {count} operand{'s' * (count > 1)}")
    actuals: list[Actual] = []
    for position, node in enumerate(nodes):
        if node.name not in ((None,) if position < count else _OPTIONS):
            wanted = (
                "an operand with no keyword" if position < count else "an option, such as STAT="
            )
            raise CompileError(node.loc, f"expected {wanted}")
        if not (keyword == "sync images" and position == 0 and isinstance(node.value, syntax.Star)):
            actuals.append((node.name, analyze_expression(node.value, ctx)))
    return actuals


def _call(keyword: str, actuals: list[Actual], loc: Location, ctx: Context) -> tree.Stmt:
    if keyword != "fail image":
        check_place(keyword.upper(), loc, ctx)
    return tree.CallStmt(loc, calls.intrinsic(keyword, actuals, loc, ctx, subroutine=True))


def analyze_image_control(node: syntax.ImageControl, ctx: Context) -> tree.Stmt:
    actuals = _actuals(node.keyword, node.specifiers, node.loc, ctx)
    return _call(node.keyword, actuals, node.loc, ctx)


def analyze_critical(node: syntax.Critical, ctx: Context) -> list[tree.Stmt]:
    """Each construct has a lock of its own, in a BLOCK around it."""
    loc, actuals = node.loc, _actuals("critical", node.specifiers, node.loc, ctx)
    scope = tree.Scope(tree.ScopeKind.BLOCK, "", ctx.scope)
    lock = tree.Variable("critical", loc, named_type("lock_type", ctx, loc), save=True, scope=scope)
    lock.coshape = tree.ArraySpec(tree.ArrayForm.ASSUMED_SIZE, [tree.integer_constant(1)], [None])
    scope.variables.append(lock)
    enter = _call("critical", [(None, tree.reference(lock, loc)), *actuals], loc, ctx)
    leave = _call("end critical", [(None, tree.reference(lock, loc))], loc, ctx)
    construct = tree.Construct(node.name)
    body = analyze_block(_CriticalBlock(loc, construct=construct), node.body, ctx)
    inner = tree.Associate(loc, [], body, construct=construct)
    _check_exits(inner, "CRITICAL", ctx)
    return [tree.Block(loc, scope, [enter, inner, leave])]


def analyze_change_team(node: syntax.ChangeTeam, ctx: Context) -> list[tree.Stmt]:
    loc, scope = node.loc, tree.Scope(tree.ScopeKind.BLOCK, "", ctx.scope)
    enter = _call("change team", _actuals("change team", node.specifiers, loc, ctx), loc, ctx)
    leave = analyze_image_control(node.end or syntax.ImageControl(loc, "end team", []), ctx)
    names = [_associated_coarray(*pair, scope, ctx) for pair in node.associations]
    inner = tree.Associate(loc, names, [], construct=tree.Construct(node.name))
    inner.body = association.body_with(names, inner, node.body, ctx)
    _check_exits(inner, "CHANGE TEAM", ctx)
    return [tree.Block(loc, scope, [enter, inner, leave])]


def _associated_coarray(
    entity: syntax.Entity, node: syntax.Expr, scope: tree.Scope, ctx: Context
) -> tree.Variable:
    selector = analyze_expression(node, ctx)
    if not (tree.corank(selector) and tree.whole_object(selector)):
        raise CompileError(selector.loc, f"{name_of(selector)} is not the whole of a coarray")
    name = association.associate_name(syntax.Name(entity.loc, entity.name), selector, selector.type)
    assert entity.coshape is not None
    coarrays.give_coshape(name, entity.coshape, ctx)
    if holder := coarrays.cobounds_holder(name):
        holder.scope, name.marks["cobounds"] = scope, holder
        scope.variables.append(holder)
    return name


def _check_exits(block: tree.Associate, keyword: str, ctx: Context) -> None:
    """The other images would wait for ever at its end."""
    nodes = list(tree.walk(block))
    labels = {node.number for node in nodes if isinstance(node, tree.Label)}
    inside = {node.construct for node in nodes if isinstance(node, tree.Compound)}
    for node in nodes:
        if (
            isinstance(node, tree.Return)
            or (isinstance(node, tree.Goto) and node.number not in labels)
            or (isinstance(node, tree.Exit | tree.Cycle) and node.construct not in inside)
        ):
            ctx.diagnostics.error(node.loc, f"a branch cannot leave {keyword}")
