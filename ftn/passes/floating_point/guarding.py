"""`guard-reals`: keeps LLVM from doing real arithmetic where the source would not.

    do i = 1, n                        do i = 1, n
      if (c(i) > 0) then                 if (c(i) > 0) then
        y(i) = a/x(i) + 1       =>         y(i) = a/guard(x(i)) + 1
      end if                             end if
    end do                             end do

LLVM would divide before testing, hoist a division out of a loop that never runs, or divide in every
lane of a vector. An `arith.guard` gives back its operand, but LLVM knows it only as a function that
must not be speculated, so what depends on it stays behind the condition too. When the loop is
vectorized, the guard puts a quiet NaN in each lane whose condition is false. That passes through
arithmetic without raising a flag. Comparisons and conversions to integers get a zero instead.

An operation needs no guard if an operand is already *anchored*: it is a guard, it is computed from
one, or it changes with each iteration of a loop that runs the operation unconditionally. So
ordinary loops get none. A selected value is never anchored, because LLVM turns `1/merge(x, 1.0, c)`
into `merge(1/x, 1.0, c)`.
"""

from itertools import count

from ftn.ir.aliasing import AliasClass
from ftn.ir.core import Address, Const, Op, Region, Value, find, walk
from ftn.ir.dialects import arith, fir
from ftn.ir.dialects.func import Module, functions_of
from ftn.ir.effects import JumpOrLabel, place_written
from ftn.ir.types import I1
from ftn.passes.analysis.cost import may_be_unrolled
from ftn.passes.floating_point.operations import Kind, intrinsic_name, kind_of
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_ACCUMULATING = arith.AddF | arith.SubF | arith.MulF | fir.Call
_INLINED_SIZE = 60  # operations; inlining may give the loops of such a function constant bounds


class _Scope:
    """Operations that run all or not at all."""

    def __init__(self, number: int, is_conditional: bool) -> None:
        self.number = number
        # Otherwise it is the body of a loop that remains one, and no lane of a vector is idle.
        self.is_conditional = is_conditional
        self.anchored: set[Value] = set()
        self.guards: dict[tuple[Value, bool], Value] = {}
        self.selected_keys: set[AliasClass | None] = set()  # these may hold a selected value


def _find_branching(op: Op, found: set[Op]) -> None:
    """Adds the jumps and labels inside `op`, and all that holds one."""
    for region in op.regions:
        for inner in region.ops:
            if inner.regions:
                _find_branching(inner, found)
            elif not inner.results and isinstance(inner, JumpOrLabel):
                found.add(inner)
        if not found.isdisjoint(region.ops):
            found.add(op)


def _only_selects(loop: Op) -> bool:
    """Whether the loop has conditional arithmetic, and its conditions only choose among values.

    Nested conditions do not count: their masks can cost more than their branches.
    """
    conditions = [op for op in loop.body.ops if op.regions]
    if not all(isinstance(op, fir.If) for op in conditions):
        return False
    return any(map(kind_of, walk(conditions))) and all(
        isinstance(op.address.op, fir.Alloca)
        if isinstance(op, fir.Access)
        else not (op.regions or place_written(op))
        for condition in conditions
        for region in condition.regions
        for op in region.ops
    )


def _expect_arithmetic(body: Region) -> None:
    """Tells LLVM that a condition with arithmetic on one side only goes to that side."""
    ops, body.ops = body.ops, []
    for op in ops:
        sides = [any(map(kind_of, walk(region.ops))) for region in op.regions]
        if isinstance(op, fir.If) and sides[0] != sides[1]:
            operands = [Address("llvm.expect.i1"), op.condition, Const(I1, int(sides[0]))]
            body.ops.append(fir.Call(op.loc, operands, [I1], pure=True))
            op.condition = body.ops[-1].result
        body.ops.append(op)


def _accumulators(loop: Op) -> set[Value]:
    """The `s` of each `s = s + x`. With a guard on it, LLVM would not see the reduction."""
    return {
        value
        for store in find(fir.Store, loop.body.ops)
        if isinstance(update := store.value.op, _ACCUMULATING)
        for value in update.operands
        if isinstance(value.op, fir.Load) and value.op.address is store.address
    }


