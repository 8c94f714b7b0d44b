"""Integers as sequences of bits."""

import operator
from collections.abc import Callable

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.intrinsics.building import binary, converted, intrinsic
from ftn.semantics.intrinsics.rows import Row, elemental, subroutine
from ftn.semantics.intrinsics.signature import argument_error


def _ones(count: int) -> int:
    return (1 << count) - 1


def _unsigned(kind: int, i: int) -> int:
    return i & _ones(8 * kind)


def _check_counts(call: tree.IntrinsicCall) -> None:
    """Constant positions, counts and shifts must lie within the integer."""
    subject = call.arguments.get("i") or call.arguments.get("from")
    bits = 8 * (call.type if subject is None or "mask" in call.name else subject.type).kind
    limits = {"shift": (-bits if call.name in ("ishft", "ishftc") else 0, bits)}
    limits |= {"pos": (0, bits - (call.name != "ibits")), "size": (1, bits), "len": (0, bits)}
    limits |= {"frompos": (0, bits), "topos": (0, bits)}
    if "mask" in call.name:
        limits["i"] = 0, bits
    for keyword, argument in call.arguments.items():
        if keyword in limits and isinstance(argument, tree.Constant):
            low, high = limits[keyword]
            values = argument.value if argument.shape else [argument.value]
            if not all(low <= value <= high for value in values):
                complaint = f"must be between {low} and {high}"
                raise argument_error(call.name, keyword, argument, complaint)


def _counted(name: str, signature: str, fold: Callable[..., int] | None) -> Row:
    return elemental(name, signature, fold, check=_check_counts)


def _ishft(kind: int, i: int, shift: int) -> int:
    return i << min(shift, 8 * kind) if shift >= 0 else _unsigned(kind, i) >> -shift


def _ishftc(kind: int, i: int, shift: int, size: int | None) -> int:
    size = size or 8 * kind
    field, shift = i & _ones(size), shift % size
    return i & ~_ones(size) | (field << shift | field >> size - shift) & _ones(size)


def _dshiftr(kind: int, i: int, j: int, shift: int) -> int:
    return (i << 8 * kind | _unsigned(kind, j)) >> shift


def _mask(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    """MASKL and MASKR are shifts of all ones."""
    ones = converted(tree.integer_constant(-1, call.loc), call.type)
    shift = "shiftr" if call.name.endswith("maskl") else "shiftl"
    return intrinsic("not", ctx, intrinsic(shift, ctx, ones, call.arguments["i"]))


def _unsigned_comparison(name: str, relation: str) -> Row:
    def refine(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
        """Widen without the sign; then flipping the top bits makes it a signed comparison."""
        kind = max(argument.type.kind for argument in call.arguments.values())
        type = tree.Type(tree.Category.INTEGER, kind)
        top = tree.integer_constant(-1 << 8 * kind - 1, call.loc, type)
        operands = []
        for argument in call.arguments.values():
            wide = converted(argument, type)
            if argument.type.kind < kind:
                low = tree.integer_constant(_ones(8 * argument.type.kind), call.loc, type)
                wide = intrinsic("iand", ctx, wide, low)
            operands.append(intrinsic("ieor", ctx, wide, top))
        return binary(relation, operands[0], operands[1], call.type)

    return elemental(name, "i: integer, j: integer -> logical", refine=refine)


def _bitwise_or_logical(name: str, bitwise: str, logical: str) -> Row:
    def refine(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
        i, j = call.arguments.values()
        if call.type.category is tree.Category.LOGICAL:
            return binary(logical, i, j, call.type)
        return intrinsic(bitwise, ctx, i, j)

    return elemental(name, "i: integer logical, j: like i -> like i", refine=refine)


_PAIR = "i: integer, j: like i -> like i"
_BIT = "i: integer, pos: integer"
_SHIFT = "i: integer, shift: integer -> like i"
_DOUBLE_SHIFT = "i: integer, j: like i, shift: integer -> like i"
_COUNT = "i: integer -> integer"
_MASK = "i: integer, kind?: kind -> integer"

ROWS = [
    elemental("iand", _PAIR, lambda k, i, j: i & j),
    elemental("ior", _PAIR, lambda k, i, j: i | j),
    elemental("ieor", _PAIR, lambda k, i, j: i ^ j),
    elemental("not", "i: integer -> like i", lambda k, i: operator.invert(i)),
    _bitwise_or_logical("and", "iand", "and"),
    _bitwise_or_logical("or", "ior", "or"),
    _bitwise_or_logical("xor", "ieor", "neqv"),
    _counted("btest", f"{_BIT} -> logical", lambda k, i, pos: bool(i >> pos & 1)),
    _counted("ibset", f"{_BIT} -> like i", lambda k, i, pos: i | 1 << pos),
    _counted("ibclr", f"{_BIT} -> like i", lambda k, i, pos: i & ~(1 << pos)),
    _counted("ibits", f"{_BIT}, len: integer -> like i", lambda k, i, pos, n: i >> pos & _ones(n)),
    _counted("ishft", _SHIFT, _ishft),
    _counted("ishftc", "i: integer, shift: integer, size?: integer -> like i", _ishftc),
    _counted("shiftl", _SHIFT, _ishft),
    _counted("shiftr", _SHIFT, lambda k, i, shift: _ishft(k, i, -shift)),
    _counted("shifta", _SHIFT, lambda k, i, shift: i >> shift),
    _counted("dshiftl", _DOUBLE_SHIFT, lambda k, i, j, shift: _dshiftr(k, i, j, 8 * k - shift)),
    _counted("dshiftr", _DOUBLE_SHIFT, _dshiftr),
    elemental("maskl", _MASK, check=_check_counts, refine=_mask),
    elemental("maskr", _MASK, check=_check_counts, refine=_mask),
    *(
        elemental(name, "i: integer, kind?: kind -> unsigned", check=_check_counts, refine=_mask)
        for name in ("umaskl", "umaskr")
    ),
    elemental(
        "merge_bits",
        "i: integer, j: like i, mask: like i -> like i",
        lambda k, i, j, mask: i & mask | j & ~mask,
    ),
    elemental("popcnt", _COUNT, lambda k, i: _unsigned(k, i).bit_count()),
    elemental("poppar", _COUNT, lambda k, i: _unsigned(k, i).bit_count() & 1),
    elemental("leadz", _COUNT, lambda k, i: 8 * k - _unsigned(k, i).bit_length()),
    elemental("trailz", _COUNT, lambda k, i: (i & -i).bit_length() - 1 if i else 8 * k),
    _unsigned_comparison("bge", ">="),
    _unsigned_comparison("bgt", ">"),
    _unsigned_comparison("ble", "<="),
    _unsigned_comparison("blt", "<"),
    subroutine(
        "mvbits",
        "from: integer unsigned shaped, frompos: integer shaped, len: integer shaped, "
        "to: like from shaped inout, topos: integer shaped",
        check=_check_counts,
        pure=True,
    ),
]
