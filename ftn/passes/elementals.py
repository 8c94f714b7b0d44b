"""An array operation as a nest of loops."""

from ftn.ir.builder import ONE, ZERO, Builder
from ftn.ir.core import Op, Region
from ftn.ir.dialects import fir, hlfir


def loop_nest(elemental: hlfir.Elemental, builder: Builder) -> Op:
    """The outermost loop, for the caller to place after the bounds that this appends."""
    ops = elemental.body.ops
    for index, extent in zip(elemental.body.args, elemental.extents, strict=True):
        body = Region(ops=ops)
        body.args = [index]
        bounds = [ZERO, builder.sub(extent, 1), ONE]
        ops = [fir.DoLoop(elemental.loc, bounds, (), [body], **elemental.attrs)]
    return ops[0]
