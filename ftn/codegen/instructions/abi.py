"""How arguments and results travel, under the System V convention for x86-64."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from ftn.codegen.spelling import TYPES
from ftn.codegen.target import Target
from ftn.ir.types import COMPLEX, F32, F32X2, F64, F80, F128, I1, I8, I16, Type
from ftn.support.x86_64 import FLOAT_ARGUMENT_REGISTERS

_EXTENSIONS = {I1: "zeroext", I8: "signext", I16: "signext"}


class Way(Enum):
    DIRECT = auto()
    VECTOR = auto()  # both parts of a complex value in one register
    MEMORY = auto()


class Passing(NamedTuple):
    way: Way
    text: str  # the LLVM type, with its attributes


def _in_memory(attribute: str, size: int, align: int) -> str:
    return f"ptr {attribute}([{size} x i8]) align {align}"


def result_passing(type: Type | None, target: Target) -> Passing:
    """For Way.MEMORY, the text is that of a hidden first parameter."""
    if type is None:
        return Passing(Way.DIRECT, "void")
    if target.is_host:
        if type is COMPLEX[F32]:
            return Passing(Way.VECTOR, TYPES[F32X2])
        if type is COMPLEX[F128]:
            return Passing(Way.MEMORY, _in_memory("sret", type.size, 16))
        if type in _EXTENSIONS:
            return Passing(Way.DIRECT, f"{_EXTENSIONS[type]} {type}")
    return Passing(Way.DIRECT, TYPES[type])


def argument_passing(types: Sequence[Type], attrs: dict[str, Any], target: Target) -> list[Passing]:
    passings = []
    registers = FLOAT_ARGUMENT_REGISTERS
    for type in types:
        passing = Passing(Way.DIRECT, TYPES[type])
        if not target.is_host:
            pass
        elif type is COMPLEX[F32]:
            passing = Passing(Way.VECTOR, TYPES[F32X2])
            registers -= 1
        elif type is COMPLEX[F64] and registers >= 2:
            registers -= 2
        elif type.is_complex:
            passing = Passing(Way.MEMORY, _in_memory("byval", type.size, type.size // 2))
        elif type in _EXTENSIONS:
            passing = Passing(Way.DIRECT, f"{type} {_EXTENSIONS[type]}")
        elif (type.is_float and type is not F80) or type is F32X2:
            registers -= 1
        passings.append(passing)
    for index, (size, align) in attrs.get("by_value", {}).items():
        passings[index] = Passing(Way.DIRECT, _in_memory("byval", size, max(align, 8)))
    if "chain" in attrs and target.is_host:
        passings[0] = Passing(Way.DIRECT, "ptr nest")
    return passings
