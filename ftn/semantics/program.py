"""Program units, from first to last."""

from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import dispatch, names, tree
from ftn.semantics.analysis import summaries
from ftn.semantics.context import Context
from ftn.semantics.cuda import finishing as cuda_finishing
from ftn.semantics.declarations import link_names, specification
from ftn.semantics.declarations.part import Definition, Part
from ftn.semantics.declarations.procedures import checks, headers
from ftn.semantics.directives import requirements
from ftn.semantics.expressions.procedures import loop_variables
from ftn.semantics.expressions.procedures.externals import check_external_calls
from ftn.semantics.lint import check as lint
from ftn.semantics.modules import library
from ftn.semantics.offload import finishing
from ftn.semantics.statements.blocks import analyze_body
from ftn.semantics.tree import Scope, ScopeKind
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options
from ftn.targets import allowing_wide_reals


def analyze(program: syntax.Program, options: Options, diagnostics: Diagnostics) -> tree.Unit:
    """The typed tree of one source file; of no use if `diagnostics` has errors afterwards."""
    unit = tree.Unit(program.files[0] if program.files else "")
    ctx = Context(options, diagnostics, unit, dispatch, lambda ctx: library.Library(ctx, analyze))
    if options.unified_memory:
        unit.requires |= requirements.FLAGS["unified_shared_memory"]
    parts: list[Part] = []
    for node in program.units:
        with diagnostics.recovering(), allowing_wide_reals(options.wide_reals):
            if isinstance(node, syntax.Subprogram):
                parts.append(_analyze_external(node, ctx))
            elif isinstance(node, syntax.MainProgram):
                parts.append(_analyze_main(node, ctx))
            elif isinstance(node, syntax.BlockData):
                parts.append(_analyze_static(node, Scope(ScopeKind.BLOCK_DATA, node.name), ctx))
            else:
                parts.append(_analyze_module(node, ctx))
    check_external_calls(ctx)
    if ctx.calls_in_loops:
        loop_variables.check_calls_in_loops(ctx)
    if diagnostics.is_thorough and not diagnostics.has_errors:
        lint.check_units(parts, ctx)
    is_parallel = options.openmp or options.openacc or options.do_concurrent != "serial"
    if (is_parallel or ctx.uses_devices or options.offload_arch) and not diagnostics.has_errors:
        finishing.finish(ctx)
    if options.cuda and not diagnostics.has_errors:
        cuda_finishing.finish(ctx)
    return ctx.unit


def _analyze_external(node: syntax.Subprogram, ctx: Context) -> Part:
    definition = headers.declare_external(node, ctx, specification.analyze)
    definition.part.attempt(partial(names.complete, definition.procedure))
    _analyze_definition(definition, ctx)
    return definition.part


def _analyze_main(node: syntax.MainProgram, ctx: Context) -> Part:
    scope = Scope(ScopeKind.PROGRAM, node.name)
    main = tree.Procedure(node.name or "main", node.loc, link_names.MAIN, is_main=True, inner=scope)
    scope.procedure = main
    part = Part(ctx, scope, node)
    with ctx.subprogram(scope):
        specification.analyze(node.specification, part)
    _analyze_definition(Definition(main, node, part), ctx)
    return part


def _analyze_definition(definition: Definition, ctx: Context) -> None:
    if definition.abandoned:
        return
    procedure, node = definition.procedure, definition.node
    for each in (procedure, *procedure.entries):
        link_names.claim(each.link_name, each.name, each.loc, ctx)
    (procedure.host.internals if procedure.host else ctx.unit.procedures).append(procedure)
    statement_functions = [s for s in node.specification if isinstance(s, syntax.Assignment)]
    with ctx.subprogram(definition.part.scope), ctx.diagnostics.recovering():
        procedure.body = analyze_body([*statement_functions, *node.body], ctx)
        if procedure.simple:
            checks.check_simple(procedure, ctx)
    for contained in definition.part.definitions:
        _analyze_definition(contained, ctx)
    if not ctx.diagnostics.has_errors and _forgets_result(procedure, ctx):
        ctx.diagnostics.warning(
            "return-type", procedure.loc, f"the result of '{procedure.name}' is never set"
        )


def _forgets_result(function: tree.Procedure, ctx: Context) -> bool:
    """Of a function that computes something: a stub that stops or does nothing is left alone."""
    result = function.result
    if result is None or result in ctx.referenced or result.array or result.type.derived:
        return False
    kinds = {statement.__class__ for statement in tree.walk(function.body or ())}
    is_stub = tree.Assign not in kinds or tree.Stop in kinds or tree.CallStmt in kinds
    return not (is_stub or function.entries or result.allocatable or result.storage)


def _analyze_static(node: syntax.Unit, scope: Scope, ctx: Context) -> Part:
    part = Part(ctx, scope, node)
    with ctx.subprogram(scope):
        specification.analyze(node.specification, part)
    ctx.unit.static_scopes.append(scope)
    for stmt in (*node.specification, *node.body):
        is_executable = isinstance(stmt, syntax.Assignment) or stmt in node.body
        if is_executable and not isinstance(stmt, syntax.Continue):
            ctx.diagnostics.error(stmt.loc, f"this statement cannot stand in a {scope.kind.value}")
    for definition in part.definitions:
        _analyze_definition(definition, ctx)
    return part


def _analyze_module(node: syntax.Unit, ctx: Context) -> Part:
    key = f"{node.ancestor.name}@{node.name}" if isinstance(node, syntax.Submodule) else node.name
    ctx.library.failed.add(key)
    if isinstance(node, syntax.Submodule):
        scope = Scope(ScopeKind.SUBMODULE, node.name, _parent_scope(node, ctx))
    else:
        scope = Scope(ScopeKind.MODULE, node.name)
    part = _analyze_static(node, scope, ctx)
    ctx.library.failed.remove(key)
    options = ctx.options
    is_parallel = options.openacc or options.do_concurrent != "serial" or ctx.uses_devices
    if is_parallel and not ctx.diagnostics.has_errors:
        summaries.export(definition.procedure for definition in part.definitions)
    has_submodules = part.has_separate_procedures or scope.parent is not None
    ctx.library.define(key, scope, node.loc, has_submodules)
    scope.loc = node.loc  # only now, so that the module file does not change with it
    return part


def _parent_scope(node: syntax.Submodule, ctx: Context) -> Scope:
    key = f"{node.ancestor.name}@{node.parent.name}" if node.parent else node.ancestor.name
    parent = ctx.library.find(key, (node.parent or node.ancestor).loc, is_intrinsic=False)
    ctx.unit.requires |= parent.requires
    return parent.scope
