"""`r.a.b`, which the parser has taken for `r .a. b`, where `r` is a record with a field `a`.

A defined operator binds loosest and a field tightest, so the expression is put together anew:

    (1 + r) .a. (b * 2)     =>     1 + (r%a%b * 2)
"""

from dataclasses import replace

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.expressions.designators import find_component

_LEVELS = (
    ".eqv. .neqv. .xor.",
    ".or.",
    ".and.",
    ".not.",
    "== /= < <= > >=",
    "//",
    "+ -",
    "* /",
    "**",
)
_PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS, 1) for op in ops.split()}
# Operands, and operators as nodes whose own operands no longer count.
_Piece = tuple[syntax.Expr, bool]


def with_fields(node: syntax.Binary, ctx: Context) -> syntax.Expr | None:
    """None if each of its operators is one."""
    pieces, joined = _flattened(node)[::-1], False
    kept: list[_Piece] = []
    while pieces:
        piece, is_operator = pieces.pop()
        if is_operator and isinstance(piece, syntax.Binary) and piece.op not in _PRECEDENCE:
            name, record = piece.op.strip("."), kept[-1][0]
            derived = None if ctx.peek(f"operator({piece.op})") else _structure_of(record, ctx)
            if derived and find_component(derived, name) and syntax.base_name(pieces[-1][0]):
                field = syntax.Component(piece.loc, record, name)
                kept[-1], joined = (_selected_from(field, pieces.pop()[0]), False), True
                continue
        kept.append((piece, is_operator))
    return _expression(kept[::-1], 0) if joined else None


def _flattened(root: syntax.Expr) -> list[_Piece]:
    pieces: list[_Piece] = []
    pending: list[_Piece] = [(root, False)]
    while pending:
        node, is_operator = pending.pop()
        if isinstance(node, syntax.Binary) and not is_operator:
            pending += [(node.right, False), (node, True), (node.left, False)]
        elif isinstance(node, syntax.Unary) and not is_operator:
            pending += [(node.operand, False), (node, True)]
        else:
            pieces.append((node, is_operator))
    return pieces


def _expression(pieces: list[_Piece], least: int) -> syntax.Expr:
    """Takes from the end of `pieces` what binds at least so tightly."""
    left, is_operator = pieces.pop()
    if is_operator and isinstance(left, syntax.Unary):
        level = max(_PRECEDENCE.get(left.op, len(_LEVELS)) + 1, least)
        left = replace(left, operand=_expression(pieces, level))
    while pieces and isinstance(operator := pieces[-1][0], syntax.Binary):
        level = _PRECEDENCE.get(operator.op, 0)
        if level < least:
            break
        pieces.pop()
        left = replace(
            operator, left=left, right=_expression(pieces, level + (operator.op != "**"))
        )
    return left


def _selected_from(base: syntax.Expr, designator: syntax.Expr) -> syntax.Expr:
    if isinstance(designator, syntax.Name):
        return syntax.Component(designator.loc, base, designator.name)
    assert isinstance(designator, syntax.Apply | syntax.Component)
    return replace(designator, base=_selected_from(base, designator.base))


def _structure_of(node: syntax.Expr, ctx: Context) -> tree.DerivedType | None:
    derived = _type_of(node, ctx)
    return derived if derived and (derived.is_structure or ctx.options.dec_structures) else None


def _type_of(node: syntax.Expr, ctx: Context) -> tree.DerivedType | None:
    if isinstance(node, syntax.Apply):
        return _type_of(node.base, ctx)
    if isinstance(node, syntax.Component):
        outer = _type_of(node.base, ctx)
        path = outer and find_component(outer, node.name)
        return path[-1].type.derived if path else None
    symbol = ctx.lookup(node.name, node.loc) if isinstance(node, syntax.Name) else None
    return symbol.type.derived if isinstance(symbol, tree.Variable) else None
