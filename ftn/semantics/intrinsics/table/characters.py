"""Character functions."""

import sys
from collections.abc import Callable

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.fold.constants import check_size
from ftn.semantics.fold.functions import NotConstantError
from ftn.semantics.intrinsics.building import binary, converted, intrinsic
from ftn.semantics.intrinsics.rows import Row, elemental, inquiry, subroutine, transformational
from ftn.semantics.intrinsics.signature import argument_error

_KINDS = {"ascii": 1, "default": 1, "iso_10646": 4}


def _comparison(name: str, relation: str) -> Row:
    def refine(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
        left, right = call.arguments.values()
        return binary(relation, left, right, call.type)

    return elemental(name, "string_a: character, string_b: like string_a -> logical", refine=refine)


def _search(name: str, keyword: str, fold: Callable[..., int]) -> Row:
    signature = f"string: character, {keyword}: like string, back?: logical, kind?: kind -> integer"
    return elemental(name, signature, fold)


def _index(kind: int, string: str, substring: str, back: bool | None) -> int:
    return 1 + (string.rfind if back else string.find)(substring)


def _scanner(in_set: bool) -> Callable[[int, str, str, bool | None], int]:
    def scan(kind: int, string: str, members: str, back: bool | None) -> int:
        hits = [i for i, character in enumerate(string, 1) if (character in members) == in_set]
        return hits[-1 if back else 0] if hits else 0

    return scan


def _char(kind: int, code: int) -> str:
    if not 0 <= code <= sys.maxunicode:
        raise NotConstantError("the character code is out of range")
    return chr(code)


def _narrow_code(call: tree.IntrinsicCall, ctx: Context) -> None:
    """A one-byte character has the low byte of its code, as when the program runs."""
    code = call.arguments["i"]
    if call.type.kind == 1 and not 0 <= (tree.constant_int(code) or -1) <= 255:
        byte = tree.integer_constant(255, call.loc, tree.INTEGER4)
        call.arguments["i"] = intrinsic("iand", ctx, converted(code, tree.INTEGER4), byte)


def _one_character(call: tree.IntrinsicCall, ctx: Context) -> None:
    if tree.constant_length(call.arguments["c"].type) not in (1, None):
        raise argument_error(call.name, "c", call.arguments["c"], "must have length one")


def _length_of_trim(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr | None:
    string = call.arguments["string"]
    if isinstance(string, tree.IntrinsicCall) and string.name == "trim":
        return tree.IntrinsicCall(call.loc, call.type, (), "len_trim", string.arguments, True)
    return None


def _any_length(call: tree.IntrinsicCall, ctx: Context) -> None:
    call.type = tree.with_length(call.type, None)


def _repeat_length(call: tree.IntrinsicCall, ctx: Context) -> None:
    length, copies = tree.constant_length(call.type), tree.constant_int(call.arguments["ncopies"])
    if copies is not None and copies < 0:
        raise argument_error("repeat", "ncopies", call.arguments["ncopies"], "cannot be negative")
    call.type = tree.with_length(
        call.type, None if length is None or copies is None else length * copies
    )


def _repeat(call: tree.IntrinsicCall, string: tree.Constant, ncopies: tree.Constant) -> str:
    copies = ncopies.value if string.value else 0
    check_size(len(string.value) * copies // 256, False, call.loc)
    return str(string.value * copies)


def _new_line_length(call: tree.IntrinsicCall, ctx: Context) -> None:
    call.type = tree.with_length(call.type, 1)


def _adjustl(kind: int, string: str) -> str:
    return string.lstrip(" ").ljust(len(string))


def _adjustr(kind: int, string: str) -> str:
    return string.rstrip(" ").rjust(len(string))


def _allocatable_results(call: tree.IntrinsicCall, ctx: Context) -> None:
    for keyword, array in list(call.arguments.items())[2:]:
        if not tree.is_allocatable(array):
            raise argument_error(call.name, keyword, array, "must be allocatable")
        if array.type.length not in (None, tree.Length.DEFERRED):
            raise argument_error(call.name, keyword, array, "must have deferred length")


_TO_CUT = "string: character, set: like string"
_TO_CHARACTER = "i: integer, kind?: kind -> character"
_TO_CODE = "c: character, kind?: kind -> integer"

ROWS = [
    elemental("char", _TO_CHARACTER, _char, refine=_narrow_code),
    elemental("achar", _TO_CHARACTER, _char, refine=_narrow_code),
    elemental("ichar", _TO_CODE, lambda k, c: ord(c[:1] or " "), refine=_one_character),
    elemental("iachar", _TO_CODE, lambda k, c: ord(c[:1] or " "), refine=_one_character),
    elemental("adjustl", "string: character -> like string", _adjustl),
    elemental("adjustr", "string: character -> like string", _adjustr),
    elemental(
        "len_trim", "string: character, kind?: kind -> integer", lambda k, s: len(s.rstrip(" "))
    ),
    _search("index", "substring", _index),
    _search("scan", "set", _scanner(True)),
    _search("verify", "set", _scanner(False)),
    _comparison("lge", ">="),
    _comparison("lgt", ">"),
    _comparison("lle", "<="),
    _comparison("llt", "<"),
    inquiry(
        "len",
        "string: character mold, kind?: kind -> integer",
        lambda call, string: tree.constant_length(string.type),
        refine=_length_of_trim,
    ),
    inquiry(
        "new_line", "a: character mold -> like a", lambda call, a: "\n", refine=_new_line_length
    ),
    transformational(
        "trim",
        "string: character scalar -> like string",
        lambda call, string: string.value.rstrip(" "),
        refine=_any_length,
    ),
    transformational(
        "repeat",
        "string: character scalar, ncopies: integer scalar -> like string",
        _repeat,
        refine=_repeat_length,
    ),
    transformational(
        "selected_char_kind",
        "name: character scalar -> integer",
        lambda call, name: _KINDS.get(name.value.rstrip(" ").lower(), -1),
        "runtime",
    ),
    subroutine("split", f"{_TO_CUT}, pos: integer inout, back?: logical", pure=True),
    subroutine(
        "tokenize",
        f"{_TO_CUT}, tokens: like string vector out, separator?: like string vector out; "
        f"{_TO_CUT}, first: integer vector out, last: integer vector out",
        refine=_allocatable_results,
        pure=True,
    ),
]
