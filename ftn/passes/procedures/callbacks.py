"""`specialize-callbacks`: clones a procedure for the small procedure that is passed to it.

    s = simpson(peak, a, b)              s = simpson.with0(peak, a, b, frame)
    function simpson(f, a, b)     =>     function simpson.with0(f, a, b, frame)
      ... f(x) ...                         ... peak(frame, x) ...

The calls become direct, so they can be inlined. An internal procedure needs its host's frame, which
becomes one more argument. It is legal if the linker cannot replace the procedure that is cloned.
"""

from typing import NamedTuple

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Value, find
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import Function, Module, functions_of
from ftn.ir.effects import root_of
from ftn.ir.types import PTR
from ftn.passes.procedures.copies import LARGEST_COPIED, MOST_COPIES, can_copy, private_copy
from ftn.passes.procedures.inlining import LARGEST_FOR_LLVM
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


class _Callback(NamedTuple):
    symbol: str
    frame: Value | None


def _calls_or_passes(function: Function, position: int) -> bool:
    dummy, calls = function.body.args[position], find(fir.Call, function.body.ops)
    return any(root_of(operand) is dummy for call in calls for operand in call.operands)


class _Specializer:
    def __init__(self, module: Module) -> None:
        self.b = Builder(module)
        self.pending = functions_of(module)
        self.functions = {function.sym_name: function for function in self.pending}
        self.copies: dict[Function, dict[tuple[tuple[int, str], ...], Address]] = {}
        self.given: dict[Value, _Callback] = {}  # the copies' own arguments

    def _callback(self, value: Value) -> _Callback | None:
        root = root_of(value)
        if isinstance(root, Address):
            found = _Callback(root.symbol, None)
        elif isinstance(root.op, fir.Load) and root.op.closure_of:
            found = _Callback(root.op.closure_of.symbol, root_of(root.op.address))
        else:
            return self.given.get(root)
        function = self.functions.get(found.symbol)
        if function is None or not can_copy(function, LARGEST_FOR_LLVM):
            return None
        return None if any(find(fir.Loop, function.body.ops)) else found  # a loop hides the call

    def _copy(self, function: Function, callbacks: dict[int, _Callback], name: str) -> Address:
        copy = private_copy(self.b, function, name)
        arguments = copy.body.args
        for position, (symbol, frame) in callbacks.items():
            if frame is not None:
                arguments.append(Value(PTR))
            self.given[arguments[position]] = _Callback(symbol, frame and arguments[-1])
        self.pending.append(copy)
        return Address(name)

    def _make_direct(self, call: fir.Call) -> None:
        callback = self.given.get(root_of(call.callee))
        if callback is None or call.by_value or call.result_address:
            return
        call.callee = Address(callback.symbol)
        if callback.frame is not None:
            call.operands.insert(1, callback.frame)
            call.chain = True
            if call.aliases:
                call.aliases = {position + 1: alias for position, alias in call.aliases.items()}

    def _redirect(self, call: fir.Call, callee: Function) -> None:
        callbacks = {
            position: callback
            for position, value in enumerate(call.arguments)
            if (callback := self._callback(value)) and _calls_or_passes(callee, position)
        }
        if not callbacks:
            return
        key = tuple((position, callback.symbol) for position, callback in callbacks.items())
        copies = self.copies.setdefault(callee, {})
        if key not in copies and len(copies) < MOST_COPIES and can_copy(callee, LARGEST_COPIED):
            copies[key] = self._copy(callee, callbacks, f"{callee.sym_name}.with{len(copies)}")
        if key in copies:
            call.callee = copies[key]
            call.operands += (each.frame for each in callbacks.values() if each.frame)

    def visit(self, caller: Function) -> None:
        for call in find(fir.Call, caller.body.ops):
            self._make_direct(call)
            callee = self.functions.get(call.symbol or "")
            if callee is not None and len(callee.body.args) == len(call.arguments):
                self._redirect(call, callee)


def specialize_callbacks(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    if module.devices:
        return  # kernels and device routines are known by name
    specializer = _Specializer(module)
    for function in specializer.pending:
        specializer.visit(function)
