"""Which designators may share storage, and which assignments therefore need a temporary."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, TypeGuard

from ftn.semantics import tree
from ftn.semantics.analysis import affine
from ftn.semantics.tree import Category, Expr, Variable

_SHAPE_INQUIRIES = frozenset({"shape", "lbound", "ubound", "size"})


class _Step(NamedTuple):
    """One name of a designator."""

    variable: Variable
    subscripts: Sequence[tree.Subscript] | None


def may_overlap(a: Expr, b: Expr, varying: Collection[Variable] = ()) -> bool:
    """Whether two designators can share storage; `varying` variables may differ between them."""
    left, right = _steps(a), _steps(b)
    if not left or not right:
        return False
    if left[0].variable is not right[0].variable:
        left, right = _behind_associate_names(left), _behind_associate_names(right)
    elif _are_disjoint_pieces(a, b, varying) and not any(s.variable.pointer for s in left[1:]):
        return False
    return _paths_overlap(left, right, varying)


def _steps(expr: Expr) -> list[_Step]:
    if isinstance(expr, tree.Call) and tree.is_pointer(expr):
        assert expr.procedure.result is not None
        return [_Step(expr.procedure.result, None)]
    if not tree.is_variable(expr):
        return []
    return [_Step(tree.named_by(part), part.subscripts) for part in tree.parts(expr)]


def _behind_associate_names(steps: list[_Step]) -> list[_Step]:
    """A selector's subscripts were evaluated earlier, so they are forgotten."""
    while (selector := steps[0].variable.selector) is not None and (outer := _steps(selector)):
        steps = [_Step(step.variable, None) for step in outer] + steps[1:]
    return steps


def _are_disjoint_pieces(a: Expr, b: Expr, varying: Collection[Variable]) -> bool:
    """Different substrings, or the two complex parts, of elements of the same object."""
    if isinstance(a, tree.ComplexPart) and isinstance(b, tree.ComplexPart):
        return a.imaginary != b.imaginary
    if isinstance(a, tree.Substring) and isinstance(b, tree.Substring) and len(_steps(b)) == 1:
        spans = [affine.span(tree.Triplet(s.loc, s.lower, s.upper, None), varying) for s in (a, b)]
        return affine.are_disjoint(*spans)
    return False


def _paths_overlap(left: list[_Step], right: list[_Step], varying: Collection[Variable]) -> bool:
    if left[0].variable is right[0].variable:
        fork = _fork(left, right, varying)
        if fork is None:
            return True
        if not any(step.variable.pointer for step in left[fork:] + right[fork:]):
            return False
    elif _share_storage(left[0].variable, right[0].variable):
        return True
    if not _types_may_alias(left[-1].variable.type, right[-1].variable.type):
        return False
    return (_is_indirect(left) and _is_target(right)) or (_is_indirect(right) and _is_target(left))


def _fork(left: list[_Step], right: list[_Step], varying: Collection[Variable]) -> int | None:
    """The index from which two paths with the same root are sure to have parted, if they do."""
    for index, (a, b) in enumerate(zip(left, right, strict=False)):
        if a.variable is not b.variable:
            return index if _are_siblings(left[index - 1], a, b) else None
        pairs = zip(a.subscripts or (), b.subscripts or (), strict=False)
        spans = ((affine.span(x, varying), affine.span(y, varying)) for x, y in pairs)
        if any(affine.are_disjoint(*pair) for pair in spans):
            return index + 1
    return None


def _are_siblings(parent: _Step, a: _Step, b: _Step) -> bool:
    """Under SELECT TYPE a name sees an extension, whose components may hold the other's."""
    derived = parent.variable.type.derived
    return derived is not None and all(step.variable in derived.components for step in (a, b))


