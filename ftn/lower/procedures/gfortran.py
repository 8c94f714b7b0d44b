"""Arrays for procedures that gfortran compiled, whose descriptors are not ours."""

from ftn.ir.builder import ZERO
from ftn.ir.core import Value
from ftn.ir.dialects import func
from ftn.lower.context import Context
from ftn.lower.entities import Entity, entity_of
from ftn.lower.objects import descriptors, lifetime, structures
from ftn.lower.procedures import conventions
from ftn.lower.values import arrays
from ftn.semantics import tree

_DESCRIPTOR_SIZE = 40 + 24 * tree.MAX_RANK


def in_whole_strides(ctx: Context, array: Entity, is_written: bool) -> Entity:
    """gfortran counts strides in elements. An array whose strides are not whole elements, such as
    one component of an array of structures, is copied, as gfortran itself would."""
    b = ctx.b
    remainders: Value = ZERO
    for dim in array.dims:
        remainders = b.or_(remainders, b.rem(dim.stride, b.max(array.size, 1)))
    return arrays.contiguous(ctx, array, is_written, unless=b.compare("==", remainders, 0))


def describe(ctx: Context, descriptor: Value) -> Value:
    """For an assumed-shape or assumed-rank dummy."""
    return ctx.b.runtime("pyf_gfortran_descriptor", descriptor, ctx.b.alloca(_DESCRIPTOR_SIZE))


def lend(ctx: Context, mutable: Value, variable: tree.Variable) -> Value:
    """For an allocatable or pointer dummy or result. What the callee leaves there comes back when
    the innermost temporaries end."""
    if variable.array is None:
        return mutable
    b = ctx.b
    element = entity_of(b, variable.type, length=structures.fixed_length(variable))
    empty = lifetime.shaped(ctx, element, [ZERO] * variable.rank)
    model = descriptors.embox(ctx, empty, attribute=descriptors.attribute_of(variable))
    is_freed = variable.allocatable and variable.intent == "out"
    theirs = b.runtime("pyf_gfortran_lend", mutable, model, is_freed, b.alloca(_DESCRIPTOR_SIZE))
    if variable.intent != "in":
        ctx.defer(lambda: b.runtime("pyf_gfortran_take_back", mutable, model, theirs))
    return theirs


def note_convention(ctx: Context, procedure: tree.Procedure) -> None:
    """Of a procedure that is defined or named here, so that the linker can refuse a mixture."""
    if conventions.is_unlike_gfortran(procedure) and ctx.module.first_use(
        f"{procedure.link_name}.unlike"
    ):
        module = ctx.b.module
        assert isinstance(module, func.Module)
        module.unlike_gfortran = [*module.unlike_gfortran, procedure.link_name]
