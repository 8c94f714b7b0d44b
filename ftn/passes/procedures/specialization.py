"""`specialize-calls`: clones a procedure for the constant arguments that make its loops short.

    call smooth(a, 2)                    call smooth.for0(a, 2)
    subroutine smooth(a, r)      =>      subroutine smooth.for0(a, r)
      do i = 1, n                          do i = 1, n
        do k = -r, r                         do k = -2, 2

With the radius of a stencil or the number of components known, the short loops are unrolled and
the one around them is vectorized. It is legal if the linker cannot replace the procedure, and the
procedure does not define the dummy, which Fortran forbids when the actual argument is a constant.
"""

from collections import Counter

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Const, Op, Value, constant_of, find, substitute, walk
from ftn.ir.dialects import fir, hlfir, omp
from ftn.ir.dialects.func import Function, Module, functions_of
from ftn.ir.effects import root_of
from ftn.ir.folding import evaluated
from ftn.passes.analysis.cost import UNROLLED_TRIPS
from ftn.passes.procedures.copies import LARGEST_COPIED, MOST_COPIES, can_copy, private_copy
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

Arguments = dict[int, Const]  # by position


def _constant_slots(function: Function) -> dict[Value, Const]:
    """The temporaries that hold a small integer for one call."""
    stored: dict[Value, Const] = {}
    uses: Counter[Value] = Counter()
    for op in walk(function.body.ops):
        if isinstance(op, fir.Alloca):
            uses[op.result] = 0
        uses.update(operand for operand in op.operands if operand in uses)
        if isinstance(op, fir.Store) and isinstance(value := op.value, Const):
            number = constant_of(value) if value.type.is_integer else None
            if number is not None and abs(number) <= UNROLLED_TRIPS:
                stored[op.address] = value
    return {slot: value for slot, value in stored.items() if uses[slot] == 2}


def callees_given_constants(function: Function) -> list[str]:
    slots, calls = _constant_slots(function), find(fir.Call, function.body.ops)
    given = (call.symbol for call in calls if not slots.keys().isdisjoint(call.arguments))
    return [name for name in dict.fromkeys(given) if name]


def may_gain_from_constants(function: Function) -> bool:
    return bool(_inner_bounds(function))


def _loads_of(function: Function, arguments: Arguments) -> dict[Value, Const]:
    """An expression cannot be defined, so its dummy argument has that value throughout."""
    given = {function.body.args[position]: value for position, value in arguments.items()}
    loads: dict[Value, Const] = {}
    for op in walk(function.body.ops):
        if isinstance(op, fir.Store) and root_of(op.address) in given:
            return {}  # some invalid programs define it all the same
        if isinstance(op, fir.Load) and op.is_plain:
            value = given.get(_undeclared(op.address))
            if value is not None and value.type is op.result.type:
                loads[op.result] = value
    return loads


def _undeclared(address: Value) -> Value:
    while isinstance(address.op, hlfir.Declare):
        address = address.op.base
    return address


def _inner_bounds(function: Function) -> list[list[Value]]:
    kinds = fir.DoLoop, omp.LoopNest
    loops = (op for op in walk(function.body.ops) if isinstance(op, kinds))
    inner = {op for loop in loops for op in walk(loop.body.ops) if op.regions and op.operands}
    bounds = [op.operands for op in inner if isinstance(op, fir.DoLoop)]
    return bounds + [op.extents[:1] for op in inner if isinstance(op, hlfir.Elemental)]


def _nested_short_loops(function: Function, known: dict[Value, Const]) -> int:
    """How many inner loops have constant bounds, given the `known` values."""
    bounds = _inner_bounds(function)
    return sum(all(constant_of(evaluated(v, known)) is not None for v in each) for each in bounds)


class _Specializer:
    def __init__(self, module: Module) -> None:
        self.b = Builder(module)
        self.pending = functions_of(module)
        self.functions = {function.sym_name: function for function in self.pending}
        self.copies: dict[Op, dict[tuple[object, ...], Address | None]] = {}
        self.given: dict[Value, Const] = {}  # the copies' own arguments

    def _copy(self, function: Function, arguments: Arguments, number: int) -> Address | None:
        if not can_copy(function, LARGEST_COPIED):
            return None
        known = _loads_of(function, arguments)
        if not known or _nested_short_loops(function, known) == _nested_short_loops(function, {}):
            return None
        name = f"{function.sym_name}.for{number}"
        copy = private_copy(self.b, function, name)
        body = copy.body
        substitute(body.ops, dict(_loads_of(copy, arguments)))
        self.given |= {body.args[position]: value for position, value in arguments.items()}
        self.pending.append(copy)
        return Address(name)

    def visit(self, caller: Function) -> None:
        slots = None
        for call in find(fir.Call, caller.body.ops):
            callee = self.functions.get(call.symbol or "")
            if callee is None or len(callee.body.args) != len(call.arguments):
                continue
            slots = _constant_slots(caller) if slots is None else slots
            values = (slots.get(v) or self.given.get(_undeclared(v)) for v in call.arguments)
            arguments = {position: value for position, value in enumerate(values) if value}
            key = tuple((position, v.type, v.value) for position, v in arguments.items())
            copies = self.copies.setdefault(callee, {})
            if arguments and key not in copies and len(copies) < MOST_COPIES:
                copies[key] = self._copy(callee, arguments, len(copies))
            call.callee = copies.get(key) or call.callee


def specialize_calls(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    if module.devices:
        return  # kernels and device routines are known by name
    specializer = _Specializer(module)
    for function in specializer.pending:
        specializer.visit(function)
