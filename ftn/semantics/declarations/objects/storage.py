"""Storage association: COMMON, EQUIVALENCE and the results of ENTRY points."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations import link_names
from ftn.semantics.declarations.derived.definitions import align
from ftn.semantics.declarations.objects import attributes
from ftn.semantics.declarations.objects.offsets import byte_offsets
from ftn.semantics.declarations.part import Part
from ftn.semantics.expressions.operands import analyze_expression, constant_integer
from ftn.semantics.fold import storage as representation
from ftn.semantics.tree import CommonBlock, Variable
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

# For each variable, those that EQUIVALENCE ties to it and how far after it each one starts.
_Ties = dict[Variable, list[tuple[Variable, int, Location]]]


def gather_common(stmt: syntax.Common, part: Part) -> None:
    marker = [syntax.Attribute(stmt.loc, "common")]
    for name, members in stmt.blocks:
        for member in members:
            attributes.describe(attributes.redeclared(member, [], part), None, marker, member)
        part.commons.append((name, members))


def gather_equivalence(stmt: syntax.Equivalence, part: Part) -> None:
    for objects in stmt.sets:
        for name in filter(None, map(syntax.base_name, objects)):
            declared = part.entity(name.name, name.loc)
            declared.attributes["equivalence"] = syntax.Attribute(name.loc, "equivalence")
        part.equivalences.append(objects)


def lay_out(part: Part) -> None:
    for name, members in part.commons:
        block = _common_block(name, part)
        for member in members:
            part.attempt(partial(_append, block, member, part.ctx))
    for entity, attribute in part.common_bindings:
        part.attempt(partial(_bind_common, entity, attribute, part))
    ties: _Ties = {}
    for objects in part.equivalences:
        part.attempt(partial(_tie, objects, ties, part.ctx))
    for variable in ties:
        if not variable.equivalenced:
            part.attempt(partial(_place, _tied_offsets(variable, ties, part.ctx), part))
    for block in part.scope.commons.values():
        link_names.claim_common(block, part.ctx)
        if ties:
            _mark_overlapping(block)


def _mark_overlapping(block: CommonBlock) -> None:
    """An array that is equivalenced to one member may reach over others."""
    furthest, end = None, 0
    for member in sorted(block.members, key=lambda member: member.offset):
        if furthest is not None and member.offset < end:
            member.equivalenced = furthest.equivalenced = True
        if (own_end := member.offset + (tree.storage_size(member) or 0)) > end:
            furthest, end = member, own_end


def _common_block(name: syntax.Name, part: Part) -> CommonBlock:
    commons = part.scope.commons
    if name.name not in commons:
        link_name = part.ctx.external_name(name.name) if name.name else link_names.BLANK_COMMON
        commons[name.name] = CommonBlock(name.name, name.loc, link_name=link_name, scope=part.scope)
    return commons[name.name]


def _append(block: CommonBlock, member: syntax.Entity, ctx: Context) -> None:
    variable = ctx.lookup(member.name, member.loc)
    if not isinstance(variable, Variable):
        raise CompileError(
            member.loc, f"'{member.name}' must be a variable to be in a common block"
        )
    if _has_allocatables(variable.type):
        message = f"'{member.name}' has allocatable components, so it cannot be in a common block"
        raise CompileError(member.loc, message)
    if tree.has_default_initialization(variable.type.derived) and not variable.pointer:
        message = f"'{member.name}' has default initialization, so it cannot be in a common block"
        raise CompileError(member.loc, message)
    append_to_common(block, variable)


def _has_allocatables(type: tree.Type) -> bool:
    components = type.derived.components if type.derived else ()
    return any(c.allocatable or (not c.pointer and _has_allocatables(c.type)) for c in components)


def append_to_common(block: CommonBlock, variable: Variable) -> None:
    """Each member is aligned, with padding before it if need be, as gfortran does."""
    variable.storage = block
    variable.offset = align(block.size, tree.storage_alignment(variable))
    block.size = variable.offset + (tree.storage_size(variable) or 0)
    block.members.append(variable)


def _bind_common(entity: syntax.Entity, attribute: syntax.Attribute, part: Part) -> None:
    block = part.scope.commons.get(entity.name.strip("/"))
    if block is None:
        raise CompileError(entity.loc, f"there is no common block {entity.name} here")
    if attribute.name == "bind":
        label = link_names.binding_label(attribute, block.name, part.ctx)
        block.link_name = label or block.link_name


def _tie(objects: list[syntax.Expr], ties: _Ties, ctx: Context) -> None:
    (first, first_offset), *others = [_equivalence_object(node, ctx) for node in objects]
    if not others:
        raise CompileError(objects[0].loc, "EQUIVALENCE needs at least two objects in each list")
    if any(other.protected != first.protected for other, _ in others):
        raise CompileError(objects[0].loc, "all of these objects must be PROTECTED, or none")
    for node, (other, offset) in zip(objects[1:], others, strict=True):
        ties.setdefault(first, []).append((other, first_offset - offset, node.loc))
        ties.setdefault(other, []).append((first, offset - first_offset, node.loc))


def _equivalence_object(node: syntax.Expr, ctx: Context) -> tuple[Variable, int]:
    name = syntax.base_name(node)
    variable = name and ctx.lookup(name.name, name.loc)
    if not isinstance(variable, Variable) or variable.parameter:
        raise CompileError(node.loc, "EQUIVALENCE can associate only variables")
    unfit = variable.dummy or variable.result or variable.pointer or variable.allocatable
    unfit = unfit or _has_allocatables(variable.type)
    if unfit or variable.cray_pointer or tree.storage_size(variable) is None:
        message = (
            f"'{variable.name}' has no fixed storage of its own, so EQUIVALENCE cannot name it"
        )
        raise CompileError(node.loc, message)
    if variable.residence is not None:
        attribute = variable.residence.upper()
        raise CompileError(node.loc, f"{attribute} data is not supported in EQUIVALENCE")
    if node is name:
        return variable, 0
    is_character = variable.type.category is tree.Category.CHARACTER
    if isinstance(node, syntax.Apply) and node.base is name and len(node.args) == 1:
        subscript = node.args[0]
        if variable.array and isinstance(subscript, syntax.Triplet) and is_character:
            # A substring of the whole array is that of its first element.
            start = subscript.lower and constant_integer(subscript.lower, ctx, "a position")
            return variable, ((start or 1) - 1) * variable.type.kind
        if variable.array and variable.rank > 1:
            # Fortran 66 counts the elements of any array with one subscript.
            element = constant_integer(subscript, ctx, "a subscript")
            return variable, (element - 1) * (tree.type_size(variable.type) or 0)
    if variable.array is None and not is_character:
        raise CompileError(node.loc, f"'{variable.name}' is not an array")
    designator = analyze_expression(node, ctx)
    if designator.shape or len(tree.parts(designator)) != 1:
        raise CompileError(node.loc, "EQUIVALENCE needs a name, an element or a substring")
    return variable, byte_offsets(designator, checked=False)[0]


def _tied_offsets(start: Variable, ties: _Ties, ctx: Context) -> dict[Variable, int]:
    """Where each variable that shares storage with `start` begins, counted from it."""
    offsets, pending = {start: 0}, [start]
    contradicted: Location | None = None
    for variable in pending:
        variable.equivalenced = True
        for other, distance, loc in ties[variable]:
            if other not in offsets:
                offsets[other] = offsets[variable] + distance
                pending.append(other)
            elif offsets[other] != offsets[variable] + distance:
                contradicted = loc
    if contradicted:
        ctx.diagnostics.error(contradicted, "this EQUIVALENCE contradicts another")
    return offsets


def _place(offsets: dict[Variable, int], part: Part) -> None:
    anchor = next((variable for variable in offsets if variable.storage), None)
    if anchor is not None and anchor.storage is not None:
        block, shift = anchor.storage, anchor.offset - offsets[anchor]
    else:
        first = next(iter(offsets))
        block = CommonBlock(first.name, first.loc, is_common=False, scope=part.scope)
        if link_names.is_module(part.scope):
            block.link_name = link_names.contained(part.scope, f"EQUIVALENCE_{first.name}")
        # Start far enough in for the most demanding member to be aligned.
        strictest = max(offsets, key=tree.storage_alignment)
        lead = offsets[strictest] - min(offsets.values())
        shift = align(lead, tree.storage_alignment(strictest)) - offsets[strictest]
    for variable, relative in offsets.items():
        offset = relative + shift
        if variable.storage is None:
            if block.is_common and tree.has_default_initialization(variable.type.derived):
                message = f"'{variable.name}' has default initialization, so cannot be in COMMON"
                raise CompileError(variable.loc, message)
            if offset < 0:
                message = f"EQUIVALENCE would put '{variable.name}' before its common block's start"
                raise CompileError(variable.loc, message)
            _join(block, variable, offset)
        elif variable.storage is not block or variable.offset != offset:
            message = f"EQUIVALENCE contradicts the place of '{variable.name}' in its common block"
            raise CompileError(variable.loc, message)


def _join(block: CommonBlock, variable: Variable, offset: int) -> None:
    variable.storage, variable.offset, variable.link_name = block, offset, None
    block.members.append(variable)
    block.size = max(block.size, offset + (tree.storage_size(variable) or 0))


def share_save(part: Part) -> None:
    """If one variable of an equivalence set is saved, all are."""
    if not part.equivalences:
        return
    shared = [v for v in part.scope.variables if v.storage and not v.storage.is_common]
    saved = {variable.storage for variable in shared if variable.save}
    for variable in shared:
        variable.save = variable.storage in saved


def check_initial_values(part: Part) -> None:
    """Variables that share storage must not start it at different values."""
    first: dict[tuple[object, ...], tuple[Variable, bytes]] = {}
    for variable in part.scope.variables if part.equivalences else ():
        for offset, scalar in _initial_scalars(variable) if variable.equivalenced else ():
            mine = representation.to_bytes(scalar)
            other, theirs = first.setdefault((variable.storage, offset), (variable, mine))
            if other is not variable and mine[: len(theirs)] != theirs[: len(mine)]:
                message = f"'{variable.name}' shares storage with '{other.name}', which starts at"
                raise CompileError(scalar.loc, f"{message} another value")


def _initial_scalars(variable: Variable) -> Iterator[tuple[int, tree.Constant]]:
    """Each with its offset in the variable's storage."""
    items = [tree.DataItem(0, variable.init)] if variable.init else variable.data
    if not items and variable.type.derived is not None:
        parts = variable.type.derived.components
        items = [tree.DataItem(each.offset, each.init) for each in parts if each.init]
    for item in items:
        value = item.value
        if isinstance(value, tree.Constant) and value.type.is_intrinsic and not value.shape:
            yield variable.offset + item.offset, value


