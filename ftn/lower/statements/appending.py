"""`a = [a, ...]` and `s = s // ...`, which add to an allocatable where it is.

Its storage grows in steps, so building a list or a string piece by piece takes linear time.
"""

from dataclasses import replace

from ftn.ir.builder import ONE
from ftn.lower.context import Context
from ftn.lower.entities import Entity, Mutable, byte_size, entity_of
from ftn.lower.objects import descriptors, lifetime, structures
from ftn.lower.values import characters, constructors, designators
from ftn.semantics import tree
from ftn.semantics.analysis import affine


def is_appending(node: tree.Assign) -> bool:
    target, value, type = node.target, node.value, node.target.type
    if not tree.is_allocatable(target) or type.polymorphic:
        return False
    first: tree.Node
    if isinstance(value, tree.ArrayConstructor) and value.items and target.rank == 1:
        first, length = value.items[0], tree.constant_length(type)
        keeps_length = length is not None and length == tree.constant_length(value.type)
        if type.category is tree.Category.CHARACTER and not keeps_length:
            return False
    elif type.length is tree.Length.DEFERRED and not target.shape:
        first, *rest = characters.pieces_of(value)
        if not rest:
            return False
    else:
        return False
    return (
        affine.structure(first) == affine.structure(target)
        and not any(structures.needs(type.derived, job) for job in ("destroy", "assign"))
        and "device" not in tree.named_by(tree.parts(target)[-1]).marks
    )


def append(ctx: Context, node: tree.Assign) -> None:
    b, value = ctx.b, node.value
    if isinstance(value, tree.ArrayConstructor):
        added = constructors.elements_of(ctx, replace(value, items=value.items[1:]))
    else:
        pieces = [characters.operand(ctx, piece) for piece in characters.pieces_of(value)[1:]]
        added = characters.concatenate(ctx, [p for p in pieces if isinstance(p, Entity)])
    mutable = designators.lower_mutable(ctx, node.target)
    is_unallocated = b.not_(descriptors.is_associated(ctx, mutable))
    with ctx.if_(b.or_(b.compare(">", (added.extents or [added.size])[0], 0), is_unallocated)):
        _extend(ctx, mutable, added)


def _extend(ctx: Context, mutable: Mutable, added: Entity) -> None:
    """Append the elements bit for bit, so that the array takes over their allocations."""
    if lifetime.refuse_if_fixed(ctx, mutable):
        return
    b, old = ctx.b, descriptors.read(ctx, mutable)
    count = b.select(b.is_null(old.address), 0, old.extents[0] if old.dims else old.length or 0)
    if old.dims:
        used = b.mul(count, added.size)
        grown = lifetime.shaped(ctx, added, [b.add(count, added.extents[0])], [ONE])
    else:
        used = b.mul(count, old.type.kind)
        grown = entity_of(b, old.type, length=b.add(count, added.length or 0))
    grown.address = b.runtime("pyf_enlarge", old.address, used, byte_size(b, grown), b.where())
    b.copy(b.offset(grown.address, used), added.address, byte_size(b, added))
    descriptors.associate(ctx, mutable, grown)
