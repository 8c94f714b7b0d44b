"""How an object carries its IR: in a section that linkers leave out, at the very end of the file.

The section ends in a digest of this compiler and of every byte before it. So the IR is ignored if
another version wrote it, or if any tool has changed the object since, as `objcopy` does when it
weakens or renames a symbol. The object's machine code is then linked as it is.
"""

import os
import struct
from hashlib import blake2b

from ftn.driver.linking import elf
from ftn.driver.linking.compiler_digest import compiler_digest

_SECTION = ".pyflang.ir"
_MAGIC = b"pyfir001"
_TRAILER = struct.Struct("<32sQ8s")  # the digest, the size of the IR, and the magic word


def _digest(content: bytes) -> bytes:
    return blake2b(content, digest_size=32, key=compiler_digest()).digest()


def with_ir(object_code: bytes, ir: bytes) -> bytes:
    """Without object code, the result is only for `ir_of` to read."""
    start = object_code and elf.with_last_section(object_code, _SECTION, len(ir) + _TRAILER.size)
    if start is None:
        return object_code
    content = start + ir
    return content + _TRAILER.pack(_digest(content), len(ir), _MAGIC)


def ends_with_ir(path: str) -> bool:
    if not os.path.isfile(path) or os.path.getsize(path) < _TRAILER.size:
        return False
    with open(path, "rb") as file:
        file.seek(-len(_MAGIC), os.SEEK_END)
        return file.read() == _MAGIC


def is_marked(content: bytes) -> bool:
    return len(content) >= _TRAILER.size and content.endswith(_MAGIC)


def ir_of(content: bytes) -> bytes | None:
    """None unless it is there and can be trusted."""
    if not is_marked(content):
        return None
    end = len(content) - _TRAILER.size
    digest, size, _ = _TRAILER.unpack_from(content, end)
    return content[end - size : end] if size <= end and digest == _digest(content[:end]) else None
