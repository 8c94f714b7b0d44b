"""Types of IR values. Each is made once, so `is` compares them."""

from __future__ import annotations


class Type:
    __slots__ = ("bits", "is_float", "is_integer", "members", "name")

    def __init__(self, name: str, bits: int, members: tuple[Type, ...] = ()) -> None:
        self.name = name
        self.bits = bits
        self.members = members  # of a complex, a tuple or a vector
        self.is_integer = name[0] == "i"
        self.is_float = name[0] == "f"
        BY_NAME[name] = self

    def __repr__(self) -> str:
        return self.name

    @property
    def is_complex(self) -> bool:
        return self.name.startswith("complex")

    @property
    def size(self) -> int:
        """Bytes in memory."""
        if self.members:
            return sum(member.size for member in self.members)
        return 16 if self.bits == 80 else (self.bits + 7) // 8


BY_NAME: dict[str, Type] = {}

INTEGERS = {bits: Type(f"i{bits}", bits) for bits in (1, 8, 16, 32, 64, 128)}
I1, I8, I16, I32, I64, I128 = INTEGERS.values()
FLOATS = {bits: Type(f"f{bits}", bits) for bits in (32, 64, 80, 128)}
F32, F64, F80, F128 = FLOATS.values()
COMPLEX = {part: Type(f"complex<{part}>", 2 * part.bits, (part, part)) for part in FLOATS.values()}
PTR = Type("ptr", 64)
# How the C ABI passes two floats of a structure in one register.
F32X2 = Type("vector<2xf32>", 64, (F32, F32))


def tuple_of(*members: Type) -> Type:
    name = f"tuple<{','.join(member.name for member in members)}>"
    return BY_NAME.get(name) or Type(name, sum(member.bits for member in members), members)
