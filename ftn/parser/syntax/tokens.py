"""Cuts a statement into the tokens that the grammar takes."""

import re
import sys
from typing import Any

from ftn.parser import tree
from ftn.parser.syntax.automaton import END
from ftn.parser.text.sources import FIELD_MASK, FILE_SHIFT, LINE_SHIFT
from ftn.parser.text.statements import Statement
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

# The terminal, its value (a literal's node, a Name for a word or an operator), and its location.
Token = tuple[str, Any, Location]

MAX_DIGITS = 4000
# Two underscores start a macro that was not expanded, or a function of CUDA's such as `__shfl`.
WORD = r"(?!__(?!\w++ *\())[a-z_][a-z0-9_$]*+"

_LITERAL = r"""(?:'#*')+|(?:"#*")+"""
_TOKEN = re.compile(
    rf"""({WORD})(?!['"])"""
    r"|(\(/(?! */? *\)|=)|/\)|::|[][(),%:&?@]|=>|=(?!=)|\.\.)"
    r"|([0-9]++)(?![.edqhu_])"
    r"|(\*\*|//|[=/<>]=|[-+*/<>])"
    rf"|([a-z0-9_$]*+)({_LITERAL})([bozx](?![a-z0-9_]))?"
    r"|([0-9]+h\x01+)"
    r"|([0-9]+(?:\.(?![a-z]+\.)[0-9]*)?|\.[0-9]+)([edq][-+]?[0-9]+|[edq](?![a-z0-9_$])|u(?![a-z0-9$]))?(?:_([a-z0-9_$]+))?"
    r"|\. *([a-z]+) *\.(?:_([a-z0-9_$]+))?"
    r"|[^ ]"
)
_NAME, _PUNCTUATION, _INTEGER, _OPERATOR = 1, 2, 3, 4
_PREFIX, _STRING, _POSTFIX, _HOLLERITH, _DIGITS, _EXPONENT, _KIND, _DOTTED, _DOTTED_KIND = range(
    5, 14
)

_INTRINSIC = (
    "integer|unsigned|real|complex|logical|character|double *precision|double *complex|byte"
)
_TYPE = re.compile(rf" *(?:({_INTRINSIC})|((?:type|class)(?:of)?) *(?=\())")

