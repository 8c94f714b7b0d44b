"""`inline-recipes`: privatization. Copies are made, combined and ended inside their constructs.

    !$omp parallel firstprivate(x) reduction(+: s)        !$omp parallel
      s = s + x                                             x' = x;  s' = 0
    !$omp end parallel                            =>        s' = s' + x'
                                                            atomically, s = s + s'
                                                          !$omp end parallel

Lowering attaches a recipe for each variable, and this pass inlines its regions. It is always legal,
and must come before anything outlines a region.
"""

from collections.abc import Callable, Sequence
from functools import partial

from ftn.ir.builder import as_value
from ftn.ir.core import NULL, Address, Op, Region, Value, clone_region, free_values, walk
from ftn.ir.dialects import fir, par
from ftn.ir.dialects.func import Module
from ftn.ir.sweep import Sweep, keep
from ftn.ir.types import Type
from ftn.passes.threads import reassociation
from ftn.support.diagnostics import CompileError, Diagnostics
from ftn.support.options import Options
from ftn.support.records import record

_STORAGE_ALIGNMENT = 16


@record
class _Private:
    described: par.Private
    recipe: par.Recipe
    regions: dict[str, Region]
    original: Value
    allocator: Value | None
    copy: Value = NULL
    release: Callable[[], object] | None = None  # of storage that is not the recipe's own

    @property
    def is_reduction(self) -> bool:
        return "combiner" in self.regions

    @property
    def is_copied_in(self) -> bool:
        return "copy" in self.regions and bool(self.regions["copy"].ops)

    @property
    def value_type(self) -> Type | None:
        """Of a reduction whose recipe works on values."""
        type = self.recipe.type
        return None if type is self.original.type else type


