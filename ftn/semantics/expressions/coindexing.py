"""Coindexed objects, and coarrays as arguments."""

from collections.abc import Sequence

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.analysis import accesses, callees
from ftn.semantics.compatibility import describe, name_of
from ftn.semantics.context import Context
from ftn.semantics.expressions.definability import require_definable
from ftn.semantics.expressions.operands import analyze_designator, analyze_scalar, analyze_value
from ftn.semantics.tree import ArrayForm, Category, Expr, Variable
from ftn.support.diagnostics import CompileError, did_you_mean

_SPECIFIERS = {"team": "team_type", "team_number": None, "stat": None, "notify": "notify_type"}
_PLAIN_STATEMENTS = (
    tree.Assign,
    tree.Do,
    tree.If,
    tree.SelectCase,
    tree.Associate,
    tree.Exit,
    tree.Cycle,
    tree.Label,
)


def analyze_coindex(node: syntax.Coindex, ctx: Context) -> Expr:
    base = analyze_designator(node.base, ctx)
    if (
        not isinstance(base, tree.VariableRef | tree.ComponentRef)
        or not tree.named_by(base).coshape
    ):
        raise CompileError(node.loc, f"{name_of(base)} is not a coarray, so takes no '[...]'")
    if tree.coindexing(base):
        raise CompileError(node.loc, "a designator can have only one '[...]'")
    if base.subscripts is None and tree.has_form(tree.named_by(base), ArrayForm.ASSUMED_SIZE):
        raise CompileError(
            node.loc, f"the size of {name_of(base)} is unknown; give its last upper bound"
        )
    cosubscripts: list[Expr] = []
    given: dict[str, Expr] = {}
    for each in node.args:
        if isinstance(each, syntax.Keyword):
            if each.name in given:
                raise CompileError(each.loc, f"{each.name.upper()} is given twice")
            given[each.name] = _specifier(each, ctx)
        elif given:
            raise CompileError(each.loc, "the cosubscripts come first, then the options")
        else:
            cosubscripts.append(analyze_scalar(each, ctx, Category.INTEGER, "a cosubscript"))
    if (count := len(cosubscripts)) != (corank := tree.named_by(base).corank):
        message = f"{name_of(base)} has corank {corank}, but is given {count} cosubscript"
        raise CompileError(node.loc, message + "s" * (count != 1))
    if "team" in given and "team_number" in given:
        raise CompileError(node.loc, "an image selector takes only one of TEAM and TEAM_NUMBER")
    ctx.has_coindexing = True
    options = map(given.get, _SPECIFIERS)
    result = tree.Coindexed(node.loc, base.type, base.shape, base, cosubscripts)
    result.team, result.team_number, result.stat, result.notify = options
    return result


def _specifier(node: syntax.Keyword, ctx: Context) -> Expr:
    name = node.name
    if name not in _SPECIFIERS:
        raise CompileError(
            node.loc, f"there is no option '{name}'{did_you_mean(name, _SPECIFIERS)}"
        )
    if (wanted := _SPECIFIERS[name]) is None:
        value = analyze_scalar(node.value, ctx, Category.INTEGER, name.upper())
    else:
        value = analyze_value(node.value, ctx)
        if value.shape or not value.type.derived or value.type.derived.name != wanted:
            message = f"{name.upper()} must be a scalar type({wanted}), not {describe(value)}"
            raise CompileError(value.loc, message)
    if name in ("stat", "notify"):
        require_definable(value, ctx)
        if tree.coindexing(value):
            raise CompileError(value.loc, f"{name.upper()} cannot be coindexed")
    return value


def _owned(type: tree.Type) -> list[Variable]:
    return list(tree.owned_components(type.derived)) if type.derived else []


def check_assignment(target: Expr) -> None:
    """Of intrinsic assignment to a coarray, or a part of one, that has no intrinsic type."""
    fault = None
    if target.type.polymorphic and (tree.corank(target) or tree.coindexing(target)):
        fault = "it is polymorphic, and a coarray or coindexed"
    elif tree.holds_lock_or_event(target.type.derived):
        fault = "it is or holds a lock or an event"
    elif tree.coindexing(target) and any(each.allocatable for each in _owned(target.type)):
        fault = "it is coindexed and has an allocatable component"
    if fault:
        raise CompileError(target.loc, f"{name_of(target)} cannot be assigned to: {fault}")


