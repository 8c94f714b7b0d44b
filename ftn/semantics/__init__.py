"""Semantic analysis: from the syntax tree to the typed tree."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ftn.parser.tree import Program
    from ftn.semantics.tree import Unit
    from ftn.support.diagnostics import Diagnostics
    from ftn.support.options import Options


def analyze(program: Program, options: Options, diagnostics: Diagnostics) -> Unit:
    """The typed tree of one source file; of no use if `diagnostics` has errors afterwards."""
    from ftn.semantics.declarations.units import analyze_program

    return analyze_program(program, options, diagnostics)


def module_files(unit: Unit) -> dict[str, bytes]:
    """The contents of the .mod and .smod files of a unit, by file name."""
    return unit.module_files
