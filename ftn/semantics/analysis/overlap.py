"""Which designators may share storage.

Types are no proof that two do not: C_F_POINTER can give a pointer a target of another type.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.analysis import affine
from ftn.semantics.tree import Expr, Variable
from ftn.support.source import NOWHERE

# These stand for memory that has no name where it is touched.
TARGETS = Variable("the target of a pointer", NOWHERE, tree.Type(tree.Category.ANY), pointer=True)
GLOBALS = Variable("a global variable", NOWHERE, tree.Type(tree.Category.ANY))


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


def may_overlap_anywhere(a: Sequence[Variable], b: Sequence[Variable]) -> bool:
    """Whether any two designators with these names can share storage."""
    left, right = ([_Step(variable, None) for variable in path] for path in (a, b))
    return _paths_overlap(_behind_associate_names(left), _behind_associate_names(right), ())


def is_aliasable(path: Sequence[Variable]) -> bool:
    """Two different variables can overlap only if this holds for at least one of them."""
    root = path[0]
    is_placed = root.storage or root.cray_pointer or root.selector or root.link_name or root.result
    return bool(is_placed or root is GLOBALS) or _is_indirect([_Step(v, None) for v in path])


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
        start = _last_pointer(left, right)
        if start < fork and _are_same_object(left[:start], right[:start], varying):
            return False
    elif _share_storage(left[0].variable, right[0].variable):
        return True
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
    if a.variable.equivalenced and b.variable.equivalenced:  # in a union
        return False
    return derived is not None and all(step.variable in derived.components for step in (a, b))


def _share_storage(a: Variable, b: Variable) -> bool:
    if a.cray_pointer is not None or b.cray_pointer is not None:
        return True
    if GLOBALS in (a, b):
        return _is_visible_to_unknown_code(b if a is GLOBALS else a)
    if a.link_name is not None and a.link_name == b.link_name:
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


def _is_visible_to_unknown_code(variable: Variable) -> bool:
    """A host's variables are, once one of its internal procedures has been passed on."""
    if tree.is_global(variable) or variable.link_name is not None:
        return True
    host = variable.scope.procedure if variable.scope else None
    return host is not None and any("escapes" in each.marks for each in host.internals)


def _is_indirect(steps: list[_Step]) -> bool:
    """Whether it may be another name for some target."""
    root = steps[0].variable
    return (root.dummy and root.target) or any(step.variable.pointer for step in steps)


def _is_target(steps: list[_Step]) -> bool:
    return steps[0].variable.target or any(step.variable.pointer for step in steps)


def subscripts_of(designator: Expr) -> list[tree.Subscript]:
    """Those of all its parts, and then the range of a substring."""
    found = [each for part in tree.parts(designator) for each in part.subscripts or ()]
    if isinstance(designator, tree.Substring):
        found.append(tree.Triplet(designator.loc, designator.lower, designator.upper, None))
    return found


def comparable_subscripts(
    a: Expr, b: Expr, varying: Collection[Variable]
) -> list[tuple[tree.Subscript, tree.Subscript]]:
    """The pairs of subscripts that must select a common index if two designators are to meet."""
    left, right = _steps(a), _steps(b)
    start = _last_pointer(left, right)
    if not _are_same_object(left[:start], right[:start], varying):
        return []
    pairs: list[tuple[tree.Subscript, tree.Subscript]] = []
    for x, y in zip(left[start:], right[start:], strict=False):
        if x.variable is not y.variable:
            return pairs
        pairs += zip(x.subscripts or (), y.subscripts or (), strict=False)
    if (
        isinstance(a, tree.Substring)
        and isinstance(b, tree.Substring)
        and start < len(left) == len(right)
    ):
        pairs.append((subscripts_of(a)[-1], subscripts_of(b)[-1]))
    return pairs


def _last_pointer(left: list[_Step], right: list[_Step]) -> int:
    pointers = (
        n for steps in (left, right) for n, step in enumerate(steps) if step.variable.pointer
    )
    return max(pointers, default=0)


def _are_same_object(left: list[_Step], right: list[_Step], varying: Collection[Variable]) -> bool:
    """The pointers in two different objects may have the same target, at any offset."""
    return len(left) == len(right) and all(
        a.variable is b.variable
        and not (a.variable.array and a.subscripts is None)
        and affine.structure(a.subscripts) == affine.structure(b.subscripts)
        and not any(each in varying for each in tree.variables_in(a.subscripts or ()))
        for a, b in zip(left, right, strict=True)
    )


def may_reallocate(written: Expr, holder: Expr) -> bool:
    """Whether writing one designator can change the bounds or status of a pointer or allocatable
    that overlaps it."""
    path, prefix = tree.parts(written), tree.path_of(holder)
    if tree.path_of(written)[: len(prefix)] == prefix:
        return len(path) == len(prefix) and tree.is_mutable(written)
    return tree.is_mutable(written) or not written.type.is_intrinsic
