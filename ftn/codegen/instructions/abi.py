"""How LLVM is told of the ways in which arguments and results travel."""

from collections.abc import Sequence
from typing import NamedTuple

from ftn.codegen.spelling import TYPES
from ftn.codegen.target import Target
from ftn.ir.dialects import func
from ftn.ir.types import F32X2, I1, Type
from ftn.targets import architecture
from ftn.targets.interface import Way


class Passing(NamedTuple):
    way: Way
    text: str  # the LLVM type, with its attributes


def _in_memory(attribute: str, size: int, align: int) -> str:
    return f"ptr {attribute}([{size} x i8]) align {align}"


def array_of(type: Type) -> str:
    return f"[{len(type.members)} x {TYPES[type.members[0]]}]"


def _passing(type: Type, way: Way, is_result: bool) -> Passing:
    """How a value travels. An integer that must be extended is a direct one with an attribute."""
    if way is Way.MEMORY:
        return Passing(way, _in_memory("sret" if is_result else "byval", type.size, type.size // 2))
    if way is Way.ARRAY:
        return Passing(way, array_of(type))
    if way is Way.EXTENDED:
        extension = "zeroext" if type is I1 else "signext"
        return Passing(Way.DIRECT, f"{extension} {type}" if is_result else f"{type} {extension}")
    return Passing(way, TYPES[F32X2 if way is Way.VECTOR else type])


def result_passing(type: Type | None, target: Target) -> Passing:
    """For Way.MEMORY, the text is that of a hidden first parameter."""
    if type is None:
        return Passing(Way.DIRECT, "void")
    return _passing(type, architecture().result_way(type) if target.is_host else Way.DIRECT, True)


def argument_passing(types: Sequence[Type], agreed: func.Passing, target: Target) -> list[Passing]:
    ways = architecture().argument_ways(types) if target.is_host else [Way.DIRECT] * len(types)
    passings = [_passing(type, way, False) for type, way in zip(types, ways, strict=True)]
    for index, (size, align) in agreed.by_value.items():
        passings[index] = Passing(Way.DIRECT, _in_memory("byval", size, max(align, 8)))
    if agreed.result_address and target.is_host:
        passings[int(agreed.chain)] = Passing(Way.DIRECT, "ptr sret(i8)")
    if agreed.chain and target.is_host:
        passings[0] = Passing(Way.DIRECT, "ptr nest")
    return passings
