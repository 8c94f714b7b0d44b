"""Doubts about one statement or expression."""

from ftn.semantics import tree
from ftn.semantics.analysis import nesting
from ftn.semantics.analysis.affine import affine
from ftn.semantics.directives.nodes import LoopNest
from ftn.semantics.io.nodes import InputOutput
from ftn.semantics.tree import Category
from ftn.support.diagnostics import Diagnostics


def check(procedure: tree.Procedure, diagnostics: Diagnostics) -> None:
    for node in tree.walk(procedure.body or ()):
        match node:
            case tree.Binary(operator="==" | "/="):
                _check_equality(node, diagnostics)
            case tree.Assign() if node.value.shape and tree.is_allocatable(node.target):
                message = f"this assignment may reallocate '{tree.spelling(node.target)}'"
                diagnostics.warning("realloc-lhs", node.loc, message)
            case tree.PointerAssign():
                _check_lifetime(node, procedure, diagnostics)
            case tree.Do():
                _check_loop(node.range, node.body, diagnostics)
            case LoopNest():
                for each in node.ranges:
                    _check_loop(each, node.body, diagnostics)
            case tree.IntrinsicCall(name="transfer"):
                _check_transfer(node, diagnostics)


def _check_equality(node: tree.Binary, diagnostics: Diagnostics) -> None:
    is_written = node.right.loc != node.loc  # an arithmetic IF becomes such a test
    if is_written and node.left.type.category in (Category.REAL, Category.COMPLEX):
        message = f"rounding may decide this {node.operator} between {node.left.type} values"
        diagnostics.warning("compare-reals", node.loc, message)


def _check_transfer(call: tree.IntrinsicCall, diagnostics: Diagnostics) -> None:
    source = call.arguments["source"]
    if call.shape or source.shape or not (source.type.is_trivial and call.type.is_trivial):
        return
    given, wanted = tree.type_size(source.type), tree.type_size(call.type)
    if given and wanted and given < wanted:
        message = f"TRANSFER sets only {given} of the {wanted} bytes of its result"
        diagnostics.warning("surprising", call.loc, message)


def _check_lifetime(
    node: tree.PointerAssign, procedure: tree.Procedure, diagnostics: Diagnostics
) -> None:
    pointer, target = tree.base_variable(node.target), tree.base_variable(node.value)
    if pointer is None or target is None or pointer.selector or target.selector:
        return
    is_indirect = any(each.pointer for each in tree.path_of(node.value))
    if is_indirect or target.dummy or tree.is_static(target) or target.type.interface:
        return
    if not tree.is_local_to(target, procedure):
        return
    is_inside = pointer.scope is target.scope or _encloses(target.scope, pointer.scope)
    if not is_inside or pointer.dummy or pointer.result or tree.is_static(pointer):
        message = f"the pointer '{tree.spelling(node.target)}' outlives its target '{target.name}'"
        notes = [(target.loc, f"'{target.name}' is local, and is not saved")]
        diagnostics.warning("target-lifetime", node.loc, message, notes)


def _encloses(outer: tree.Scope | None, inner: tree.Scope | None) -> bool:
    while inner is not None and inner is not outer:
        inner = inner.parent
    return inner is not None


def _check_loop(range: tree.LoopRange, body: list[tree.Stmt], diagnostics: Diagnostics) -> None:
    start, stop = tree.constant_int(range.start), tree.constant_int(range.stop)
    step = 1 if range.step is None else tree.constant_int(range.step)
    trips = tree.trip_count(range.start, range.stop, range.step)
    if step is None:
        return
    if trips == 0:
        hint = "; to count down, give it the step -1" * (range.step is None)
        message = f"this loop from {start} to {stop} never runs{hint}"
        diagnostics.warning("zerotrip", range.loc, message)
        return
    last = start + (trips - 1) * step if trips and start is not None else None
    limit = 1 << 8 * range.variable.type.kind - 1
    if last is not None and not -limit <= last + step < limit:
        message = f"'{range.variable.name}' overflows after the last iteration"
        diagnostics.warning("undefined-do-loop", range.loc, message)
    values = [value for value in (start, last) if value is not None]
    if values and diagnostics.wants("do-subscript"):
        _check_subscripts(range.variable, values, body, diagnostics)


def _check_subscripts(
    index: tree.Variable, values: list[int], body: list[tree.Stmt], diagnostics: Diagnostics
) -> bool:
    """In the statements that every iteration runs; says whether it reaches their end."""
    for statement in body:
        for node in tree.walk(_always_evaluated(statement), opaque=tree.Conditional):
            if isinstance(node, tree.VariableRef | tree.ComponentRef) and node.subscripts:
                _check_element(node, index, values, diagnostics)
        if isinstance(statement, tree.Do):
            if not _check_subscripts(index, values, statement.body, diagnostics):
                return False
        elif any(map(_may_leave, nesting.statements([statement]))):
            return False
    return True


def _always_evaluated(statement: tree.Stmt) -> list[tree.Node | None]:
    if isinstance(statement, tree.If):
        return [statement.branches[0].condition]
    return [statement] if isinstance(statement, tree.Assign | InputOutput) else []


def _may_leave(statement: tree.Stmt) -> bool:
    jumps = tree.Goto | tree.Exit | tree.Cycle | tree.Return | tree.Stop
    return isinstance(statement, jumps) or (
        isinstance(statement, InputOutput) and bool(statement.branches)
    )


def _check_element(
    node: tree.VariableRef | tree.ComponentRef,
    index: tree.Variable,
    values: list[int],
    diagnostics: Diagnostics,
) -> None:
    variable = tree.named_by(node)
    assert variable.array is not None and node.subscripts is not None
    bounds = zip(node.subscripts, variable.array.lower, variable.array.upper, strict=False)
    for subscript, *limits in bounds:
        if not isinstance(subscript, tree.Expr) or subscript.shape:
            continue
        form, (lower, upper) = affine(subscript), map(tree.constant_int, limits)
        if variable.dummy and upper == 1:
            upper = None  # old codes write `a(1)` for `a(*)`
        for value in values if form.terms.keys() == {index} else ():
            at = form.constant + form.terms[index] * value
            if (lower is not None and at < lower) or (upper is not None and at > upper):
                message = f"when '{index.name}' is {value}, this subscript is {at}"
                message += f", outside the bounds of '{variable.name}'"
                diagnostics.warning("do-subscript", subscript.loc, message)
