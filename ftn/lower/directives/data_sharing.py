"""Private copies of variables, in three steps: collect, privatize, finish."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

from ftn.ir.aliasing import POINTERS, TARGETS, AliasClass, temporary_class
from ftn.ir.builder import ONE
from ftn.ir.core import NULL, Kind, Region, Value
from ftn.ir.dialects import hlfir
from ftn.ir.types import PTR, Type
from ftn.lower.checking import undefined
from ftn.lower.context import Context
from ftn.lower.directives.environment import remembering
from ftn.lower.directives.recipes import writing as recipes
from ftn.lower.directives.recipes.handles import Handle
from ftn.lower.entities import Dim, Entity, Mutable, Storage, entity_of
from ftn.lower.objects import descriptors, lifetime, structures
from ftn.semantics import tree
from ftn.semantics.directives.nodes import Attribute, DeclaredReduction, Sharing, may_reallocate
from ftn.semantics.tree import VariableRef

_COPIED_IN = (Attribute.FIRSTPRIVATE, Attribute.LINEAR)


@dataclass(slots=True)
class Copy:
    """`part` is what gets copied: the `original`, or else its data or a section of that."""

    entry: Sharing
    original: Storage
    part: Storage
    handle: Handle
    is_present: Value | None
    alias: AliasClass | None
    private: Storage | None = None  # the copy of `part`


class DataSharingProcessor:
    def __init__(self, ctx: Context, entries: Iterable[Sharing], dialect: str = "omp") -> None:
        """Step 1: collect the variables that get copies."""
        self._ctx = ctx
        self._dialect = dialect
        self.entries = [entry for entry in entries if entry.has_copy]
        self.variables = {entry.variable for entry in self.entries}
        self.copies: list[Copy] = []

    @property
    def finish_overwrites_source(self) -> bool:
        """Whether step 3 writes an original that step 2 reads."""
        return any(map(_is_read_then_written, self.entries))

    @contextmanager
    def privatize(
        self,
        kind: type[Kind],
        operands: Sequence[Value] = (),
        arg_types: Sequence[Type] = (),
        /,
        **attrs: Any,
    ) -> Iterator[Kind]:
        """Step 2: make an operation that has the copies' recipes, and lower into its region."""
        ctx, b = self._ctx, self._ctx.b
        b.module.directives = True
        self.copies = [_prepare(ctx, entry) for entry in self.entries]
        operands = list(operands)
        privates = [self._describe(copy, operands) for copy in self.copies]
        originals = [copy.handle.pack(b, copy.part) for copy in self.copies]
        body = Region([*arg_types, *(value.type for value in originals)])
        op = b.op(kind, [*operands, *originals], (), [body], privates=privates or None, **attrs)
        with ctx.inside(body), remembering(ctx, in_construct=True):
            storages = {}
            for copy, handle in zip(self.copies, body.args[len(arg_types) :], strict=True):
                copy.private = _private(ctx, copy, copy.handle.address(b, handle))
                if "undefined" in ctx.options.checks:
                    _mark_undefined(ctx, copy)
                if copy.entry.attribute is not Attribute.TASK_REDUCTION:
                    storages[copy.entry.variable] = _standing_for_original(ctx, copy, copy.private)
            with ctx.binding(storages):
                yield op

    def _describe(self, copy: Copy, operands: list[Value]) -> dict[str, Any]:
        ctx, entry, handle = self._ctx, copy.entry, copy.handle
        if entry.operator is None:
            recipe = recipes.private(ctx, self._dialect, handle, entry.attribute in _COPIED_IN)
        else:
            type = entry.variable.type
            recipe = recipes.reduction(ctx, self._dialect, handle, type, entry.operator)
        described = {
            "recipe": recipe,
            "name": entry.variable.name,
            "alias": copy.alias,
            "original_alias": copy.part.alias,
            "element": handle.element,
        }
        if entry.allocator is not None:
            described |= {"allocator": len(operands), "align": entry.alignment or None}
            operands.append(ctx.index(entry.allocator))
        return {key: value for key, value in described.items() if value is not None}

    def finish(self, is_last: Value) -> None:
        """Step 3: copy out, where the last iteration ran. The copies end with the region."""
        leaving = [
            copy
            for copy in self.copies
            if (copy.entry.last and copy.entry.modifier != "conditional")
            or copy.entry.attribute is Attribute.LINEAR
        ]
        if leaving:
            with self._ctx.if_(is_last):
                for copy in leaving:
                    copy_out(self._ctx, copy)


def _mark_undefined(ctx: Context, copy: Copy) -> None:
    entry, private = copy.entry, copy.private
    is_fresh = entry.attribute is Attribute.PRIVATE and copy.is_present is None
    if is_fresh and isinstance(private, Entity):
        undefined.mark(ctx, private)


def copy_out(ctx: Context, copy: Copy) -> None:
    assert copy.private is not None
    with ctx.if_(copy.is_present) if copy.is_present else nullcontext():
        recipes.assign(ctx, copy.part, copy.private)


