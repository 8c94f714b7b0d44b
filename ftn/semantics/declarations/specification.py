"""The order in which a specification part is analyzed."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.context import Context
from ftn.semantics.declarations import cuda, identifiers, use
from ftn.semantics.declarations.derived import definitions
from ftn.semantics.declarations.objects import (
    attributes,
    data,
    entities,
    enumerations,
    namelists,
    storage,
)
from ftn.semantics.declarations.part import Part
from ftn.semantics.declarations.procedures import generics, headers
from ftn.support.diagnostics import CompileError


def _gather_interface(stmt: syntax.Interface, part: Part) -> None:
    for body in stmt.bodies:
        part.attempt(partial(headers.declare_interface_body, body, stmt.abstract, part, analyze))
    if stmt.name is not None:
        bodies = [syntax.Name(body.loc, body.name) for body in stmt.bodies]
        generics.gather_generic(stmt.name, [*bodies, *stmt.procedures], part)
    elif stmt.procedures:
        message = "only an interface block with a generic name can list procedures"
        raise CompileError(stmt.procedures[0].loc, message)


def _gather_ignore_checks(stmt: syntax.IgnoreChecks, part: Part) -> None:
    cuda.gather_ignore_checks(stmt, part)  # which is loaded only now


_GATHER: dict[type, Callable[[Any, Part], None]] = {
    syntax.Declaration: attributes.gather_declaration,
    syntax.ProcedureDeclaration: attributes.gather_procedure_declaration,
    syntax.CompilerAttributes: attributes.gather_compiler_attributes,
    syntax.IgnoreChecks: _gather_ignore_checks,
    syntax.CrayPointer: attributes.gather_cray_pointer,
    syntax.DerivedType: definitions.gather_derived_type,
    syntax.Enum: enumerations.gather_enum,
    syntax.Namelist: namelists.gather_namelist,
    syntax.Interface: _gather_interface,
    syntax.Generic: generics.gather_generic_statement,
    syntax.Import: use.gather_import,
    syntax.Common: storage.gather_common,
    syntax.Equivalence: storage.gather_equivalence,
    syntax.Data: data.gather_data,
}
_IMPLICIT: dict[type, Callable[[Any, Part], None]] = {
    syntax.Implicit: use.analyze_implicit,
    syntax.ImplicitNone: use.analyze_implicit_none,
}


def analyze_block(items: list[syntax.Stmt], ctx: Context) -> tree.Scope:
    """The scope of a BLOCK construct, which the caller has yet to enter."""
    with ctx.nested_scope(tree.ScopeKind.BLOCK) as scope:
        analyze(items, Part(ctx, scope))
    return scope


def analyze(items: list[syntax.Stmt], part: Part) -> None:
    """Raises AlreadyReportedError if a module is missing: any name might have come from it."""
    uses = [partial(use.analyze_use, item, part) for item in items if isinstance(item, syntax.Use)]
    part.attempt_all(uses)
    _gather(items, part)
    _build(part)
    storage.lay_out(part)
    for objects, values in part.data:
        part.attempt(partial(data.initialize, objects, values, part.ctx))
    storage.share_save(part)
    part.attempt(partial(storage.check_initial_values, part))
    for item in items:
        if isinstance(item, syntax.Directive):
            part.attempt(partial(part.ctx.dispatch.declarative, item, part.ctx))
    for procedure in part.procedures.values():
        part.attempt(partial(names.complete, procedure))
    for definition in part.definitions:
        part.attempt(partial(names.complete, definition.procedure))
    part.run(part.when_complete)
    identifiers.check(part)


def _gather(items: list[syntax.Stmt], part: Part) -> None:
    for item in items:
        if gather := _GATHER.get(item.__class__):
            part.attempt(partial(gather, item, part))
    if part.unit is not None:
        for node in part.unit.contains:
            part.attempt(partial(headers.declare_contained, node, part, analyze))
    headers.settle_interface_bodies(part)
    data.declare_objects(part)
    for name, declared in part.declared.items():
        part.scope.pending[name] = partial(entities.build, declared, part)
    part.run(part.when_named)
    for item in items:
        if analyze_implicit := _IMPLICIT.get(item.__class__):
            part.attempt(partial(analyze_implicit, item, part))
    part.run(part.when_gathered)


def _build(part: Part) -> None:
    ctx, scope = part.ctx, part.scope
    outer = ctx.implicit_owner
    if scope.procedure is not None and scope.procedure.host is not None:
        ctx.implicit_owner = scope.parent
    for derived in part.types:
        part.attempt(partial(names.complete, derived))
    for name in list(scope.pending):
        names.declared_in(scope, name)
    ctx.implicit_owner = outer
    part.run(part.when_built)
