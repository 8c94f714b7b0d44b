"""Reads what stands between a clause's parentheses, as its row of the table directs."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from ftn.parser import tree
from ftn.parser.directives import reader
from ftn.parser.directives.tables import ClauseRow, Shape
from ftn.parser.syntax import engine
from ftn.parser.syntax.tokens import WORD
from ftn.parser.text.statements import Statement
from ftn.support.diagnostics import CompileError, did_you_mean
from ftn.support.source import Location

_IDENTIFIER = rf"{WORD}|[-+*]|\.[a-z]+\."
_SELECTOR_SETS = ("construct", "device", "target_device", "implementation", "user")
_Named = TypeVar("_Named", tree.Modifier, tree.Trait)


class Span(NamedTuple):
    """A part of a directive's text."""

    statement: Statement
    start: int
    end: int

    @property
    def code(self) -> str:
        return self.statement.code[self.start : self.end]

    @property
    def loc(self) -> Location:
        return self.statement.locate(self.start, self.end)

    def trimmed(self) -> "Span":
        start = min(self.statement.skip_blanks(self.start), self.end)
        return Span(self.statement, start, start + len(self.code.strip()))

    def split(self, separator: str) -> "list[Span]":
        spans = self.statement.split(self.start, self.end, separator)
        return [Span(self.statement, start, end) for start, end in spans]

    def partition(self) -> "tuple[Span | None, Span]":
        """What is before the first colon, if there is one, and the rest."""
        first, *rest = self.split(":")
        return (first, self._replace(start=rest[0].start)) if rest else (None, self)

    def as_call(self) -> "tuple[str, Span | None]":
        """The parts of `name(inside)`; anything else is all name."""
        call = re.match(rf"({WORD}) *\(", self.code)
        if not call or self.statement.skip_brackets(self.start + call.end() - 1) != self.end:
            return self.code, None
        return call[1], Span(self.statement, self.start + call.end(), self.end - 1).trimmed()


def read_clause(
    row: ClauseRow, loc: Location, inside: Span | None, directive: tree.Directive
) -> tree.Clause:
    clause = tree.Clause(loc, row.name)
    if not inside:
        if row.shape is not Shape.NONE and not row.optional:
            raise CompileError(loc, f"'{row.name}' needs an argument in parentheses")
    elif row.shape is Shape.NONE:
        raise CompileError(inside.loc, f"'{row.name}' takes no argument")
    elif row.shape is Shape.REDUCTION:
        _declared_reduction(row, clause, inside, directive)
    elif row.shape is Shape.MAPPER:
        _declared_mapper(row, clause, inside, directive)
    elif row.name in ("depend", "doacross") and re.fullmatch(r"source *:?", inside.code):
        clause.modifiers = [tree.Modifier(inside.loc, "source")]
    else:
        _READERS[row.shape](row, clause, _take_modifiers(row, clause, inside))
    return clause


# Modifiers.


def _take_modifiers(row: ClauseRow, clause: tree.Clause, inside: Span) -> Span:
    """Give the clause its modifiers, and return the arguments."""
    if not row.modifiers and not row.trailing:
        return inside
    before, after = inside.partition()
    if row.name == "wait":
        return _take_queue_modifiers(clause, inside)
    if row.trailing:
        inside = before or after
        if before:
            clause.modifiers = _modifiers(after, row.trailing, row)
        word, wrapped = inside.as_call()
        if wrapped and word in row.trailing:
            clause.modifiers.append(tree.Modifier(inside.loc, word))
            return wrapped
        return inside
    if before:
        clause.modifiers = _modifiers(before, row.modifiers, row)
    elif row.name.endswith(("reduction", "induction")):
        raise CompileError(inside.loc, f"expected an operator and a colon, as in {row.name}(+: x)")
    elif row.name in ("depend", "doacross", "adjust_args", "init"):
        words = [word for word in row.modifiers if not word.endswith("()")]
        raise CompileError(inside.loc, f"expected {_choices(words)}, then a colon")
    return after


def _take_queue_modifiers(clause: tree.Clause, inside: Span) -> Span:
    """`devnum: n: queues: list`, where both prefixes are optional."""
    parts = inside.split(":")
    if parts[0].code == "devnum" and len(parts) > 2:
        clause.modifiers = [tree.Modifier(parts[0].loc, "devnum", [_expression(parts[1])])]
        del parts[:2]
    if parts[0].code == "queues" and len(parts) > 1:
        del parts[0]
    return inside._replace(start=parts[0].start)


