"""What data clauses have in common, and the maps that a compute construct implies."""

from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import fields, replace
from typing import Any

from ftn.parser import tree as syntax
from ftn.semantics import intrinsics, tree
from ftn.semantics.analysis import accesses, affine
from ftn.semantics.context import Context
from ftn.semantics.declarations import usage
from ftn.semantics.directives import clauses, references
from ftn.semantics.directives.nodes import Attribute, Reason, Sharing
from ftn.semantics.offload.nodes import Compute, Data, Map
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

# The names of a designator, from left to right.
Path = tuple[tree.Variable, ...]


def root_of(expr: tree.Expr) -> tree.Variable:
    variable = tree.base_variable(expr)
    assert variable is not None
    return variable


def unsubscripted(
    part: tree.VariableRef | tree.ComponentRef,
) -> tree.VariableRef | tree.ComponentRef:
    return replace(part, subscripts=None, shape=tree.declared_shape(tree.named_by(part)))


def is_mutable(expr: tree.Expr) -> bool:
    return tree.is_pointer(expr) or tree.is_allocatable(expr)


def is_direct(expr: tree.Expr) -> bool:
    """Whether it is part of its variable's own storage, not reached through a component."""
    components = [tree.named_by(part) for part in tree.parts(expr)[1:]]
    return not any(component.pointer or component.allocatable for component in components)


def without_constants(clause: syntax.Clause, ctx: Context) -> syntax.Clause:
    """A named constant is on every device already."""

    def is_constant(item: syntax.Expr) -> bool:
        name = usage.base_name(item)
        symbol = name and ctx.lookup(name.name, name.loc)
        return isinstance(symbol, tree.Variable) and symbol.parameter

    return replace(clause, arguments=[each for each in clause.arguments if not is_constant(each)])


def items(clause: syntax.Clause, flags: Collection[str], ctx: Context) -> list[Map]:
    clause = without_constants(clause, ctx)
    if "iterator" in clauses.modifier_names(clause):
        typed = clauses.typed(clause, ctx)
        objects, iterators = typed.expressions, typed.iterators
    else:
        objects, iterators = clauses.objects(clause, ctx), []
    for item in objects:
        _check_item(item, clause.name, "present" in flags or "if_present" in flags)
    return [Map(item.loc, item, list(flags), iterators=iterators) for item in objects]


def _check_item(item: tree.Expr, clause: str, only_looks: bool) -> None:
    whole = tree.whole_object(item)
    if tree.base_variable(item) is None:
        raise CompileError(item.loc, f"an item of '{clause}' must be a variable")
    if tree.has_vector_subscript(item):
        raise CompileError(item.loc, f"an item of '{clause}' cannot have a vector subscript")
    if root_of(item).type.category is tree.Category.PROCEDURE:
        raise CompileError(item.loc, f"an item of '{clause}' cannot be a procedure")
    if whole is not None and tree.has_form(whole, tree.ArrayForm.ASSUMED_SIZE) and not only_looks:
        message = f"the size of '{whole.name}' is unknown; give '{clause}' a section of it"
        raise CompileError(item.loc, message)


def whole_variables(clause: syntax.Clause, ctx: Context) -> dict[tree.Variable, Location]:
    """Of a clause to which subscripts mean nothing."""
    found = {}
    for item in clauses.objects(clause, ctx):
        if not isinstance(item, tree.VariableRef):
            raise CompileError(item.loc, f"an item of '{clause.name}' must be a whole variable")
        found[item.variable] = item.loc
    return found


def share(
    node: Compute, variable: tree.Variable, loc: Location, attribute: Attribute, why: str
) -> None:
    node.sharing[variable] = Sharing(loc, variable, attribute, Reason.IMPLICIT, why)


def note_explicit(node: Compute, variable: tree.Variable, loc: Location, clause: str) -> None:
    entry = Sharing(loc, variable, Attribute.MAPPED, Reason.EXPLICIT, f"it is in '{clause}'")
    node.sharing.setdefault(variable, entry)


