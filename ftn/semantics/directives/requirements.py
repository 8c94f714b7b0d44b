"""The `requires` directive."""

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses
from ftn.semantics.directives.nodes import MEMORY_ORDERS, Clause, Directive
from ftn.support.diagnostics import CompileError
from ftn.support.records import record
from ftn.support.source import Location

FLAGS = {
    "reverse_offload": 1,
    "unified_address": 2,
    "unified_shared_memory": 4,
    "dynamic_allocators": 8,
}
# No clause, but modules pass it on in the same way: some procedure may use such a variable.
GROUPPRIVATE = 256
# Every map is then of the host's own storage. The threads of every device can wait for each other.
_IMPLIED = {"self_maps": FLAGS["unified_shared_memory"], "device_safesync": 0}
# USE looks for this name, to know whether there is anything to check.
_ANY_ORDER = "!atomic_default_mem_order"


@record
class _Earliest:
    """The first of each in the file."""

    device_construct: Location | None = None
    required_order: Clause | None = None
    atomic_without_order: Location | None = None


def names_of(flags: int) -> list[str]:
    return [name for name, flag in FLAGS.items() if flags & flag]


def _key(order: str) -> str:
    """A scope has this name when it, its host or a module it uses requires the order."""
    return f"{_ANY_ORDER} {order}"


def note_device_construct(ctx: Context, loc: Location) -> None:
    earliest = ctx.state(_Earliest)
    earliest.device_construct = earliest.device_construct or loc


def _visible_orders(ctx: Context) -> list[str]:
    return [order for order in MEMORY_ORDERS if ctx.lookup(_key(order))]


def required_order(loc: Location, ctx: Context) -> str | None:
    """What this file, and the modules that can be seen from here, agree on."""
    in_file = ctx.state(_Earliest).required_order
    orders = list(dict.fromkeys([*_visible_orders(ctx), *([in_file.keyword] if in_file else [])]))
    if len(orders) > 1:
        message = f"the default memory order '{orders[0]}' conflicts with '{orders[1]}'"
        raise CompileError(loc, message)
    return orders[0] if orders else None


def default_order(loc: Location, ctx: Context) -> str:
    """For an atomic construct that names none."""
    earliest = ctx.state(_Earliest)
    earliest.atomic_without_order = earliest.atomic_without_order or loc
    return required_order(loc, ctx) or "relaxed"


def analyze(node: syntax.Directive, ctx: Context) -> None:
    if ctx.scope.kind in tree.INNER_SCOPES:
        raise CompileError(node.loc, "'requires' belongs in a program unit's specification part")
    if not node.clauses:
        raise CompileError(node.loc, "'requires' needs at least one clause")
    for clause in clauses.typed_all(node.clauses, ctx):
        if clause.keyword is not None:
            _require_order(clause, clause.keyword, ctx)
            continue
        flag, earlier = (FLAGS | _IMPLIED)[clause.name], ctx.state(_Earliest).device_construct
        if earlier and clause.name != "dynamic_allocators" and flag & ~ctx.unit.requires:
            message = f"'{clause.name}' must be required before any device construct"
            raise CompileError(clause.loc, message, [(earlier, "this one comes earlier")])
        ctx.unit.requires |= flag


def _require_order(clause: Clause, order: str, ctx: Context) -> None:
    earliest = ctx.state(_Earliest)
    first = earliest.required_order
    known = _visible_orders(ctx) + ([first.keyword] if first else [])
    for other in known:
        if other != order:
            notes = [(first.loc, "that is required here")] if first else []
            message = f"the default memory order '{order}' conflicts with '{other}'"
            raise CompileError(clause.loc, message, notes)
    if not known and earliest.atomic_without_order:
        message = "'atomic_default_mem_order' must come before any atomic construct it affects"
        raise CompileError(clause.loc, message, [(earliest.atomic_without_order, "this is one")])
    earliest.required_order = first or clause
    if not names.declared_in(ctx.scope, _key(order)):
        ctx.declare(tree.Symbol(_key(order), clause.loc))
        ctx.declare(tree.Symbol(_ANY_ORDER, clause.loc))


def check_allocator(loc: Location, ctx: Context) -> None:
    """For an `allocate` directive or clause that names no allocator."""
    in_target = any(
        isinstance(each, Directive) and each.name == "target" for each in ctx.constructs
    )
    if in_target and not ctx.unit.requires & FLAGS["dynamic_allocators"]:
        message = "in a target region this needs an allocator, or 'requires dynamic_allocators'"
        raise CompileError(loc, message)
