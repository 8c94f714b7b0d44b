"""Global variables and constant data."""

import os
from typing import Any

from ftn.codegen import tls_common
from ftn.codegen.spelling import quoted
from ftn.codegen.writer import ModuleWriter
from ftn.ir.core import Address
from ftn.ir.dialects import fir, func
from ftn.targets import architecture, is_cross_compiling

_LINKAGES = {
    "public": "",
    "internal": "internal ",
    "linkonce": "linkonce_odr ",
    "weak": "weak ",
    "available": "available_externally ",
}
_VECTOR_ALIGNMENT = 64


def linkage(module: ModuleWriter, op: func.Symbol) -> str:
    """LLVM's words for a definition. Only a shared library's symbols can be preempted."""
    kind = op.linkage
    local = "" if module.options.shared_library_code else "dso_local "
    return _LINKAGES[kind] + local + ("" if kind == "internal" else _visibility(module))


def _visibility(module: ModuleWriter) -> str:
    visibility = module.options.visibility
    return f"{visibility} " if module.target.is_host and visibility != "default" else ""


def text_constant(module: ModuleWriter, text: str) -> str:
    data = os.fsencode(text) + b"\0"
    name = f"@.text.{len(module.lines)}"
    module.lines.append(
        f"{name} = private unnamed_addr constant [{len(data)} x i8] c{quoted(data)}"
    )
    return name


def _piece(module: ModuleWriter, piece: Any) -> tuple[str, str, int]:
    """Its type, value and size."""
    if isinstance(piece, int):
        return f"[{piece} x i8]", "zeroinitializer", piece
    if isinstance(piece, bytes | bytearray):
        return f"[{len(piece)} x i8]", "c" + quoted(bytes(piece)), len(piece)
    address, offset = (piece, 0) if isinstance(piece, Address) else piece
    name = module.symbol(address.symbol)
    return "ptr", f"getelementptr (i8, ptr {name}, i64 {offset})" if offset else name, 8


def _initializer(module: ModuleWriter, op: fir.Global) -> str:
    pieces = [_piece(module, piece) for piece in op.init]
    missing = op.size - sum(size for _, _, size in pieces)
    if missing > 0 or not pieces:
        pieces.append(_piece(module, max(missing, 1)))
    if len(pieces) == 1:
        return f"{pieces[0][0]} {pieces[0][1]}"
    types = ", ".join(type for type, _, _ in pieces)
    values = ", ".join(f"{type} {value}" for type, value, _ in pieces)
    return f"<{{{types}}}> <{{{values}}}>"


def write_global(module: ModuleWriter, op: fir.Global, debug: str = "") -> None:
    options = module.options
    name, size = module.symbol(op.sym_name), op.size
    kind, align = op.linkage, max(op.align, 1)
    is_definition = kind != "external" and not (kind == "common" and not op.init)
    if kind != "external" and size >= 4 * _VECTOR_ALIGNMENT and not op.constant:
        align = max(align, _VECTOR_ALIGNMENT)
    is_ordinary = kind in ("public", "internal") and not (op.section or op.constant)
    storage, tail = "", f", align {align}"
    if op.kept:
        module.kept_alive[name] = None
    if op.section:
        tail = f", section {quoted(op.section)}{tail}"
    if op.thread_local:
        storage = "thread_local " if options.shared_library_code else "thread_local(initialexec) "
    elif (large := architecture().large_data_bytes) and size >= large and module.target.is_host:
        tail += ', code_model "large"'
    elif options.data_sections and module.target.is_host and is_ordinary:
        section = ".data." if op.init else ".bss."
        tail = f", section {quoted(section + op.sym_name)}{tail}"

    if is_definition:
        head = _visibility(module) if kind == "common" else linkage(module, op)
        what = "constant" if op.constant else "global"
        if kind == "internal" and size <= 8 and not op.init and module.target.is_host:
            # LLVM would keep a size that is set once as a flag, and then fail to count its loops.
            what = f"externally_initialized {what}"
        module.lines.append(
            f"{name} = {head}{storage}{what} {_initializer(module, op)}{tail}{debug}"
        )
    elif kind == "common" and not storage:
        head = f"common {_visibility(module)}global"
        module.lines.append(f"{name} = {head} {_initializer(module, op)}{tail}{debug}")
    elif kind == "common" and is_cross_compiling():  # see tls_common.py
        head, tail = (
            f"weak {_visibility(module)}{storage}global",
            f", section {quoted(tls_common.SECTION)}{tail}",
        )
        module.lines.append(f"{name} = {head} {_initializer(module, op)}{tail}")
    else:
        if kind == "common":
            # LLVM would make it weak, and the linker might then keep the smaller of two sizes.
            for line in (
                f".comm {name[1:]},{max(size, 1)},{align}",
                f".type {name[1:]},@tls_object",
            ):
                module.lines.append(f"module asm {quoted(line)}")
        module.lines.append(f"{name} = external {storage}global [{size} x i8]{tail}")
