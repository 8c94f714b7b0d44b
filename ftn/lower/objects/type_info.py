"""Dynamic types: the `pyf_type` records of runtime/include/descriptor.h."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any

from ftn.ir.aliasing import TYPE_RECORDS
from ftn.ir.builder import as_value
from ftn.ir.core import NULL, Address, Value
from ftn.ir.dialects import fir
from ftn.ir.types import I64, PTR
from ftn.lower.context import Context
from ftn.lower.entities import Entity
from ftn.lower.objects import structures
from ftn.lower.values import coindexed
from ftn.semantics import tree
from ftn.semantics.tree import Category

_CODE, _HELPERS, _BINDINGS = 16, 24, 64
_JOBS = ("initialize", "duplicate", "release", "destroy", "imitate")
_OTHER_CODE = -1
_C_POINTER_CODES = {"c_ptr": 7, "c_funptr": 8, "c_devptr": 7}


def _code(type: tree.Type) -> int:
    if (
        type.derived is not None
        and type.derived.scope
        and type.derived.scope.name in ("iso_c_binding", "pyf_cuda_types")
        and type.derived.name in _C_POINTER_CODES
    ):
        return _C_POINTER_CODES[type.derived.name]
    return type.category | type.kind << 8 if type.category <= Category.DERIVED else _OTHER_CODE


def code_of(ctx: Context, entity: Entity) -> Value:
    """The type code that a descriptor holds, as an i64."""
    b, record = ctx.b, entity.type_info
    if entity.type.category is not Category.ANY or record is None:
        return as_value(_code(entity.type))
    known = b.and_(b.not_null(entity.address), b.not_null(record))
    return b.choose(
        known,
        lambda: b.load(I64, b.offset(record, _CODE), TYPE_RECORDS),
        lambda: as_value(_OTHER_CODE),
    )


def of_entity(ctx: Context, entity: Entity) -> Value:
    return entity.type_info or of_type(ctx, entity.type)


def of_possibly_unallocated(ctx: Context, entity: Entity) -> Value:
    """An object with no data has its declared type; for class(*) that gives null."""
    declared = of_type(ctx, entity.type)
    return ctx.b.select(ctx.b.is_null(entity.address), declared, entity.type_info or declared)


def record_name(derived: tree.DerivedType) -> str:
    return f"{derived.identity.link_name}.type"


def binding_word(slot: int) -> int:
    return _BINDINGS // 8 + slot


def binding(ctx: Context, entity: Entity, slot: int) -> Value:
    """The procedure in a slot of the dynamic type."""
    record = of_possibly_unallocated(ctx, entity)
    key = entity.type.derived and tree.binding_key(entity.type.derived, slot)
    address = ctx.b.offset(record, 8 * binding_word(slot))
    return ctx.b.load(PTR, address, TYPE_RECORDS, invariant=True, binding=key)


@contextmanager
def if_it_needs(ctx: Context, entity: Entity, *jobs: str) -> Iterator[None]:
    """Code for when an object has data, and its dynamic type has a helper for one of the jobs."""
    b, record = ctx.b, of_entity(ctx, entity)
    with b.if_(b.and_(b.not_null(entity.address), b.not_null(record))):
        places = [b.offset(record, _HELPERS + 8 * _JOBS.index(job)) for job in jobs]
        helpers = [b.load(PTR, place, TYPE_RECORDS) for place in places]
        with b.if_(reduce(b.or_, map(b.not_null, helpers))):
            yield


@contextmanager
def if_it_has_lengths(ctx: Context, entity: Entity) -> Iterator[None]:
    """Code for when an object has data, and its dynamic type does not tell its size."""
    b, record = ctx.b, of_entity(ctx, entity)
    has_record = b.and_(b.not_null(entity.address), b.not_null(record))
    with b.if_(has_record), b.if_(b.compare("==", b.load(I64, record, TYPE_RECORDS), 0)):
        yield


def of_type(ctx: Context, type: tree.Type) -> Value:
    """Every object that needs a record has its own copy, and the linker keeps one."""
    if type.category is Category.ANY:
        return NULL
    derived = type.derived and type.derived.identity
    name = record_name(derived) if derived else f"pyf.{_code(type)}.type"
    if ctx.module.first_use(name):
        has_lengths = type.category is Category.CHARACTER or (derived and derived.is_open)
        size = 0 if has_lengths else tree.type_size(type)
        words: list[Any] = [size, NULL, _code(type), NULL, NULL, NULL, NULL, NULL]
        if derived is not None:
            words[1:] = _derived_words(ctx, derived)
        init = [_piece(word) for word in words]
        attrs = {"size": 8 * len(words), "align": 8, "constant": True, "linkage": "linkonce"}
        family = [record_name(each) for each in tree.ancestry(derived)] if derived else None
        slots = range(len(words) - _BINDINGS // 8) if ctx.options.offload_arch else ()
        keys = [tree.binding_key(derived, slot) for slot in slots if derived]
        ctx.b.symbol(fir.Global, name, init=init, family=family, bindings=keys or None, **attrs)
        if derived is not None and ctx.options.coarrays == "lib":
            coindexed.register_fetcher(ctx, derived, Address(name))
    return Address(name)


def _piece(word: Value | int) -> Address | bytes | int:
    if isinstance(word, int):
        return word.to_bytes(8, "little")
    return word if isinstance(word, Address) else 8


def _derived_words(ctx: Context, derived: tree.DerivedType) -> list[Value | int]:
    parent = of_type(ctx, structures.type_of(derived.parent)) if derived.parent else NULL
    # A private binding keeps its slot when an extension reuses its name.
    slots = {
        bound.slot: bound
        for each in reversed(list(tree.ancestry(derived)))
        for bound in each.bindings.values()
        if not bound.deferred
    }
    procedures = [
        Address(slots[slot].procedure.link_name) if slot in slots else NULL
        for slot in range(max(slots, default=-1) + 1)
    ]
    for slot, bound in slots.items():
        ctx.module.indirect_targets[tree.binding_key(derived, slot), bound.procedure.link_name] = (
            None
        )
    helpers = [structures.helper(ctx, derived, job) or NULL for job in _JOBS]
    return [parent, int(Category.DERIVED), *helpers, *procedures]
