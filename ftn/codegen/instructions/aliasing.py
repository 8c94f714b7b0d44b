"""States a function's no-alias facts as LLVM scopes.

N groups of alias classes need only log2(N) domains of two scopes: bit d of a group's number picks
its scope in domain d. Two groups differ in some bit, and there each is outside the other's scope.
"""

from ftn.codegen.writer import FunctionWriter
from ftn.ir.aliasing import AliasClass
from ftn.ir.core import Op, Value, find, walk
from ftn.ir.dialects import fir
from ftn.ir.effects import is_local, may_be_own_storage, root_of


def _groups(function: Op) -> list[list[AliasClass]]:
    """Classes that need no telling apart share a group, since fewer groups make LLVM faster.

    Loads never conflict with loads, and a slot that is only loaded and stored becomes a register.
    """
    accesses, exposed = [], set()
    for op in walk(function.body.ops):
        if isinstance(op, fir.Access):
            exposed.update(op.operands[:-1])
            if op.alias is not None:
                accesses.append((op, op.alias))
        else:
            exposed.update(op.operands)
    is_written: dict[AliasClass, bool] = {}
    for access, alias in accesses:
        if access.address in exposed or not isinstance(access.address.op, fir.Alloca):
            is_written[alias] = isinstance(access, fir.Store) or is_written.get(alias, False)
    only_read = [alias for alias, written in is_written.items() if not written]
    return [[alias] for alias, written in is_written.items() if written] + [only_read] * bool(
        only_read
    )


def state_alias_facts(w: FunctionWriter) -> None:
    groups = _groups(w.function)
    if len(groups) < 2:
        return
    module = w.module
    declare = module.declare("llvm.experimental.noalias.scope.decl", "void", "metadata")
    pairs = []
    for _ in range((len(groups) - 1).bit_length()):
        domain = module.distinct_node("distinct !{!self}")
        pairs.append([module.distinct_node(f"distinct !{{!self, {domain}}}") for _ in range(2)])
        # The facts hold within one call, which matters once the function is inlined in a loop.
        for scope in pairs[-1]:
            w.entry.append(f"call void {declare}(metadata {module.node(f'!{{{scope}}}')})")
    for number, aliases in enumerate(groups):
        inside, outside = (
            ", ".join(pair[(number >> bit & 1) ^ flip] for bit, pair in enumerate(pairs))
            for flip in (0, 1)
        )
        own, others = module.node(f"!{{{inside}}}"), module.node(f"!{{{outside}}}")
        w.alias_tags |= dict.fromkeys(aliases, f", !alias.scope {own}, !noalias {others}")


def _is_lent(w: FunctionWriter, root: Value) -> bool:
    """Whether it is the storage of a long function, of which this one is an outlined piece."""
    return any(root is w.function.body.args[n] for n in w.function.own_storage)


def access_groups(w: FunctionWriter, access: fir.Access, address: Value) -> str:
    """Ties an access to the independent loops around it.

    The function's own storage may be private to an iteration, yet is one slot that all of them
    reuse. So it is left out, and LLVM trusts the loop only once that storage has become registers.
    """
    root = root_of(address)
    is_shared = not (may_be_own_storage(root) or _is_lent(w, root))
    is_proven = access.proven
    groups = [
        group for group, by_proof in w.independent_loops if (is_proven if by_proof else is_shared)
    ]
    if not groups:
        return ""
    node = groups[0] if len(groups) == 1 else w.module.node(f"!{{{', '.join(groups)}}}")
    return f", !llvm.access.group {node}"


def hides_own_storage(w: FunctionWriter, loop: Op) -> bool:
    """Whether a loop puts the address of the function's own storage where it may load it from."""
    stored = (root_of(store.value) for store in find(fir.Store, loop.body.ops))
    return any(is_local(root) or _is_lent(w, root) for root in stored)