class _Guarding:
    def __init__(self) -> None:
        self.numbers = count()
        self.is_inlined = False
        self.branching: set[Op] = set()
        # Of the innermost loop: what changes with its index, and what it accumulates into.
        self.varying: set[Value] = set()
        self.accumulators: set[Value] = set()
        self.selected: set[Value] = set()

    def scope(self, is_conditional: bool = True) -> _Scope:
        return _Scope(next(self.numbers), is_conditional)

    def region(self, region: Region, scope: _Scope) -> None:
        ops, region.ops = region.ops, []
        for op in ops:
            if not op.regions:
                self.operation(op, scope, region.ops)
            elif isinstance(op, fir.DoLoop):
                self.loop(op, scope)
            else:
                for nested in op.regions:
                    self.region(nested, self.scope())
                self.selected.update(op.results)
                self.varying.update(op.results)
            region.ops.append(op)
            if op.regions and not scope.is_conditional:
                written = filter(None, map(place_written, walk([op])))
                scope.selected_keys.update(place.alias for place in written)
            if op in self.branching:
                scope = self.scope()

    def loop(self, loop: fir.DoLoop, around: _Scope) -> None:
        outer = self.varying, self.accumulators
        self.varying, self.accumulators = set(loop.body.args), _accumulators(loop)
        # Unrolled whole, it could be speculated like any other code.
        is_flat = around.is_conditional and (self.is_inlined or may_be_unrolled(loop))
        # And a vectorized loop that has an exit computes past it.
        is_guarded = is_flat or loop in self.branching
        if _only_selects(loop):
            # LLVM takes a branch for free, and would keep the loop scalar. Charging it for the
            # arithmetic in every iteration, and for more guards, tips the balance to vectors.
            _expect_arithmetic(loop.body)
            is_guarded = True
        self.region(loop.body, self.scope(is_guarded))
        self.varying, self.accumulators = outer

    def operation(self, op: Op, scope: _Scope, before: list[Op]) -> None:
        varies = not self.varying.isdisjoint(op.operands)
        if varies:
            self.varying.update(op.results)
        if kind := kind_of(op):
            self.protect(op, kind, scope, before)
        elif isinstance(op, fir.Load):
            keys = scope.selected_keys
            key = op.alias
            is_selected = keys and (key is None or None in keys or key in keys)
            if varies and not (scope.is_conditional or is_selected) and op.is_plain:
                scope.anchored.add(op.result)
        elif isinstance(op, arith.Select):
            self.selected.add(op.result)
        elif op.is_pure or intrinsic_name(op):
            self.propagate(op, scope, varies)
        elif not scope.is_conditional and (place := place_written(op)):
            if not isinstance(op, fir.Store) or op.value in self.selected:
                scope.selected_keys.add(place.alias)
            self.selected.update(op.results)

    def propagate(self, op: Op, scope: _Scope, varies: bool) -> None:
        """Through an operation that raises no flag."""
        data = op.arguments if isinstance(op, fir.Call) else op.operands
        if not op.results or not data or isinstance(op, fir.Aggregate):
            return
        if not self.selected.isdisjoint(data):
            self.selected.add(op.result)
        elif data[0].type.is_integer:
            if varies and not scope.is_conditional:
                scope.anchored.add(op.result)
        elif data[0] in scope.anchored and op.result.type.is_float:
            scope.anchored.add(op.result)

    def protect(self, op: Op, kind: Kind, scope: _Scope, before: list[Op]) -> None:
        is_inspection = kind is Kind.INSPECTION
        for index in self.unsafe_operands(op, kind, scope):
            key = op.operands[index], is_inspection
            if key not in scope.guards:
                value, idle = key[0], "zero" if is_inspection else "nan"
                before.append(
                    arith.Guard(op.loc, [value], [value.type], scope=scope.number, idle=idle)
                )
                scope.guards[key] = before[-1].result
            op.operands[index] = scope.guards[key]
        if not (is_inspection and scope.is_conditional):
            scope.anchored.add(op.result)

    def unsafe_operands(self, op: Op, kind: Kind, scope: _Scope) -> list[int]:
        operands = op.operands
        indices = [
            index
            for index, value in enumerate(operands)
            if value.type.is_float or isinstance(op, fir.Convert)
        ]
        is_anchored = any(operands[index] in scope.anchored for index in indices)
        if is_anchored and not scope.is_conditional:
            return []
        sums = self.accumulators if isinstance(op, _ACCUMULATING) else ()
        free = [i for i in indices if operands[i] not in sums] or indices
        variables = [i for i in free if not isinstance(operands[i], Const)]
        if not scope.is_conditional:
            return (variables or free)[-1:]
        if kind is Kind.INSPECTION:
            return variables or free[-1:]
        # An element that the condition excludes may hold anything, even a signaling NaN.
        needed = [
            index
            for index in (indices if kind is Kind.ARITHMETIC else variables)
            if operands[index] not in scope.anchored
            if kind is Kind.FUNCTION or operands[index] in self.varying
        ]
        return needed if needed or is_anchored else (variables or free)[-1:]


def guard_reals(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    contents = {function: list(walk([function])) for function in functions_of(module)}
    called = {op.symbol for ops in contents.values() for op in ops if isinstance(op, fir.Call)}
    guarding = _Guarding()
    for function, ops in contents.items():
        if not any(map(kind_of, ops)):
            continue
        guarding.is_inlined = function.sym_name in called and len(ops) <= _INLINED_SIZE
        _find_branching(function, guarding.branching)
        # LLVM may inline a function under a condition, so its body counts as conditional.
        guarding.region(function.body, guarding.scope())
