"""Reads one section of a linked program, and adds one to an object."""

import struct

_FILE_HEADER = struct.Struct("<4sB35xQ10xHHH")
_SECTION_HEADER = struct.Struct("<I20xQQ")
_WHOLE_SECTION_HEADER = struct.Struct("<IIQQQQIIQQ")
_TABLE_AT, _COUNT_AT, _PLACE_AT = 40, 60, 24  # two fields of the file's header, one of a section's
_PROGRAM_BITS, _EXCLUDED = 1, 1 << 31
_MOST_SECTIONS = 0xFEFF  # more are counted in another way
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


def with_last_section(code: bytes, name: str, size: int) -> bytes | None:
    """An object with one more section, which linkers leave out. The caller appends its contents."""
    _, _, first, header_size, count, names_index = _FILE_HEADER.unpack_from(code)
    if not 0 < count < _MOST_SECTIONS:
        return None
    table = bytearray(code[first : first + header_size * count])
    _, names_start, names_size = _SECTION_HEADER.unpack_from(table, header_size * names_index)
    names = code[names_start : names_start + names_size] + name.encode() + b"\0"
    struct.pack_into("<QQ", table, header_size * names_index + _PLACE_AT, len(code), len(names))
    image = bytearray(code + names)
    image += bytes(-len(image) % 8)
    struct.pack_into("<Q", image, _TABLE_AT, len(image))
    struct.pack_into("<H", image, _COUNT_AT, count + 1)
    start = len(image) + len(table) + header_size
    table += _WHOLE_SECTION_HEADER.pack(
        names_size, _PROGRAM_BITS, _EXCLUDED, 0, start, size, 0, 0, 1, 0
    )
    return bytes(image + table)