_RELATIONS = {"eq": "==", "ne": "/=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
# Each operator's terminal and usual spelling.
_OPERATORS = {
    **{op: (op, op) for op in ("*", "/", "**", "//", ".and.", ".or.", ".not.")},
    **{op: ("SIGN", op) for op in "+-"},
    **{op: ("EQV", op) for op in (".eqv.", ".neqv.", ".xor.")},
    **{op: ("RELATION", op) for op in _RELATIONS.values()},
    **{f".{word}.": ("RELATION", op) for word, op in _RELATIONS.items()},
}
_RADIX = {"b": 2, "o": 8, "z": 16, "x": 16}
_ESCAPES = dict(zip("abfnrtv0\\'\"", "\a\b\f\n\r\t\v\0\\'\"", strict=True))
_GENERIC = (
    r"(operator|assignment|read|write) *\( *(\.[a-z]+\.|[-+*/=<>]+|formatted|unformatted) *\)"
)
# Makes a Location without the Python-level constructor, which would double the scanner's time.
_new_tuple = tuple.__new__


class Tokens:
    """The tokens of a statement so far; the classifier says where its keywords are."""

    def __init__(self, statement: Statement, position: int = 0) -> None:
        self.statement = statement
        self.position = position
        self.items: list[Token] = []

    def finish(self) -> list[Token]:
        self.items.append((END, None, self.statement.locate(self.position, self.position + 1)))
        return self.items

    def keyword(self, kind: str, end: int, word: str = "") -> None:
        """The text up to `end` is one token."""
        loc = self.statement.locate(self.statement.skip_blanks(self.position), end)
        self.items.append((kind, tree.Name(loc, word or kind), loc))
        self.position = end

    def peek(self) -> str:
        """The next character that is not a blank."""
        self.position = self.statement.skip_blanks(self.position)
        return self.statement.code[self.position : self.position + 1]

    def match(self, pattern: str) -> re.Match[str] | None:
        self.peek()
        return re.compile(pattern).match(self.statement.code, self.position)

    def brackets(self) -> None:
        """Scan a parenthesized group, if one comes next."""
        if self.peek() == "(":
            self.scan(self.statement.skip_brackets(self.position))

    def digits(self) -> None:
        """Scan an integer that a name may follow without a break, as in `do10e1=`."""
        if digits := self.match(r"[0-9]+"):
            self.scan(digits.end())

    def type_keyword(self) -> str:
        """Take the first word of a type, if one comes next, and give its terminal."""
        statement = self.statement
        match = _TYPE.match(statement.code, self.position)
        if not match or (match[1] and not self.ends_word(match.end())):
            return ""
        kind = match[2] or "BASIC"
        kind = "INQUIRED" if kind.endswith("of") else kind
        self.keyword(kind, match.end(), match[0].replace(" ", ""))
        return kind

    def ends_word(self, position: int) -> bool:
        """Whether a keyword can end here: anywhere in fixed form, else only between words."""
        following = self.statement.code[position : position + 1]
        return self.statement.sources.fixed_form or not (following.isalnum() or following == "_")

    def type_spec(self) -> bool:
        """Scan a type with its parameters, if one comes next."""
        kind = self.type_keyword()
        if kind == "BASIC":
            if self.peek() == "*":
                self.scan(self.position + 1)
                self.digits()
            self.brackets()
        elif kind == "INQUIRED":
            self.brackets()
        elif kind:
            self.bracketed_type()
        return bool(kind)

    def bracketed_type(self) -> None:
        """Scan a parenthesized group, which holds either a type or a name."""
        if self.peek() == "(":
            end = self.statement.skip_brackets(self.position)
            self.scan(self.position + 1)
            if self.match(rf"(?:{_INTRINSIC}) *[()*]|(?:type|class)(?:of)? *\("):
                self.type_spec()
            self.scan(end)

    def scan_generics(self) -> None:
        """Scan the rest, with each generic specification such as `operator(+)` as one name."""
        code = self.statement.code
        for match in re.compile(_GENERIC).finditer(code, self.position) if "(" in code else ():
            self.scan(match.start())
            spelling = _OPERATORS.get(match[2], ("", match[2]))[1]
            self.keyword("NAME", match.end(), f"{match[1]}({spelling})")
        self.scan(len(code))

    def scan(self, end: int) -> None:
        """Scan up to `end`, where all words are names apart from a type before `::`."""
        code = self.statement.code
        if code.find("::", self.position, end) >= 0:
            pattern = re.compile(rf"(?:^|(?<=[(\[/,])) *(?:{_INTRINSIC}) *(?=[(*:])")
            for match in pattern.finditer(code, self.position, end):
                if match.start() >= self.position and self._is_constructor_type(match.end()):
                    self._scan(match.start())
                    if [kind for kind, _, _ in self.items[-2:]] != ["NAME", "("]:
                        self.type_keyword()
            self._scan(end)
            self._mark_parameterized_types()
        self._scan(end)

    def _mark_parameterized_types(self) -> None:
        """Only the `::` tells the `t(4)` of `[t(4) :: x]` from an element of an array."""
        kinds = [kind for kind, _, _ in self.items]
        opened: list[int] = []
        for position, kind in enumerate(kinds):
            if kind == "(":
                opened.append(position)
            elif kind == ")" and opened:
                name = opened.pop() - 1
                is_first = name > 0 and kinds[name - 1] in ("[", "(/")
                is_first |= kinds[max(name - 2, 0) : name] == ["allocate", "("]
                if (
                    is_first
                    and kinds[name] == "NAME"
                    and kinds[position + 1 : position + 2] == ["::"]
                ):
                    self.items[name] = ("PARAMETERIZED", *self.items[name][1:])

    def _is_constructor_type(self, position: int) -> bool:
        code = self.statement.code
        while code[position : position + 1] in tuple("* 0123456789"):
            position += 1
        if code.startswith("(", position):
            position = self.statement.skip_blanks(self.statement.skip_brackets(position))
        return code.startswith("::", position)

    def _scan(self, end: int) -> None:
        statement = self.statement
        places, files, add = statement.places, statement.sources.files, self.items.append
        for match in _TOKEN.finditer(statement.code, self.position, end):
            group, text, place = match.lastindex, match[0], places[match.start()]
            line, column = place >> LINE_SHIFT & FIELD_MASK, place & FIELD_MASK
            loc = _new_tuple(Location, (files[place >> FILE_SHIFT], line, column, len(text)))
            if group == _NAME:
                add(("NAME", tree.Name(loc, text), loc))
            elif group == _PUNCTUATION:
                add((text, None, loc))
            elif group == _INTEGER and len(text) < MAX_DIGITS:
                add(("INTEGER", tree.IntegerLiteral(loc, int(text)), loc))
            elif group == _OPERATOR:
                add((_OPERATORS[text][0], tree.Name(loc, text), loc))
            else:
                add((*_other_token(match, statement, loc), loc))
        self.position = max(end, self.position)


def _other_token(
    match: re.Match[str], statement: Statement, loc: Location
) -> tuple[str, tree.Expr]:
    if word := match[_DOTTED]:
        if word in ("true", "false"):
            kind = _kind(match[_DOTTED_KIND], loc)
            return "LITERAL", tree.LogicalLiteral(loc, word == "true", kind)
        if word == "nil" and statement.code[match.end() :].lstrip()[:1] in ":)":
            return "NIL", tree.Nil(loc)
        terminal, spelling = _OPERATORS.get(f".{word}.", ("DEFINED", f".{word}."))
        if not match[_DOTTED_KIND]:
            return terminal, tree.Name(loc, spelling)
    elif digits := match[_DIGITS] or match[_INTEGER]:
        kind = _kind(match[_KIND], loc)
        if len(digits) + len(match[_EXPONENT] or "") >= MAX_DIGITS:
            raise CompileError(loc, f"a number must have fewer than {MAX_DIGITS} digits")
        exponent = match[_EXPONENT] or ""
        if exponent == "u" and "." not in digits:
            return "LITERAL", tree.UnsignedLiteral(loc, int(digits), kind)
        if len(exponent) == 1:
            if exponent == "u" or not statement.sources.options.dec:
                raise CompileError(loc, f"'{exponent}' cannot end this number")
            exponent += "0"
        if exponent or "." in digits:
            return "LITERAL", tree.RealLiteral(loc, digits + exponent, kind)
        return "LITERAL" if kind else "INTEGER", tree.IntegerLiteral(loc, int(digits), kind)
    elif match[_HOLLERITH]:
        count = match[0].index("h")
        value = statement.text[match.start() + count + 1 : match.end()]
        if len(value) < int(match[0][:count]):
            raise CompileError(loc, "this Hollerith constant is shorter than its count")
        return "LITERAL", tree.HollerithLiteral(loc, value)
    elif match[_STRING]:
        return _quoted(match, statement, loc)
    raise CompileError(loc, _unexpected(match, statement))


def _kind(text: str | None, loc: Location) -> tree.Expr | None:
    if not text:
        return None
    return tree.IntegerLiteral(loc, int(text[:9])) if text.isdigit() else tree.Name(loc, text)


def _quoted(match: re.Match[str], statement: Statement, loc: Location) -> tuple[str, tree.Expr]:
    text = statement.text[match.start(_STRING) : match.end(_STRING)]
    inside, prefix = text[1:-1], match[_PREFIX]
    if radix := _RADIX.get(prefix + (match[_POSTFIX] or "")):
        digits = inside.replace(" ", "").lower()
        if not digits or digits.strip("0123456789abcdef"[:radix]):
            raise CompileError(loc, f"'{inside}' is not a number in base {radix}")
        return "LITERAL", tree.BozLiteral(loc, int(digits, radix))
    if match[_POSTFIX] or prefix[-1:] not in "_":
        word = prefix or match[_POSTFIX]
        raise CompileError(loc, f"expected a comma or an operator between '{word}' and the string")
    value = _unquoted(text, statement.sources.options.backslash, loc, is_wide=bool(prefix))
    return "STRING", tree.StringLiteral(loc, value, _kind(prefix[:-1], loc))


def _unquoted(literal: str, backslash: bool, loc: Location, is_wide: bool = False) -> str:
    quote, inside = literal[0], literal[1:-1]
    if not backslash:
        return inside.replace(quote * 2, quote)
    largest = sys.maxunicode if is_wide else 255

    def escaped(match: re.Match[str]) -> str:
        text = match[0]
        if len(text) == 2:
            return _ESCAPES.get(text[1], text)
        if int(text[2:], 16) > largest:
            raise CompileError(loc, f"'{text}' is above U+{largest:04X}, the largest code here")
        return chr(int(text[2:], 16))

    codes = r"\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}"
    return re.sub(rf"{codes}|\\.|{quote * 2}", escaped, inside)


def without_escapes(statement: Statement) -> str:
    """The statement's text, with its literals as they would be written without -fbackslash."""
    text = statement.text
    for match in reversed(list(re.finditer(_LITERAL, statement.code))):
        start, end, quote = *match.span(), match[0][0]
        value = _unquoted(text[start:end], True, statement.locate(start, end))
        value = value.replace(quote, quote * 2)
        text = text[: start + 1] + value + text[end - 1 :]
    return text


def _unexpected(match: re.Match[str], statement: Statement) -> str:
    character = statement.text[match.start()]
    if character in "'\"" or re.compile(rf"{WORD}['\"]").match(statement.code, match.start()):
        return "this character literal is never closed"
    if name := re.compile(r"__\w+").match(statement.text, match.start()):
        return f"'{name[0]}' is not a Fortran name, nor a macro that was expanded"
    if not character.isascii():
        return "a character outside ASCII can stand only in a comment or a character literal"
    if not character.isprintable():
        return f"unexpected control character (code {ord(character)})"
    return f"unexpected '{match[0]}'"
