"""Strategies for steps and strides that are unknown, but likely to be one element."""

from collections.abc import Iterable

from ftn.ir.core import Const, Op, Value, constant_of
from ftn.ir.dialects import arith, fir, hlfir
from ftn.ir.effects import ANYWHERE
from ftn.passes.analysis.affine import unknowns
from ftn.passes.analysis.nest import Nest
from ftn.passes.loops.draft import Draft
from ftn.passes.loops.site import Site, is_worth_setting_up
from ftn.passes.loops.transformations.versioning import specialize
from ftn.support.linear import Linear

_LARGEST_BODY = 3000  # operations
_LARGEST_STEPPED = 80


def _first_stride(designate: hlfir.Designate) -> Value:
    """The first stride of the whole array, or a section's own if the section skips elements."""
    stride, whole = designate.triples[2], designate.base.op
    if isinstance(whole, hlfir.Designate) and whole.starts and stride in whole.triples[2::3]:
        return _first_stride(whole)
    return stride


def _is_multiple(stride: Value) -> bool:
    """Whether a stride is that of a later dimension, or of a section that skips elements."""
    product = stride.op
    return isinstance(product, arith.MulI) and any(
        constant_of(x) is not None for x in product.operands
    )


def unknown_strides(ops: Iterable[Op]) -> dict[Value, int]:
    """The first stride of each array that is loaded or stored, with the size of its elements."""
    strides: dict[Value, int] = {}
    for op in ops:
        if isinstance(op, fir.Access) and isinstance(designate := op.address.op, hlfir.Designate):
            stride = _first_stride(designate)
            if not isinstance(stride, Const) and not _is_multiple(stride):
                strides.setdefault(stride, op.type.size)
    return strides


def _only_unknown(nest: Nest, form: Linear) -> Value | None:
    found = list(unknowns(form))
    return (
        found[0]
        if len(found) == 1 and form == Linear.of(found[0]) and not nest.inputs(found[0])
        else None
    )


def _increments(nest: Nest) -> list[Value]:
    """The `inc` of `do i = 1, n, inc`, of `x(i * inc)`, and of `k = k + inc` with `x(k)`."""
    forms = nest.forms
    steps = [forms[nest.loop.step]]
    firsts = (next(iter(a.reference.subscripts.values()), None) for a in nest.accesses)
    # With more unknowns, it is rather a matrix laid out by hand: `x(j + i * n)`.
    simple = (form for form in firsts if form and len(form.terms) == 1)
    for part in dict.fromkeys(each for form in simple for each in unknowns(form)):
        source = part.op
        if isinstance(source, arith.MulI) and nest.index in nest.inputs(part):
            steps += (forms[factor] for factor in source.operands)
        elif isinstance(source, fir.Load) and not nest.inputs(source.address):
            updates = (store.op for store in nest.stores if store.op.address is source.address)
            steps += (forms[store.operands[0]] - Linear.of(part) for store in updates)
    return list(dict.fromkeys(filter(None, (_only_unknown(nest, step) for step in steps))))


def _is_tested(site: Site, increment: Value) -> bool:
    """Whether the procedure compares it with 1, and so has its own loop for that, like the BLAS."""
    source = increment.op
    return isinstance(source, fir.Load) and source.address in site.compared_with_one


def version_for_unit_steps(site: Site, loop: fir.DoLoop) -> Draft | None:
    nest = site.nest(loop)
    if (
        len(nest.around) > _LARGEST_STEPPED
        or not nest.is_understood
        or not is_worth_setting_up(loop)
    ):
        return None
    increments = _increments(nest)
    if not increments or any(_is_tested(site, each) for each in increments):
        return None
    draft = site.draft(loop)
    loop = draft.loop
    draft.enter(loop)
    nest = draft.nest(loop)
    expected = dict.fromkeys(filter(nest.is_outside, _increments(nest)), 1)
    if not expected:
        return None
    if _only_unknown(nest, nest.forms[loop.step]) in expected:
        expected[loop.step] = 1  # it may have been widened before the draft begins
    specialize(draft, loop, expected)
    draft.summary = "it has a version for a step of 1"
    return draft


def version_for_unit_strides(site: Site, loop: fir.DoLoop) -> Draft | None:
    nest = site.nest(loop)
    strides = [stride for stride in unknown_strides(nest.around) if not nest.inputs(stride)]
    if not strides or len(nest.around) > _LARGEST_BODY or ANYWHERE in nest.written:
        return None
    draft = site.draft(loop)
    loop = draft.loop
    if not all(map(nest.is_outside, strides)):
        draft.enter(loop)
    nest = Nest(loop)
    expected = {v: size for v, size in unknown_strides(nest.around).items() if nest.is_outside(v)}
    if not expected:
        return None
    specialize(draft, loop, expected).fallback = True
    draft.summary = "it has a version for contiguous arrays"
    return draft
