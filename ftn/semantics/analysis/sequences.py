"""Sequence association: an element passed to an array dummy stands for those after it too.

real :: a(n, m)
call smooth(a(1, j), n)      ! a(:, j), if the dummy is x(n)
call smooth(a(i, j), k)      ! all of a, since nothing says that k elements fit in a column
"""

from dataclasses import replace

from ftn.semantics import tree
from ftn.semantics.analysis import affine
from ftn.semantics.tree import Expr, Variable
from ftn.support.linear import Linear

_Element = tree.VariableRef | tree.ComponentRef


def associated(call: tree.Call) -> dict[tree.Node, Expr]:
    """For each argument that starts a sequence, a section that holds all that the callee sees."""
    found: dict[tree.Node, Expr] = {}
    for dummy, argument in tree.associations(call):
        element = (
            argument.base if isinstance(argument, tree.Substring | tree.ComplexPart) else argument
        )
        if not isinstance(element, _Element) or not _takes_sequence(dummy):
            continue
        if element.subscripts and not element.shape:
            is_alike = dummy and element is argument and _has_same_elements(dummy, element.type)
            extents = _extents(call, dummy) if dummy and is_alike else None
            subscripts = _covering(element, extents) if extents else None
            shape = tree.declared_shape(tree.named_by(element))
            everything = [tree.Triplet(element.loc, None, None, None)] * len(shape)
            found[argument] = replace(element, subscripts=subscripts or [*everything], shape=shape)
    return found


def _takes_sequence(dummy: Variable | None) -> bool:
    return (
        dummy is None
        or dummy.no_arg_check
        or bool(dummy.ignored)
        or not (dummy.array is None or tree.is_described(dummy))
    )


def _has_same_elements(dummy: Variable, type: tree.Type) -> bool:
    size = tree.type_size(type)
    return (
        size is not None
        and size == tree.type_size(dummy.type)
        and not (dummy.no_arg_check or dummy.ignored)
    )


def _extents(call: tree.Call, dummy: Variable) -> list[Linear] | None:
    """Of an explicit-shape dummy, in terms of the caller's variables."""
    assert dummy.array is not None
    given: dict[Variable, Linear] = {}
    for each, argument in zip(call.procedure.dummies, call.arguments, strict=False):
        if argument and argument.type.category is tree.Category.INTEGER and not argument.shape:
            given[each] = affine.affine(argument)
    extents = []
    for lower, upper in zip(dummy.array.lower, dummy.array.upper, strict=True):
        if lower is None or upper is None:
            return None
        for node in tree.walk([lower, upper]):
            is_given = isinstance(node, tree.VariableRef) and node.variable in given
            if not (is_given or _is_arithmetic(node)):
                return None
        extents.append(affine.affine(upper, given) - affine.affine(lower, given) + 1)
    return extents


def _is_arithmetic(node: tree.Node) -> bool:
    if isinstance(node, tree.Binary):
        return node.operator in ("+", "-", "*")
    return isinstance(node, tree.Constant) or affine.keeps_value(node)


def _covering(element: _Element, extents: list[Linear]) -> list[tree.Subscript] | None:
    """Whole dimensions while the sequence fills them, then a range in the one where it ends."""
    array = tree.named_by(element).array
    assert array is not None and element.subscripts is not None
    subscripts = list(element.subscripts)
    for position, (start, *bounds) in enumerate(
        zip(subscripts, array.lower, array.upper, strict=True)
    ):
        assert isinstance(start, Expr)
        if not any(extent.terms for extent in extents):
            extents = [Linear(tree.element_count(tuple(e.constant for e in extents)) or 0)]
        first, (lower, upper) = affine.affine(start), map(_declared_bound, bounds)
        last = first + extents[0] - 1
        room = affine.difference(upper, last)
        if len(extents) == 1 and (
            position == len(subscripts) - 1 or (room is not None and room >= 0)
        ):
            stop = affine.Form(start.loc, start.type, (), last)
            subscripts[position] = tree.Triplet(start.loc, start, stop, None)
            return subscripts
        if lower is None or upper is None or first != lower:
            return None
        length = upper - lower + 1
        if length == extents[0]:
            extents = extents[1:]
        elif len(extents) == 1 and not (length.terms or extents[0].terms) and length.constant > 0:
            extents = [Linear(-(-extents[0].constant // length.constant))]
        else:
            return None
        subscripts[position] = tree.Triplet(start.loc, None, None, None)
    return None


def _declared_bound(bound: Expr | None) -> Linear | None:
    """If it is sure to have the value that it had when the array came to be."""
    if bound is None or tree.calls_in(bound):
        return None
    is_fixed = all(v.intent == "in" and tree.is_plain_scalar(v) for v in tree.variables_in(bound))
    return affine.affine(bound) if is_fixed else None
