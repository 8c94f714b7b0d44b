"""Lowers one source file: its static storage, then its procedures."""

from ftn.ir.core import Region
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import Module
from ftn.lower import dispatch, plain_code
from ftn.lower.checking import undefined
from ftn.lower.context import Context, ModuleContext
from ftn.lower.exports import table
from ftn.lower.objects import device_memory, statics
from ftn.lower.offload import reach
from ftn.lower.procedures import definitions
from ftn.semantics import tree
from ftn.semantics.directives import requirements
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options
from ftn.support.source import NOWHERE


def lower(unit: tree.Unit, options: Options, diagnostics: Diagnostics) -> Module:
    op = Module(NOWHERE, [], (), [Region()], source=unit.path)
    if unit.requires and unit.requires & requirements.GROUPPRIVATE:
        op.has_team_copies = True
    if required := unit.requires and unit.requires & ~requirements.GROUPPRIVATE:
        op.requires = required
        op.requirements = requirements.names_of(unit.requires)
    module = ModuleContext(op, unit, options, diagnostics, dispatch)
    for scope in unit.static_scopes:
        with diagnostics.recovering():
            statics.define_scope(scope, module)
            for variable in filter(tree.is_resident, scope.variables):
                device_memory.declare_static(Context(module), variable)
    for procedure in unit.procedures:
        with diagnostics.recovering():
            definitions.define(procedure, module)
    if unit.exports is not None:
        table.define(unit.exports, module)
    if unit.has_device_code and not diagnostics.has_errors:
        reach.export(module)
    elif options.openmp and not diagnostics.has_errors:
        reach.export_host_code(module)
    elif not diagnostics.has_errors:
        plain_code.write_note(module)
    if options.debug_info and options.backtraces:  # the runtime looks for it; see backtrace.h
        module.b.symbol(fir.Global, "pyf_has_lines", size=1, align=1, linkage="common")
    if "undefined" in options.checks and not diagnostics.has_errors:
        undefined.mark_statics(module)
    if module.coverage:
        module.coverage.finish(options)
    statics.finish(module)
    return op
