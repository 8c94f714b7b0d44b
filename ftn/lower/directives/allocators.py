"""ALLOCATE statements under `allocators` or `allocate`."""

from ftn.ir.builder import ZERO
from ftn.ir.core import Value
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import Mutable, byte_size, memory_type, store
from ftn.lower.objects import descriptors, lifetime
from ftn.lower.statements.allocation import NO_MEMORY
from ftn.lower.values import characters, designators
from ftn.semantics import tree
from ftn.semantics.analysis import affine
from ftn.semantics.directives.nodes import Directive


def lower_allocators(node: Directive, ctx: Context) -> None:
    """DEALLOCATE cannot know an object's allocator, so the storage stays ordinary: it is aligned
    as the allocator asks, and is charged to the allocator's pool."""
    b = ctx.b
    ctx.lower_block(node.body)
    statement = next(each for each in node.body if isinstance(each, tree.Allocate))
    allocated = [each.object for each in statement.allocations]
    listed = [affine.structure(item) for clause in node.clauses for item in clause.expressions]
    others = [each for each in allocated if affine.structure(each) not in listed]
    for clause in node.clauses:
        align, allocator = (
            ctx.index(clause.modifiers[name][0]) if name in clause.modifiers else ZERO
            for name in ("align", "allocator")
        )
        for item in clause.expressions or others:
            mutable = designators.lower_mutable(ctx, item)
            size = byte_size(b, descriptors.read(ctx, mutable))
            with ctx.if_(descriptors.is_associated(ctx, mutable)):
                b.runtime("pyf_realign", mutable.address, size, align, allocator)
                storage = descriptors.data_address(ctx, mutable)
                has_room = b.runtime("pyf_charge_allocator", storage, size, allocator)
                _undo_allocation(ctx, b.not_(has_room), mutable, statement)


def _undo_allocation(ctx: Context, failed: Value, mutable: Mutable, node: tree.Allocate) -> None:
    message = f"the allocator has no room for '{mutable.variable.name}'"
    if node.stat is None:
        checks.fail_if(ctx, failed, message)
        return
    with ctx.if_(failed):
        lifetime.deallocate(ctx, mutable, finalize=False)
        store(ctx.b, ctx.b.convert(NO_MEMORY, memory_type(node.stat.type)), ctx.entity(node.stat))
        if node.errmsg is not None:
            text = characters.literal(ctx, message, node.errmsg.type)
            characters.assign(ctx, ctx.entity(node.errmsg), text)
