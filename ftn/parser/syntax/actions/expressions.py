"""Builds lists and expressions."""

from typing import TypeVar

from ftn.parser import tree
from ftn.parser.tree import Expr, Name
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

_Item = TypeVar("_Item")
_Other = TypeVar("_Other")

star = tree.Star
paren = tree.Paren
complex_literal = tree.ComplexLiteral
triplet = tree.Triplet
iterator = tree.Iterator
multiple = tree.Multiple


def nothing(loc: Location) -> None:
    return None


def empty(loc: Location) -> list[object]:
    return []


def first(loc: Location, item: _Item) -> list[_Item]:
    return [item]


def append(loc: Location, items: list[_Item], item: _Item) -> list[_Item]:
    items.append(item)
    return items


def pair(loc: Location, one: _Item, other: _Other) -> tuple[_Item, _Other]:
    return one, other


def binary(loc: Location, left: Expr, operator: Name, right: Expr) -> Expr:
    return tree.Binary(operator.loc, operator.name, left, right)


def unary(loc: Location, operator: Name, operand: Expr) -> Expr:
    return tree.Unary(loc, operator.name, operand)


def apply(loc: Location, base: Expr, args: list[Expr] | None) -> Expr:
    return tree.Apply(base.loc, base, args or [])


def literal_substring(loc: Location, string: Expr, bounds: Expr) -> Expr:
    return tree.Apply(loc, string, [bounds])


def component(loc: Location, base: Expr, name: Name) -> Expr:
    return tree.Component(name.loc, base, name.name)


def strided(loc: Location, lower: Expr | None, stride: Expr) -> Expr:
    return tree.Triplet(loc, lower, None, stride)


def keyword(loc: Location, name: Name, value: Expr) -> Expr:
    return tree.Keyword(loc, name.name, value)


def last_choices(loc: Location, condition: Expr, value: Expr, otherwise: Expr) -> tree.Conditional:
    return tree.Conditional(loc, [condition], [otherwise, value])


def earlier_choice(
    loc: Location, condition: Expr, value: Expr, later: tree.Conditional
) -> tree.Conditional:
    """The choices arrive last first."""
    later.conditions.append(condition)
    later.values.append(value)
    return later


def conditional(loc: Location, choices: tree.Conditional) -> Expr:
    return tree.Conditional(loc, choices.conditions[::-1], choices.values[::-1])


def alternate_return(loc: Location, label: tree.IntegerLiteral) -> Expr:
    return tree.AlternateReturn(loc, label.value)


def pass_by(loc: Location, how: Name, value: Expr) -> Expr:
    if how.name not in ("val", "ref", "loc"):
        raise CompileError(how.loc, "expected %val, %ref or %loc")
    return tree.PassBy(loc, how.name, value)


def untyped_values(loc: Location, items: list[Expr]) -> tuple[None, list[Expr]]:
    return None, items


def constructor(loc: Location, values: tuple[tree.TypeSpec | None, list[Expr] | None]) -> Expr:
    return tree.ArrayConstructor(loc, values[0], values[1] or [])


def implied_control(
    loc: Location,
    type: tree.TypeSpec | None,
    variable: Name,
    start: Expr,
    stop: Expr,
    step: Expr | None,
) -> tree.ImpliedDo:
    return tree.ImpliedDo(loc, [], variable, start, stop, step, type)


def implied_item(loc: Location, item: Expr, loop: tree.ImpliedDo) -> tree.ImpliedDo:
    """The items arrive last first."""
    loop.items.append(item)
    return loop


def implied_do(loc: Location, item: Expr, loop: tree.ImpliedDo) -> tree.ImpliedDo:
    loop.loc = loc
    loop.items = [item, *reversed(loop.items)]
    return loop
