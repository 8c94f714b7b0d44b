"""`declare-in-regions`: a region that becomes a function still shows the variables around it."""

from ftn.ir.core import Op, Region
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_OUTLINED = ("par.fork", "omp.spread", "omp.task")


def _visit(region: Region, visible: dict[str, Op]) -> None:
    visible = dict(visible)
    for op in region.ops:
        if op.name == "fir.declare":
            visible[op.attrs["name"]] = op
        elif op.name in _OUTLINED:
            op.body.ops[:0] = [
                Op(
                    outer.name,
                    op.loc,
                    list(outer.operands),
                    (),
                    {"name": name, "type": outer.attrs["type"]},
                )
                for name, outer in visible.items()
            ]
        for nested in op.regions:
            _visit(nested, visible)


def declare_in_regions(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    _visit(module.body, {})
