"""The forms of `atomic`, in both languages."""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, requirements
from ftn.semantics.directives.nodes import MEMORY_ORDERS, Atomic, Clause, Directive
from ftn.semantics.directives.references import is_same
from ftn.semantics.statements.blocks import analyze_statements
from ftn.semantics.tree import Expr
from ftn.support.diagnostics import AlreadyReportedError, CompileError

# Each with the family that it can be regrouped with.
_OPERATORS = {"+": 0, "-": 0, "*": 1, "/": 1, "and": 2, "or": 3, "eqv": 4, "neqv": 4}
_INTRINSICS = ("max", "min", "iand", "ior", "ieor")
_COMPARISONS = ("==", "eqv", "<", ">", "<=", ">=")


def bare(expr: Expr) -> Expr:
    """Without conversions and parentheses."""
    while isinstance(expr, tree.Unary) and expr.operator in ("convert", "()"):
        expr = expr.operand
    return expr


def _occurrences(target: Expr, expr: Expr) -> list[Expr]:
    return [node for node in tree.walk(expr) if isinstance(node, Expr) and is_same(node, target)]


def of_pointers(node: syntax.Directive, ctx: Context) -> Directive | None:
    """A pointer may be several words, so all atomic pointer assignments share one lock."""
    if node.language != "omp" or [type(each) for each in node.body or ()] != [
        syntax.PointerAssignment
    ]:
        return None
    if not clauses.at_most_one(clauses.typed_all(node.clauses, ctx), "read", "write"):
        raise CompileError(node.loc, "an atomic pointer assignment needs 'read' or 'write'")
    name = Clause(node.loc, "name", keyword="pyf.atomic_pointers")
    return Directive(
        node.loc, "omp", "critical", [name], body=analyze_statements(node.body or [], ctx)
    )


def analyze(node: syntax.Directive, ctx: Context) -> Atomic:
    given = [clauses.typed(clause, ctx, node.language) for clause in node.clauses]
    words = {clause.name: clause for clause in given}
    stated = clauses.at_most_one(given, "read", "write", "update")
    kind = stated.name if stated else "update"
    _check_clauses(kind, words)
    errors = len(ctx.diagnostics.items)
    body = analyze_statements(node.body or [], ctx)
    if any(item.severity == "error" for item in ctx.diagnostics.items[errors:]):
        raise AlreadyReportedError
    body = tree.without_labels(body)
    if not body:
        raise CompileError(node.loc, "'atomic' needs an assignment")
    result = Atomic(node.loc, node.language, tree.Null(node.loc, tree.VOID, ()), "relaxed")
    if "capture" in words:
        _capture(result, body, "compare" in words)
    elif len(body) > 1:
        raise CompileError(body[1].loc, "only 'atomic capture' takes a second statement")
    elif kind == "read":
        result.target = bare(_assignment(body[0]).value)
        if not tree.is_variable(result.target):
            raise CompileError(result.target.loc, "'atomic read' must read a variable")
        _add_capture(result, body[0])
    else:
        _update(result, body[0], kind, "compare" in words)
    target = result.target
    if target.shape or not target.type.is_trivial:
        raise CompileError(target.loc, "an atomic variable must be a scalar number or logical")
    if node.language == "omp":
        result.order = _order(result, kind, given, ctx)
        if "fail" in words:
            result.order = _covering(result.order, words["fail"].keyword)
    return result


def _check_clauses(kind: str, words: dict[str, Clause]) -> None:
    for name in ("capture", "compare"):
        if name in words and kind != "update":
            raise CompileError(words[name].loc, f"'{name}' cannot go with '{kind}'")
    for name in ("weak", "fail"):
        if name in words and "compare" not in words:
            raise CompileError(words[name].loc, f"'{name}' needs 'compare'")
    if "update" in words and words["update"].keyword:
        raise CompileError(words["update"].loc, "'update' takes no argument on 'atomic'")


def _order(result: Atomic, kind: str, given: list[Clause], ctx: Context) -> str:
    stated = clauses.at_most_one(given, *MEMORY_ORDERS)
    order = stated.name if stated else requirements.default_order(result.loc, ctx)
    if (kind, order) in (("read", "release"), ("write", "acquire")):
        raise CompileError((stated or result).loc, f"an atomic {kind} cannot have order '{order}'")
    if kind != "update" or not (stated or result.captured):
        return {"acq_rel": "acquire" if kind == "read" else "release"}.get(order, order)
    return order