def copy_between_threads(ctx: Context, target: Storage, source: Storage) -> None:
    """As `copyin` and `copyprivate` do."""
    with ctx.if_(ctx.b.compare("/=", target.address, source.address)):
        recipes.assign(ctx, target, source)


def _is_read_then_written(entry: Sharing) -> bool:
    variable, operator = entry.variable, entry.operator
    has_allocations = structures.needs(variable.type.derived, "release")
    if isinstance(operator, DeclaredReduction):
        return has_allocations or operator.omp_orig in tree.variables_in(operator.initializer)
    is_read = entry.attribute in _COPIED_IN or variable.allocatable or has_allocations
    return is_read and (entry.last or entry.attribute is Attribute.LINEAR)


def _needs_no_original(entry: Sharing) -> bool:
    variable = entry.variable
    return tree.is_plain_scalar(variable) and not (variable.optional or entry.uses_original)


def _prepare(ctx: Context, entry: Sharing) -> Copy:
    b, variable = ctx.b, entry.variable
    original = entity_of(b, variable.type) if _needs_no_original(entry) else ctx.storage(variable)
    extras: dict[str, Value] = {}
    if variable.optional:
        extras["present"] = b.not_null(original.address)
    part = original
    if entry.section is not None:
        part = ctx.entity(entry.section)
    elif entry.operator is not None and not may_reallocate(entry.operator):
        part = descriptors.read(ctx, original, variable.optional)
        if isinstance(original, Mutable):
            extras["present"] = b.not_null(part.address)
    if entry.attribute is Attribute.IN_REDUCTION:
        if isinstance(part, Entity):
            part = lifetime.shaped(ctx, part, part.extents, [dim.lower for dim in part.dims])
        if isinstance(entry.operator, DeclaredReduction):
            extras["omp_orig"] = b.runtime("pyf_reduction_original", part.address)
        part = replace(part, address=b.runtime("pyf_reduction_target", part.address))
    if entry.modifier == "inscan" and variable in (before := ctx.around.scan_originals or {}):
        extras["omp_orig"] = before[variable]
    if isinstance(entry.operator, DeclaredReduction) and ctx.frame is not None:
        extras["chain"] = ctx.frame.address
    alias: AliasClass | None = temporary_class(variable.name)
    if variable.volatile or variable.asynchronous:
        alias = None
    elif variable.target or variable.pointer:
        alias = TARGETS
    return Copy(entry, original, part, Handle(part, extras), extras.get("present"), alias)


def _private(ctx: Context, copy: Copy, address: Value) -> Storage:
    b, part, variable = ctx.b, copy.part, copy.entry.variable
    address = b.value(hlfir.Declare, PTR, address, variable=variable.name)
    if copy.is_present is not None:
        address = b.select(copy.is_present, address, NULL)
    if isinstance(part, Mutable):
        return _mutable(part, address, copy.alias)
    entity = lifetime.shaped(ctx, part, part.extents, [dim.lower for dim in part.dims])
    return replace(entity, address=address, alias=copy.alias, volatile=variable.volatile)


def _mutable(model: Mutable, address: Value, alias: AliasClass | None) -> Mutable:
    is_reachable = alias == TARGETS and model.variable.target
    own = POINTERS if is_reachable else alias and temporary_class(model.variable.name).descriptor
    return replace(model, address=address, alias=own, data_alias=alias)


def _standing_for_original(ctx: Context, copy: Copy, private: Storage) -> Storage:
    """What the variable's name means in the region."""
    if copy.part is copy.original or isinstance(private, Mutable):
        return private
    section, original = copy.entry.section, copy.original
    if isinstance(section, VariableRef):
        private = replace(private, dims=_section_dims(ctx, section, private))
    if isinstance(original, Entity):
        return private
    mutable = descriptors.new_mutable(ctx, original.variable, original.length)
    mutable = _mutable(original, mutable.address, copy.alias)
    descriptors.associate(ctx, mutable, private)
    if original.variable.optional:
        mutable.address = ctx.b.select(ctx.b.not_null(original.address), mutable.address, NULL)
    return mutable


def _section_dims(ctx: Context, section: VariableRef, private: Entity) -> list[Dim]:
    """Bounds under which the array's own subscripts reach the copy of its section."""
    whole = descriptors.read(ctx, ctx.storage(section.variable))
    copied, dims = iter(private.dims), []
    for subscript, dim in zip(section.subscripts or (), whole.dims, strict=True):
        if isinstance(subscript, tree.Triplet):
            lower = ctx.index(subscript.lower) if subscript.lower else dim.lower
            dims.append(next(copied)._replace(lower=lower))
        else:
            stride = ctx.b.mul(dims[-1].stride, dims[-1].extent) if dims else private.size
            dims.append(Dim(ctx.index(subscript), ONE, stride))
    return dims
