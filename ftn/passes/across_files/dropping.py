"""`drop-imports`: removes the copies of other files' procedures that LLVM has no use for.

Those are the ones that nothing calls any more, and those that were imported only to be specialized.
The later passes would spend time on them for nothing.
"""

from ftn.ir.core import Op, walk
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import Function, Module, Symbol
from ftn.ir.symbols import mentions
from ftn.passes.procedures.inlining import LARGEST_FOR_LLVM
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def _is_droppable(op: Op) -> bool:
    if isinstance(op, Function) and op.constructor:
        return False
    return isinstance(op, Function) and op.linkage in ("available", "internal", "linkonce")


def _is_too_large(op: Symbol) -> bool:
    return op.linkage == "available" and sum(1 for _ in walk([op])) > 2 * LARGEST_FOR_LLVM


def drop_imports(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    ops = module.body.ops
    unused = {op.sym_name: op for op in ops if isinstance(op, Symbol) and _is_droppable(op)}
    kept = [op for op in ops if not _is_droppable(op)]
    for op in kept:
        called = {each.symbol for each in walk([op]) if isinstance(each, fir.Call)}
        for name in mentions(op):
            used = unused.get(name)
            if used is not None and (used.linkage != "available" or name in called):
                del unused[name]
                if not _is_too_large(used):
                    kept.append(used)
    survivors = set(kept)
    module.body.ops = [op for op in ops if op in survivors]