def _share_storage(a: Variable, b: Variable) -> bool:
    if a.cray_pointer is not None or b.cray_pointer is not None:
        return True
    if a.result and b.result and a.scope is b.scope:  # the results of ENTRY points
        return True
    if a.storage is None or b.storage is None:
        return False
    name = a.storage.link_name
    if a.storage is not b.storage and (name is None or name != b.storage.link_name):
        return False
    a_end, b_end = (v.offset + (tree.storage_size(v) or 0) for v in (a, b))
    return a.offset < b_end and b.offset < a_end


def _types_may_alias(a: tree.Type, b: tree.Type) -> bool:
    if a.category not in tree.KINDS or b.category not in tree.KINDS:
        return True
    floating = (Category.REAL, Category.COMPLEX)
    alike = a.category is b.category or (a.category in floating and b.category in floating)
    return alike and a.kind == b.kind


def _is_indirect(steps: list[_Step]) -> bool:
    """Whether it may be another name for some target."""
    root = steps[0].variable
    return (root.dummy and root.target) or any(step.variable.pointer for step in steps)


def _is_target(steps: list[_Step]) -> bool:
    return steps[0].variable.target or any(step.variable.pointer for step in steps)


def needs_temporary(target: Expr, values: Sequence[Expr]) -> bool:
    """Whether a loop that stores to the elements of `target` can change what `values` reads.

    Scalars, array constructors and calls that are not elemental are taken to be evaluated before
    the loop.
    """
    return any(_conflicts(target, index, False) for index in _vectors(target)) or any(
        _conflicts(target, value, True) for value in values
    )


def _vectors(expr: Expr) -> Iterator[Expr]:
    for part in tree.parts(expr):
        yield from (s for s in part.subscripts or () if isinstance(s, Expr) and s.shape)


def _conflicts(target: Expr, value: Expr, elementwise: bool) -> bool:
    pending = [(value, elementwise)]
    while pending:
        expr, aligned = pending.pop()
        if not expr.shape and expr.type.is_trivial:
            continue  # any other scalar may be held by its address
        if isinstance(expr, tree.Designator) or tree.is_pointer(expr):
            if may_overlap(target, expr) and not (aligned and _in_step(target, expr)):
                return True
            pending += [(index, False) for index in _vectors(expr)]
        elif isinstance(expr, tree.Unary):
            pending.append((expr.operand, aligned))
        elif isinstance(expr, tree.Binary):
            pending += [(expr.left, aligned), (expr.right, aligned)]
        elif isinstance(expr, tree.IntrinsicCall) and expr.name not in _SHAPE_INQUIRIES:
            pending += [(item, aligned and expr.elemental) for item in expr.arguments.values()]
        elif isinstance(expr, tree.Call) and expr.shape and expr.procedure.elemental:
            if can_reach(expr, target):
                return True
            pending += [(item, aligned) for item in expr.arguments if item is not None]
    return False


def _in_step(target: Expr, value: Expr) -> bool:
    """Whether each element of `value` is read only by the iteration that stores to it."""
    if not target.shape or not value.shape or _may_be_reallocated(target, value):
        return False
    left, right = _steps(target), _steps(value)
    same_object = True
    for part, a, b in zip(tree.parts(target), left, right, strict=False):
        if a.variable is not b.variable or (a.variable.pointer and not same_object):
            return False
        if part.shape:
            return _sections_in_step(a, b)
        same_object &= affine.structure(a.subscripts) == affine.structure(b.subscripts)
    return False


def _may_be_reallocated(target: Expr, value: Expr) -> bool:
    whole = tree.whole_object(target)
    if whole is None or not whole.allocatable:
        return False
    changes_type = whole.type.polymorphic or whole.type.length is tree.Length.DEFERRED
    return changes_type or tree.whole_object(value) is None


def _sections_in_step(target: _Step, value: _Step) -> bool:
    array = target.variable.array
    assert array is not None
    whole = [tree.Triplet(target.variable.loc, None, None, None)] * len(array.lower)
    dimensions = zip(
        target.subscripts or whole, value.subscripts or whole, array.lower, strict=True
    )
    for a, b, lower in dimensions:
        if isinstance(a, tree.Triplet) and isinstance(b, tree.Triplet):
            if not _triplets_in_step(a, b, lower):
                return False
        elif not (_is_scalar(a) and _is_scalar(b)) and affine.structure(a) != affine.structure(b):
            return False
    return True