def implied(variable: tree.Variable, loc: Location, flags: Collection[str]) -> Map:
    """Of an assumed-size array nothing can be copied, so it must be present."""
    if tree.has_form(variable, tree.ArrayForm.ASSUMED_SIZE) and "if_present" not in flags:
        flags = ["present"]
    return Map(loc, tree.reference(variable, loc), [*flags, "implicit"])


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
            yield unsubscripted(part)


def _path(expr: tree.Expr) -> Path:
    return tuple(tree.named_by(part) for part in tree.parts(expr))


def _imply_components(node: Compute) -> None:
    """The components that the body uses come along: those beside a component that a clause names,
    and the data of allocatable ones. A pointer component is attached if its target is present."""
    named = {_path(each.object) for each in node.maps}
    has_mapper = {_path(each.object) for each in node.maps if each.mapper is not None}
    roots = {path[0] for path in named}
    for part in _used_components(node):
        path, component = _path(part), tree.named_by(part)
        if path in named or path[0] not in roots:
            continue
        prefixes = [path[:length] for length in range(1, len(path))]
        if component.pointer:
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
    named = {_path(each.object) for each in items if is_direct(each.object)}
    roots = {path[0] for path in named}
    for each in list(items):
        path, item = _path(each.object), each.object
        if not isinstance(item, tree.ComponentRef) or not is_direct(item.base) or is_direct(item):
            continue
        if path[0] in roots and not any(path[:n] in named for n in range(1, len(path))):
            kept = ["delete"] * ("delete" in each.flags)
            flags, whole = ["to", *kept], unsubscripted(item)
            items.append(Map(each.loc, whole, flags, None, each.iterators, of_descriptor=True))


def _copy_private_originals(node: Compute) -> None:
    """Firstprivate data that is too large to be an argument of the kernel needs a device copy."""
    for variable, entry in node.sharing.items():
        is_data = variable.type.category is not tree.Category.PROCEDURE and not variable.pointer
        is_large = is_data and not accesses.is_plain_scalar(variable)
        if entry.attribute is Attribute.FIRSTPRIVATE and is_large:
            whole = tree.reference(variable, entry.loc)
            node.maps.append(Map(entry.loc, entry.section or whole, ["to", "private"]))


def _reassociated(body: list[tree.Stmt]) -> Iterator[tree.Expr | None]:
    for node in tree.walk(body):
        if isinstance(node, tree.PointerAssign):
            yield node.target
        elif isinstance(node, tree.Allocation):
            yield node.object
        elif isinstance(node, tree.Deallocate):
            yield from node.objects
        elif isinstance(node, tree.IntrinsicCall) and node.name in ("move_alloc", "c_f_pointer"):
            yield from intrinsics.written_arguments(node)
        elif isinstance(node, tree.Call):
            for dummy, argument in zip(node.procedure.dummies, node.arguments, strict=False):
                if (dummy.pointer or dummy.allocatable) and dummy.intent in ("out", "inout"):
                    yield argument


def _mark_reassociated(node: Compute) -> None:
    """A kernel is given bounds and addresses by value, unless some kernel may change them. Then
    the descriptor itself goes to the device, with every clause that names the variable."""
    for item in _reassociated(node.body):
        if isinstance(item, tree.VariableRef) and is_mutable(item):
            entry = node.sharing.get(item.variable)
            if entry is not None and entry.attribute is Attribute.MAPPED:
                item.variable.marks["reassociated"] = True


def _skip_needless_copies(node: Compute) -> None:
    """What the body cannot change is not copied back."""
    changed = accesses.written([*node.body, *node.sharing.values()])
    calls = any(isinstance(n, tree.Call) and not n.procedure.pure for n in tree.walk(node.body))
    for each in node.maps:
        variable = root_of(each.object)
        is_reachable = tree.is_global(variable) or variable.target or variable.pointer
        may_change = variable in changed or (calls and is_reachable) or variable.storage is not None
        is_constant = variable.intent == "in" and not variable.pointer and is_direct(each.object)
        is_needless = is_constant or ("implicit" in each.flags and not may_change)
        if is_needless and "from" in each.flags and each.mapper is None:
            each.flags.remove("from")


