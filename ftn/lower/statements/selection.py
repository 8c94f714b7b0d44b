"""ASSOCIATE and the SELECT constructs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ftn.ir.builder import FALSE, ONE, TRUE, as_value
from ftn.ir.core import Label, Value, constant_of
from ftn.ir.dialects import cf
from ftn.lower.context import Context
from ftn.lower.entities import Dim, Entity, Mutable, Storage, byte_size, entity_of, lower_bound
from ftn.lower.objects import descriptors, parameterized, type_info
from ftn.lower.statements.control import exitable
from ftn.lower.values import arrays, characters, designators
from ftn.semantics import tree
from ftn.semantics.tree import ArrayForm, Category

Bound = int | str | None


def _selected(ctx: Context, selector: tree.Expr) -> Entity:
    value = ctx.lower(selector)
    # A function's result and a constructor are temporaries already; other values may be views.
    is_own = isinstance(selector, tree.Call | tree.ArrayConstructor | tree.StructureConstructor)
    if isinstance(value, Entity) and (is_own or tree.is_variable(selector)):
        if tree.whole_object(selector) is None:
            return value
        lowers = [lower_bound(ctx.b, dim) for dim in value.dims]
        return descriptors.with_lower_bounds(value, lowers)
    return arrays.copy_of(ctx, value, selector.type)


def lower_associate(node: tree.Associate, ctx: Context) -> None:
    storages = {name: _selected(ctx, name.selector) for name in node.variables if name.selector}
    with exitable(ctx, node.construct), ctx.binding(storages):
        ctx.lower_block(node.body)


def _case_values(
    ctx: Context, node: tree.SelectCase
) -> tuple[Value | Entity, list[Sequence[tuple[Bound, Bound]]]]:
    """The selector and the ranges of each case. Single characters are taken as their codes."""
    b, expr = ctx.b, characters.untrimmed(node.selector)
    ranges: list[Sequence[tuple[Bound, Bound]]] = [case.ranges for case in node.cases]
    if expr.type.category is not Category.CHARACTER:
        value = ctx.evaluate(expr)
        return b.convert(value, ONE.type) if value.type.bits == 1 else value, ranges
    text = ctx.entity(expr)
    bounds = [bound for pairs in ranges for pair in pairs for bound in pair]
    if constant_of(text.size) != 1 or any(isinstance(s, str) and len(s) != 1 for s in bounds):
        return text, ranges
    codes = {bound: ord(bound) if isinstance(bound, str) else None for bound in bounds}
    code = b.convert(characters.code_at(ctx, text), ONE.type, unsigned=True)
    return code, [[(codes[low], codes[high]) for low, high in pairs] for pairs in ranges]


def lower_select_case(node: tree.SelectCase, ctx: Context) -> None:
    b, end = ctx.b, Label()
    labels = [Label() for _ in node.cases]
    pairs = list(zip(node.cases, labels, strict=True))
    default = next((label for case, label in pairs if not case.ranges), end)
    selector, ranges = _case_values(ctx, node)

    def compare(relation: str, bound: Bound) -> Value:
        if bound is None:
            return TRUE
        if isinstance(selector, Value):
            return b.compare(relation, selector, int(bound))
        text = characters.literal(ctx, str(bound), selector.type)
        return characters.compare(ctx, relation, selector, text)

    exact: dict[int, Label] = {}
    for of_case, label in zip(ranges, labels, strict=True):
        for low, high in of_case:
            if isinstance(selector, Value) and low == high and low is not None:
                if abs(2 * int(low) + 1) < 1 << selector.type.bits:
                    exact[int(low)] = label
            elif low == high:
                b.branch_if(compare("==", low), label)
            else:
                b.branch_if(b.and_(compare(">=", low), compare("<=", high)), label)
    if isinstance(selector, Value) and exact:
        b.op(cf.Switch, (selector,), targets=[default, *exact.values()], cases=list(exact))
    else:
        b.branch(default)
    with exitable(ctx, node.construct):
        for case, label in pairs:
            b.label(label)
            ctx.lower_block(case.body)
            b.branch(end)
        b.label(end)


def _lower_guards(
    ctx: Context,
    node: tree.SelectType | tree.SelectRank,
    guards: Sequence[tree.Guard],
    matches: Callable[[tree.Variable], Value],
    view: Callable[[tree.Guard], Storage],
) -> None:
    """Run the block of the first of `guards` that matches."""
    end = Label()
    with exitable(ctx, node.construct):
        for guard in guards:
            with ctx.b.if_(TRUE if guard.default else matches(guard.variable)):
                with ctx.binding({guard.variable: view(guard)}):
                    ctx.lower_block(guard.body)
                ctx.b.branch(end)
        ctx.b.label(end)


def _generality(guard: tree.Guard) -> tuple[bool, bool, int]:
    """TYPE IS comes first, then CLASS IS from the most extended type down, then the default."""
    depth = len(list(tree.ancestry(guard.variable.type.derived)))
    return guard.default, guard.variable.type.polymorphic, -depth


def lower_select_type(node: tree.SelectType, ctx: Context) -> None:
    b, selector = ctx.b, _selected(ctx, node.selector)
    dynamic = type_info.of_possibly_unallocated(ctx, selector)

    def matches(variable: tree.Variable) -> Value:
        wanted = type_info.of_type(ctx, variable.type)
        if variable.type.polymorphic:
            return b.runtime("pyf_extends", dynamic, wanted)
        return b.compare("==", dynamic, wanted)

    def view(guard: tree.Guard) -> Entity:
        type = guard.variable.type
        if type.is_open and not guard.default:
            seen = replace(selector, type=type, lengths=None)
            has_element = b.compare("/=", byte_size(b, selector), 0)
            lengths = list(parameterized.lengths_if(ctx, has_element, seen))
            lengths[: len(selector.lengths or ())] = selector.lengths or ()
            return replace(
                seen, lengths=lengths, type_info=seen.type_info if type.polymorphic else None
            )
        if type.polymorphic:
            return replace(selector, type=type)
        is_text = type.category is Category.CHARACTER
        form = entity_of(b, type, length=b.div(selector.size, type.kind) if is_text else None)
        dims = list(selector.dims)
        if dims and selector.contiguous:
            dims[0] = dims[0]._replace(stride=form.size)
        return replace(
            selector, type=type, size=form.size, length=form.length, type_info=None, dims=dims
        )

    _lower_guards(ctx, node, sorted(node.guards, key=_generality), matches, view)


def lower_select_rank(node: tree.SelectRank, ctx: Context) -> None:
    b, storage = ctx.b, designators.lower_storage(ctx, node.selector)
    selector = descriptors.read(ctx, storage)
    descriptor = selector.descriptor
    assert descriptor is not None
    rank = descriptors.read_rank(ctx, descriptor)

    def last_extent_is_unknown() -> Value:
        return b.compare("==", descriptors.read_dim(ctx, descriptor, b.sub(rank, 1)).extent, -1)

    can_be_assumed_size = b.compare(">", rank, 0 if isinstance(storage, Entity) else tree.MAX_RANK)
    is_assumed_size = b.choose(can_be_assumed_size, last_extent_is_unknown, lambda: FALSE)

    def matches(variable: tree.Variable) -> Value:
        if tree.has_form(variable, ArrayForm.ASSUMED_SIZE):
            return is_assumed_size
        return b.and_(b.compare("==", rank, variable.rank), b.not_(is_assumed_size))

    def view(guard: tree.Guard) -> Storage:
        variable = guard.variable
        if guard.default:
            return storage
        if isinstance(storage, Mutable):
            return replace(storage, variable=variable)
        if tree.has_form(variable, ArrayForm.ASSUMED_SIZE):
            return selector.at(selector.address, [Dim(ONE, as_value(-1), selector.size)])
        dims = [descriptors.read_dim(ctx, descriptor, i) for i in range(variable.rank)]
        dims = [dim._replace(lower=ONE) for dim in dims]
        return selector.at(selector.address, dims, selector.contiguous or not dims)

    _lower_guards(ctx, node, sorted(node.guards, key=lambda guard: guard.default), matches, view)