def argument_problem(dummy: Variable, value: Expr) -> str | None:
    if dummy.coshape:
        return _coarray_problem(dummy, value)
    if not tree.coindexing(value):
        return (
            None
            if dummy.intent == "in"
            else "is allocatable but no coarray, so cannot be given one"
        )
    if dummy.pointer:
        return "is a pointer, so cannot be given a coindexed object"
    if dummy.type.polymorphic and value.type.polymorphic:
        return "is polymorphic, so cannot be given a polymorphic coindexed object"
    has_allocations = dummy.allocatable or any(each.allocatable for each in _owned(dummy.type))
    if has_allocations and not (dummy.intent == "in" or dummy.value):
        return "needs INTENT(IN) or VALUE to be given a coindexed object with allocatable parts"
    if value.shape and (dummy.volatile or dummy.asynchronous) and not dummy.value:
        return "is VOLATILE or ASYNCHRONOUS, so cannot be given a coindexed array"
    return None


def _coarray_problem(dummy: Variable, value: Expr) -> str | None:
    """A copy would not be a coarray."""
    if isinstance(value, tree.Null):
        return None
    if not tree.corank(value):
        return "must be a coarray"
    if dummy.allocatable and dummy.corank != tree.corank(value):
        return f"must have corank {dummy.corank}, not {tree.corank(value)}"
    if dummy.volatile != any(each.volatile for each in tree.path_of(value)):
        return "is a coarray, so it and its argument must be both VOLATILE or neither"
    if dummy.array and tree.is_contiguous_variable(dummy) and not tree.is_simply_contiguous(value):
        return "is a contiguous coarray, so its argument must be simply contiguous"
    return None


def settle_accesses(body: Sequence[tree.Stmt], ctx: Context) -> None:
    """Record what the statements do to each coindexed object."""
    assigned: set[tree.Expr] = set()
    for node in tree.walk(body, opaque=tree.Forall):
        if isinstance(node, tree.Assign):
            assigned.add(node.target)
    for node in tree.walk(body):
        if isinstance(node, tree.Where):
            assigned -= {each.target for each in tree.walk(node) if isinstance(each, tree.Assign)}
        elif isinstance(node, tree.IntrinsicCall):
            for subject in filter(None, map(tree.coindexing, accesses.inquired(node))):
                subject.access = "none"
    for designator, _, reads, writes in accesses.accesses(body):
        selector = tree.coindexing(designator)
        if selector is None or selector.access == "none":
            continue
        if writes:
            selector.access = "write" if designator in assigned else "update"
        with ctx.diagnostics.recovering():
            _check_use(designator, selector, is_assigned=writes and not reads)
    for node in tree.walk(body):
        if isinstance(node, tree.Do | tree.Assign) and any(map(_goes_by_element, tree.walk(node))):
            node.is_batch = _is_batch(node)


def _goes_by_element(node: tree.Node) -> bool:
    return isinstance(node, tree.Do | tree.ImpliedDo) or (
        isinstance(node, tree.Designator) and tree.has_vector_subscript(node)
    )


def _is_batch(statement: tree.Stmt) -> bool:
    nodes = list(tree.walk(statement))
    return any(isinstance(node, tree.Coindexed) for node in nodes) and all(map(_is_unseen, nodes))


def _is_unseen(node: tree.Node) -> bool:
    if isinstance(node, tree.Stmt) and type(node) not in _PLAIN_STATEMENTS:
        return isinstance(node, tree.Stop) and node.error
    if isinstance(node, tree.VariableRef | tree.ComponentRef) and tree.named_by(node).volatile:
        return False
    if isinstance(node, tree.Coindexed):
        return node.notify is None
    return all(callee.procedure.pure for callee in callees.of(node))


def _check_use(designator: Expr, selector: tree.Coindexed, is_assigned: bool) -> None:
    if selector.notify and not is_assigned:
        raise CompileError(selector.notify.loc, "NOTIFY belongs on the left of an assignment")
    if designator.type.interface is not None:
        raise CompileError(designator.loc, "a procedure pointer of another image cannot be used")
    is_component = designator is not selector
    if (designator.type.polymorphic and is_component) or any(
        each.type.polymorphic for each in _owned(designator.type)
    ):
        message = (
            f"{name_of(designator)} is coindexed, so cannot be or have a polymorphic component"
        )
        raise CompileError(designator.loc, message)
