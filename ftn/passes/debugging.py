"""`declare-in-regions`: a region that becomes a function still shows the variables around it."""

from ftn.ir.core import Op, Region
from ftn.ir.dialects import fir
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_OUTLINED = ("par.fork", "omp.spread", "omp.task")


def _visit(region: Region, visible: dict[str, fir.Declare]) -> None:
    visible = dict(visible)
    for op in region.ops:
        if isinstance(op, fir.Declare):
            visible[op.variable] = op
        elif op.name in _OUTLINED:
            op.body.ops[:0] = [
                fir.Declare(op.loc, [outer.address], variable=name, type=outer.type)
                for name, outer in visible.items()
            ]
        for nested in op.regions:
            _visit(nested, visible)


def declare_in_regions(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    _visit(module.body, {})
