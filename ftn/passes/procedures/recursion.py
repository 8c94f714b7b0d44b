"""`unfold-recursion`: lets a small procedure that calls itself do two levels in one call.

The recursion moves to a private function, whose arguments LLVM is then free to pass in registers.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Op, walk
from ftn.ir.dialects.func import functions_of
from ftn.passes.procedures.copies import can_copy, private_copy
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST = 200  # operations


def _calls_to(name: str, function: Op) -> list[Op]:
    calls = (op for op in walk(function.body.ops) if op.name == "fir.call")
    return [c for c in calls if isinstance(c.operands[0], Address) and c.operands[0].symbol == name]


def _is_worthwhile(function: Op) -> bool:
    if function.attrs.keys() & {"chain", "inline"} or not can_copy(function, _LARGEST):
        return False
    has_buffer = any(op.name == "fir.allocmem" for op in walk(function.body.ops))  # would double
    return not has_buffer and bool(_calls_to(function.attrs["sym_name"], function))


def _copy(b: Builder, function: Op, name: str, callee: str, inline: str | None) -> None:
    copy = private_copy(b, function, name)
    if inline:
        copy.attrs["inline"] = inline
    for call in _calls_to(function.attrs["sym_name"], copy):
        call.operands[0] = Address(callee)


def unfold_recursion(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    b = Builder(module)
    for function in filter(_is_worthwhile, functions_of(module)):
        b.loc, name = function.loc, function.attrs["sym_name"]
        outer, inner = f"{name}.outer", f"{name}.inner"
        _copy(b, function, outer, inner, None)
        _copy(b, function, inner, outer, "always")
        function.body.ops = []
        with b.inside(function.body) as arguments:
            result = function.attrs.get("result_type")
            value = b.call(outer, result, *arguments)
            b.op("func.return", [value] if result else [])