def _note_uses(node: Compute) -> None:
    """For PYFLANG_TRACE=stale: which items are the kernel's inputs, and which its results."""
    first: dict[Path, accesses.Access] = {}
    last: dict[Path, accesses.Access] = {}
    for use in accesses.accesses([*node.sharing.values(), *node.body]):
        first.setdefault(_path(use.designator), use)
        last[_path(use.designator)] = use
    named = {_path(each.object) for each in node.maps}
    for part in _used_components(node):
        path = _path(part)
        if path in first and path not in named and path[:1] in named and is_direct(part):
            node.maps.append(Map(part.loc, part, ["if_present", "implicit", "traced"]))
    traced = {_path(each.object) for each in node.maps}
    inputs = {path[:n] for path, use in first.items() if use.reads for n in range(1, len(path))}
    results = {path[:1] for path, use in last.items() if use.writes and path not in traced}
    for each in node.maps:
        if (path := _path(each.object)) in first:
            each.flags += ["reads"] * first[path].reads + ["writes"] * last[path].writes
            continue
        each.flags += ["reads_part"] * (path in inputs)
        each.flags += ["writes"] * (path in results and each.mapper is not None)


def complete(node: Compute) -> None:
    """Once every variable has its attribute."""
    _mark_reassociated(node)
    _imply_components(node)
    _copy_private_originals(node)
    _skip_needless_copies(node)
    _note_uses(node)
    add_descriptors(node.maps)


def used_variables(node: Compute) -> dict[tree.Variable, Location]:
    sections = [entry.section for entry in node.sharing.values() if entry.section is not None]
    return references.free_variables([*node.body, *sections])


def covered_variables(node: Compute) -> set[tree.Variable]:
    """Those whose own storage, or a part of it, some clause maps."""
    return {root_of(each.object) for each in node.maps if is_direct(each.object)}


def translated_items(clause: syntax.Clause, ctx: Context) -> list[Map]:
    """Of `use_device` and its like. Any part that is present tells where the whole would be."""
    found = items(clause, ["if_present", "implicit"], ctx)
    for each in found:
        if any(part.subscripts for part in tree.parts(each.object)[:-1]):
            message = f"the parent of a component in '{clause.name}' cannot have subscripts"
            raise CompileError(each.loc, message)
    return found


def name_translated_components(node: Data) -> None:
    """Give each translated component a variable of its own, and have the body use that."""
    for each in node.translated:
        item = each.object
        if not isinstance(item, tree.ComponentRef):
            each.name = root_of(item)
            continue
        name = each.name = replace(item.component, name=spelling(item), marks={})
        path = _path(item)

        def rename(expr: tree.Node, name: tree.Variable = name, path: object = path) -> tree.Node:
            if isinstance(expr, tree.ComponentRef) and _path(expr) == path:
                return tree.VariableRef(expr.loc, expr.type, expr.shape, name, expr.subscripts)
            return expr

        rewrite(node.body, rename)


def rewrite(item: Any, change: Callable[[tree.Node], tree.Node]) -> Any:
    """In place, children first."""
    if isinstance(item, tree.Node) and not isinstance(item, tree.Constant):
        for each in fields(item):
            setattr(item, each.name, rewrite(getattr(item, each.name), change))
        return change(item)
    if isinstance(item, list):
        item[:] = [rewrite(element, change) for element in item]
    elif isinstance(item, dict):
        item.update({key: rewrite(value, change) for key, value in item.items()})
    return item


def spelling(expr: tree.Expr) -> str:
    return "%".join(variable.name for variable in _path(expr))
