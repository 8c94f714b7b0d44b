"""An explanation as text for people, and as JSON for tools."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from ftn.driver.explain.facts import ConstructRow, KernelRow, LoopRow, ProcedureRows
from ftn.support.source import Location

HEADINGS = ("variable", "attribute", "mapping", "reason")


def only_directives(procedures: Sequence[ProcedureRows]) -> list[ProcedureRows]:
    """Without array statements, and the loops that nothing asked to be parallel."""

    def is_plain(row: object) -> bool:
        return isinstance(row, LoopRow) and (
            row.kind == "array" or not (row.spread or row.obstacle)
        )

    return [
        ProcedureRows(each.name, [row for row in each.rows if not is_plain(row)])
        for each in procedures
    ]


def as_text(path: str, procedures: Sequence[ProcedureRows], vectors: bool = True) -> str:
    lines = []
    for procedure in procedures:
        if procedure.rows:
            lines.append(f"{path}: in {procedure.name}")
        for row in procedure.rows:
            place = f"{row.loc.file.path}:{row.loc.line}:"
            if isinstance(row, ConstructRow):
                lines += [f"{place} {row.name}", *_table(row)]
            elif isinstance(row, KernelRow):
                lines.append(f"{place} GPU kernel: {row.shape}")
                lines += [f"{place} warning: {text}" for text in row.warnings]
            else:
                lines.append(f"{place} {describe(row, vectors)}")
                lines += (f"    {text}" for text in row.optimizations)
    return "".join(f"{line}\n" for line in lines)


def cells(construct: ConstructRow) -> list[tuple[str, str, str, str]]:
    return [
        (each.name, each.attribute, each.mapping or "-", f"{each.reason}: {each.why}")
        for each in construct.variables
    ]


def _table(construct: ConstructRow) -> Iterator[str]:
    rows = cells(construct)
    widths = [max(map(len, column)) for column in zip(HEADINGS, *rows, strict=True)]
    for row in [HEADINGS, *rows] if rows else []:
        yield "    " + "  ".join(map(str.ljust, row, widths)).rstrip()


def describe(loop: LoopRow, vectors: bool = True) -> str:
    name = "array operation" if loop.kind == "array" else loop.kind
    name += f" {', '.join(loop.indices)}" if loop.indices else ""
    how = f"spread over {', '.join(loop.spread)}" if loop.spread else "sequential"
    how += f" (schedule {loop.schedule})" if loop.schedule else ""
    how += f", because {loop.obstacle}" if loop.obstacle else ""
    return f"{name}: {how}{_vectors(loop) if vectors else ''}"


def _vectors(loop: LoopRow) -> str:
    if loop.vectorized:
        return f"; vectorized, {loop.width} wide"
    return f"; not vectorized: {loop.remark}"


def _place(loc: Location) -> dict[str, object]:
    return {"file": loc.file.path, "line": loc.line, "column": loc.column}


_LOOP_FIELDS = (
    "kind",
    "indices",
    "spread",
    "schedule",
    "obstacle",
    "vectorized",
    "width",
    "remark",
    "optimizations",
)


def as_json(path: str, procedures: Sequence[ProcedureRows]) -> str:
    """One line, so that the reports of several files can follow one another."""
    constructs, loops, kernels = [], [], []
    for procedure in procedures:
        for row in procedure.rows:
            common = {**_place(row.loc), "procedure": procedure.name}
            if isinstance(row, ConstructRow):
                variables = [asdict(each) for each in row.variables]
                constructs.append({**common, "name": row.name, "variables": variables})
            elif isinstance(row, KernelRow):
                kernels.append({**common, "shape": row.shape, "warnings": row.warnings})
            else:
                loops.append(common | {name: getattr(row, name) for name in _LOOP_FIELDS})
    report = {"file": path, "constructs": constructs, "loops": loops, "kernels": kernels}
    return json.dumps(report) + "\n"