def inline_recipes(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    recipes = {op.sym_name: op for op in module.body.ops if isinstance(op, par.Recipe)}
    if not recipes:
        return
    module.body.ops[:] = [op for op in module.body.ops if not isinstance(op, par.Recipe)]

    def expand(op: Op, sweep: Sweep) -> None:
        if isinstance(op, par.Privatizing) and op.privates:
            _privatize(op, sweep, _privates(op, recipes), options)
        else:
            keep(op, sweep)

    Sweep(module, {fir.ExtractValue: _extract}, expand).run()
    for function in module.body.ops:
        _drop_handles(function)


def _extract(op: fir.ExtractValue, sweep: Sweep) -> None:
    """A handle's members are used directly, so that they stay constants, or travel alone."""
    source = op.aggregate.op
    if isinstance(source, fir.Aggregate):
        sweep.replace(op.results, [source.members[op.index]])
    else:
        sweep.b.ops.append(op)


def _drop_handles(function: Op) -> None:
    ops = list(walk([function]))
    unused = {op.result for op in ops if isinstance(op, fir.Aggregate)}
    unused.difference_update(*[op.operands for op in ops if unused])
    for region in (region for op in ops if unused for region in op.regions):
        region.ops = [op for op in region.ops if not (op.results and op.result in unused)]


def _privates(op: par.Privatizing, recipes: dict[str, par.Recipe]) -> list[_Private]:
    listed = op.privates
    del op.privates
    found = []
    for described, original in zip(listed, op.operands[-len(listed) :], strict=True):
        recipe = recipes.get(described["recipe"].symbol)
        if recipe is None:
            raise CompileError(op.loc, f"there is no recipe '{described['recipe'].symbol}'")
        allocator = op.operands[described["allocator"]] if "allocator" in described else None
        found.append(_Private(described, recipe, recipe.roles, original, allocator))
    del op.operands[-len(listed) - sum(each.allocator is not None for each in found) :]
    return found


def _privatize(
    op: par.Privatizing, sweep: Sweep, privates: list[_Private], options: Options
) -> None:
    b, body = sweep.b, op.body
    copies = body.args[-len(privates) :]
    del body.args[-len(privates) :]
    snapshots: dict[int, Value] = {}
    for position, private in enumerate(privates):
        element = private.described.get("element")
        if element and private.is_copied_in and op.snapshot:
            alias = private.described.get("original_alias")
            snapshots[position] = b.load(element, private.original, alias)
        elif op.deferred and not (element or private.is_reduction):
            _create(sweep, private, outlives_function=True)
    b.ops.append(op)
    with sweep.refilling(body) as ops:
        for position, private in enumerate(privates):
            if position in snapshots:
                private.original = b.slot(snapshots[position])
            if private.copy is NULL:
                _create(sweep, private)
        sweep.replace(copies, [private.copy for private in privates])
        sweep.emit(ops)
        reduced = [private for private in privates if private.is_reduction]
        if reduced and options.reassociate_reductions:
            reassociation.permit(body, [_address(private.copy) for private in reduced])
        for private in reduced:
            _combine(sweep, private, op.levels or None)
        for private in reversed(privates):
            _destroy(sweep, private)


def _address(handle: Value) -> Value:
    return handle.op.members[0] if isinstance(handle.op, fir.Aggregate) else handle


def _apply(sweep: Sweep, region: Region, *args: Value) -> Value:
    """Code from a recipe counts as standing where its construct does."""
    region = clone_region(region)
    for op in walk(region.ops):
        op.loc = sweep.b.loc
    yielded = sweep.inline(region, *args)
    return yielded[0] if yielded else NULL


def _create(sweep: Sweep, private: _Private, outlives_function: bool = False) -> None:
    b, init, type = sweep.b, private.regions["init"], private.value_type
    if type is None:
        private.copy = _apply(sweep, init, private.original)
    else:
        is_read = init.args[0] in free_values(Region(ops=init.ops))
        private.copy = b.slot(
            _apply(sweep, init, b.load(type, private.original) if is_read else NULL)
        )
    if outlives_function or private.allocator is not None:
        _relocate(sweep, private)
    if private.is_copied_in:
        _apply(sweep, private.regions["copy"], private.original, private.copy)


def _relocate(sweep: Sweep, private: _Private) -> None:
    """Take the copy's storage from its allocator, or from the heap."""
    b, address = sweep.b, _address(private.copy)
    op = address.op
    assert isinstance(op, fir.Alloca | fir.AllocMem)
    size = as_value(op.size)
    align = as_value(max(private.described.get("align", 0), _STORAGE_ALIGNMENT))
    if private.allocator is None:
        op.operands = [Address("pyf_allocate"), size, b.where()]
        private.release = partial(b.runtime, "free", address)
    else:
        op.operands = [Address("pyf_allocate_private"), size, align, private.allocator, b.where()]
        private.release = partial(b.runtime, "pyf_free_private", address, private.allocator)
    op.become(fir.Call, fresh=True)


def _combine(sweep: Sweep, private: _Private, levels: Sequence[par.Level] | None) -> None:
    b, combiner, type = sweep.b, private.regions["combiner"], private.value_type
    alias = private.described.get("original_alias")
    if type is None:
        exclusive = Region()
        b.op(par.Exclusive if levels else par.Scope, (), (), [exclusive], levels=levels)
        with b.inside(exclusive):
            _apply(sweep, combiner, private.original, private.copy)
    elif levels:
        assert isinstance(private.recipe, par.ReductionRecipe)
        region, operator = clone_region(combiner), private.recipe.reduction_operator
        region.ops[-1].become(par.Yield)
        operands = private.original, b.load(type, private.copy)
        b.op(par.Reduce, operands, (), [region], levels=levels, operator=operator, alias=alias)
    else:
        values = b.load(type, private.original, alias), b.load(type, private.copy)
        b.store(_apply(sweep, combiner, *values), private.original, alias)


def _destroy(sweep: Sweep, private: _Private) -> None:
    region = private.regions["destroy"]
    if region.ops and private.value_type is None:
        if private.release is not None:
            region = clone_region(region)
            region.ops = [op for op in region.ops if not isinstance(op, fir.FreeMem)]
        _apply(sweep, region, private.copy)
    if private.release is not None:
        private.release()
