"""What a compute construct maps beyond its clauses, and what it can leave out."""

from collections.abc import Collection, Hashable, Iterator

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, affine
from ftn.semantics.directives.nodes import Attribute, Reason, Sharing
from ftn.semantics.intrinsics import catalog
from ftn.semantics.offload import reach
from ftn.semantics.offload.maps import DESCRIPTOR_MARKS, Path, implied, is_direct, root_of, share
from ftn.semantics.offload.nodes import Compute, Map


def complete(node: Compute) -> None:
    """Once every variable has its attribute."""
    _use_device_data_in_place(node)
    _mark_reassociated(node)
    _imply_components(node)
    _copy_private_originals(node)
    _map_deep_originals(node)
    _skip_needless_copies(node)
    _note_uses(node)
    _mark_packable(node)
    _mark_results(node)
    add_descriptors(node.maps)


def _use_device_data_in_place(node: Compute) -> None:
    """CUDA Fortran's variables are at device addresses already."""
    for variable, entry in node.sharing.items():
        whole = tree.reference(variable, entry.loc)
        is_there = tree.is_on_device(whole) or tree.residence_of(whole) == "managed"
        if (
            is_there
            and entry.attribute is Attribute.FIRSTPRIVATE
            and entry.reason is Reason.IMPLICIT
        ):
            entry.attribute, entry.why = Attribute.MAPPED, "it is on the device"
    node.maps = [each for each in node.maps if not tree.is_on_device(each.object)]


def _used_components(node: Compute) -> Iterator[tree.VariableRef | tree.ComponentRef]:
    """Each `x%a%b` that the body uses, where x is mapped and the path to it has no subscripts."""
    seen: set[Hashable] = set()
    for part in tree.walk(node.body):
        if not isinstance(part, tree.ComponentRef):
            continue
        path = tree.parts(part.base)
        if not path or any(step.subscripts or step.shape for step in path):
            continue
        entry = node.sharing.get(tree.named_by(path[0]))
        key = affine.structure(part.base), part.component
        is_data = part.component.type.category is not tree.Category.PROCEDURE
        if entry and entry.attribute is Attribute.MAPPED and is_data and key not in seen:
            seen.add(key)
            yield tree.unsubscripted(part)


def _imply_components(node: Compute) -> None:
    """The components that the body uses come along: those beside a component that a clause names,
    and the data of allocatable ones. A pointer component is attached if its target is present.
    `reach` finds all the rest."""
    named = {tree.path_of(each.object) for each in node.maps}
    has_mapper = {tree.path_of(each.object) for each in node.maps if each.mapper is not None}
    roots = {path[0] for path in named}
    for part in _used_components(node):
        path, component = tree.path_of(part), tree.named_by(part)
        if path in named or path[0] not in roots or tree.is_on_device(part):
            continue
        prefixes = [path[:length] for length in range(1, len(path))]
        if any(each.pointer for each in path[1:]):
            flags = ["if_present"]
        elif component.allocatable:
            flags = ["if_present"] if has_mapper.intersection(prefixes) else ["to", "from"]
        elif is_direct(part) and _is_beside(path, named):
            flags = ["to", "from"]
        else:
            continue
        node.maps.append(Map(part.loc, part, [*flags, "implicit"]))


def _is_beside(path: Path, named: Collection[Path]) -> bool:
    """Whether it is in no named item and holds none, though its parent does."""
    starts = {other[:length] for other in named for length in range(1, len(other) + 1)}
    is_covered = any(path[:length] in named for length in range(1, len(path)))
    return not is_covered and path not in starts and path[:-1] in starts


def add_descriptors(items: list[Map]) -> None:
    """Where clauses map only some components of a variable, those that are pointers or
    allocatable need their descriptors among them."""
    named = {tree.path_of(each.object) for each in items if is_direct(each.object)}
    roots = {path[0] for path in named}
    for each in list(items):
        path, item = tree.path_of(each.object), each.object
        if not isinstance(item, tree.ComponentRef) or not is_direct(item.base) or is_direct(item):
            continue
        if path[0] in roots and not any(path[:n] in named for n in range(1, len(path))):
            kept = ["delete"] * ("delete" in each.flags)
            flags, whole = ["to", *kept], tree.unsubscripted(item)
            items.append(Map(each.loc, whole, flags, None, each.iterators, of_descriptor=True))


def _needs_components(entry: Sharing) -> bool:
    """Whether a private copy needs more than the original's own bytes."""
    variable = entry.variable
    if entry.attribute is Attribute.FIRSTPRIVATE and not variable.pointer and entry.section is None:
        return reach.is_deep(variable.type)
    derived = variable.type.derived
    is_deep = derived is not None and any(c.allocatable for c in tree.owned_components(derived))
    return (is_deep or variable.type.polymorphic) and not variable.pointer


def deep_originals(node: Compute) -> list[tree.Variable]:
    """A private copy of one of these is allocated like it, so the device needs its components."""
    inside = list(tree.walk(node))
    local = {v for each in inside if isinstance(each, tree.Block) for v in each.scope.variables}
    copies = (each for each in inside if isinstance(each, Sharing) and each.has_copy)
    deep = dict.fromkeys(each.variable for each in copies if _needs_components(each))
    return [each for each in deep if each not in local]


def _map_deep_originals(node: Compute) -> None:
    mapped = {root_of(each.object) for each in node.maps}
    unmapped = [each for each in deep_originals(node) if each not in mapped]
    node.snapshots += unmapped
    for variable in unmapped:
        node.maps.append(implied(variable, node.loc, ["to"]))
        if variable not in node.sharing:
            share(node, variable, node.loc, Attribute.MAPPED, "copies are made of it")


