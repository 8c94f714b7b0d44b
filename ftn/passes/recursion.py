"""`unfold-recursion`: lets a small procedure that calls itself do two levels in one call.

The recursion moves to a private function, whose arguments LLVM is then free to pass in registers.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Op, clone_region, functions_of, walk
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST = 200  # operations
_KEPT = ("result", "dereferenceable")
_ORDINARY = {"sym_name", "source_name", "linkage", *_KEPT}


def _calls_to(name: str, function: Op) -> list[Op]:
    calls = (op for op in walk(function.body.ops) if op.name == "fir.call")
    return [c for c in calls if isinstance(c.operands[0], Address) and c.operands[0].symbol == name]


def _is_worthwhile(function: Op) -> bool:
    attrs = function.attrs
    if attrs.keys() - _ORDINARY or attrs.get("linkage") not in ("public", "internal"):
        return False
    for size, op in enumerate(walk(function.body.ops)):
        if size > _LARGEST or op.name == "fir.allocmem":  # its stack buffer would be doubled
            return False
    return bool(_calls_to(attrs["sym_name"], function))


def _copy(b: Builder, function: Op, name: str, callee: str, inline: str | None) -> None:
    body = clone_region(function.body)
    kept = {key: function.attrs.get(key) for key in _KEPT}
    copy = b.symbol("func.func", name, body, linkage="internal", inline=inline, **kept)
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
            result = function.attrs.get("result")
            value = b.call(outer, result, *arguments)
            b.op("func.return", [value] if result else [])
