"""What is checked when a variable is used.

Under the checks that need it, a designator's entity carries a `watch`, which passes to its elements
and is called for each access. So an array expression is checked element by element, wherever its
loop ends up, and what the compiler stores for itself is not checked at all.
"""

from dataclasses import replace
from functools import partial

from ftn.ir.aliasing import Origin
from ftn.ir.builder import TRUE, as_value
from ftn.ir.core import Address, Const, Value
from ftn.ir.dialects import fir, hlfir, race
from ftn.ir.runtime import constants
from ftn.ir.types import I8, I32, I64
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import (
    ArrayValue,
    Entity,
    Lowered,
    Mutable,
    Storage,
    Use,
    element_at,
    memory_type,
    observe,
)
from ftn.semantics import tree
from ftn.semantics.tree import Category

Named = tree.VariableRef | tree.ComponentRef

# A string that is copied need only begin with a value.
_HEAD = 3


def undefined_word() -> int:
    return constants("checks.h")["undefined_word"]


def check_status(ctx: Context, node: tree.Expr, storage: Storage, data: Value) -> None:
    """That there is data behind a name."""
    b, name = ctx.b, _name(node)
    is_pointer = isinstance(storage, Mutable) and storage.variable.pointer
    if "pointer" in ctx.options.checks and isinstance(storage, Mutable):
        state = "associated" if is_pointer else "allocated"
        checks.fail_if(ctx, b.is_null(data), f"'{name}' is not {state}")
    elif "pointer" in ctx.options.checks and _is_optional(node):
        checks.fail_if(ctx, b.is_null(data), f"'{name}' is not present")
    if is_pointer:
        check_target(ctx, node, data)


def check_target(ctx: Context, pointer: tree.Expr, data: Value) -> None:
    if "dangling" in ctx.options.checks and pointer.type.category is not Category.PROCEDURE:
        name = ctx.b.string(_name(pointer).encode())
        ctx.b.runtime("pyf_check_target", ctx.b.where(), name, data)


def _is_optional(node: tree.Expr) -> bool:
    return isinstance(node, tree.VariableRef) and node.variable.optional


def _is_exempt_from_races(variable: tree.Variable) -> bool:
    """Iterations that run in turn on one thread or team rightly reuse its copy."""
    return variable.volatile or variable.threadprivate or "groupprivate" in variable.marks


def watched(ctx: Context, entity: Entity, node: Named, storage: Storage | None = None) -> Entity:
    """`storage` is given if nothing has yet made sure that the entity has data."""
    chosen, base = ctx.options.checks, tree.base_variable(node)
    if entity.dims or not (isinstance(storage, Mutable) or _is_optional(node)):
        storage = None
    if "races" in chosen and base is not None and base.threadprivate:
        ctx.b.runtime("pyf_race_know_thread")
    is_variable = base is not None and not base.parameter
    if not is_variable or (storage is None and chosen.isdisjoint(("undefined", "races"))):
        return entity
    return replace(entity, watch=partial(_observe, ctx, node, storage))


def _observe(ctx: Context, node: Named, storage: Storage | None, entity: Entity, use: Use) -> None:
    b, chosen = ctx.b, ctx.options.checks
    if storage is not None:
        check_status(ctx, node, storage, entity.address)
    is_checked = "races" in chosen or ("undefined" in chosen and use == "read")
    with ctx.for_each(entity.extents if is_checked else (), ordered=True) as indices:
        element = element_at(b, entity, indices) if indices else entity
        if "undefined" in chosen and use == "read":
            _check_defined(ctx, node, element)
        if "races" in chosen and not any(map(_is_exempt_from_races, tree.path_of(node))):
            is_private = entity.alias is not None and entity.alias.origin is Origin.TEMPORARY
            attrs = {"writes": use == "write", "private": is_private}
            attrs["element"] = isinstance(node, tree.VariableRef) and bool(node.subscripts)
            b.op(race.Access, (element.address, element.size), variable=_name(node), **attrs)


def note_atomic(ctx: Context, node: tree.Expr, entity: Entity, writes: bool) -> None:
    if "races" in ctx.options.checks:
        operands = entity.address, entity.size
        ctx.b.op(race.Access, operands, variable=_name(node), writes=writes, atomic=True)


def note_association(ctx: Context, node: tree.Expr, mutable: Mutable) -> None:
    """A pointer or an allocatable is being changed, as against its data."""
    is_private = mutable.alias is not None and mutable.alias.origin is Origin.TEMPORARY
    if "races" in ctx.options.checks and not any(v.threadprivate for v in tree.path_of(node)):
        operands = mutable.address, as_value(tree.POINTER_SIZE)
        ctx.b.op(race.Access, operands, variable=_name(node), writes=True, private=is_private)


def _name(node: tree.Expr) -> str:
    return node.procedure.name if isinstance(node, tree.Call) else tree.spelling(node)


def _check_defined(ctx: Context, node: Named, entity: Entity) -> None:
    b, type = ctx.b, entity.type
    name = b.string(_name(node).encode())
    if type.category is Category.CHARACTER and type.kind == 1:
        b.runtime("pyf_check_defined_text", b.where(), name, entity.address, entity.size)
    if not type.is_trivial or type.kind < 4:
        return
    bits, word = (
        (I32, undefined_word()) if type.kind == 4 else (I64, undefined_word() * 0x100000001)
    )
    # Reals are read as integers here, so that no signaling NaN raises an exception first.
    alias = None if ctx.options.strict_aliasing else entity.alias
    size = memory_type(type).size
    for offset in (0, size // 2) if type.category is Category.COMPLEX else (0,):
        held = b.load(bits, b.offset(entity.address, offset), alias)
        with b.if_(b.compare("==", held, word)):
            subscripts = _subscripts(node, entity)
            rank = len(subscripts) or -any(
                part.shape or part.subscripts for part in tree.parts(node)
            )
            is_integer4 = bits is I32 and type.category not in (Category.REAL, Category.COMPLEX)
            with b.if_(_is_word_forbidden(ctx) if is_integer4 else TRUE):
                b.runtime("pyf_fail_undefined", b.where(), name, rank, *subscripts)


def _is_word_forbidden(ctx: Context) -> Value:
    b, flag = ctx.b, "pyf_is_word_allowed"
    if ctx.module.first_use(flag):
        b.symbol(fir.Global, flag, size=1, align=1, linkage="external")
    return b.compare("==", b.load(I8, Address(flag)), 0)


def _subscripts(node: Named, entity: Entity) -> list[Value]:
    place = entity.address.op
    if node.shape or not node.subscripts or not isinstance(place, hlfir.Designate):
        return []
    return [subscript.value for subscript in place.subscripts]


def assigned(ctx: Context, node: tree.Expr, value: Lowered) -> Lowered:
    """The right side of an assignment. A scalar must have a value; an array is only copied."""
    b = ctx.b
    if "undefined" not in ctx.options.checks or isinstance(value, ArrayValue):
        return value
    if isinstance(value, Entity) and not value.dims and value.watch is not None:
        if node.type.category is not Category.CHARACTER:
            observe(value, "read")
        elif isinstance(node, tree.VariableRef | tree.ComponentRef) and node.type.kind == 1:
            _check_defined(ctx, node, replace(value, size=b.min(value.size, _HEAD)))
    elif isinstance(value, Value) and value.type is I32 and not isinstance(value, Const):
        # An integer that is worked out may equal the mark by chance, as a hash will in time.
        with b.if_(b.compare("==", value, undefined_word())):
            b.runtime("pyf_allow_undefined_word")
    return value
