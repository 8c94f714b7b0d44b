"""A strategy for arrays whose stride is unknown: a version of the loop for contiguous ones."""

from collections.abc import Iterable

from ftn.ir.core import Const, Op, Value, constant_of
from ftn.ir.dialects import arith, fir, hlfir
from ftn.ir.effects import ANYWHERE
from ftn.passes.analysis.nest import Nest
from ftn.passes.loops.draft import Draft
from ftn.passes.loops.site import Site
from ftn.passes.loops.transformations.versioning import specialize

_LARGEST_BODY = 3000  # operations


def _first_stride(designate: hlfir.Designate) -> Value:
    """Of the array that a section is of, unless the section skips elements."""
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
