"""Induction variable substitution, for a scalar that holds the index of the iteration before.

    last = n                             a(1) = b(n)
    do i = 1, n                          do i = 2, n
      a(i) = b(last)           =>          a(i) = b(i - 1)
      last = i                           end do

It is legal if the loop sets the scalar unconditionally, and its first iteration runs apart.
"""

from collections.abc import Iterator

from ftn.ir.core import Region, substitute
from ftn.ir.dialects import fir
from ftn.passes.analysis.nest import Access, Nest
from ftn.passes.analysis.privatization import scalars
from ftn.passes.loops.draft import Draft, evaluate, unit_step
from ftn.passes.loops.transformations.splitting import peel
from ftn.support.linear import Linear


def wrap_arounds(nest: Nest) -> Iterator[tuple[Access, Linear]]:
    """Each load of a wrap-around scalar, with the value that the iteration later stores to it."""
    for accesses in scalars(nest):
        load, store = accesses[0], [access for access in accesses if access.is_store][-1]
        fits_an_index = load.op.type.is_integer and load.op.type.bits <= 64
        if not load.is_store and fits_an_index and len(store.around) == 1:
            form = nest.forms[store.op.operands[0]]
            if nest.is_affine(form, nest.index) and len(load.around) == 1:
                yield load, form


def substitute_wrap_arounds(draft: Draft, loop: fir.DoLoop) -> None:
    nest, step = draft.nest(loop), unit_step(loop)
    found, before = list(wrap_arounds(nest)), Linear.of(loop.index) - step
    peel(draft, loop, 1, at_start=True).fallback = True
    with draft.replacing(loop) as b:
        b.append(loop)
        with b.inside(Region()):
            for load, form in found:
                value = evaluate(b, form.substituted(loop.index, before))
                if value.type is not load.op.type:
                    value = b.value(fir.Convert, load.op.type, value, exact=True)
                substitute(loop.body.ops, {load.op.result: value})
            loop.body.ops[:0] = b.ops
    draft.tidy()
