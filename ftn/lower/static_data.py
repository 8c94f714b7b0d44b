"""A global variable while it is being built, and the bytes that it starts with."""

import re
from dataclasses import field

from ftn.ir.core import Address
from ftn.ir.dialects import fir
from ftn.semantics import tree
from ftn.support.diagnostics import CompileError
from ftn.support.records import record
from ftn.support.source import Location

MAX_IMAGE_SIZE = 1 << 28


class Image:
    """Zero wherever nothing is written. It holds only as much as reaches the last write."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.addresses: dict[int, tuple[Address, int]] = {}

    def __bool__(self) -> bool:
        return bool(self.data)

    def write(self, offset: int, data: bytes | bytearray) -> None:
        self.data.extend(bytes(max(offset - len(self.data), 0)))
        self.data[offset : offset + len(data)] = data

    def repeat(self, offset: int, element: "Image", size: int, count: int, loc: Location) -> None:
        if not element.addresses and not any(element.data) and offset >= len(self.data):
            return
        if offset + size * count > MAX_IMAGE_SIZE:
            message = f"initial values other than zero may span at most {MAX_IMAGE_SIZE >> 20} MiB"
            raise CompileError(loc, f"{message}; assign them when the program starts")
        self.write(offset, element.data.ljust(size, b"\0") * count)
        for position, address in element.addresses.items():
            starts = range(offset + position, offset + position + size * count, size)
            self.addresses.update(dict.fromkeys(starts, address))

    def pieces(self, size: int) -> list[fir.Piece]:
        """As the `init` of a fir.global."""
        pieces: list[fir.Piece] = []
        start = 0
        for end in [*sorted(self.addresses), len(self.data)]:
            runs = re.split(rb"(\0{64,})", bytes(self.data[start:end]))
            pieces += [len(run) if i % 2 else run for i, run in enumerate(runs) if run]
            if end in self.addresses:
                address, offset = self.addresses[end]
                pieces.append([address, offset] if offset else address)
            start = end + tree.POINTER_SIZE
        return pieces + [size - len(self.data)] * (size > len(self.data))


@record
class Static:
    op: fir.Global
    image: Image = field(default_factory=Image)
    is_defined: bool = False

    @property
    def address(self) -> Address:
        return Address(self.op.sym_name)