def _modifiers(span: Span, allowed: Sequence[str], row: ClauseRow) -> list[tree.Modifier]:
    parts = _words(span) if row.name == "map" else span.split(",")
    found = [_modifier(part, allowed, row, part is parts[-1]) for part in parts]
    return found if "*" in allowed or row.name == "schedule" else _distinct(found, "modifier")


def _distinct(nodes: list[_Named], kind: str) -> list[_Named]:
    seen = set()
    for node in nodes:
        if node.name in seen:
            raise CompileError(node.loc, f"the {kind} '{node.name}' is given twice")
        seen.add(node.name)
    return nodes


def _words(span: Span) -> list[Span]:
    """The items, each `name` or `name(...)`, of a list whose commas are optional."""
    joined: list[Span] = []
    for word in (word for part in span.split(",") for word in part.split(" ")):
        if joined and word.code.startswith("("):
            joined[-1] = joined[-1]._replace(end=word.end)
        elif word.code:
            joined.append(word)
    return joined or [span]


def _modifier(span: Span, allowed: Sequence[str], row: ClauseRow, last: bool) -> tree.Modifier:
    word, inside = span.as_call()
    if "*" in allowed and last:
        if not re.fullmatch(_IDENTIFIER, span.code):
            raise CompileError(span.loc, f"expected an operator or a name, not '{span.code}'")
        return tree.Modifier(span.loc, span.code)
    if inside and f"{word}()" in allowed:
        if word in ("step", "align", "allocator", "mapper") and len(inside.split(",")) > 1:
            raise CompileError(inside.loc, f"'{word}' takes one argument")
        parse = engine.parse_iterator if word == "iterator" else engine.parse_expression
        return tree.Modifier(span.loc, word, [parse(*part) for part in inside.split(",")])
    for name in allowed:
        if name.replace(" ", "") == span.code.replace(" ", "") and name[-1].isalpha():
            return tree.Modifier(span.loc, name)
    if allowed[-1].startswith("="):
        return tree.Modifier(span.loc, allowed[-1][1:], [_expression(span)])
    hint = did_you_mean(word, [name.removesuffix("()") for name in allowed])
    raise CompileError(span.loc, f"'{word}' is not a modifier of '{row.name}'{hint}")