def _copy_private_originals(node: Compute) -> None:
    """Firstprivate data that is too large to be an argument of the kernel needs a device copy.
    A pointer's copy points to the device's copy of its target."""
    mapped = {root_of(each.object) for each in node.maps}
    for variable, entry in node.sharing.items():
        is_data = variable.type.category is not tree.Category.PROCEDURE and not variable.pointer
        is_large = is_data and not tree.is_plain_scalar(variable)
        if entry.attribute is Attribute.FIRSTPRIVATE and is_large and not _needs_components(entry):
            whole = tree.reference(variable, entry.loc)
            node.maps.append(Map(entry.loc, entry.section or whole, ["to", "private"]))
        is_pointer = variable.pointer and reach.is_holder(variable) and variable not in mapped
        if entry.attribute is Attribute.FIRSTPRIVATE and is_pointer:
            node.maps.append(implied(variable, entry.loc, ["if_present"]))


def _reassociated(body: list[tree.Stmt]) -> Iterator[tree.Expr | None]:
    for node in tree.walk(body):
        if isinstance(node, tree.PointerAssign):
            yield node.target
        elif isinstance(node, tree.Allocation):
            yield node.object
        elif isinstance(node, tree.Deallocate):
            yield from node.objects
        elif isinstance(node, tree.IntrinsicCall) and node.name in ("move_alloc", "c_f_pointer"):
            yield from catalog.written_arguments(node)
        elif isinstance(node, tree.Call):
            for dummy, argument in tree.associations(node):
                if dummy and (dummy.pointer or dummy.allocatable) and dummy.intent != "in":
                    yield argument


def _mark_reassociated(node: Compute) -> None:
    """A kernel is given bounds and addresses by value, unless some kernel may change them. Then
    the descriptor itself goes to the device, with every clause that names the variable."""
    for item in _reassociated(node.body):
        if isinstance(item, tree.VariableRef) and tree.is_mutable(item):
            entry = node.sharing.get(item.variable)
            if entry is not None and entry.attribute is Attribute.MAPPED:
                item.variable.marks["reassociated"] = True


def _skip_needless_copies(node: Compute) -> None:
    """What the body cannot change is not copied back."""
    writes = [use for use in accesses.accesses([*node.body, *node.sharing.values()]) if use.writes]
    writes = [use for use in writes if not tree.is_on_device(use.designator)]
    changed = {use.variable for use in writes}
    is_indirect = any(name.pointer for use in writes for name in tree.path_of(use.designator))
    # Even a pure subroutine may write through the pointers in its arguments.
    callees = [call.procedure for call in tree.calls_in(node.body)]
    is_open = is_indirect or any(not each.pure or each.result is None for each in callees)
    for each in node.maps:
        variable = root_of(each.object)
        is_reachable = tree.is_global(variable) or variable.target or variable.pointer
        may_change = (
            variable in changed or (is_open and is_reachable) or variable.storage is not None
        )
        is_constant = variable.intent == "in" and not variable.pointer and is_direct(each.object)
        is_needless = is_constant or ("implicit" in each.flags and not may_change)
        if is_needless and "from" in each.flags and each.mapper is None:
            each.flags.remove("from")


def _mark_packable(node: Compute) -> None:
    """The runtime may keep small data out of the present table, if no kernel can come to it by a
    pointer or as a routine's global variable."""
    for each in node.maps:
        variable = root_of(each.object)
        is_plain = variable.type.derived is None and not (variable.target or variable.pointer)
        is_created = {"present", "if_present", "pointer", "zero"}.isdisjoint(each.flags)
        if is_plain and is_created and variable.marks.keys().isdisjoint(DESCRIPTOR_MARKS):
            each.flags.append("packable")


def _mark_results(node: Compute) -> None:
    """A program that names a variable in `reduction` or `lastprivate` knows to wait for it."""
    entries = (entry for entry in tree.walk(node) if isinstance(entry, Sharing))
    stated = (entry for entry in entries if entry.reason is Reason.EXPLICIT)
    results = {entry.variable for entry in stated if entry.operator is not None or entry.last}
    for each in node.maps:
        if "implicit" in each.flags and root_of(each.object) in results:
            each.flags.append("result")


def _note_uses(node: Compute) -> None:
    """For PYFLANG_TRACE=stale: which items are the kernel's inputs, and which its results."""
    first: dict[Path, accesses.Access] = {}
    last: dict[Path, accesses.Access] = {}
    for use in accesses.accesses([*node.sharing.values(), *node.body]):
        first.setdefault(tree.path_of(use.designator), use)
        last[tree.path_of(use.designator)] = use
    named = {tree.path_of(each.object) for each in node.maps}
    for part in _used_components(node):
        path = tree.path_of(part)
        if path in first and path not in named and path[:1] in named and is_direct(part):
            node.maps.append(Map(part.loc, part, ["if_present", "implicit", "traced"]))
    traced = {tree.path_of(each.object) for each in node.maps}
    inputs = {path[:n] for path, use in first.items() if use.reads for n in range(1, len(path))}
    results = {path[:1] for path, use in last.items() if use.writes and path not in traced}
    for each in node.maps:
        if (path := tree.path_of(each.object)) in first:
            each.flags += ["reads"] * first[path].reads + ["writes"] * last[path].writes
            continue
        each.flags += ["reads_part"] * (path in inputs)
        if path in results:
            each.flags += ["writes", "writes_part"] if each.mapper is None else ["writes"]
