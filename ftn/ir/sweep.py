"""One walk over the IR, parents first, that puts other operations in the place of some."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Op, Region, Value
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import Module

# Its first argument is of the class under which the rule is listed.
Rule = Callable[[Any, "Sweep"], None]
Rules = Mapping[type[Op], Rule]


class Sweep:
    """A rule appends what replaces its operation, and sees to that operation's regions."""

    def __init__(self, module: Module, rules: Rules, otherwise: Rule | None = None) -> None:
        self.b = Builder(module)
        self._rules = rules
        self._otherwise = otherwise or keep
        self._replaced: dict[Value, Value] = {}
        self.function: Op = module  # the symbol at hand
        self._globals: set[str] = set()

    def global_(self, name: str, **attrs: object) -> Address:
        """A global that no other pass declares."""
        if name not in self._globals:
            self._globals.add(name)
            self.b.symbol(fir.Global, name, align=8, **attrs)
        return Address(name)

    def run(self) -> None:
        for symbol in list(self.b.module.body.ops):
            self.function, self._replaced = symbol, {}
            for region in symbol.regions:
                self.rewrite(region)

    def rewrite(self, region: Region) -> None:
        with self.refilling(region) as ops:
            self.emit(ops)

    @contextmanager
    def refilling(self, region: Region) -> Iterator[list[Op]]:
        """Empty a region and build in it, given what it held."""
        ops, region.ops = region.ops, []
        with self.b.inside(region):
            yield ops

    def emit(self, ops: Iterable[Op]) -> None:
        replaced, outer = self._replaced, self.b.loc
        for op in ops:
            if replaced and not replaced.keys().isdisjoint(op.operands):
                op.operands = [replaced.get(operand, operand) for operand in op.operands]
            self.b.loc = op.loc
            self._rules.get(op.__class__, self._otherwise)(op, self)
        self.b.loc = outer

    def replace(self, values: Sequence[Value], replacements: Sequence[Value]) -> None:
        self._replaced.update(zip(values, replacements, strict=True))

    def current(self, value: Value) -> Value:
        return self._replaced.get(value, value)

    def inline(self, region: Region, *args: Value) -> list[Value]:
        """Emit a region that ends in a yield, and give what it yields."""
        self.replace(region.args, args)
        self.emit(region.ops[:-1])
        return [self.current(value) for value in region.ops[-1].operands]


def keep(op: Op, sweep: Sweep) -> None:
    for region in op.regions:
        sweep.rewrite(region)
    sweep.b.ops.append(op)


def giving(build: Callable[[Any, Builder], Value | None]) -> Rule:
    """The rule for an operation without regions, whose result, if it has one, `build` gives."""

    def rule(op: Op, sweep: Sweep) -> None:
        result = build(op, sweep.b)
        sweep.replace(op.results, [result] if result and op.results else [])

    return rule
