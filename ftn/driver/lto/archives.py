"""Finds the members of static libraries that carry IR."""

import os
import struct
from collections import Counter
from collections.abc import Iterator

from ftn.driver.invocation import Input
from ftn.driver.lto import carrying

_MAGIC = b"!<arch>\n"
_HEADER = struct.Struct("16s32x10s2x")
_TAIL_BYTES = 64


def named_by(items: list[Input | str]) -> Iterator[str]:
    """The files that a link may read. A library in the system's directories is not looked for."""
    flags = [item for item in items if isinstance(item, str)]
    directories = [flag[2:] for flag in flags if flag.startswith("-L")]
    yield from (item.path for item in items if isinstance(item, Input))
    for flag in flags:
        if flag.startswith("-l"):
            name = flag[3:] if flag.startswith("-l:") else f"lib{flag[2:]}.a"
            yield from (os.path.join(directory, name) for directory in directories)


def marked_members(path: str) -> dict[str, bytes]:
    """By name. Those that share one are left out, since the linker could not say which it took."""
    if not os.path.isfile(path):
        return {}
    found, counts, long_names = {}, Counter[str](), b""
    with open(path, "rb") as file:
        position = len(_MAGIC) if file.read(len(_MAGIC)) == _MAGIC else None

        def read(start: int, size: int) -> bytes:
            file.seek(start)
            return file.read(size)

        while position and len(header := read(position, _HEADER.size)) == _HEADER.size:
            name, digits = (field.rstrip() for field in _HEADER.unpack(header))
            if not digits.isdigit():
                return {}  # the linker will say what is wrong
            start, size = position + _HEADER.size, int(digits)
            position = start + size + size % 2
            if name == b"//":
                long_names = read(start, size)
            elif name[:1] == b"/" and name[1:].isdigit():
                name = long_names[int(name[1:]) : long_names.find(b"\n", int(name[1:]))]
            member = os.fsdecode(name.removesuffix(b"/"))
            counts[member] += 1
            if size > _TAIL_BYTES and carrying.is_marked(
                read(start + size - _TAIL_BYTES, _TAIL_BYTES)
            ):
                found[member] = read(start, size)
    return {member: content for member, content in found.items() if counts[member] == 1}
