"""Vectors that stand for one subscript or bound in each of several dimensions.

a(@maxloc(a))          a(@first:last)          allocate(b(lbound(a):ubound(a)))
"""

from collections.abc import Sequence
from dataclasses import replace

from ftn.semantics import evaluate, tree
from ftn.semantics.compatibility import describe
from ftn.semantics.context import Context
from ftn.semantics.tree import Category, Expr
from ftn.support.diagnostics import CompileError

_PER_DIMENSION = {"shape": "size", "lbound": "lbound", "ubound": "ubound"}


def spread(parts: Sequence[Expr | None], ctx: Context) -> list[list[Expr | None]]:
    """The parts for each dimension. Some are vectors, and a scalar serves every dimension."""
    vectors = [part for part in parts if part is not None and part.shape]
    for part in filter(None, parts):
        if part.type.category is not Category.INTEGER or part.rank > 1:
            raise CompileError(part.loc, f"this must be an integer vector, not {describe(part)}")
    count = next((each.shape[0] for each in vectors if each.shape[0] is not None), None)
    if count is None:
        raise CompileError(vectors[0].loc, "this vector must have a constant size")
    for vector in vectors:
        if vector.shape[0] not in (count, None):
            message = f"this vector has {vector.shape[0]} elements, but the other has {count}"
            raise CompileError(vector.loc, message)
    if count > tree.MAX_RANK:
        raise CompileError(vectors[0].loc, f"an array has at most {tree.MAX_RANK} dimensions")
    ctx.diagnostics.nonstandard(vectors[0].loc, "a vector for several dimensions", since=2023)
    whole = [part and _evaluated_once(part, count) for part in parts]
    return [[part and _element(part, position, ctx) for part in whole] for position in range(count)]


def _evaluated_once(part: Expr, count: int) -> Expr:
    """A scalar that calls an impure function becomes a vector, to share one evaluation."""
    if part.shape or not tree.has_impure_call(part):
        return part
    copies = {"dim": tree.integer_constant(1), "ncopies": tree.integer_constant(count)}
    return tree.IntrinsicCall(part.loc, part.type, (count,), "spread", {"source": part, **copies})


def _element(vector: Expr, position: int, ctx: Context) -> Expr:
    """As a plain scalar expression where that is simple, so that the analyses can read it."""
    if not vector.shape:
        return vector
    is_repeatable = not tree.calls_in(vector)
    match vector:
        case tree.ArrayConstructor(items=items) if all(
            isinstance(item, Expr) and not item.shape for item in items
        ):
            item = items[position]
            assert isinstance(item, Expr)
            return item
        case tree.VariableRef(subscripts=None, variable=tree.Variable(array=tree.ArraySpec() as a)):
            if (lower := tree.constant_int(a.lower[0])) is not None:
                index = tree.integer_constant(lower + position, vector.loc)
                return replace(vector, shape=(), subscripts=[index])
        case tree.IntrinsicCall(name=name) if name in _PER_DIMENSION and is_repeatable:
            array = next(iter(vector.arguments.values()))
            dim, kind = map(tree.integer_constant, (position + 1, vector.type.kind))
            return ctx.dispatch.intrinsic(_PER_DIMENSION[name], (array, dim, kind), vector.loc, ctx)
        case tree.Binary(left=left, right=right) if is_repeatable:
            left, right = _element(left, position, ctx), _element(right, position, ctx)
            return evaluate.fold(replace(vector, shape=(), left=left, right=right))
    return evaluate.fold(tree.ElementOf(vector.loc, vector.type, (), vector, position))
