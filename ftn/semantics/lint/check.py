"""Takes each scope of a file to the checks that are on."""

from collections.abc import Iterator

from ftn.semantics.context import Context
from ftn.semantics.declarations.part import Part
from ftn.semantics.lint import calls, standards, statements, uninitialized, unused


def check_units(units: list[Part], ctx: Context) -> None:
    diagnostics = ctx.diagnostics
    for unit in units:
        unused.check(unit, diagnostics)
    for part in (each for unit in units for each in _with_contained(unit)):
        calls.check_names(part, diagnostics)
        if diagnostics.checks_standard:
            standards.check(part, diagnostics)
        if procedure := part.scope.procedure:
            statements.check(procedure, diagnostics)
            calls.check_calls(part, diagnostics)
            if any(map(diagnostics.wants, uninitialized.WARNINGS)):
                uninitialized.check(procedure, ctx)
    calls.compare(ctx.implicit_calls, ctx.unit, diagnostics)


def _with_contained(part: Part) -> Iterator[Part]:
    yield part
    for definition in part.definitions:
        yield from _with_contained(definition.part)
