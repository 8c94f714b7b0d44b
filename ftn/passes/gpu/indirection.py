"""Dynamic types and indirect calls in device code.

A type or a procedure is known by its address on the host, so descriptors and procedure pointers
need no translating. What depends on one becomes a call of a function that the link step writes,
once it knows every candidate (`codegen.gpu.dispatchers`).

    e = self%energy(i)     =>     e = dispatch$gas%0(type of self, self, i)
    y = f(x)               =>     y = dispatch$*f32.ptr(f, x)

A pointer to an internal procedure is one more than the address of a pair on the stack: the
procedure and its static chain.
"""

from collections.abc import Iterator

from ftn.ir.aliasing import TYPE_RECORDS
from ftn.ir.builder import ZERO, Builder
from ftn.ir.core import Address, Op, Region, Value, walk
from ftn.ir.dialects import fir, func
from ftn.ir.sweep import Sweep, keep
from ftn.ir.types import I64
from ftn.passes.gpu import library

DISPATCHER = "dispatch$"
# A `pyf_type` starts with these words. The helpers and the bindings are procedures.
_SIZE, _PARENT, _CODE = range(3)
_REWRITTEN = ("pyf_for_each", "pyf_closure_new")
HELPERS = ("initialize", "duplicate", "release", "destroy", "imitate")


def is_type_record(name: str) -> bool:
    return name.endswith(".type")


def _is_from_record(op: Op | None) -> bool:
    return isinstance(op, fir.Load) and op.alias == TYPE_RECORDS


def is_needed(region: Region) -> bool:
    calls = (op for op in walk(region.ops) if isinstance(op, fir.Call))
    return any(map(_is_from_record, walk(region.ops))) or any(
        not isinstance(op.callee, Address) or op.symbol in _REWRITTEN for op in calls
    )


def _record_and_offset(load: fir.Load) -> list[Value]:
    source = load.address.op
    return source.operands if isinstance(source, fir.CoordinateOf) else [load.address, ZERO]


def _load(op: fir.Load, sweep: Sweep) -> None:
    if not _is_from_record(op):
        keep(op, sweep)
    elif op.binding is None:
        word = sweep.b.call("pyf_gpu_type_word", I64, *_record_and_offset(op), pure=True)
        sweep.replace(op.results, [sweep.b.convert(word, op.result.type)])


def _call(op: fir.Call, sweep: Sweep) -> None:
    source = op.callee.op
    if op.symbol == "pyf_for_each":
        _for_each(sweep.b, *op.arguments)
        return
    if op.symbol == "pyf_closure_new":
        sweep.replace(op.results, [_closure(sweep.b, *op.arguments)])
        return
    if op.symbol == "pyf_closure_free":
        return
    if isinstance(source, fir.Load) and source.binding is not None:
        op.operands[:1] = Address(DISPATCHER + source.binding), _record_and_offset(source)[0]
        op.sequential = True
    elif not isinstance(op.callee, Address):
        types = [*(each.type for each in op.results or ()), "", *(a.type for a in op.arguments)]
        op.operands.insert(0, Address(f"{DISPATCHER}*{'.'.join(map(str, types))}"))
        op.sequential = True
    sweep.b.ops.append(op)


def _closure(b: Builder, procedure: Value, chain: Value) -> Value:
    pair = b.alloca(16, 16)
    b.store(procedure, pair)
    b.store(chain, b.offset(pair, 8))
    return b.offset(pair, 1)


def _for_each(b: Builder, objects: Value, action: Value) -> None:
    with b.loop(ZERO, b.sub(b.call("pyf_gpu_count", I64, objects), 1)) as number:
        element = b.call("pyf_gpu_element", I64, objects, number)
        b.call(action, None, b.convert(element, objects.type), sequential=True)


def rewrite(b: Builder, region: Region) -> None:
    Sweep(b.module, {fir.Load: _load, fir.Call: _call}).rewrite(region)


def _addresses(pieces: list[fir.Piece]) -> Iterator[str]:
    return (piece.symbol for piece in pieces if isinstance(piece, Address))


def _keeps_no_procedure(callee: str) -> bool:
    return library.is_reserved(callee) and callee != "pyf_closure_new"


def pointer_targets(module: func.Module, data: set[str]) -> list[str]:
    """The procedures that the program passes or points to. `data` are its other symbols."""
    found: dict[str, None] = {}
    for op in walk(module.body.ops):
        if isinstance(op, fir.Global) and not is_type_record(op.sym_name):
            found |= dict.fromkeys(_addresses(list(op.init)))
        elif not (isinstance(op, fir.Call) and _keeps_no_procedure(op.symbol or "")):
            passed = op.operands[isinstance(op, fir.Call) :]
            found |= {each.symbol: None for each in passed if isinstance(each, Address)}
    return [name for name in found if name not in data and name != "__dso_handle"]


def describe(record: fir.Global) -> func.DynamicType:
    words = [each.symbol if isinstance(each, Address) else _number(each) for each in record.init]
    keys = [*HELPERS, *record.bindings]
    pairs = zip(keys, words[_CODE + 1 :], strict=True)
    procedures = {key: word for key, word in pairs if isinstance(word, str)}
    return {"size": words[_SIZE], "parent": words[_PARENT], "code": words[_CODE], **procedures}


def _number(piece: fir.Piece) -> int:
    return int.from_bytes(piece, "little", signed=True) if isinstance(piece, bytes) else 0
