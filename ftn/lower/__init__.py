"""From the typed tree to high-level IR."""

import importlib

from ftn.ir.core import Op, Region
from ftn.ir.dialects.func import Module
from ftn.lower.context import ModuleContext
from ftn.semantics import tree
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options
from ftn.support.source import NOWHERE

# Importing one of these registers its `@lowers` functions.
_TOPICS = """values.expressions values.designators values.constructors procedures.calls
    statements.control statements.selection statements.assignment statements.allocation"""


def lower(unit: tree.Unit, options: Options, diagnostics: Diagnostics) -> Op:
    from ftn.lower.objects import statics
    from ftn.lower.procedures import definitions

    for topic in _TOPICS.split():
        importlib.import_module(f"ftn.lower.{topic}")
    op = Module(NOWHERE, [], (), [Region()], source=unit.path)
    if unit.requires:
        from ftn.semantics.directives.requirements import names_of

        op.requires = unit.requires
        op.requirements = names_of(unit.requires)
    module = ModuleContext(op, unit, options, diagnostics)
    for scope in unit.static_scopes:
        with diagnostics.recovering():
            statics.define_scope(scope, module)
    for procedure in unit.procedures:
        with diagnostics.recovering():
            definitions.define(procedure, module)
    statics.finish(module)
    return op
