"""Warnings about what a conversion or a constant division throws away."""

import re
from fractions import Fraction

from ftn.semantics import fold, tree
from ftn.semantics.tree import Category, Constant, Expr, Type
from ftn.support.diagnostics import Diagnostics

_LITERAL = re.compile(r"[-+]?((\d*\.\d*)(?:[eE][-+]?\d{1,3})?)")
_SINGLE_DIGITS = 9  # as many as tell every real(4) from its neighbours


def check_number(original: Expr, result: Expr, diagnostics: Diagnostics) -> None:
    source, target = original.type, result.type
    name, message = "conversion", f"converting {source} to {target}"
    if isinstance(original, Constant) and isinstance(result, Constant):
        if _parts(original) != _parts(result):
            message += " changes this value"
        elif check_widening(original, target, diagnostics):
            return
        elif source.category >= Category.REAL and source.kind < target.kind:
            name = "conversion-extra"
            message = f"this constant has only the precision of {source}, but is used as {target}"
        else:
            return
    elif _is_narrowing(source, target):
        message += " may change the value"
    else:
        name, message = "conversion-extra", f"this is converted from {source} to {target}"
    diagnostics.warning(name, original.loc, message)


def check_widening(value: Expr, target: Type, diagnostics: Diagnostics) -> bool:
    """Warns of a literal that has lost digits which `target` could hold, and says if it did."""
    source, loc = value.type, value.loc
    is_widened = target.category in (Category.REAL, Category.COMPLEX) and target.kind > 4
    is_single = source.category is Category.REAL and source.kind == 4
    if not (is_widened and is_single and isinstance(value, Constant) and not value.shape):
        return False
    # The typed tree keeps no spelling. A folded expression starts elsewhere, or has another value.
    line = "".join(loc.file.lines[loc.line - 1 : loc.line])
    written = _LITERAL.match(line, loc.column - 1)
    if not written or len(written[2].replace(".", "").strip("0")) <= _SINGLE_DIGITS:
        return False
    exact = Fraction(written[1])
    if abs(value.value) != fold.literal(written[1].lower(), 4) or abs(value.value) == exact:
        return False
    message = f"this constant is rounded to {source} before it becomes {target}; give it a kind"
    diagnostics.warning("literal-precision", loc, message)
    return diagnostics.wants("literal-precision")


def _parts(constant: Constant) -> list[object]:
    """Each as a complex number, less the NaNs, which equal nothing."""
    pairs = (each if isinstance(each, tuple) else (each, 0) for each in fold.elements(constant))
    return [part for pair in pairs for part in pair if part == part]


def _is_narrowing(source: Type, target: Type) -> bool:
    if source.category is Category.LOGICAL:
        return False
    if source.category is Category.INTEGER and target.category is not Category.INTEGER:
        return False
    return target.category < source.category or target.kind < source.kind


def check_string(value: Expr, type: Type, diagnostics: Diagnostics) -> None:
    given, room = tree.constant_length(value.type), tree.constant_length(type)
    if given is None or room is None or given <= room:
        return
    if isinstance(value, Constant) and not any(s[room:].strip(" ") for s in fold.elements(value)):
        return
    message = f"this string of {given} characters is cut to {room}"
    diagnostics.warning("character-truncation", value.loc, message)


def check_quotient(division: tree.Binary, diagnostics: Diagnostics) -> None:
    dividend, divisor = tree.constant_int(division.left), tree.constant_int(division.right)
    if dividend and divisor and dividend % divisor:
        quotient = abs(dividend) // abs(divisor) * (1 if dividend * divisor > 0 else -1)
        message = f"{dividend}/{divisor} divides integers, so it is {quotient}"
        diagnostics.warning("integer-division", division.loc, message)
