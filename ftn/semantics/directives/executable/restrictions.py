"""What the specification forbids on particular leaves, beyond what the tables say."""

from collections.abc import Callable

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, loops, references
from ftn.semantics.directives.executable import synchronization
from ftn.semantics.directives.nodes import Atomic, Attribute, Directive, LoopNest
from ftn.semantics.expressions.definability import why_not_definable
from ftn.support.diagnostics import CompileError

_IN_WORKSHARE = (tree.Assign, tree.Where, tree.Forall, tree.Label, Directive, Atomic)


def check_workshare(body: list[tree.Stmt]) -> None:
    for each in body:
        is_defined_assignment = isinstance(each, tree.CallStmt) and each.is_assignment
        if (
            isinstance(each, tree.CallStmt)
            and is_defined_assignment
            and isinstance(each.call, tree.Call)
            and not each.call.procedure.elemental
        ):
            raise CompileError(each.loc, "a defined assignment in 'workshare' must be elemental")
        if not (is_defined_assignment or isinstance(each, _IN_WORKSHARE)):
            message = "'workshare' can hold only assignments, WHERE, FORALL and some directives"
            raise CompileError(each.loc, message)


def refuse_threadprivate(body: list[tree.Stmt], why: str) -> None:
    for variable, loc in references.free_variables(body).items():
        if variable.threadprivate:
            raise CompileError(loc, f"'{variable.name}' is threadprivate, but {why}")


def is_runtime_routine(procedure: tree.Procedure) -> bool:
    return procedure.name.startswith("omp_") and procedure.body is None


def check_intervening_code(nest: LoopNest, ctx: Context) -> None:
    """What stands between collapsed loops may run any number of times, on any thread."""
    body = nest.body
    for loop in loops.inner_loops(nest):
        between = [each for each in body if loop not in tree.walk(each, opaque=tree.Do)]
        for call in tree.calls_in(between):
            if is_runtime_routine(call.procedure):
                message = f"'{call.procedure.name}' should not be called between collapsed loops"
                ctx.diagnostics.extension(call.loc, message)
        body = loop.body


def check_workdistribute(body: list[tree.Stmt]) -> None:
    for each in body:
        is_call = isinstance(each, tree.CallStmt) and not each.is_assignment
        if not (is_call or isinstance(each, tree.Assign | tree.Where | tree.Label)):
            message = "'workdistribute' can hold only intrinsic assignments, WHERE and calls"
            raise CompileError(each.loc, message)
        for call in tree.calls_in([each]):
            if not (call.procedure.pure or call.procedure.elemental):
                message = f"'{call.procedure.name}' must be pure or elemental in 'workdistribute'"
                raise CompileError(call.loc, message)


def _parallel(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    for block in (a for c in source.clauses if c.name == "copyin" for a in c.arguments):
        if isinstance(block, syntax.CommonName) and block.name not in ctx.unit_scope.commons:
            message = f"/{block.name}/ must be declared in this scope, not only in its host"
            raise CompileError(block.loc, message)
    for clause in node.clauses:
        for item in clause.expressions if clause.name == "copyin" else ():
            if not (variable := clauses.whole_variable(item, "copyin")).threadprivate:
                message = f"'{variable.name}' cannot be in 'copyin': it is not threadprivate"
                raise CompileError(item.loc, message)


def _single(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    for clause in node.clauses:
        if clause.name == "copyprivate" and node.clause("nowait"):
            raise CompileError(clause.loc, "'copyprivate' cannot go with 'nowait'")
        for item in clause.expressions if clause.name == "copyprivate" else ():
            variable = clauses.whole_variable(item, "copyprivate")
            problem = why_not_definable(item, ctx, variable.pointer)
            if variable in node.sharing:
                problem = "it is private on the same construct"
            elif tree.has_form(variable, tree.ArrayForm.ASSUMED_SIZE):
                problem = "it has assumed size"
            if problem:
                message = f"'{variable.name}' cannot be in 'copyprivate': {problem}"
                raise CompileError(item.loc, message)


def _divided(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    clauses.at_most_one(node.clauses, "order", "ordered")
    clauses.at_most_one(node.clauses, "grainsize", "num_tasks")
    if node.name == "taskloop" and "parallel" in source.leaves:
        clauses.forbid(source, "in_reduction")
    clauses.require_distinct(source.clauses, "nontemporal")
    clauses.require_distinct(source.clauses, "aligned")
    safelen, simdlen = (tree.constant_int(node.expression(n)) for n in ("safelen", "simdlen"))
    if safelen and simdlen and simdlen > safelen:
        raise CompileError(node.loc, "'simdlen' cannot exceed 'safelen'")
    for entry in node.sharing.values():
        if entry.attribute is Attribute.REDUCTION and node.clause("nogroup"):
            raise CompileError(entry.loc, "'reduction' cannot go with 'nogroup'")
        if entry.modifier == "inscan" and (node.clause("schedule") or node.clause("ordered")):
            raise CompileError(entry.loc, "'inscan' cannot go with 'schedule' or 'ordered'")
        if entry.modifier == "task" and node.clause("nowait"):
            raise CompileError(entry.loc, "a 'task' reduction cannot go with 'nowait'")
    schedule = node.clause("schedule")
    if schedule is None:
        return
    if schedule.expressions and schedule.keyword in ("auto", "runtime"):
        raise CompileError(schedule.loc, f"schedule '{schedule.keyword}' takes no chunk size")
    if "nonmonotonic" in schedule.modifiers and (
        node.clause("ordered") or "monotonic" in schedule.modifiers
    ):
        raise CompileError(schedule.loc, "'nonmonotonic' cannot go with 'ordered' or 'monotonic'")


def _task(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    clauses.at_most_one(node.clauses, "detach", "mergeable")
    if event := node.expression("detach"):
        variable = clauses.whole_variable(event, "detach")
        if variable in node.sharing:
            raise CompileError(event.loc, "the event cannot be in a data-sharing clause")


def _taskwait(node: Directive, source: syntax.Directive, ctx: Context) -> None:
    if node.clause("nowait") and not node.clause("depend"):
        raise CompileError(node.loc, "'taskwait nowait' needs a 'depend' clause")
    for clause in node.clauses:
        if "mutexinoutset" in clause.modifiers:
            raise CompileError(clause.loc, "'taskwait' cannot have a 'mutexinoutset' dependence")


BY_LEAF: dict[str, Callable[[Directive, syntax.Directive, Context], None]] = {
    "parallel": _parallel,
    "single": _single,
    **dict.fromkeys(("do", "simd", "taskloop", "distribute", "loop"), _divided),
    **dict.fromkeys(("sections", "scope"), _divided),
    "task": _task,
    "taskwait": _taskwait,
    "critical": synchronization.critical,
    "flush": synchronization.flush,
    "cancel": synchronization.cancellation,
    "cancellation point": synchronization.cancellation,
    "ordered": synchronization.ordered,
    "task iteration": synchronization.task_iteration,
    "scan": synchronization.scan,
    "depobj": synchronization.depobj,
}