def _choices(words: Sequence[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last


# Arguments.


def _expression(span: Span) -> tree.Expr:
    return tree.Star(span.loc) if span.code == "*" else engine.parse_expression(*span)


def _one_expression(row: ClauseRow, clause: tree.Clause, span: Span) -> None:
    first, *others = span.split(",")
    if others:
        raise CompileError(others[0].loc, f"'{row.name}' takes one argument")
    clause.arguments = [engine.parse_expression(*first)]


def _expressions(row: ClauseRow, clause: tree.Clause, span: Span) -> None:
    clause.arguments = [_list_item(part) for part in span.split(",")]


def _list_item(span: Span) -> tree.Expr:
    if block := re.fullmatch(rf"/ *({WORD}) */", span.code):
        return tree.CommonName(span.loc, block[1])
    return _expression(span)


def _variables(row: ClauseRow, clause: tree.Clause, span: Span) -> None:
    for part in span.split(","):
        item = _list_item(part)
        if not isinstance(item, (tree.Name, tree.Apply, tree.Component, tree.CommonName)):
            raise CompileError(part.loc, f"expected a variable in '{row.name}'")
        clause.arguments.append(item)


def _keyword(row: ClauseRow, clause: tree.Clause, span: Span) -> None:
    first, *others = span.split(",")
    if first.code not in row.keywords:
        hint = did_you_mean(first.code, row.keywords)
        raise CompileError(first.loc, f"'{row.name}' takes {_choices(row.keywords)}{hint}")
    if surplus := others[row.name.endswith("schedule") :]:
        raise CompileError(surplus[0].loc, f"too many arguments for '{row.name}'")
    chunk = [engine.parse_expression(*part) for part in others]
    clause.arguments = [tree.Name(first.loc, first.code), *chunk]


def _named(row: ClauseRow, clause: tree.Clause, span: Span) -> None:
    for part in span.split(","):
        name, value = part.partition()
        if name and name.code not in row.keywords:
            raise CompileError(name.loc, f"expected {_choices(row.keywords)} before the colon")
        word = name.code if name else row.keywords[0]
        clause.arguments.append(tree.Keyword(part.loc, word, _expression(value)))


def _statement(row: ClauseRow, clause: tree.Clause, span: Span) -> None:
    clause.statement = engine.parse_update(*span)


def _directive_names(row: ClauseRow, clause: tree.Clause, span: Span) -> None:
    for part in span.split(","):
        leaves, end = reader.read_name(*part)
        if end != part.end:
            raise CompileError(part.loc, "expected the name of a directive")
        clause.arguments.append(tree.Name(part.loc, " ".join(leaves)))


def _selector(row: ClauseRow, clause: tree.Clause, span: Span) -> None:
    for part in span.split(","):
        match = re.fullmatch(rf"({WORD}) *= *\{{(.*)\}}", part.code)
        if not match or match[1] not in _SELECTOR_SETS:
            raise CompileError(part.loc, f"expected {_choices(_SELECTOR_SETS)}, then '={{...}}'")
        if any(trait.set == match[1] for trait in clause.traits):
            raise CompileError(part.loc, f"the selector set '{match[1]}' is given twice")
        traits = Span(part.statement, part.start + match.start(2), part.end - 1)
        found = [_trait(match[1], trait) for trait in traits.split(",")]
        clause.traits += _distinct(found, "trait")


def _trait(set: str, span: Span) -> tree.Trait:
    name, inside = span.as_call()
    if not re.fullmatch(WORD, name):
        raise CompileError(span.loc, "expected the name of a trait")
    trait = tree.Trait(span.loc, set, name, None, [])
    if inside:
        score, properties = inside.partition()
        if score:
            word, value = score.as_call()
            if word != "score" or not value:
                raise CompileError(score.loc, "expected 'score(...)' before the colon")
            if set not in ("implementation", "user"):
                raise CompileError(score.loc, f"a trait of '{set}' cannot have a score")
            trait.score = _expression(value)
        parts = _words(properties) if name == "simd" else properties.split(",")
        trait.properties = [_expression(part) for part in parts]
    return trait


def _variant(row: ClauseRow, clause: tree.Clause, span: Span) -> None:
    if row.name == "when":
        selector, span = span.partition()
        if not selector:
            raise CompileError(span.loc, "expected a context selector, a colon and a directive")
        _selector(row, clause, selector)
    if span.code:
        clause.directive = reader.read_directive(*span)


def _directives(row: ClauseRow, clause: tree.Clause, span: Span) -> None:
    clause.applied = [reader.read_directive(*part) for part in span.split(",")]


def _declared_reduction(
    row: ClauseRow, clause: tree.Clause, span: Span, directive: tree.Directive
) -> None:
    identifier, rest = span.partition()
    types, combiner = rest.partition()
    if not identifier:
        raise CompileError(span.loc, "expected 'identifier : types'")
    clause.modifiers = _modifiers(identifier, row.modifiers, row)
    for part in (types or rest).split(","):
        is_pair = row.name == "declare induction" and part.code.startswith("(")
        pair = [part] * (2 if row.name == "declare induction" else 1)
        if is_pair:
            pair = Span(part.statement, part.start + 1, part.end - 1).split(",")
            if len(pair) != 2:
                raise CompileError(part.loc, "expected '(type, type of the step)'")
        directive.types += [engine.parse_type(*each) for each in pair]
    if types:
        _statement(row, clause, combiner)


def _declared_mapper(
    row: ClauseRow, clause: tree.Clause, span: Span, directive: tree.Directive
) -> None:
    identifier, rest = span.partition()
    parts = rest.split("::")
    if len(parts) != 2:
        raise CompileError(span.loc, "expected 'type :: variable'")
    if identifier:
        clause.modifiers = _modifiers(identifier, row.modifiers, row)
    directive.types = [engine.parse_type(*parts[0])]
    _variables(row, clause, parts[1])


_READERS: dict[Shape, Callable[[ClauseRow, tree.Clause, Span], None]] = {
    Shape.EXPRESSION: _one_expression,
    Shape.EXPRESSIONS: _expressions,
    Shape.VARIABLES: _variables,
    Shape.KEYWORD: _keyword,
    Shape.NAMED: _named,
    Shape.STATEMENT: _statement,
    Shape.DIRECTIVE_NAMES: _directive_names,
    Shape.SELECTOR: _selector,
    Shape.VARIANT: _variant,
    Shape.DIRECTIVES: _directives,
}
