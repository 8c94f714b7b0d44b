"""Which array assignments and FORALL statements need a temporary.

a(2:n) = a(1:n-1)                 needs one: the store to a(2) changes what a(3) is given
a(1:n) = 2*a(1:n)                 needs none: each element is read only to set itself
forall (i=1:n) a(i) = a(i + n)    needs none: no iteration reads what another writes
"""

from collections.abc import Iterator, Sequence
from typing import TypeGuard

from ftn.semantics import tree
from ftn.semantics.analysis import affine, dependence, effects, overlap
from ftn.semantics.tree import Expr

_SHAPE_INQUIRIES = frozenset({"shape", "lbound", "ubound", "size"})
_Part = tree.VariableRef | tree.ComponentRef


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
            if overlap.may_overlap(target, expr) and not (aligned and _in_step(target, expr)):
                return True
            pending += [(index, False) for index in _vectors(expr)]
        elif isinstance(expr, tree.Unary):
            pending.append((expr.operand, aligned))
        elif isinstance(expr, tree.Binary):
            pending += [(expr.left, aligned), (expr.right, aligned)]
        elif isinstance(expr, tree.IntrinsicCall) and expr.name not in _SHAPE_INQUIRIES:
            pending += [(item, aligned and expr.elemental) for item in expr.arguments.values()]
        elif isinstance(expr, tree.Call) and expr.shape and expr.procedure.elemental:
            if effects.can_reach(expr, target):
                return True
            pending += [(item, aligned) for _, item in tree.associations(expr)]
    return False


def _in_step(target: Expr, value: Expr) -> bool:
    """Whether each element of `value` is read only by the iteration that stores to it."""
    if not target.shape or not value.shape or _may_be_reallocated(target, value):
        return False
    same_object = True
    for a, b in zip(tree.parts(target), tree.parts(value), strict=False):
        variable = tree.named_by(a)
        if variable is not tree.named_by(b) or (variable.pointer and not same_object):
            return False
        if a.shape:
            return _sections_in_step(a, b)
        same_object &= affine.structure(a.subscripts) == affine.structure(b.subscripts)
    return False


def _may_be_reallocated(target: Expr, value: Expr) -> bool:
    whole = tree.whole_object(target)
    if whole is None or not whole.allocatable:
        return False
    changes_type = whole.type.polymorphic or whole.type.length is tree.Length.DEFERRED
    return changes_type or tree.whole_object(value) is None


def _sections_in_step(target: _Part, value: _Part) -> bool:
    array = tree.named_by(target).array
    assert array is not None
    whole = [tree.Triplet(target.loc, None, None, None)] * len(array.lower)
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


def forall_needs_temporary(
    assignment: tree.Assign | tree.PointerAssign, forall: tree.Forall
) -> bool:
    """Whether one iteration can change what another reads. `forall` is the outermost one."""
    if isinstance(assignment, tree.PointerAssign):
        return True
    target = assignment.target
    if (target.shape or not target.type.is_trivial) and needs_temporary(target, [assignment.value]):
        return True
    nest = [
        n for n in tree.walk(forall) if isinstance(n, tree.Forall) and assignment in tree.walk(n)
    ]
    controls = [node.mask for node in nest]
    controls += [e for node in nest[1:] for r in node.ranges for e in (r.start, r.stop, r.step)]
    found = effects.of([assignment]) + effects.of_expressions(controls)
    iterations = dependence.Iterations([r for node in nest for r in node.ranges], [forall])
    writes = (each for each in found if each.writes)
    return any(iterations.carried(writes, (e for e in found if e.reads or not e.writes)))
