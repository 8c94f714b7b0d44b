"""Reads the text that the printer writes. Values and labels may have any names."""

import json
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NoReturn, TypeVar

from ftn.ir import types
from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.core import NULL, Address, Const, Label, Op, Region, Value
from ftn.ir.dialects import kind_named
from ftn.ir.dialects.func import Module
from ftn.ir.types import Type
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location, SourceFile

T = TypeVar("T")
OpKind = type[Op]

_TOKEN = re.compile(
    r"""//.*
      | [@b]?"(?:[^"\\]|\\.)*"
      | (?:complex|vector)<\w+>
      | (?:-?\d+(?:/\d+|(?:\.\d*)?(?:e[-+]?\d+)?)|-?inf|nan)(?![\w.])
      | [@%^\#]?[\w.$]+
      | \S""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"-?\d[-+\de./]*|-?inf|nan")
_WORDS = {"true": True, "false": False}
_END = "end of line"


def _number(text: str) -> int | float | Fraction:
    if "/" in text:
        return Fraction(text)
    return int(text) if text.lstrip("-").isdecimal() else float(text)


class _Reader:
    def __init__(self, text: str, path: str) -> None:
        self.file = SourceFile(path, text.split("\n"))
        self.tokens: list[tuple[str, Location]] = []
        for number, line in enumerate(self.file.lines, 1):
            found = [token for token in _TOKEN.finditer(line) if not token[0].startswith("//")]
            for token in found:
                loc = Location(self.file, number, token.start() + 1, len(token[0]))
                self.tokens.append((token[0], loc))
            if found:
                self.tokens.append((_END, Location(self.file, number, len(line) + 1)))
        self.tokens += [("end of file", Location(self.file, len(self.file.lines), 1))] * 2
        self.position = 0
        self.depth = 0  # of regions; symbols are defined at depth 1
        self.values: dict[str, Value] = {}
        self.labels: dict[str, Label] = {}

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.position + ahead][0]

    def fail(self, expected: str) -> NoReturn:
        raise CompileError(self.tokens[self.position][1], f"expected {expected}, not {self.peek()}")

    def take(self, pattern: str, expected: str) -> str:
        if not re.fullmatch(pattern, self.peek()):
            self.fail(expected)
        self.position += 1
        return self.peek(-1)

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        self.position += found
        return found

    def expect(self, token: str) -> None:
        self.take(re.escape(token), token)

    def separated(self, read: Callable[[], T], closer: str | None = None) -> list[T]:
        if closer and self.accept(closer):
            return []
        items = [read()]
        while self.accept(","):
            items.append(read())
        if closer:
            self.expect(closer)
        return items

    def type(self) -> Type:
        if self.accept("tuple"):
            self.expect("<")
            return types.tuple_of(*self.separated(self.type, ">"))
        return types.BY_NAME[self.take("|".join(types.BY_NAME), "a type")]

    def value_name(self) -> str:
        return self.take(r"%.+", "the name of a value")

    def symbol(self) -> str:
        name = self.take(r"@.+", "a symbol")[1:]
        return str(json.loads(name)) if name[0] == '"' else name

    def operand(self) -> Value:
        token = self.peek()
        if token[0] == "%":
            if token not in self.values:
                self.fail("a value defined earlier")
            return self.values[self.value_name()]
        if token[0] == "@":
            return Address(self.symbol())
        if self.accept("null"):
            return NULL
        return Const(self.type(), _number(self.take(_NUMBER.pattern, "a number")))

    def attribute(self) -> Any:
        token = self.peek()
        if self.accept("["):
            return self.separated(self.attribute, "]")
        if self.accept("{"):
            return dict(self.separated(self.entry, "}"))
        if token in types.BY_NAME or token == "tuple":
            return self.operand() if _NUMBER.fullmatch(self.peek(1)) else self.type()
        if token[0] == "@" or token == "null":
            return self.operand()
        if token[0] == "#":
            text = self.take(rf"#({'|'.join(Origin)})(\.descriptor|\.no_intent)?", "an alias class")
            origin, _, mark = text[1:].partition(".")
            path = tuple(self.attribute())
            return AliasClass(Origin(origin), path, mark == "descriptor", mark == "no_intent")
        self.take(rf'\^.+|b?".*"|true|false|{_NUMBER.pattern}', "the value of an attribute")
        if token[0] == "^":
            return self.labels.setdefault(token, Label())
        if token[0] == "b":
            text = re.sub(r"\\(..)", lambda escape: chr(int(escape[1], 16)), token[2:-1])
            return text.encode("latin-1")
        if token[0] == '"':
            return json.loads(token)
        return _WORDS[token] if token in _WORDS else _number(token)

    def entry(self) -> tuple[Any, Any]:
        is_word = re.match(r"[A-Za-z_]", self.peek())
        key = self.take(r"[\w.]+", "the name of an attribute") if is_word else self.attribute()
        return key, self.attribute() if self.accept("=") else True

    def argument(self) -> Value:
        name = self.value_name()
        self.expect(":")
        self.values[name] = Value(self.type())
        return self.values[name]

    def region(self) -> Region:
        region = Region()
        if self.peek().isidentifier():
            self.position += 1  # the region's name is only for people
        if self.accept("("):
            region.args = self.separated(self.argument, ")")
        self.expect("{")
        self.expect(_END)
        while not self.accept("}"):
            region.ops.append(self.op())
        return region

    def op(self) -> Op:
        names = self.separated(self.value_name, "=") if self.peek()[0] == "%" else []
        loc = self.tokens[self.position][1]
        name = self.take(r"\w+\.[\w.]+", "an operation")
        try:
            kind = kind_named(name)
        except KeyError:
            raise CompileError(loc, f"'{name}' is not a known operation") from None
        return self.rest_of_op(kind, loc, names)

    def rest_of_op(self, kind: OpKind, loc: Location, result_names: list[str]) -> Op:
        attrs: dict[str, Any] = {}
        if self.peek()[0] == "@" and self.depth == 1:
            attrs["sym_name"] = self.symbol()
            self.values, self.labels = {}, {}
        token = self.peek()
        has_operands = token[0] in "%@" or token == "null" or token in types.BY_NAME
        operands = self.separated(self.operand) if has_operands else []
        if self.peek() == "{" and self.peek(1) != _END:
            names = {spelling: name for name, spelling in kind.spellings.items()}
            attrs |= {names.get(key, key): value for key, value in self.attribute().items()}
        result_types = self.separated(self.type) if self.accept(":") else []
        if len(result_types) != len(result_names):
            raise CompileError(loc, f"{len(result_names)} results but {len(result_types)} types")
        regions = []
        self.depth += 1
        while not self.accept(_END):
            regions.append(self.region())
        self.depth -= 1
        op = kind(loc, operands, result_types, regions, **attrs)
        self.values.update(zip(result_names, op.results, strict=True))
        return op


def read_module(text: str, path: str) -> Op:
    """The text may leave out the `builtin.module` around its symbols."""
    reader = _Reader(text, path)
    if reader.peek() == "builtin.module":
        module = reader.op()
        reader.expect("end of file")
        return module
    reader.depth = 1
    module = Module(Location(reader.file, 1, 1), [], (), [Region()])
    while reader.peek() != "end of file":
        module.body.ops.append(reader.op())
    return module
