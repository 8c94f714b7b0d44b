"""Appends operations to a region, folding what is constant."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ftn.ir.aliasing import AliasClass
from ftn.ir.core import NULL, Address, Const, Kind, Label, Op, Region, Value, constant_of
from ftn.ir.dialects import arith, cf, fir
from ftn.ir.dialects.func import Module
from ftn.ir.folding import FOLDS, constant
from ftn.ir.runtime import entry_point
from ftn.ir.types import COMPLEX, I1, I8, I64, PTR, Type
from ftn.support.source import NOWHERE

# A Python integer takes the type of the other operand, or i64.
Operand = Value | int

TRUE: Value = Const(I1, 1)
FALSE: Value = Const(I1, 0)
ZERO, ONE = Const(I64, 0), Const(I64, 1)

# The signed integer predicate, the real one, and the fold.
_COMPARISONS = {
    "==": ("eq", "oeq", operator.eq),
    "/=": ("ne", "une", operator.ne),
    "<": ("slt", "olt", operator.lt),
    "<=": ("sle", "ole", operator.le),
    ">": ("sgt", "ogt", operator.gt),
    ">=": ("sge", "oge", operator.ge),
}
_Arithmetic = type[arith.Binary]
_LEFT_IDENTITIES: dict[_Arithmetic, int] = {arith.AddI: 0, arith.MulI: 1}
_RIGHT_IDENTITIES = {**_LEFT_IDENTITIES, arith.SubI: 0, arith.DivSI: 1}


def as_value(operand: Operand, type: Type = I64) -> Value:
    return operand if isinstance(operand, Value) else constant(type, operand)


def _pair(left: Operand, right: Operand) -> tuple[Value, Value]:
    if isinstance(left, Value):
        return left, right if isinstance(right, Value) else constant(left.type, right)
    right = as_value(right)
    return constant(right.type, left), right


class Builder:
    def __init__(self, module: Module, ops: list[Op] | None = None) -> None:
        self.module = module
        self.ops = module.body.ops if ops is None else ops
        self.loc = NOWHERE
        self._strings: dict[bytes, Address] = {}

    def op(
        self,
        kind: type[Kind],
        operands: Sequence[Value] = (),
        results: Sequence[Type] = (),
        regions: Sequence[Region] = (),
        /,
        **attrs: Any,
    ) -> Kind:
        """Append any operation. Attributes that are None or False are left out."""
        return self._add(kind(self.loc, list(operands), results, regions), attrs)

    def _add(self, op: Kind, attrs: dict[str, Any]) -> Kind:
        for name, value in attrs.items():
            if value is not None and value is not False:
                op.__dict__[name] = value
        self.ops.append(op)
        return op

    def append(self, op: Kind) -> Kind:
        self.ops.append(op)
        return op

    def value(self, kind: type[Op], type: Type, /, *operands: Value, **attrs: Any) -> Value:
        return self._add(kind(self.loc, list(operands), (type,)), attrs).results[0]

    @contextmanager
    def inside(self, region: Region) -> Iterator[list[Value]]:
        saved = self.ops, self.loc
        self.ops = region.ops
        try:
            yield region.args
        finally:
            self.ops, self.loc = saved

    # Symbols.

    def symbol(self, kind: type[Kind], name: str, /, *regions: Region, **attrs: Any) -> Kind:
        """Add a function, a global or a recipe to the module."""
        with self.inside(self.module.body):
            return self.op(kind, (), (), regions, sym_name=name, **attrs)

    def constant_data(self, pieces: Sequence[fir.Piece], size: int, align: int) -> Address:
        name = f".data.{Label().number}"
        attrs = {"linkage": "internal", "constant": True, "size": size, "align": align}
        self.symbol(fir.Global, name, init=pieces, **attrs)
        return Address(name)

    def string(self, text: bytes) -> Address:
        """Constant bytes, with a NUL after them."""
        if text not in self._strings:
            self._strings[text] = self.constant_data([text + b"\0"], len(text) + 1, 4)
        return self._strings[text]

    def where(self) -> Address:
        """The current source position, for a run-time message."""
        return self.string(str(self.loc).encode("utf-8", "surrogateescape"))

    # Arithmetic. Each takes integers or reals, not complex values.

    def binary(self, kind: _Arithmetic, left: Operand, right: Operand, **attrs: Any) -> Value:
        x, y = _pair(left, right)
        if isinstance(y, Const) and isinstance(y.value, int):
            if _RIGHT_IDENTITIES.get(kind) == y.value:
                return x
            if isinstance(x, Const) and isinstance(x.value, int) and kind in FOLDS:
                return constant(x.type, FOLDS[kind](x.value, y.value))
        elif kind in _LEFT_IDENTITIES and constant_of(x) == _LEFT_IDENTITIES[kind]:
            return y
        return self._add(kind(self.loc, [x, y], (x.type,)), attrs).results[0]

    def _numeric(
        self, kinds: tuple[_Arithmetic, _Arithmetic], x: Operand, y: Operand, attrs: Any
    ) -> Value:
        x, y = _pair(x, y)
        return self.binary(kinds[x.type.is_float], x, y, **attrs)

    def add(self, x: Operand, y: Operand, **attrs: Any) -> Value:
        return self._numeric((arith.AddI, arith.AddF), x, y, attrs)

    def sub(self, x: Operand, y: Operand, **attrs: Any) -> Value:
        return self._numeric((arith.SubI, arith.SubF), x, y, attrs)

    def mul(self, x: Operand, y: Operand, **attrs: Any) -> Value:
        return self._numeric((arith.MulI, arith.MulF), x, y, attrs)

    def div(self, x: Operand, y: Operand, **attrs: Any) -> Value:
        x, y = _pair(x, y)
        dividend, divisor = constant_of(x), constant_of(y)
        if dividend is not None and divisor is not None and dividend >= 0 and divisor > 0:
            return constant(x.type, dividend // divisor)
        return self._numeric((arith.DivSI, arith.DivF), x, y, attrs)

    def rem(self, x: Operand, y: Operand) -> Value:
        return self._numeric((arith.RemSI, arith.RemF), x, y, {})

    def neg(self, x: Value) -> Value:
        return self.value(arith.NegF, x.type, x) if x.type.is_float else self.sub(0, x)

    def max(self, x: Operand, y: Operand) -> Value:
        """Of integers."""
        return self.binary(arith.MaxSI, x, y)

    def min(self, x: Operand, y: Operand) -> Value:
        """Of integers."""
        return self.binary(arith.MinSI, x, y)

    def running_extreme(self, name: str, best: Value, x: Value) -> Value:
        """`max` or `min` of reals, passing over a NaN. Since `best` is none, one instruction is all
        that the next use of the result waits for."""
        worst = Const(x.type, -math.inf if name == "max" else math.inf)
        number = self.select(self.compare(">" if name == "max" else "<", x, worst), x, worst)
        return self.llvm(f"{name}num", best, number, fastmath="nnan nsz")

    def and_(self, x: Operand, y: Operand) -> Value:
        return as_value(y, I1) if x is TRUE else self.binary(arith.AndI, x, y)

    def or_(self, x: Operand, y: Operand) -> Value:
        return as_value(y, I1) if x is FALSE else self.binary(arith.OrI, x, y)

    def xor(self, x: Operand, y: Operand) -> Value:
        return self.binary(arith.XorI, x, y)

    def not_(self, x: Value) -> Value:
        return self.xor(x, -1)

    def compare(self, relation: str, left: Operand, right: Operand) -> Value:
        """By one of == /= < <= > >=."""
        x, y = _pair(left, right)
        signed, ordered, fold = _COMPARISONS[relation]
        if isinstance(x, Const) and isinstance(y, Const):
            return TRUE if fold(x.value, y.value) else FALSE
        if x.type.is_float:
            return self.value(arith.CmpF, I1, x, y, predicate=ordered)
        return self.value(arith.CmpI, I1, x, y, predicate=signed)

    def is_null(self, address: Value) -> Value:
        return self.compare("==", address, NULL)

    def not_null(self, address: Value) -> Value:
        return self.compare("/=", address, NULL)

    def select(self, condition: Value, if_true: Operand, if_false: Operand) -> Value:
        x, y = _pair(if_true, if_false)
        if isinstance(condition, Const):
            return x if condition.value else y
        return self.value(arith.Select, x.type, condition, x, y)

    def convert(self, value: Operand, type: Type, unsigned: bool = False) -> Value:
        value = as_value(value, type)
        if value.type is type:
            return value
        number = constant_of(value)
        if number is not None and type.is_integer:
            return constant(type, number % (1 << value.type.bits) if unsigned else number)
        return self.value(fir.Convert, type, value, unsigned=unsigned)

    def bitcast(self, value: Value, type: Type) -> Value:
        return value if value.type is type else self.value(arith.Bitcast, type, value)

    def complex(self, real: Value, imaginary: Value) -> Value:
        return self.value(fir.Aggregate, COMPLEX[real.type], real, imaginary)

    def members(self, value: Value) -> list[Value]:
        """The parts of a complex value or a tuple."""
        if isinstance(value.op, fir.Aggregate):
            return value.op.members
        types = enumerate(value.type.members)
        return [self.value(fir.ExtractValue, type, value, index=i) for i, type in types]

    # Memory.

    def alloca(self, size: int, align: int = 8) -> Value:
        return self.value(fir.Alloca, PTR, size=size, align=align)

    def slot(self, value: Value) -> Value:
        """A stack slot that holds `value`."""
        address = self.alloca(value.type.size, min(value.type.size, 16))
        self.store(value, address)
        return address

    def offset(self, address: Value, offset: Operand) -> Value:
        offset = as_value(offset)
        if constant_of(offset) == 0:
            return address
        return self.value(fir.CoordinateOf, PTR, address, offset)

    def load(
        self, type: Type, address: Value, alias: AliasClass | None = None, **attrs: Any
    ) -> Value:
        return self.value(fir.Load, type, address, alias=alias, **attrs)

    def store(
        self, value: Operand, address: Value, alias: AliasClass | None = None, **attrs: Any
    ) -> None:
        self.op(fir.Store, (as_value(value), address), alias=alias, **attrs)

    def copy(self, to: Value, source: Value, size: Operand, overlap: bool = False) -> None:
        self.op(fir.Copy, (to, source, as_value(size)), overlap=overlap)

    def fill(self, to: Value, byte: Operand, size: Operand) -> None:
        self.op(fir.Fill, (to, as_value(byte, I8), as_value(size)))

    # Calls.

    def call(self, callee: Value | str, result: Type | None, *args: Value, **attrs: Any) -> Value:
        """Gives NULL when there is no result."""
        callee = Address(callee) if isinstance(callee, str) else callee
        op = self.op(fir.Call, (callee, *args), (result,) if result else (), **attrs)
        return op.results[0] if result else NULL

    def runtime(self, name: str, *args: Operand) -> Value:
        """Call an entry point, converting each number to its parameter's type."""
        entry = entry_point(name)
        fixed = len(entry.parameters)
        values = [self.convert(*pair) for pair in zip(args[:fixed], entry.parameters, strict=True)]
        assert entry.variadic or len(args) == fixed, name
        values += map(as_value, args[fixed:])
        attrs = {"noreturn": entry.noreturn, "fresh": entry.fresh, "reads": entry.reads}
        return self.call(name, entry.result, *values, variadic=entry.variadic and fixed, **attrs)

    def llvm(self, name: str, *args: Value, **attrs: Any) -> Value:
        """An LLVM intrinsic whose result has the type of its first argument: `sqrt`, `ctpop`."""
        return self.call(f"llvm.{name}.{args[0].type}", args[0].type, *args, **attrs)

    # Control.

    def label(self, label: Label) -> None:
        self.op(cf.Mark, label=label)

    def branch(self, target: Label) -> None:
        self.op(cf.Br, targets=[target])

    def branch_if(self, condition: Value, target: Label) -> None:
        otherwise = Label()
        self.op(cf.CondBr, (condition,), targets=[target, otherwise])
        self.label(otherwise)

    def if_else(self, condition: Value) -> tuple[Region, Region]:
        """The two regions, for the caller to fill."""
        regions = Region(), Region()
        self.op(fir.If, (condition,), (), regions)
        return regions

    @contextmanager
    def if_(self, condition: Value) -> Iterator[None]:
        with self.inside(self.if_else(condition)[0]):
            yield

    def choose(
        self, condition: Value, if_true: Callable[[], Value], if_false: Callable[[], Value]
    ) -> Value:
        """Like `select`, but only the chosen value is computed."""
        if isinstance(condition, Const):
            return if_true() if condition.value else if_false()
        regions = Region(), Region()
        for region, compute in zip(regions, (if_true, if_false), strict=True):
            with self.inside(region):
                value = compute()
                self.op(fir.Result, (value,))
        return self.op(fir.If, (condition,), (value.type,), regions).result

    @contextmanager
    def loop(
        self, start: Operand, stop: Operand, step: Operand = 1, **attrs: Any
    ) -> Iterator[Value]:
        """As a Fortran DO: `stop` is included."""
        start, stop = _pair(start, stop)
        body = Region([start.type])
        self.op(fir.DoLoop, (start, stop, as_value(step, start.type)), (), (body,), **attrs)
        with self.inside(body) as (index,):
            yield index

    def extent(self, start: Value, stop: Value, step: Value) -> Value:
        """Of a triplet, as an i64. Its ends are less than 2**63 apart."""
        start, stop, step = (self.convert(value, I64) for value in (start, stop, step))
        return self.max(self.div(self.add(self.sub(stop, start), step), step), 0)

    def trip_count(self, start: Value, stop: Value, step: Value) -> Value:
        """Of a Fortran DO, as an i64."""
        bounds = [constant_of(value) for value in (start, stop, step)]
        is_small = all(bound is not None and abs(bound) < 1 << 61 for bound in bounds)
        is_plain = start.type is I64 and bounds[0] in (0, 1) and bounds[2] == 1
        if start.type.bits < 64 or is_small or is_plain:
            return self.extent(start, stop, step)
        is_upward = self.compare(">", step, 0)
        low, high = self.select(is_upward, start, stop), self.select(is_upward, stop, start)
        steps = self.sub(high, low, wraps=True)
        if bounds[2] not in (1, -1):
            stride = self.select(is_upward, step, self.sub(0, step, wraps=True))
            steps = self.binary(arith.DivUI, steps, stride)
        trips = self.add(self.convert(steps, I64), 1, wraps=True)
        return self.select(self.compare("<=", low, high), trips, 0)
