"""`--coverage`: counts how often each line runs."""

import os
import struct

from ftn.ir.builder import ONE, Builder
from ftn.ir.core import Address, Region
from ftn.ir.dialects import fir, func
from ftn.semantics import tree
from ftn.support import gcov
from ftn.support.options import Options

Counted = tree.Node | tree.Procedure


class Coverage:
    """Of one file. A line counts as often as its first statement does."""

    def __init__(self, b: Builder) -> None:
        self._b = b
        # For each procedure, by file and line: the first statement there, and its counter.
        self._lines: dict[tree.Procedure, dict[tuple[str, int], tuple[Counted, int]]] = {}
        self._total = 1  # the first counts runs

    def count(self, procedure: tree.Procedure | None, node: Counted) -> None:
        """A procedure's heading must be counted before its statements."""
        loc = node.loc
        if procedure is None or procedure.generated or not loc.line:
            return
        b, lines = self._b, self._lines.setdefault(procedure, {})
        first, counter = lines.setdefault((loc.file.path, loc.line), (node, self._total))
        self._total += counter == self._total
        if first is node:
            address = b.offset(Address("coverage.counts"), 8 * counter)
            b.value(fir.AtomicRmw, ONE.type, address, ONE, operator="add")

    def finish(self, options: Options) -> None:
        """The counts are added to the data file when the program ends."""
        b = self._b
        procedures = [
            gcov.Procedure(each.link_name, [node.loc for node, _ in lines.values()])
            for each, lines in self._lines.items()
        ]
        files = gcov.Files(options.gcov_version, procedures)
        counters = [0, *(n for lines in self._lines.values() for _, n in lines.values())]
        offsets = [offset for _, offset in sorted(zip(counters, files.offsets, strict=True))]
        table = b.constant_data([struct.pack(f"<{len(offsets)}q", *offsets)], 8 * len(offsets), 8)
        b.module.coverage_notes = files.notes
        b.symbol(fir.Global, "coverage.counts", size=8 * self._total, linkage="internal")
        body, path = Region(), b.string(os.fsencode(f"{options.coverage_stem}.gcda"))
        b.symbol(func.Function, "coverage.register", body, linkage="internal", constructor=True)
        with b.inside(body):
            empty, counts = b.string(files.data), Address("coverage.counts")
            b.runtime("pyf_cover", path, empty, len(files.data), counts, table, self._total)
            b.op(func.Return)
