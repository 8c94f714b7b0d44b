"""Which of a loop's `!dir$` lines can be followed without changing its results.

IVDEP vouches only for the dependences that a compiler has to assume, and not for those it can see:

    a(place(i)) = a(place(i)) + 1       followed
    a(i + k) = a(i)                     followed
    a(i + 1) = a(i)                     not followed
    total = total + a(i)                not followed, if `total` is in memory that others can reach
"""

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, affine, overlap
from ftn.semantics.context import Context
from ftn.semantics.tree import Category

_SIMPLE_STATEMENTS = (tree.Assign, tree.If, tree.Cycle)


def harmless(advice: dict[str, int], loop: tree.Do, ctx: Context) -> dict[str, int]:
    kept = dict(advice)
    found = list(accesses.accesses(loop.body))
    if "ivdep" in kept and (obstacle := _visible_dependence(loop, found, ctx)):
        ctx.diagnostics.remark(loop.loc, f"IVDEP is not followed, because {obstacle}")
        del kept["ivdep"]
    if "vector" in kept and _may_accumulate_reals(loop, found):
        del kept["vector"]  # LLVM would take it as leave to reorder the sum
    return kept


def _visible_dependence(loop: tree.Do, found: list[accesses.Access], ctx: Context) -> str | None:
    statements = (node for node in tree.walk(loop.body) if isinstance(node, tree.Stmt))
    if not all(isinstance(each, _SIMPLE_STATEMENTS) for each in statements):
        return "the loop holds more than assignments and IF"
    if tree.has_impure_call(loop.body):
        return "the loop calls a function that is not pure"
    writes = [each for each in found if each.writes]
    index = loop.range.variable
    varying = {index, *(each.variable for each in writes if not each.variable.array)}
    for write in writes:
        name, subscripts = tree.spelling(write.designator), overlap.subscripts_of(write.designator)
        if _is_in_register(write.variable, ctx):
            continue
        if write.designator.shape or varying.isdisjoint(tree.variables_in(subscripts)):
            return f"iterations may set the same part of '{name}'"
        if index not in tree.variables_in(subscripts) and not _is_set_first(subscripts, found):
            return f"iterations may set the same part of '{name}'"
        for other in found:
            is_same = tree.path_of(other.designator) == tree.path_of(write.designator)
            if is_same and _meet(subscripts, overlap.subscripts_of(other.designator), index):
                return f"iterations visibly share elements of '{name}'"
    return None


def _is_in_register(variable: tree.Variable, ctx: Context) -> bool:
    is_local = ctx.procedure is not None and tree.is_local_to(variable, ctx.procedure)
    is_reachable = variable.dummy or variable.target or variable.storage or variable.marks
    is_saved = variable.save or ctx.options.save_locals
    return is_local and tree.is_plain_scalar(variable) and not (is_reachable or is_saved)


def _is_set_first(subscripts: list[tree.Subscript], found: list[accesses.Access]) -> bool:
    """Whether no subscript is a counter that carries over from the last iteration."""
    first = {each.variable: each for each in reversed(found)}
    written = {each.variable for each in found if each.writes}
    return all(first[each].writes for each in written.intersection(tree.variables_in(subscripts)))


def _meet(ours: list[tree.Subscript], theirs: list[tree.Subscript], index: tree.Variable) -> bool:
    """Whether the subscripts alone show that different iterations may name one element."""
    distances = []
    for a, b in zip(ours, theirs, strict=False):
        if not isinstance(a, tree.Expr) or not isinstance(b, tree.Expr) or b.shape:
            return True
        if index in tree.variables_in([a, b]):
            distance = affine.affine(a) - affine.affine(b)
            distances.append(index in distance.terms or (not distance.terms and distance.constant))
    return len(ours) != len(theirs) or any(distances)


def _may_accumulate_reals(loop: tree.Do, found: list[accesses.Access]) -> bool:
    read: set[tree.Variable] = set()
    for each in found:
        is_real = each.designator.type.category in (Category.REAL, Category.COMPLEX)
        is_fixed = loop.range.variable not in tree.variables_in(each.designator)
        if each.writes and is_real and is_fixed and each.variable in read:
            return True
        if each.reads:
            read.add(each.variable)
    return False
