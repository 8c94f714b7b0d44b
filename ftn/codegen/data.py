"""Global variables and constant data."""

import os
from typing import Any

from ftn.codegen.spelling import quoted
from ftn.codegen.writer import ModuleWriter
from ftn.ir.core import Address, Op
from ftn.support.x86_64 import LARGE_DATA_BYTES

_LINKAGES = {
    "public": "",
    "internal": "internal ",
    "linkonce": "linkonce_odr ",
    "weak": "weak ",
    "available": "available_externally ",
}
_VECTOR_ALIGNMENT = 64


def linkage(module: ModuleWriter, op: Op) -> str:
    """Of a definition. Outside a shared library nothing can take its place."""
    kind = op.attrs.get("linkage", "public")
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


def _initializer(module: ModuleWriter, op: Op) -> str:
    pieces = [_piece(module, piece) for piece in op.attrs.get("init", ())]
    missing = op.attrs.get("size", 0) - sum(size for _, _, size in pieces)
    if missing > 0 or not pieces:
        pieces.append(_piece(module, max(missing, 1)))
    if len(pieces) == 1:
        return f"{pieces[0][0]} {pieces[0][1]}"
    types = ", ".join(type for type, _, _ in pieces)
    values = ", ".join(f"{type} {value}" for type, value, _ in pieces)
    return f"<{{{types}}}> <{{{values}}}>"


def write_global(module: ModuleWriter, op: Op, debug: str = "") -> None:
    attrs, options = op.attrs, module.options
    name, size = module.symbol(attrs["sym_name"]), attrs.get("size", 0)
    kind, align = attrs.get("linkage", "public"), max(attrs.get("align", 8), 1)
    is_definition = kind != "external" and not (kind == "common" and not attrs.get("init"))
    if kind != "external" and size >= 4 * _VECTOR_ALIGNMENT and "constant" not in attrs:
        align = max(align, _VECTOR_ALIGNMENT)
    is_ordinary = kind in ("public", "internal") and not ("section" in attrs or "constant" in attrs)
    storage, tail = "", f", align {align}"
    if "section" in attrs:
        tail = f", section {quoted(attrs['section'])}{tail}"
    if "thread_local" in attrs:
        storage = "thread_local " if options.shared_library_code else "thread_local(initialexec) "
    elif size >= LARGE_DATA_BYTES and module.target.is_host:
        tail += ', code_model "large"'
    elif options.data_sections and module.target.is_host and is_ordinary:
        section = ".data." if attrs.get("init") else ".bss."
        tail = f", section {quoted(section + attrs['sym_name'])}{tail}"

    if is_definition:
        head = _visibility(module) if kind == "common" else linkage(module, op)
        what = "constant" if "constant" in attrs else "global"
        if kind == "internal" and size <= 8 and not attrs.get("init") and module.target.is_host:
            # LLVM would keep a size that is set once as a flag, and then fail to count its loops.
            what = f"externally_initialized {what}"
        module.lines.append(
            f"{name} = {head}{storage}{what} {_initializer(module, op)}{tail}{debug}"
        )
    elif kind == "common" and not storage:
        head = f"common {_visibility(module)}global"
        module.lines.append(f"{name} = {head} {_initializer(module, op)}{tail}{debug}")
    else:
        if kind == "common":
            # LLVM would make it weak, and the linker might then keep the smaller of two sizes.
            for line in (
                f".comm {name[1:]},{max(size, 1)},{align}",
                f".type {name[1:]},@tls_object",
            ):
                module.lines.append(f"module asm {quoted(line)}")
        module.lines.append(f"{name} = external {storage}global [{size} x i8]{tail}")
