"""Keeps one copy of the runtime's state in a process.

Every program and shared library carries the parts of the runtime that it uses, so none depends on
pyflang's files. Python loads each extension module in a name space of its own, where ordinary
symbols would give each its own units and present table. The dynamic linker binds a GNU_UNIQUE
symbol to one definition across all name spaces, and never unloads the library that has it.
"""

import re
import struct

_OS_ABI, _GNU = 7, 3
_SYMBOL_TABLE, _SYMBOL_BYTES = 2, 24
_GLOBAL, _GNU_UNIQUE = 1, 10


def references(assembly: bytes) -> bytes:
    """Assembly that refers to each function which `assembly` offers.

    A unique symbol is claimed when it is first looked up. The functions of one file share its
    static variables, so all must be claimed together, when the library is loaded.
    """
    offered = set(re.findall(rb"^\s*\.globl\s+(\w+)", assembly, re.MULTILINE))
    functions = re.findall(rb"^\s*\.type\s+(\w+),\s*[@%]function", assembly, re.MULTILINE)
    rows = [b".quad %b\n" % name for name in functions if name in offered]
    return b'\n.section .data.rel.ro,"aw"\n.balign 8\n' + b"".join(rows)


def with_unique_symbols(object_code: bytes) -> bytes:
    """Rebinds the definitions of an ELF object; assemblers will do so only for data."""
    image = bytearray(object_code)
    image[_OS_ABI] = _GNU
    first_header, header_bytes, sections = struct.unpack_from("<40xQ10xHH", image)
    for header in range(first_header, first_header + sections * header_bytes, header_bytes):
        kind, start, size = struct.unpack_from("<4xI16xQQ", image, header)
        for symbol in range(start, start + size, _SYMBOL_BYTES) if kind == _SYMBOL_TABLE else ():
            info, section = struct.unpack_from("<4xBxH", image, symbol)
            if section and info >> 4 == _GLOBAL:
                struct.pack_into("B", image, symbol + 4, _GNU_UNIQUE << 4 | info & 15)
    return bytes(image)