def associate_results(function: tree.Procedure) -> None:
    """Results that are alike become one variable; those that differ share storage."""
    scope = function.inner
    assert scope is not None
    results = [each.result for each in (function, *function.entries) if each.result]
    is_text = all(result.type.category is tree.Category.CHARACTER for result in results)
    if is_text and len({tree.constant_length(r.type) for r in results}) > 1 and not scope.parent:
        for result in results:  # each caller says which length it expects
            result.type = replace(result.type, length=tree.Length.ASSUMED)
    distinct: dict[tuple[object, ...], Variable] = {}
    for procedure, result in zip((function, *function.entries), results, strict=True):
        if result.erroneous:
            return
        form = tree.declared_shape(result), result.pointer, result.allocatable
        key = str(result.type), tree.constant_length(result.type), form
        kept = distinct.setdefault(key, result)
        if kept is not result:
            procedure.result = scope.names[result.name] = kept
            if result in scope.variables:
                scope.variables.remove(result)
    if len(distinct) == 1:
        return
    block = CommonBlock(function.name, function.loc, is_common=False, scope=scope)
    for result in distinct.values():
        if result.array or result.pointer or result.allocatable or not tree.storage_size(result):
            raise CompileError(result.loc, "the results of a function's entries differ too much")
        result.equivalenced = True
        _join(block, result, 0)
