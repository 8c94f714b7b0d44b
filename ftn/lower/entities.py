"""What an expression lowers to: a value, data in memory, or a rule for an array's elements.

Bounds, extents, strides, lengths and sizes are all i64 values.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import field
from typing import Literal, NamedTuple

from ftn.ir import types as ir
from ftn.ir.aliasing import AliasClass
from ftn.ir.builder import ONE, ZERO, Builder
from ftn.ir.core import NULL, Const, Value
from ftn.ir.dialects import hlfir
from ftn.semantics import tree
from ftn.semantics.tree import Category
from ftn.support.records import record

# What is only copied need not have a value.
Use = Literal["read", "copy", "write"]


class Dim(NamedTuple):
    lower: Value
    extent: Value  # never negative, except -1 for the last of an assumed-size array
    stride: Value  # in bytes


@record
class Entity:
    """A scalar or an array in memory, or a procedure. A null address is an absent argument."""

    type: tree.Type
    address: Value
    size: Value  # of one element, in bytes
    dims: Sequence[Dim] = ()
    length: Value | None = None  # of a character
    type_info: Value | None = None  # the dynamic type, exactly when `type` is polymorphic
    alias: AliasClass | None = None
    contiguous: bool = True  # False if that is not known
    volatile: bool = False
    value: Value | None = None  # what it is known to hold: a DO variable in its loop
    descriptor: Value | None = None  # of an assumed-rank object, which has no `dims`
    lengths: Sequence[Value] | None = None  # of an open type, if known without reading the object
    watch: Callable[[Entity, Use], None] | None = None  # emits the -fcheck tests of an access

    @property
    def extents(self) -> list[Value]:
        return [dim.extent for dim in self.dims]

    def at(self, address: Value, dims: Sequence[Dim] = (), contiguous: bool = True) -> Entity:
        """Another part of the same object, with elements of the same kind."""
        return Entity(
            self.type,
            address,
            self.size,
            dims,
            self.length,
            self.type_info,
            self.alias,
            contiguous,
            self.volatile,
            lengths=self.lengths,
            watch=self.watch,
        )


@record
class Mutable:
    """An allocatable or a pointer. `address` is where its descriptor, or its bare address, is kept.

    Either way the first word is the data's address, null when there is none.
    """

    variable: tree.Variable
    address: Value
    alias: AliasClass | None = None  # of the descriptor
    data_alias: AliasClass | None = None
    length: Value | None = None  # of a character whose length is not deferred
    # Of an open type, in place of those that follow the descriptor; None for a deferred one.
    lengths: Sequence[Value | None] = ()


@record
class ArrayValue:
    """An array that is never stored: `element` emits the code for one element, by indices from 0.

    Call it inside `Context.for_each` or `Context.temporaries`, since it may make temporaries.
    """

    type: tree.Type
    extents: list[Value]
    element: Callable[[Sequence[Value]], Scalar]
    length: Value | None = None  # of a character, where it is known without evaluating an element
    lowers: Sequence[Value] = ()  # of a converted array, which keeps its bounds
    # The same elements as a vector, if that is cheap. What `replace` makes does not inherit it.
    flat: Callable[[], ArrayValue] | None = field(init=False, default_factory=lambda: None)


Scalar = Value | Entity  # a logical Value is an i1; characters and structures are always entities
Lowered = Value | Entity | ArrayValue
Storage = Entity | Mutable

_FLOATS = {4: ir.F32, 8: ir.F64, 10: ir.F80, 16: ir.F128}


def memory_type(type: tree.Type) -> ir.Type:
    """Of a trivial type, or of one character."""
    if type.category is Category.REAL:
        return _FLOATS[type.kind]
    if type.category is Category.COMPLEX:
        return ir.COMPLEX[_FLOATS[type.kind]]
    return ir.INTEGERS[8 * type.kind]


def value_type(type: tree.Type) -> ir.Type:
    return ir.I1 if type.category is Category.LOGICAL else memory_type(type)


def to_memory(b: Builder, value: Value, type: tree.Type) -> Value:
    return b.convert(value, memory_type(type)) if value.type is ir.I1 else value


def from_memory(b: Builder, value: Value, type: tree.Type) -> Value:
    return b.compare("/=", value, 0) if type.category is Category.LOGICAL else value


def entity_of(
    b: Builder, type: tree.Type, address: Value = NULL, length: Value | None = None
) -> Entity:
    """A scalar of a declared type. With no address it is a form: it only describes an element."""
    if type.category is Category.CHARACTER:
        length = length or Const(ir.I64, tree.constant_length(type) or 0)
        return Entity(type, address, b.mul(length, type.kind), length=length)
    return Entity(type, address, Const(ir.I64, tree.type_size(type) or 0))


def contiguous_dims(
    b: Builder, size: Value, extents: Sequence[Value], lowers: Sequence[Value] | None = None
) -> list[Dim]:
    dims: list[Dim] = []
    for position, extent in enumerate(extents):
        stride = b.mul(dims[-1].stride, dims[-1].extent) if dims else size
        dims.append(Dim(lowers[position] if lowers else ONE, extent, stride))
    return dims


def rebased(dims: Sequence[Dim]) -> list[Dim]:
    """With lower bounds of 1, as everything but a whole array has."""
    return [Dim(ONE, dim.extent, dim.stride) for dim in dims]


def upper_bound(b: Builder, dim: Dim) -> Value:
    return b.add(dim.extent, b.sub(dim.lower, 1))


def lower_bound(b: Builder, dim: Dim) -> Value:
    """As LBOUND gives it: 1 for an empty dimension."""
    return b.select(b.compare("==", dim.extent, 0), ONE, dim.lower)


def lower_bounds(b: Builder, value: Lowered) -> list[Value]:
    """What an allocatable takes from a value; none means ones."""
    if isinstance(value, Entity):
        return [lower_bound(b, dim) for dim in value.dims]
    return list(value.lowers) if isinstance(value, ArrayValue) else []


def product(b: Builder, factors: Sequence[Value]) -> Value:
    result: Value = ONE
    for factor in factors:
        result = b.mul(result, factor)
    return result


def byte_size(b: Builder, entity: Entity) -> Value:
    return product(b, [entity.size, *entity.extents])


def element_at(b: Builder, array: Entity, indices: Sequence[Value]) -> Entity:
    """By indices from zero."""
    operands = [array.address]
    for index, dim in zip(indices, array.dims, strict=True):
        operands += (index, ZERO, dim.stride)
    return array.at(b.value(hlfir.Designate, ir.PTR, *operands)) if indices else array


def observe(entity: Entity, use: Use) -> None:
    """Goes before each access to data that may be the program's own."""
    if entity.watch is not None:
        entity.watch(entity, use)


def load(b: Builder, scalar: Lowered) -> Value:
    """The value of a number or a logical, wherever it is."""
    if isinstance(scalar, Value):
        return scalar
    assert isinstance(scalar, Entity)
    if scalar.value is not None:
        return scalar.value
    observe(scalar, "read")
    value = b.load(memory_type(scalar.type), scalar.address, scalar.alias, volatile=scalar.volatile)
    return from_memory(b, value, scalar.type)


def store(b: Builder, value: Value, target: Entity) -> None:
    observe(target, "write")
    operands = to_memory(b, value, target.type), target.address
    b.op(hlfir.Assign, operands, alias=target.alias, volatile=target.volatile)
