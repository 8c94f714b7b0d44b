"""`specialize-calls`: copies a procedure for the constant arguments that make its loops short.

With the radius of a stencil or the number of components known, the short loops are unrolled and
the one around them is vectorized.
"""

from collections import Counter

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Const, Op, Value, constant_of, substitute, walk
from ftn.ir.dialects.func import functions_of
from ftn.ir.effects import STORES, is_plain, root_of
from ftn.ir.folding import evaluated
from ftn.passes.analysis.cost import UNROLLED_TRIPS
from ftn.passes.procedures.copies import can_copy, private_copy
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST = 3000  # operations
_MOST_COPIES = 3  # of one procedure

Arguments = dict[int, Const]  # by position


def _constant_slots(function: Op) -> dict[Value, Const]:
    """The temporaries that hold a small integer for one call."""
    stored: dict[Value, Const] = {}
    uses: Counter[Value] = Counter()
    for op in walk(function.body.ops):
        if op.name == "fir.alloca":
            uses[op.result] = 0
        uses.update(operand for operand in op.operands if operand in uses)
        if op.name in STORES and isinstance(value := op.operands[0], Const):
            number = constant_of(value) if value.type.is_integer else None
            if number is not None and abs(number) <= UNROLLED_TRIPS:
                stored[op.operands[1]] = value
    return {slot: value for slot, value in stored.items() if uses[slot] == 2}


def _loads_of(function: Op, arguments: Arguments) -> dict[Value, Const]:
    """An expression cannot be defined, so its dummy argument has that value throughout."""
    given = {function.body.args[position]: value for position, value in arguments.items()}
    loads: dict[Value, Const] = {}
    for op in walk(function.body.ops):
        if op.name in STORES and root_of(op.operands[1]) in given:
            return {}  # some programs do so all the same
        if op.name == "fir.load" and is_plain(op):
            value = given.get(_undeclared(op.operands[0]))
            if value is not None and value.type is op.result.type:
                loads[op.result] = value
    return loads


def _undeclared(address: Value) -> Value:
    while address.op is not None and address.op.name == "hlfir.declare":
        address = address.op.operands[0]
    return address


def _nested_short_loops(function: Op, known: dict[Value, Const]) -> int:
    """Bounds that follow from small constants are small."""
    loops = (op for op in walk(function.body.ops) if op.name in ("fir.do_loop", "omp.loop_nest"))
    inner = {op for loop in loops for op in walk(loop.body.ops) if op.regions and op.operands}
    bounds = [op.operands for op in inner if op.name == "fir.do_loop"]
    bounds += [op.operands[:1] for op in inner if op.name == "hlfir.elemental"]
    return sum(all(constant_of(evaluated(v, known)) is not None for v in each) for each in bounds)


class _Specializer:
    def __init__(self, module: Op) -> None:
        self.b = Builder(module)
        self.pending = functions_of(module)
        self.functions = {function.attrs["sym_name"]: function for function in self.pending}
        self.copies: dict[Op, dict[tuple[object, ...], Address | None]] = {}
        self.given: dict[Value, Const] = {}  # the copies' own arguments

    def _copy(self, function: Op, arguments: Arguments, number: int) -> Address | None:
        if not can_copy(function, _LARGEST):
            return None
        known = _loads_of(function, arguments)
        if not known or _nested_short_loops(function, known) == _nested_short_loops(function, {}):
            return None
        name = f"{function.attrs['sym_name']}.for{number}"
        copy = private_copy(self.b, function, name)
        body = copy.body
        substitute(body.ops, dict(_loads_of(copy, arguments)))
        self.given |= {body.args[position]: value for position, value in arguments.items()}
        self.pending.append(copy)
        return Address(name)

    def visit(self, caller: Op) -> None:
        slots = None
        for call in walk(caller.body.ops):
            target = call.operands[0] if call.name == "fir.call" else None
            callee = self.functions.get(target.symbol) if isinstance(target, Address) else None
            if callee is None or len(callee.body.args) != len(call.operands) - 1:
                continue
            slots = _constant_slots(caller) if slots is None else slots
            values = (slots.get(v) or self.given.get(_undeclared(v)) for v in call.operands[1:])
            arguments = {position: value for position, value in enumerate(values) if value}
            key = tuple((position, v.type, v.value) for position, v in arguments.items())
            copies = self.copies.setdefault(callee, {})
            if arguments and key not in copies and len(copies) < _MOST_COPIES:
                copies[key] = self._copy(callee, arguments, len(copies))
            call.operands[0] = copies.get(key) or call.operands[0]


def specialize_calls(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    if "devices" in module.attrs:
        return  # kernels and device routines are known by name
    specializer = _Specializer(module)
    for function in specializer.pending:
        specializer.visit(function)
