"""Reads one section of a linked program."""

import struct

_FILE_HEADER = struct.Struct("<4sB35xQ10xHHH")
_SECTION_HEADER = struct.Struct("<I20xQQ")
_IDENTITY = b"\x7fELF", 2


def section(path: str, name: str) -> bytes:
    """Empty if there is none."""
    with open(path, "rb") as file:

        def read(offset: int, size: int) -> bytes:
            file.seek(offset)
            return file.read(size)

        header = file.read(_FILE_HEADER.size).ljust(_FILE_HEADER.size)
        magic, bits, first, size, count, names_index = _FILE_HEADER.unpack(header)
        if (magic, bits) != _IDENTITY or names_index >= count:
            return b""
        table = read(first, size * count)
        sections = [_SECTION_HEADER.unpack_from(table, size * n) for n in range(count)]
        names, wanted = read(*sections[names_index][1:]), name.encode() + b"\0"
        found = (place for start, *place in sections if names.startswith(wanted, start))
        return b"".join(read(*place) for place in found)
