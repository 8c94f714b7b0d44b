"""`sanitize-addresses`: under `-fsanitize=address`, each access is first shown to AddressSanitizer.

    x = a(i)        =>        call __asan_load4(a(i));  x = a(i)

The library surrounds blocks of the heap with forbidden bytes, so a function's own slots and static
variables are left out. The pass must precede all that could load what the source does not.
"""

from ftn.ir.builder import as_value
from ftn.ir.core import Address, Op, Value, constant_of
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import Module
from ftn.ir.effects import root_of
from ftn.ir.sweep import Sweep, keep
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def sanitize_addresses(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    Sweep(module, {}, _instrument).run()


def _instrument(op: Op, sweep: Sweep) -> None:
    if isinstance(op, fir.Access):
        _show(sweep, "load" if op.results else "store", op.address, as_value(op.type.size))
    elif isinstance(op, fir.BlockWrite):
        if isinstance(op, fir.Copy):
            _show(sweep, "load", op.source, op.size)
        _show(sweep, "store", op.destination, op.size)
    keep(op, sweep)


def _show(sweep: Sweep, use: str, address: Value, size: Value) -> None:
    root = root_of(address)
    if isinstance(root, Address) or isinstance(root.op, fir.Alloca):
        return
    if constant_of(size) in (1, 2, 4, 8, 16):
        sweep.b.call(f"__asan_{use}{constant_of(size)}", None, address)
    else:
        sweep.b.call(f"__asan_{use}N", None, address, size)
