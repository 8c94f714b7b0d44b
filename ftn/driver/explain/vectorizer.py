"""What LLVM did with each loop. The file is compiled, with remarks on, and the result dropped."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from tempfile import TemporaryFile

from llvmlite import binding

from ftn.codegen import host, loop_marks
from ftn.driver.explain.facts import LoopRow, ProcedureRows
from ftn.ir.core import clone, find
from ftn.ir.dialects import fir, par
from ftn.ir.dialects.func import Module
from ftn.lower.program import lower
from ftn.passes import pipeline
from ftn.semantics.tree import Unit
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options
from ftn.support.source import Location

_REMARK = re.compile(rf"^remark: (?:{loop_marks.FILE}|<unknown>):(\d+):\d+: (.*)", re.MULTILINE)
_VECTORIZED = re.compile(r"vectorized loop \(vectorization width: (\d+)")
_SWITCHES = (
    "-pass-remarks=loop-vectorize|loop-unroll",
    "-pass-remarks-missed=loop-vectorize",
    "-pass-remarks-analysis=loop-vectorize",
)
# LLVM's remarks in a Fortran programmer's words, the most telling first.
_REASONS = {
    "cannot be vectorized": "it calls a procedure, or does something that has no vector form",
    "unsafe dependent memory": "an iteration may use what an earlier one stores",
    "cannot identify array bounds": "an indirect subscript may reach what the loop stores",
    "reorder floating-point": "its arithmetic must keep its order; a reduction clause frees it",
    "could not be identified as reduction": "a value passes from one iteration to the next",
    "early exit": "it may end early",
    "number of loop iterations": "its number of iterations is not known at its start",
    "control flow": "its branches cannot be turned into masks",
    "vectorization is not beneficial": "vectors would be no faster",
    "completely unrolled": "it was unrolled whole",
}
_LAST_TO_DIVIDE = "omp-to-par"
_VERDICT = "loop not vectorized"
_NOT_VECTORIZED = f"{_VERDICT}: "

_Line = tuple[str, int]


@dataclass(slots=True)
class _Loop:
    """One loop of the final IR. A source loop may have become several."""

    is_innermost: bool
    remarks: list[str]
    lanes: int = 0  # if it was packed into vectors here, not by LLVM's loop vectorizer


def _line(loc: Location) -> _Line:
    return loc.file.path, loc.line


def add_outcomes(procedures: Sequence[ProcedureRows], unit: Unit, options: Options) -> None:
    """An array statement keeps its row only if it became a loop."""
    options, diagnostics = replace(options, debug_info=False), Diagnostics()
    loops: dict[_Line, list[_Loop]] = {}
    divided: set[_Line] = set()
    with diagnostics.recovering():
        module = lower(unit, options, diagnostics)
        if not diagnostics.has_errors:
            divided = _divided_lines(module, options)
            pipeline.run(module, options, diagnostics)
        if not diagnostics.has_errors:
            loops = _compile(module, options)
    remarks = dict.fromkeys((_line(loc), text) for loc, text in diagnostics.remarks)
    for procedure in procedures:
        rows, procedure.rows = procedure.rows, []
        for row in rows:
            if isinstance(row, LoopRow):
                found = [each for at in set(map(_line, row.places)) for each in loops.get(at, ())]
                if row.kind in ("array", "do while") and not found:
                    continue
                if row.kind in ("array", "forall") and _line(row.loc) not in divided:
                    row.spread = []
                _add_outcome(row, found, options)
                places = set(map(_line, row.places))
                row.optimizations = [text for at, text in remarks if at in places]
            procedure.rows.append(row)


def _divided_lines(module: Module, options: Options) -> set[_Line]:
    """Which array statements are divided is for the passes to say, not for semantics."""
    copy = clone([module], {})[0]
    pipeline.run(copy, options, Diagnostics(), _LAST_TO_DIVIDE)
    loops = find(par.Loop, copy.body.ops)
    return {_line(op.loc) for op in loops if op.levels}


def _compile(module: Module, options: Options) -> dict[_Line, list[_Loop]]:
    by_line: dict[_Line, list[_Loop]] = {}
    numbered: dict[int, _Loop] = {}
    for op in find(fir.DoLoop, module.body.ops):
        if op.lanes:
            by_line.setdefault(_line(op.loc), []).append(_Loop(True, [], op.lanes))
        elif not op.fallback:
            is_innermost = all(inner.unrolled for inner in find(fir.DoLoop, op.body.ops))
            op.mark = len(numbered) + 1
            numbered[op.mark] = loop = _Loop(is_innermost, [])
            by_line.setdefault(_line(op.loc), []).append(loop)
    cause: list[str] = []
    for number, text in _REMARK.findall(_remarks(module, options)):
        # A remark about one instruction has no position, but its loop's verdict comes next.
        if int(number) in numbered:
            numbered[int(number)].remarks += [*cause, text] if text == _VERDICT else [text]
        cause = [] if int(number) else [text]
    return by_line


def _remarks(module: Module, options: Options) -> str:
    """LLVM writes them to standard error, and nowhere else."""
    for switch in _SWITCHES:
        binding.set_option("pyflang", switch)
    with TemporaryFile() as log:
        standard_error = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            for part in host.parts(module, options):
                host.llvm_text(part, options)
        finally:
            os.dup2(standard_error, 2)
        log.seek(0)
        return log.read().decode("latin-1")


def _add_outcome(row: LoopRow, loops: Sequence[_Loop], options: Options) -> None:
    remarks = [text for loop in loops for text in loop.remarks]
    widths = [int(match[1]) for match in map(_VECTORIZED.match, remarks) if match]
    widths += [loop.lanes for loop in loops if loop.lanes]
    if widths:
        row.vectorized, row.width = True, max(widths)
    elif options.opt_level < 2:
        row.remark = "that needs -O2"
    elif row.holds_loops and all(not loop.is_innermost for loop in loops):
        row.remark = "it holds other loops"
    else:
        innermost = [text for loop in loops if loop.is_innermost for text in loop.remarks]
        row.remark = _reason(innermost) or _without_remark(loops)


def _without_remark(loops: Sequence[_Loop]) -> str:
    if loops and not any(loop.is_innermost for loop in loops):
        return "it holds other loops"
    if any(_VERDICT in loop.remarks for loop in loops if loop.is_innermost):
        return "LLVM gave no reason"
    return "it became a copy or a fill, or was optimized away"


def _reason(remarks: Sequence[str]) -> str | None:
    for words, reason in _REASONS.items():
        if any(words in text for text in remarks):
            return reason
    others = (text for text in remarks if text.startswith(_NOT_VECTORIZED))
    return next((text.removeprefix(_NOT_VECTORIZED) for text in others), None)
