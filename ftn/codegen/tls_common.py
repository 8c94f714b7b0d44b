"""Threadprivate common blocks, in an object for another machine.

The linker gives a common symbol the largest size that any object asks for. LLVM makes a
thread-local one only from assembly, which llvmlite can read only for its own machine. So the block
is written as a weak definition in a section of its own, and made common here.
"""

import struct

SECTION = ".tbss.pyflang_common"

_SYMBOL_TABLE, _SYMBOL_BYTES = 2, 24
_WEAK_TLS, _GLOBAL_TLS, _COMMON = 0x26, 0x16, 0xFFF2
_SIZE_FIELD, _ALIGNMENT_FIELD = 32, 48  # of a section's header


def made_common(object_code: bytes) -> bytes:
    if SECTION.encode() not in object_code:
        return object_code
    image = bytearray(object_code)
    first, header_bytes, sections = struct.unpack_from("<40xQ10xHH", image)
    for header in range(first, first + sections * header_bytes, header_bytes):
        kind, start, size = struct.unpack_from("<4xI16xQQ", image, header)
        for symbol in range(start, start + size, _SYMBOL_BYTES) if kind == _SYMBOL_TABLE else ():
            info, visibility, section = struct.unpack_from("<4xBBH", image, symbol)
            if info == _WEAK_TLS and section:
                home = first + section * header_bytes
                (align,) = struct.unpack_from("<Q", image, home + _ALIGNMENT_FIELD)
                struct.pack_into(
                    "<BBHQ", image, symbol + 4, _GLOBAL_TLS, visibility, _COMMON, align
                )
                struct.pack_into("<Q", image, home + _SIZE_FIELD, 0)
    return bytes(image)
