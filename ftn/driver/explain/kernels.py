"""The shape of each kernel on a GPU, as the pass `launch-on-gpu` chose it."""

from collections.abc import Sequence

from ftn.driver.explain.facts import KernelRow, ProcedureRows
from ftn.ir.core import find
from ftn.ir.dialects import func
from ftn.lower.program import lower
from ftn.passes import pipeline
from ftn.semantics.tree import Unit
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def add_shapes(procedures: Sequence[ProcedureRows], unit: Unit, options: Options) -> None:
    """Each goes after the last row that starts at or before its line."""
    diagnostics, kernels = Diagnostics(), []
    with diagnostics.recovering():
        module = lower(unit, options, diagnostics)
        if not diagnostics.has_errors:
            pipeline.run(module, options, diagnostics, "launch-on-gpu")
            kernels = [op for op in find(func.Function, module.body.ops) if op.shape]
    for kernel in kernels:
        places = [
            (row.loc.line, position, procedure)
            for procedure in procedures
            for position, row in enumerate(procedure.rows, 1)
            if row.loc.file.path == kernel.loc.file.path and row.loc.line <= kernel.loc.line
        ]
        if places and kernel.shape:
            _, position, procedure = max(places, key=lambda place: place[:2])
            procedure.rows.insert(position, KernelRow(kernel.loc, kernel.shape, [*kernel.warnings]))