def _is_scalar(subscript: tree.Subscript) -> TypeGuard[Expr]:
    return isinstance(subscript, Expr) and not subscript.shape


def _triplets_in_step(a: tree.Triplet, b: tree.Triplet, lower: Expr | None) -> bool:
    stride, other = (1 if t.stride is None else affine.structure(t.stride) for t in (a, b))
    if stride != other:
        return False
    if a.lower is None and b.lower is None:
        return True
    default = lower if isinstance(lower, tree.Constant) else None
    stored, read = a.lower or default, b.lower or default
    if stored is None or read is None:
        return False
    return affine.difference(affine.affine(read), affine.affine(stored)) == 0


def can_reach(call: tree.Call, target: Expr) -> bool:
    """Whether a call may use `target` by host, use, storage or pointer association."""
    steps = _steps(target)
    if not steps:
        return False
    steps = [_Step(step.variable, None) for step in _behind_associate_names(steps)]
    exposed = tree.is_global(steps[0].variable) or _is_target(steps)
    pending, seen = [call], set[tree.Procedure]()
    while pending:
        callee = pending.pop()
        procedure = callee.procedure
        if procedure in seen or not (exposed or procedure.host or callee.callee):
            continue
        if callee.callee is not None or procedure.body is None:
            return True
        seen.add(procedure)
        for node in tree.walk(procedure.body):
            if isinstance(node, tree.Call):
                pending.append(node)
            used = _steps(node) if isinstance(node, tree.Designator) else None
            if used and _paths_overlap(steps, _behind_associate_names(used), ()):
                return True
    return False


def forall_needs_temporary(
    assignment: tree.Assign | tree.PointerAssign, forall: tree.Forall
) -> bool:
    """Whether one iteration can change what another reads. `forall` is the outermost one."""
    if isinstance(assignment, tree.PointerAssign):
        return True
    target = assignment.target
    nest = [node for node in tree.walk(forall) if isinstance(node, tree.Forall)]
    indices = [each.variable for node in nest for each in node.ranges]
    if (target.shape or not target.type.is_trivial) and needs_temporary(target, [assignment.value]):
        return True
    controls: list[tree.Node | None] = [node.mask for node in nest]
    controls += [each for node in nest[1:] for each in node.ranges]
    controls += [s for part in tree.parts(target) for s in part.subscripts or ()]
    if isinstance(target, tree.Substring):
        controls += [target.lower, target.upper]
    nodes = list(tree.walk([assignment.value, *controls]))
    bases = {n.base for n in nodes if isinstance(n, tree.Designator) and hasattr(n, "base")}
    varying = indices + [node.variable for node in nodes if isinstance(node, tree.LoopRange)]
    for node in nodes:
        if isinstance(node, tree.Call) and can_reach(node, target):
            return True
        if not isinstance(node, Expr) or node in bases or not may_overlap(target, node, varying):
            continue
        if not all(same_iteration(target, node, index, varying) for index in indices):
            return True
    return False


def same_iteration(a: Expr, b: Expr, index: Variable, varying: Collection[Variable]) -> bool:
    """Whether two designators meet only where `index` has the same value in both."""
    left, right = _steps(a), _steps(b)
    for position, (x, y) in enumerate(zip(left, right, strict=False), 1):
        if x.variable is not y.variable:
            break
        if any(step.variable.pointer for step in left[position:] + right[position:]):
            continue
        for p, q in zip(x.subscripts or (), y.subscripts or (), strict=False):
            if _is_scalar(p) and _is_scalar(q):
                forms = affine.affine(p), affine.affine(q)
                if affine.iteration_distance(*forms, index, varying) == 0:
                    return True
    return False
