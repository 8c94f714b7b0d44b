"""Induction variable widening: loop indices, and the subscripts computed from them, become i64.

    do i = 1, n                        do k = 1_8, int(n, 8)
      a(int(i + 1, 8)) = i      =>       a(k + 1) = int(k, 4)

It is always legal, because signed overflow is undefined: widening a sum gives the sum of the
widened terms.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, Value
from ftn.ir.dialects import arith, fir
from ftn.ir.types import I64
from ftn.passes.analysis.affine import keeps_value

_WIDENED = arith.AddI | arith.SubI | arith.MulI | arith.MinSI | arith.MaxSI


class _Widening:
    def __init__(self, b: Builder) -> None:
        self.b = b
        self.wide: dict[Value, Value] = {}  # the i64 twin of a narrow value
        self.replaced: dict[Value, Value] = {}

    def twin(self, value: Value) -> Value:
        return self.wide.get(value) or self.b.convert(value, I64)

    def widen_loop(self, loop: fir.DoLoop) -> None:
        narrow, index = loop.index, Value(I64)
        loop.operands = [self.twin(bound) for bound in loop.operands]
        narrow.op = fir.Convert(loop.loc, [index], exact=True)
        narrow.op.results = [narrow]
        loop.body.args = [index]
        loop.body.ops.insert(0, narrow.op)

    def visit(self, op: Op) -> None:
        op.operands = [self.replaced.get(operand, operand) for operand in op.operands]
        self.b.loc = op.loc
        if isinstance(op, fir.DoLoop) and op.index.type.bits < 64:
            self.widen_loop(op)
        elif isinstance(op, fir.Convert) and op.exact:
            self.wide[op.result] = op.value
        elif not self.wide.keys().isdisjoint(op.operands):
            if isinstance(op, fir.Convert) and keeps_value(op) and op.result.type.bits <= 64:
                twins = self.replaced if op.result.type is I64 else self.wide
                twins[op.result] = self.wide[op.value]
            elif isinstance(op, _WIDENED) and not op.wraps:
                self.wide[op.result] = self.b.binary(op.__class__, *map(self.twin, op.operands))
        for region in op.regions:
            self.region(region)
        self.b.append(op)

    def region(self, region: Region) -> None:
        ops, region.ops = region.ops, []
        with self.b.inside(region):
            for op in ops:
                self.visit(op)


def widen_indices(region: Region, b: Builder) -> None:
    """What this leaves unused is for dead code elimination to remove."""
    _Widening(b).region(region)
