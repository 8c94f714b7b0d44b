"""Runs the checks on each procedure that has parallel code."""

from ftn.semantics import tree
from ftn.semantics.analysis.nesting import statements
from ftn.semantics.directives.nodes import Directive
from ftn.semantics.races import copies, dependences, shared_writes
from ftn.semantics.races.callees import Callees
from ftn.semantics.races.findings import Finding, report
from ftn.semantics.races.sweep import sweep
from ftn.support.diagnostics import Diagnostics


def check_races(unit: tree.Unit, diagnostics: Diagnostics) -> None:
    callees = Callees(unit)
    for outer in unit.procedures:
        for procedure in (outer, *outer.internals):
            inside = statements(procedure.body or [])
            if any(isinstance(each, Directive | tree.DoConcurrent) for each in inside):
                history = sweep(procedure, callees)
                found: list[Finding] = []
                reported = shared_writes.check(history, found)
                dependences.check(history, reported, found)
                copies.check(history, found)
                report(found, diagnostics)
