"""Recipes: how to make, copy, combine and end a private object, once for each kind of object."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from weakref import WeakKeyDictionary

from ftn.ir.builder import TRUE
from ftn.ir.core import Address, Region, Value
from ftn.ir.dialects import acc, fir, omp
from ftn.ir.types import Type
from ftn.lower.context import Cleanups, Context, Frame, ModuleContext
from ftn.lower.directives.recipes.handles import Handle, presence
from ftn.lower.entities import (
    Entity,
    Mutable,
    Storage,
    byte_size,
    element_at,
    from_memory,
    load,
    store,
    to_memory,
)
from ftn.lower.intrinsics.reduction_operators import combine, identity
from ftn.lower.objects import assigning, descriptors, lifetime, parameterized, structures
from ftn.semantics import tree
from ftn.semantics.directives.nodes import DeclaredReduction, may_reallocate
from ftn.support.source import NOWHERE

Operator = str | DeclaredReduction

_LABELS: WeakKeyDictionary[ModuleContext, dict[DeclaredReduction, str]] = WeakKeyDictionary()


class _Writer:
    """Fills the regions of one recipe."""

    def __init__(self, outer: Context, dialect: str, handle: Handle) -> None:
        self.ctx = Context(outer.module)
        self.regions: list[Region] = []
        self._places = outer.frame.places if outer.frame else {}
        self._terminator = omp.Yield if dialect == "omp" else acc.Yield
        self._handle = handle
        self._is_on_heap = False

    @contextmanager
    def region(self, type: Type, count: int) -> Iterator[list[Value]]:
        self.regions.append(Region([type] * count))
        with self.ctx.b.inside(self.regions[-1]) as args:
            yield args

    def end(self, *values: Value) -> None:
        self.ctx.b.op(self._terminator, values)

    @contextmanager
    def _if_present(self, extras: dict[str, Value]) -> Iterator[None]:
        if "chain" in extras:
            self.ctx.frame = Frame(self._places, extras["chain"])
        is_present = presence(extras)
        with self.ctx.temporaries() if is_present is TRUE else self.ctx.if_(is_present):
            yield

    @contextmanager
    def init(self) -> Iterator[tuple[Storage, Storage]]:
        """Gives the original, and raw storage like it."""
        ctx, b = self.ctx, self.ctx.b
        with self.region(self._handle.type, 1) as (argument,):
            original, extras = self._handle.unpack(b, argument)
            # In a task reduction or a scan, the handle is of a total that is still changing.
            original = replace(original, address=extras.get("omp_orig", original.address))
            # The storage outlives this region: `destroy` frees it.
            ctx.cleanups.append(Cleanups())
            if isinstance(original, Mutable):
                copy: Storage = descriptors.new_mutable(ctx, original.variable, original.length)
            else:
                copy = replace(lifetime.temporary(ctx, original, original.extents), alias=None)
            self._is_on_heap = bool(ctx.cleanups.pop().actions)
            with self._if_present(extras):
                yield original, copy
            self.end(self._handle.pack(b, copy, extras))

    @contextmanager
    def pair(self, yields_first: bool) -> Iterator[tuple[Storage, Storage]]:
        """A region that takes the original and the copy."""
        b = self.ctx.b
        with self.region(self._handle.type, 2) as (first, second):
            original, extras = self._handle.unpack(b, first)
            with self._if_present(extras):
                yield original, self._handle.unpack(b, second)[0]
            self.end(*[first] * yields_first)

    def destroy(self) -> None:
        b = self.ctx.b
        with self.region(self._handle.type, 1) as (argument,):
            copy, extras = self._handle.unpack(b, argument)
            if isinstance(copy, Mutable):
                needs_ending = copy.variable.allocatable
            else:
                needs_ending = lifetime.needs_destroying(copy.type)
            if needs_ending:
                with self._if_present(extras):
                    lifetime.destroy(self.ctx, copy)
            if self._is_on_heap:
                b.op(fir.FreeMem, (copy.address,))
            self.end()
        if not (needs_ending or self._is_on_heap):
            self.regions.pop()


def private(ctx: Context, dialect: str, handle: Handle, is_copied: bool) -> Address:
    kind = "firstprivate" if is_copied else "private"
    name = f"{dialect}.{kind}.{handle.name}"
    if not ctx.module.first_use(name):
        return Address(name)
    writer = _Writer(ctx, dialect, handle)
    inner = writer.ctx
    with writer.init() as (original, copy):
        if not is_copied:
            lifetime.create_like(inner, copy, original)
        elif isinstance(copy, Entity) and _has_own_assignment(copy):
            lifetime.initialize(inner, copy)
    if is_copied:
        with writer.pair(yields_first=False) as (original, copy):
            _copy_in(inner, copy, original)
    writer.destroy()
    if dialect == "omp":
        if not is_copied and len(writer.regions) > 1:
            writer.regions.insert(1, Region())
        ctx.b.symbol(omp.Private, name, *writer.regions, type=handle.type, kind=kind)
    else:
        recipe = acc.FirstprivateRecipe if is_copied else acc.PrivateRecipe
        ctx.b.symbol(recipe, name, *writer.regions, type=handle.type)
    return Address(name)


def _as_variable(storage: Storage) -> tree.Variable:
    if isinstance(storage, Mutable):
        return storage.variable
    bounds: list[tree.Expr | None] = [None] * len(storage.dims)
    array = tree.ArraySpec(tree.ArrayForm.ASSUMED_SHAPE, bounds, bounds) if bounds else None
    return tree.Variable("", NOWHERE, storage.type, array)


def _has_own_assignment(storage: Storage) -> bool:
    """Whether its type, or that of a component, is bound to a defined assignment."""
    variable = _as_variable(storage)
    is_bound = structures.defined_assignment(variable) is not None
    return not variable.pointer and (is_bound or structures.needs(variable.type.derived, "assign"))


def assign(ctx: Context, target: Storage, source: Storage) -> None:
    """As every clause copies a value."""
    if _has_own_assignment(target):
        structures.assign_as_component(ctx, _as_variable(target), target, source)
    else:
        assigning.assign(ctx, target, source)


def _copy_in(ctx: Context, copy: Storage, original: Storage) -> None:
    if _has_own_assignment(copy):
        assign(ctx, copy, original)
    elif isinstance(copy, Entity):
        lifetime.construct(ctx, copy, descriptors.read(ctx, original))
    elif copy.variable.pointer:
        assigning.assign(ctx, copy, original)
    else:
        lifetime.copy_allocation(ctx, copy, descriptors.read(ctx, original))


def reduction(
    ctx: Context, dialect: str, handle: Handle, type: tree.Type, operator: Operator
) -> Address:
    built_in = operator if isinstance(operator, str) else None
    label = operator if isinstance(operator, str) else _label(ctx, operator)
    if type.category is tree.Category.UNSIGNED and built_in in ("max", "min"):
        label = built_in = f"u{label}"  # the IR's integers have no sign of their own
    name = f"{dialect}.reduction.{label}.{handle.name}"
    if ctx.module.first_use(name):
        writer = _Writer(ctx, dialect, handle)
        if isinstance(operator, str) and handle.element:
            _by_value(writer, operator, type, handle.element)
        else:
            _by_reference(writer, operator)
        recipe = omp.DeclareReduction if dialect == "omp" else acc.ReductionRecipe
        recipe_type = writer.regions[0].args[0].type
        ctx.b.symbol(recipe, name, *writer.regions, type=recipe_type, reduction_operator=built_in)
    return Address(name)


def _label(ctx: Context, operator: DeclaredReduction) -> str:
    """Different scopes may declare different reductions under one identifier."""
    labels = _LABELS.setdefault(ctx.module, {})
    return labels.setdefault(operator, f"declared{len(labels)}")


def _by_value(writer: _Writer, operator: str, type: tree.Type, element: Type) -> None:
    b = writer.ctx.b
    with writer.region(element, 1):
        writer.end(to_memory(b, identity(operator, type, b), type))
    with writer.region(element, 2) as args:
        x, y = (from_memory(b, value, type) for value in args)
        writer.end(to_memory(b, combine(operator, type, x, y, b), type))


@contextmanager
def _elements(ctx: Context, *arrays: Storage) -> Iterator[list[Entity]]:
    entities = [descriptors.read(ctx, array) for array in arrays]
    with ctx.for_each(entities[0].extents, ordered=True) as indices:
        yield [element_at(ctx.b, entity, indices) for entity in entities]


def _operands(
    ctx: Context, operator: Operator, *arrays: Storage
) -> AbstractContextManager[Sequence[Storage]]:
    if may_reallocate(operator):
        return nullcontext(arrays)
    if isinstance(operator, DeclaredReduction) and operator.omp_out.array is not None:
        return nullcontext([descriptors.read(ctx, array) for array in arrays])
    return _elements(ctx, *arrays)


def _binding(ctx: Context, storages: dict[tree.Variable, Storage]) -> AbstractContextManager[None]:
    """Of the special variables of a declared reduction."""
    for variable, storage in storages.items():
        if variable.type.is_open and isinstance(storage, Entity) and not storage.type.is_open:
            storages[variable] = parameterized.opened(ctx, storage)
    return ctx.binding(storages)


def _by_reference(writer: _Writer, operator: Operator) -> None:
    ctx = writer.ctx
    with writer.init() as (original, copy):
        lifetime.create_like(ctx, copy, original)
        with _operands(ctx, operator, original, copy) as (original, copy):
            if isinstance(operator, str):
                _apply(ctx, operator, descriptors.read(ctx, copy), None)
            elif operator.initializer:
                with _binding(ctx, {operator.omp_orig: original, operator.omp_priv: copy}):
                    ctx.lower_block(operator.initializer)
            elif not structures.needs(operator.type.derived, "release"):
                data = descriptors.read(ctx, copy)
                is_text = data.type.category is tree.Category.CHARACTER and data.type.kind == 1
                ctx.b.fill(data.address, ord(" ") * is_text, byte_size(ctx.b, data))
                lifetime.initialize_like(ctx, data, descriptors.read(ctx, original))
    with writer.pair(yields_first=True) as pair, _operands(ctx, operator, *pair) as (out, into):
        if isinstance(operator, str):
            _apply(ctx, operator, descriptors.read(ctx, out), descriptors.read(ctx, into))
        else:
            with _binding(ctx, {operator.omp_out: out, operator.omp_in: into}):
                ctx.lower_block(operator.combiner)
    writer.destroy()


def _apply(ctx: Context, operator: str, target: Entity, operand: Entity | None) -> None:
    """Combine with `operand`, or without one set to the identity; a structure by its components."""
    b, type = ctx.b, target.type
    if type.derived is not None:
        for component in (each for each in type.derived.components if not each.type_parameter):
            parts = [structures.component(ctx, e, component) for e in (target, operand or target)]
            with _elements(ctx, *parts) as (part, other):
                _apply(ctx, operator, part, operand and other)
    elif operand is None:
        store(b, identity(operator, type, b), target)
    else:
        store(b, combine(operator, type, load(b, target), load(b, operand), b), target)