def _covering(order: str, on_failure: str | None) -> str:
    """One order serves a comparison whether it succeeds or fails, so it must be enough for both."""
    if on_failure == "acquire":
        return {"relaxed": "acquire", "release": "acq_rel"}.get(order, order)
    return "seq_cst" if on_failure == "seq_cst" else order


def _assignment(statement: tree.Stmt) -> tree.Assign:
    if not isinstance(statement, tree.Assign):
        raise CompileError(statement.loc, "'atomic' needs an intrinsic assignment here")
    return statement


def _update(result: Atomic, statement: tree.Stmt, kind: str, compare: bool) -> None:
    """`kind` is write, update, or either."""
    if compare and isinstance(statement, tree.If):
        _conditional_update(result, statement)
        return
    assign = _assignment(statement)
    result.target, result.value = assign.target, assign.value
    reads = _occurrences(assign.target, assign.value)
    result.reads += reads
    if kind == "write" and reads:
        raise CompileError(reads[0].loc, "the value of 'atomic write' cannot use the variable")
    if kind == "write" or (kind == "either" and not reads):
        return
    top = bare(assign.value)
    if isinstance(top, tree.Unary) and top.operator == "-":  # as in -2*x
        top = bare(top.operand)
    if len(reads) > 1:
        raise CompileError(reads[1].loc, "an atomic update may use its variable only once")
    if not (reads and _is_operand(reads[0], top)):
        message = "an atomic update must have the form 'x = x op expr' or 'x = max(x, expr)'"
        raise CompileError(assign.value.loc, message)


def _is_operand(read: Expr, operation: Expr) -> bool:
    """Whether it is one of those that a single operator combines, as x is in `x + a - b`."""
    if isinstance(operation, tree.IntrinsicCall) and operation.name in _INTRINSICS:
        return read in map(bare, operation.arguments.values())
    if not isinstance(operation, tree.Binary) or operation.operator not in _OPERATORS:
        return False
    return any(
        side is read
        or (
            isinstance(side, tree.Binary)
            and _OPERATORS.get(side.operator) == _OPERATORS[operation.operator]
            and _is_operand(read, side)
        )
        for side in map(bare, (operation.left, operation.right))
    )


def _conditional_update(result: Atomic, statement: tree.If) -> None:
    first, *others = statement.branches
    if len(first.body) != 1 or first.condition is None or len(others) > 1:
        raise CompileError(statement.loc, "'atomic compare' needs 'if (x == e) x = d'")
    _update(result, first.body[0], "write", False)
    result.condition = result.condition or first.condition
    test = bare(result.condition)
    reads = _occurrences(result.target, result.condition)
    if not (isinstance(test, tree.Binary) and test.operator in _COMPARISONS and len(reads) == 1):
        raise CompileError(test.loc, "this must compare the atomic variable with an expression")
    result.reads += reads
    for otherwise in others:
        if otherwise.condition is not None or len(otherwise.body) != 1 or result.captured:
            raise CompileError(otherwise.loc, "only 'else v = x' may follow, with 'capture'")
        result.captures_on_failure = True
        _add_capture(result, otherwise.body[0])


def _add_capture(result: Atomic, statement: tree.Stmt) -> None:
    assign = _assignment(statement)
    read = bare(assign.value)
    if not is_same(read, result.target):
        raise CompileError(read.loc, "this must be the variable that the atomic construct updates")
    if is_same(assign.target, result.target):
        raise CompileError(assign.target.loc, "the atomic variable cannot capture itself")
    result.captured = assign
    result.reads.append(read)


def _capture(result: Atomic, body: list[tree.Stmt], compare: bool) -> None:
    first = body[0]
    if compare and len(body) == 2 and isinstance(first, tree.Assign):
        second = body[1]
        condition = second.branches[0].condition if isinstance(second, tree.If) else None
        if condition is not None and is_same(bare(condition), first.target):
            result.outcome, result.condition = first.target, first.value
            _update(result, second, "update", compare)
            return
    if compare and len(body) == 1 and isinstance(first, tree.If) and len(first.branches) == 2:
        _update(result, first, "update", compare)
        return
    if len(body) != 2:
        raise CompileError(result.loc, "'atomic capture' needs an update and a capture statement")
    update, capture = body
    captures_first = isinstance(capture, tree.If) or (
        isinstance(update, tree.Assign) and is_same(bare(update.value), _assignment(capture).target)
    )
    if captures_first:
        update, capture = capture, update
    result.captures_new = not captures_first
    _update(result, update, "either", compare)
    _add_capture(result, capture)
