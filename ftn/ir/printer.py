"""Prints IR as text that the reader takes back.

%result = name @symbol operands {attributes} : result types (region arguments) {
  ...
}
"""

import json
import re
from enum import Enum
from fractions import Fraction
from typing import Any

from ftn.ir.aliasing import AliasClass
from ftn.ir.core import Address, Const, Label, Op, Region, Value
from ftn.ir.text import escape_bytes
from ftn.ir.types import PTR, Type

_PLAIN_SYMBOL = re.compile(r"[\w.$]+", re.ASCII)


def _symbol(name: str) -> str:
    return "@" + (name if _PLAIN_SYMBOL.fullmatch(name) else json.dumps(name))


def _constant(constant: Const) -> str:
    number = constant.value
    if constant.type is PTR and not number:
        return "null"
    if isinstance(number, Fraction):
        return f"{constant.type} {number.numerator}/{number.denominator}"
    return f"{constant.type} {number if isinstance(number, float) else int(number)}"


class _Printer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.values: dict[Value, int] = {}
        self.labels: dict[Label, int] = {}

    def item(self, item: Any) -> str:
        """An operand, or the value of an attribute."""
        match item:
            case Const():
                return _constant(item)
            case Address():
                return _symbol(item.symbol)
            case Value():
                return f"%{self.values.setdefault(item, len(self.values))}"
            case Label():
                return f"^bb{self.labels.setdefault(item, len(self.labels))}"
            case Type():
                return item.name
            case AliasClass():
                marks = ".descriptor" * item.is_descriptor + ".no_intent" * item.may_be_constant
                return f"#{item.origin}{marks}{self.item(item.path)}"
            case Enum():
                return self.item(item.value)
            case bytes() | bytearray():
                return f'b"{escape_bytes(bytes(item))}"'
            case list() | tuple():
                return f"[{self.items(item)}]"
            case dict():
                return "{" + ", ".join(self.entry(*pair) for pair in item.items()) + "}"
        return json.dumps(item)

    def items(self, items: Any) -> str:
        return ", ".join(map(self.item, items))

    def entry(self, key: Any, value: Any) -> str:
        is_word = isinstance(key, str) and re.fullmatch(r"[A-Za-z_][\w.]*", key)
        name = key if is_word else self.item(key)
        return name if value is True else f"{name} = {self.item(value)}"

    def op(self, op: Op, indent: str) -> None:
        attrs = {
            op.spellings.get(name, name): value
            for name, value in op.attrs.items()
            if value is not None and value is not False
        }
        words = [f"{self.items(op.results)} =", op.name] if op.results else [op.name]
        if "sym_name" in attrs:
            words.append(_symbol(attrs.pop("sym_name")))
            # Each symbol numbers its own values and labels.
            self.values, self.labels = {}, {}
        if op.operands:
            words.append(self.items(op.operands))
        if attrs:
            words.append(self.item(attrs))
        if op.results:
            words.append(": " + self.items(result.type for result in op.results))
        names = iter(op.region_names)
        for region in op.regions:
            self.lines.append(indent + " ".join(words + self.opening(region, next(names, ""))))
            for nested in region.ops:
                self.op(nested, indent + "  ")
            words = ["}"]
        self.lines.append(indent + " ".join(words))

    def opening(self, region: Region, name: str) -> list[str]:
        arguments = ", ".join(f"{self.item(arg)}: {arg.type}" for arg in region.args)
        return [name] * bool(name) + [f"({arguments})"] * bool(arguments) + ["{"]


def print_op(op: Op) -> str:
    printer = _Printer()
    printer.op(op, "")
    return "\n".join(printer.lines) + "\n"
