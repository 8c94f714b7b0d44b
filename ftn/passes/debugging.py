"""`declare-in-regions`: lets a debugger see the variables around a region that will be outlined.

    integer :: n                  integer :: n
    !$omp parallel         =>     !$omp parallel
      call work()                   ! n is declared to the debugger here too
                                    call work()

Each `fir.declare` in scope is repeated in the region, which then captures that address. It changes
no result, but makes variables escape, so it runs only under `-g -O0`.
"""

from ftn.ir.core import Region
from ftn.ir.dialects import fir, omp, par
from ftn.ir.dialects.func import Module
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_OUTLINED = (par.Fork, omp.Spread, omp.Task)


def _visit(region: Region, visible: dict[str, fir.Declare]) -> None:
    visible = dict(visible)
    for op in region.ops:
        if isinstance(op, fir.Declare):
            visible[op.variable] = op
        elif isinstance(op, _OUTLINED):
            op.body.ops[:0] = [
                fir.Declare(op.loc, [outer.address], variable=name, type=outer.type)
                for name, outer in visible.items()
            ]
        for nested in op.regions:
            _visit(nested, visible)


def declare_in_regions(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    _visit(module.body, {})
