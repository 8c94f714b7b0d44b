"""`unfold-recursion`: recursive inlining, so that a small procedure does two levels in one call.

    recursive function f(n)            f(n)        calls f.outer(n)
      ... f(n - 1) ...         =>      f.outer(n)  calls f.inner(n - 1), which is always inlined
                                       f.inner(n)  calls f.outer(n - 1)

The recursion moves to private functions, whose arguments LLVM is then free to pass in registers.
It is legal if the linker cannot replace the procedure.
"""

from typing import Literal

from ftn.ir.builder import Builder
from ftn.ir.core import Address, find
from ftn.ir.dialects import fir, func
from ftn.ir.dialects.func import Function, functions_of
from ftn.passes.procedures.copies import can_copy, private_copy
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST = 200  # operations


def _calls_to(name: str, function: Function) -> list[fir.Call]:
    return [call for call in find(fir.Call, function.body.ops) if call.symbol == name]


def _is_worthwhile(function: Function) -> bool:
    if function.chain or function.inline or not can_copy(function, _LARGEST):
        return False
    has_buffer = any(find(fir.AllocMem, function.body.ops))  # the frame would double in size
    return not has_buffer and bool(_calls_to(function.sym_name, function))


def _copy(
    b: Builder, function: Function, name: str, callee: str, inline: Literal["always"] | None
) -> None:
    copy = private_copy(b, function, name)
    if inline:
        copy.inline = inline
    for call in _calls_to(function.sym_name, copy):
        call.callee = Address(callee)


def unfold_recursion(module: func.Module, options: Options, diagnostics: Diagnostics) -> None:
    b = Builder(module)
    for function in filter(_is_worthwhile, functions_of(module)):
        b.loc, name = function.loc, function.sym_name
        outer, inner = f"{name}.outer", f"{name}.inner"
        _copy(b, function, outer, inner, None)
        _copy(b, function, inner, outer, "always")
        function.body.ops = []
        with b.inside(function.body) as arguments:
            result = function.result_type
            value = b.call(outer, result, *arguments)
            b.op(func.Return, [value] if result else [])
