"""Bytes between quotes, as both our IR and LLVM's write them."""

_BYTES = {b: chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in range(256)}


def escape_bytes(data: bytes) -> str:
    return data.decode("latin-1").translate(_BYTES)
